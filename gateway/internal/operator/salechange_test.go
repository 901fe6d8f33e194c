package operator

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/gateway/internal/sale"
	"github.com/stanchion/stanchion/internal/draw"
)

func (g *gateway) change(status int, format string, values ...any) string {
	g.t.Helper()
	return g.admin(status, http.MethodPatch, friday, fmt.Sprintf(format, values...))
}

func (g *gateway) preview(path, format string, values ...any) sale.Preview {
	g.t.Helper()
	answer := g.admin(http.StatusOK, http.MethodPost, path+"/preview", fmt.Sprintf(format, values...))
	return decode[sale.Preview](g.t, answer)
}

func TestARunningSaleIsExtendedRenamedAndShortenedWithItsLineKept(t *testing.T) {
	a := newGateway(t)
	b := a.another()
	a.schedule("friday", 0, `,"draw":false,"windows":1,"rate":600`)
	a.joinMany(3)
	a.set(`{"rate":30}`)
	b.change(http.StatusOK, `{"name":"Gala","ends_at":%q}`, a.in(20*time.Minute))
	expect(t, a.get(mainRoom), `"windows":1,"rate":30`)
	expect(t, string(a.room.Notice().JSON), `"name":"Gala"`, a.in(20*time.Minute))
	if answer := b.change(http.StatusOK, `{"windows":4,"rate":null}`); strings.Contains(answer, "rate") {
		t.Errorf("the rate was not taken out of %s", answer)
	}
	expect(t, a.get(mainRoom), `"windows":4,"rate":30`, `"waiting":2`)

	a.pass(11 * time.Minute)
	expect(t, a.another().get(friday), `"state":"open"`, `"name":"Gala"`, `"joined_total":3`)
	a.change(http.StatusOK, `{"ends_at":%q}`, a.in(5*time.Second))
	a.pass(5 * time.Second)
	expect(t, b.get(friday), `"state":"ended"`)
	expect(t, a.change(http.StatusConflict, `{"ends_at":%q}`, a.in(time.Hour)), "the sale is over")
	if past := a.get(mainRoom + "/history?sale=friday"); strings.Count(past, "change_sale") != 3 {
		t.Errorf("three changes left the history %s", past)
	}
}

func TestAMovedSaleReplacesItsCommitmentInTheOpen(t *testing.T) {
	g := newGateway(t)
	g.schedule("friday", time.Hour, `,"entries_open_at":"`+g.in(59*time.Minute)+`"`)
	g.schedule("matinee", 40*time.Minute, "")
	published := g.get(friday + "/draw")
	first, err := draw.Verify(strings.NewReader(published))
	must(t, err)
	if g.change(http.StatusOK, `{"name":"Gala","windows":1}`); g.get(friday+"/draw") != published {
		t.Error("a new name replaced the commitment")
	}
	expect(t, g.get(mainRoom), `"windows":2`)
	g.change(http.StatusOK, `{"opens_at":%q}`, g.in(65*time.Minute))
	moved := g.change(http.StatusOK, `{"opens_at":%q,"ends_at":%q}`, g.in(2*time.Minute), g.in(5*time.Minute))
	expect(t, moved, `"state":"scheduled"`, `"entries_open_at":"`+g.in(time.Minute))
	expect(t, string(g.room.Notice().JSON), `"name":"Gala"`)

	g.pass(time.Minute)
	ticket, _ := g.join("")
	g.pass(time.Minute)
	expect(t, g.room.Line.Visit(ticket).State, "admitted")
	drawn := g.another().evidence(ticket)
	must(t, drawn.Agrees(first))
	expect(t, draw.Report([]draw.Evidence{first, drawn}), "2 earlier", "drew position 1 of 1")
}

func TestAChangeToWhatIsFixedIsRefusedWithTheReason(t *testing.T) {
	g := newGateway(t)
	g.schedule("friday", 31*time.Minute, "")
	g.schedule("later", 2*time.Hour, "")
	expect(t, g.change(http.StatusConflict, `{"draw":false}`), "commitment promises the draw")
	g.pass(time.Minute)
	before := g.get(friday) + g.get(friday+"/draw")
	for member, want := range map[string]string{
		`"id":"monday"`: "id cannot be changed",
		`"opens_at":"` + g.in(35*time.Minute) + `"`:     "signed commitment",
		`"entries_open_at":"` + g.in(time.Minute) + `"`: "signed commitment",
		`"drand":true`:                          "signed commitment",
		`"invite_only":true`:                    "same rules",
		`"work_bits":8`:                         "same rules",
		`"ends_at":"` + g.in(2*time.Hour) + `"`: "overlap",
	} {
		expect(t, g.change(http.StatusConflict, `{"name":"Gala",%s}`, member), want)
	}
	for _, member := range []string{`"windows":0`, `"ends_at":"` + g.in(time.Minute) + `"`, `"ends":1`, `"name":" "`} {
		g.change(http.StatusUnprocessableEntity, `{%s}`, member)
	}
	g.change(http.StatusOK, `{"id":"friday","opens_at":%q,"draw":true,"work_bits":0}`, g.in(30*time.Minute))
	if after := g.get(friday) + g.get(friday+"/draw"); after != before {
		t.Errorf("%s became %s", before, after)
	}
	g.admin(http.StatusNotFound, http.MethodPatch, mainRoom+"/sales/monday", `{}`)
}

