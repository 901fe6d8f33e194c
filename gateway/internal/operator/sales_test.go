package operator

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/gateway/internal/sale"
	"github.com/stanchion/stanchion/internal/draw"
	"github.com/stanchion/stanchion/internal/invite"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/queue"
)

const friday = mainRoom + "/sales/friday"

func (g *gateway) evidence(ticket queue.Ticket) draw.Evidence {
	g.t.Helper()
	receipt, err := g.room.Sales.Draws.Receipt(ticket)
	must(g.t, err)
	text, err := json.Marshal(receipt)
	must(g.t, err)
	evidence, err := draw.Verify(bytes.NewReader(text))
	must(g.t, err)
	return evidence
}

func TestSalesFollowEachOtherWithTheirOwnRulesAndCounts(t *testing.T) {
	g := newGateway(t)
	g.schedule("friday", 12*time.Minute, `,"draw":false,"entries_open_at":"`+g.in(11*time.Minute)+`","windows":50`)
	g.schedule("members", 0, `,"draw":false,"invite_only":true,"windows":1`)
	g.pass(time.Second)
	g.join(inviteFor("members", "E11111111"))
	member, _ := g.join(inviteFor("members", "E22222222"))
	expect(t, g.get(mainRoom), `"windows":1,`, `"sale":"members"`, `"waiting":1`)
	g.set(`{"windows":3}`)
	g.pass(time.Second)
	expect(t, g.get(mainRoom), `"windows":3,`)

	g.pass(11 * time.Minute)
	expect(t, g.room.Line.Poll(member).State, "gone")
	if _, status := g.join(""); status.State != room.Early {
		t.Errorf("before the opening: %s", status.State)
	}
	expect(t, g.get(mainRoom), `"windows":50,`)
	var got []string
	for _, sale := range decode[struct{ Sales []sale.Sale }](t, g.another().get(mainRoom+"/sales")).Sales {
		got = append(got, fmt.Sprint(sale.ID, " ", sale.State, sale.JoinedTotal, sale.Waiting))
	}
	expect(t, got, "[members ended2 0 friday entries1 1]")
	g.admin(http.StatusNoContent, http.MethodDelete, friday, "")
	expect(t, g.get(friday), `"state":"cancelled"`, `"waiting":0`)
	g.admin(http.StatusConflict, http.MethodDelete, friday, "")
	expect(t, g.admin(http.StatusNotFound, http.MethodGet, friday+"/draw", ""), "no_draw")
}

func TestACancelledSalesIDIsFreeOnlyIfItsEntriesNeverOpened(t *testing.T) {
	g := newGateway(t)
	g.schedule("friday", time.Hour, `,"invite_only":true`)
	g.admin(http.StatusNoContent, http.MethodDelete, friday, "")
	g.schedule("friday", 5*time.Minute, `,"invite_only":true`)
	g.join(inviteFor("friday", "E11111111"))
	g.admin(http.StatusNoContent, http.MethodDelete, friday, "")
	again := fmt.Sprintf(`{"id":"friday","opens_at":%q,"ends_at":%q}`, g.in(time.Hour), g.in(2*time.Hour))
	expect(t, g.admin(http.StatusConflict, http.MethodPost, mainRoom+"/sales", again), "already a sale")
}

func TestAnInviteWorksFromTheMomentThatEntriesOpen(t *testing.T) {
	g := newGateway(t)
	g.schedule("friday", 31*time.Minute, `,"invite_only":true`)
	g.millis.Add(time.Minute.Milliseconds()) // No tick has told the room.
	_, status := g.join(inviteFor("friday", "E11111111"))
	expect(t, status.State, "early")
}

func TestABadPlanIsRefusedWithItsCause(t *testing.T) {
	g := newGateway(t)
	g.schedule("friday", time.Hour, "")
	for more, want := range map[string]string{
		`"id":"Big Sale"`:                           "id must be",
		`"opens_at":null`:                           "opens_at must be a time",
		`"opens_at":"2030-03-01T10:00"`:             "with its zone",
		`"opens_at":"` + g.in(45*time.Second) + `"`: "more than 45 seconds",
		`"ends_at":"` + g.in(time.Minute) + `"`:     "ends_at must be",
		`"draw":false,"drand":true`:                 "needs a draw",
		`"work_bits":27`:                            "work_bits",
		`"windows":0`:                               "windows",
		`"id":"friday"`:                             "already a sale",
		`"ends_at":"` + g.in(time.Hour) + `"`:       "overlap",
	} {
		status := http.StatusUnprocessableEntity
		if want == "already a sale" || want == "overlap" {
			status = http.StatusConflict
		}
		plan := fmt.Sprintf(`{"id":"a","opens_at":%q,"ends_at":%q,%s}`, g.in(5*time.Minute), g.in(10*time.Minute), more)
		expect(t, g.admin(status, http.MethodPost, mainRoom+"/sales", plan), want)
	}
}

func TestAdmissionFollowsThePositionsThatReceiptsProve(t *testing.T) {
	a := newGateway(t)
	b := a.another()
	a.schedule("friday", 2*time.Minute, `,"windows":1`)
	var tickets []queue.Ticket
	for i := range 12 {
		ticket, _ := a.gateways[i%2].join("")
		tickets = append(tickets, ticket)
	}
	early := a.evidence(tickets[0])
	record := a.get(friday+"/draw") + a.get(friday) + a.get(mainRoom+"/history")
	if strings.Contains(record, `"secret"`) || early.Seed != nil {
		t.Fatalf("the secret is out before the draw: %s", record)
	}
	a.admin(http.StatusConflict, http.MethodDelete, mainRoom+"/line", "")
	a.pass(85 * time.Second)
	expect(t, b.get(friday), `"state":"drawn"`, `"entries":12`)
	must(t, b.evidence(tickets[0]).Agrees(early))

	restarted, want := a.another(), make([]uint64, len(tickets))
	for _, ticket := range tickets {
		want[restarted.evidence(ticket).Position()-1] = ticket.Number
	}
	latecomer, _ := a.join("")
	_, err := a.room.Sales.Draws.Receipt(latecomer)
	expect(t, err, "no_receipt")
	tickets, want = append(tickets, latecomer), append(want, latecomer.Number)
	var admitted []uint64
	for range 100 {
		for _, ticket := range tickets {
			if status := a.room.Line.Visit(ticket); status.State == room.Admitted {
				admitted = append(admitted, ticket.Number)
				must(t, a.room.Sessions.End("test", status.Session.ID, state.ReasonFinished))
			}
		}
		a.pass(time.Second)
	}
	if !slices.Equal(admitted, want) || slices.IsSorted(admitted) {
		t.Errorf("admitted %v, and the receipts say %v", admitted, want)
	}
	if draws := strings.Count(a.get(mainRoom+"/history"), `"action":"draw"`); draws != 1 {
		t.Errorf("%d draws", draws)
	}
}

func TestADrawWaitsForItsBeaconAndTakesNoOther(t *testing.T) {
	g := newGateway(t)
	g.another()
	scheduled := decode[sale.Sale](t, g.schedule("friday", 80*time.Second, `,"drand":true`))
	ticket, _ := g.join("")
	g.pass(25 * time.Second)
	closed := g.evidence(ticket)
	if closed.Closing == nil || closed.Seed != nil {
		t.Fatalf("before the beacon: %+v", closed)
	}
	g.relay.Down.Store(true)
	g.pass(time.Minute)
	g.relay.Lying.Store(true)
	g.relay.Down.Store(false)
	g.pass(5 * time.Second)
	expect(t, g.another().get(friday), `"state":"drawing"`)
	expect(t, g.room.Line.Visit(ticket).State, "early")

	g.relay.Lying.Store(false)
	g.pass(2 * time.Second)
	drawn := g.evidence(ticket)
	if drawn.Seed == nil || drawn.Commitment.Drand.Number != scheduled.DrandRound || drawn.Agrees(closed) != nil {
		t.Fatalf("after the beacon: %+v", drawn)
	}
	if sale.Current(g.room.Room).Seed != *drawn.Seed {
		t.Error("the room shuffled by another seed")
	}
	g.pass(33 * time.Second)
	expect(t, g.room.Line.Visit(ticket).State, "early")
	g.pass(2 * time.Second)
	expect(t, g.room.Line.Visit(ticket).State, "admitted")
}

func inviteFor(sale, passport string) string {
	identity := invite.Identity(inviteKey, invite.Document, passport)
	return invite.Invite{Sale: sale, Kind: invite.Document, Identity: identity}.Sign(inviteKey)
}