func TestAChangeThatWasOvertakenIsRefused(t *testing.T) {
	g := newGateway(t)
	g.schedule("friday", 31*time.Minute, `,"draw":false`)
	for _, overtake := range []func(){
		func() { g.change(http.StatusOK, `{"name":"Gala"}`) },
		func() { g.millis.Add(time.Minute.Milliseconds()) },
	} {
		err := g.room.Sales.Change("test", "friday", func(p *sale.Plan) error {
			if p.ID != "" {
				overtake()
			}
			p.WorkBits = 8
			return nil
		})
		expect(t, err, state.ErrConflict.Error(), "try again")
	}
	expect(t, g.get(friday), `"name":"Gala"`, `"work_bits":0`)
}

func TestAPreviewSaysWhatShortNoticeWouldDoAndChangesNothing(t *testing.T) {
	g := newGateway(t)
	g.joinMany(5)
	plan := func(opensIn time.Duration, more string) sale.Preview {
		const format = `{"id":"friday","opens_at":%q,"ends_at":%q%s}`
		return g.preview(mainRoom+"/sales", format, g.in(opensIn), g.in(2*time.Hour), more)
	}
	expect(t, plan(10*time.Minute, ""), "Entries would open at once", "start in 10 minutes",
		"3 places now in line would be carried into the draw", "2 sessions")
	expect(t, plan(-3*time.Hour, `,"draw":false`), "3 hours in the past", "carried into the sale, in order")
	expect(t, plan(29*time.Minute, `,"invite_only":true`), "3 places now in line would end")
	expect(t, plan(time.Hour, `,"work_bits":8,"entries_open_at":"`+g.in(-time.Hour)+`"`), "in line would end")
	if got := plan(31*time.Minute, ""); got != (sale.Preview{}) {
		t.Errorf("good notice gave %+v", got)
	}
	expect(t, g.get(mainRoom+"/sales")+g.get(mainRoom), `"sales":[]`, `"waiting":3`)

	g.schedule("friday", time.Hour, `,"draw":false`)
	expect(t, g.preview(friday, `{"opens_at":%q}`, g.in(time.Minute)), "at once", "3 places")
	expect(t, g.get(friday), `"state":"scheduled"`)
	g.change(http.StatusOK, `{"opens_at":%q}`, g.in(time.Minute))
	expect(t, g.preview(friday, `{"ends_at":%q}`, g.in(5*time.Minute)), "would end in 5 minutes")
	if got := g.preview(friday, `{"name":"Gala","ends_at":%q}`, g.in(3*time.Hour)); got != (sale.Preview{}) {
		t.Errorf("an extension gave %+v", got)
	}
}

func TestAVoidSaysWhomItWouldFindAndRefusesTheWrongSale(t *testing.T) {
	g := newGateway(t)
	g.schedule("friday", 0, `,"draw":false,"invite_only":true,"windows":1`)
	g.schedule("monday", time.Hour, `,"invite_only":true`)
	g.join(inviteFor("friday", "E11111111"))
	g.join(inviteFor("friday", "E22222222"))
	const monday = mainRoom + "/sales/monday"
	expect(t, g.preview(friday+"/void", `{"document":"E11111111"}`), "their session would end. 0 1")
	expect(t, g.preview(friday+"/void", `{"document":"E22222222"}`), "their place would end. 1 0")
	expect(t, g.preview(friday+"/void", `{"id":"E22222222"}`), "Nobody in this sale matches", ". 0 0")
	expect(t, g.preview(monday+"/void", `{"document":"E22222222"}`), `the sale "friday", not this one`, ". 0 0")
	expect(t, g.get(mainRoom), `"waiting":1`, `"active":1`)

	fridays := fmt.Sprintf(`{"invite":%q}`, inviteFor("friday", "E22222222"))
	expect(t, g.admin(http.StatusUnprocessableEntity, http.MethodPost, monday+"/void", fridays), "is for the sale")
	g.admin(http.StatusNoContent, http.MethodDelete, friday, "")
	expect(t, g.admin(http.StatusConflict, http.MethodPost, friday+"/void", fridays), "the sale is over")
}