func TestOnePersonHasOnePlace(t *testing.T) {
	a := newGateway(t)
	b := a.another()
	a.schedule("friday", 0, `,"draw":false,"invite_only":true`)
	first, status := a.join(inviteFor("friday", "E12345678"))
	if again, _ := b.join(inviteFor("friday", "e1234 5678")); again != first {
		t.Errorf("two places: %+v and %+v", first, again)
	}
	pass, err := passKeys.Verify(a.room.Sessions.Pass(status.Session), "main", a.now())
	identity := invite.Identity(inviteKey, invite.Document, "E12345678")
	if err != nil || pass.Identity != identity || pass.IdentityKind != invite.Document {
		t.Errorf("the pass is %+v, %v", pass, err)
	}
	a.send(adapterToken, http.StatusNoContent, http.MethodDelete, "/v1/sessions/"+status.Session.ID.String(), "")
	for token, want := range map[string]string{
		"": "invite_required", "junk": "bad_invite", inviteFor("monday", "E12345678"): "another sale",
		inviteFor("friday", "E12345678"): "invite_used",
		invite.Invite{Sale: "friday", Identity: pass.Identity, Expires: 1}.Sign(inviteKey): "expired",
	} {
		_, _, err := b.tryJoin(token, "")
		expect(t, err, want)
	}
}

func TestAVoidEndsTheSessionAndHoldsForThatSaleOnly(t *testing.T) {
	g := newGateway(t)
	g.schedule("friday", 0, `,"draw":false,"invite_only":true`)
	for passport, who := range map[string]string{
		"E11111111": `{"document":"e1111 1111"}`,
		"E22222222": `{"invite":"https://shop.example/?stanchion_invite=` + inviteFor("friday", "E22222222") + `"}`,
		"E33333333": `{"identity":"` + invite.Identity(inviteKey, invite.Document, "E33333333") + `"}`,
	} {
		ticket, _ := g.join(inviteFor("friday", passport))
		g.admin(http.StatusNoContent, http.MethodPost, friday+"/void", who)
		expect(t, g.room.Line.Poll(ticket).Reason, "void")
		_, _, err := g.tryJoin(inviteFor("friday", passport), "")
		expect(t, err, "invite_void")
	}
	for _, who := range []string{`{}`, `{"id":"1","email":"a@example.com"}`, `{"identity":"x"}`, `{"email":"x"}`} {
		g.admin(http.StatusUnprocessableEntity, http.MethodPost, friday+"/void", who)
	}
	past := g.get(mainRoom + "/history")
	if strings.Contains(past, "e1111 1111") || strings.Count(past, "void_invite") != 3 {
		t.Errorf("the history is %s", past)
	}
	g.admin(http.StatusNoContent, http.MethodDelete, friday, "")
	g.schedule("monday", 0, `,"draw":false,"invite_only":true`)
	g.join(inviteFor("monday", "E11111111"))
}

func TestAProofOfWorkJoinsOnceOnAnyGateway(t *testing.T) {
	a := newGateway(t)
	b := a.another()
	a.schedule("friday", 0, `,"draw":false,"work_bits":8`)
	_, _, err := a.tryJoin("", "")
	refusal, _ := errors.AsType[*problem.Problem](err)
	text, _ := json.Marshal(refusal)
	expect(t, string(text), `"code":"work_required"`, `"bits":8`)
	challenge := decode[struct{ Challenge string }](t, string(text)).Challenge
	var proofs []string
	for nonce := 0; len(proofs) < 2; nonce++ {
		if proof := challenge + ":" + strconv.Itoa(nonce); sha256.Sum256([]byte(proof))[0] == 0 {
			proofs = append(proofs, proof)
		}
	}
	_, _, err = b.tryJoin("", proofs[0])
	must(t, err)
	for _, proof := range proofs {
		_, _, err := a.another().tryJoin("", proof)
		expect(t, err, "work_required")
	}
	expect(t, a.get("/metrics"), `stanchion_joined_total{room="main"} 1`,
		`stanchion_sale_refusals_total{code="work_required",room="main"} 1`)
}

func TestASaleCanKeepTheRoomClosedBeforeAndAfter(t *testing.T) {
	g := newGateway(t)
	g.set(`{"mode":"closed"}`)
	g.schedule("friday", time.Minute, `,"draw":false,"sets_mode":true,"entries_open_at":"`+g.in(time.Minute)+`"`)
	expect(t, g.get(mainRoom), `"mode":"closed"`)
	g.pass(time.Minute)
	_, status := g.join("")
	expect(t, status.State, "admitted")
	g.pass(10 * time.Minute)
	expect(t, g.another().get(mainRoom), `"mode":"closed"`)
}
