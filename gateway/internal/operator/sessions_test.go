package operator

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/gateway/internal/staff"
)

func TestABackendInspectsExtendsAndFinishesASession(t *testing.T) {
	g := newGateway(t)
	_, status := g.join("")
	path := "/v1/sessions/" + status.Session.ID.String()
	extend := func(by time.Duration) string {
		return g.send(adapterToken, http.StatusOK, http.MethodPost, path+"/extend", `{"until":"`+g.in(by)+`"}`)
	}
	expect(t, g.send(adapterToken, http.StatusOK, http.MethodGet, path, ""),
		`"room":"main"`, `"expires_at":"`+g.in(30*time.Minute))
	expect(t, extend(40*time.Minute), `"idle_expires_at":"`+g.in(40*time.Minute))
	expect(t, extend(48*time.Hour), `"expires_at":"`+g.in(time.Hour))
	for _, body := range []string{`{}`, `{"until":"2030-01-01 10:00"}`, `{"until":5}`} {
		refusal := g.send(adapterToken, http.StatusUnprocessableEntity, http.MethodPost, path+"/extend", body)
		expect(t, refusal, "until must be a time with its zone")
	}
	g.send(adapterToken, http.StatusNoContent, http.MethodDelete, path, "")
	expect(t, g.send(adapterToken, http.StatusNotFound, http.MethodDelete, path, ""), `"reason":"finished"`)
	for _, id := range []string{"x", uuid.Nil.String(), uuid.NewString()} {
		g.send(adapterToken, http.StatusNotFound, http.MethodDelete, "/v1/sessions/"+id, "")
	}
	expect(t, g.get(mainRoom), `"active":0`)
	expect(t, g.get(mainRoom+"/history"), `"changes":[]`)
}

func TestAnOperatorClearsTheLineAndEndsAllSessions(t *testing.T) {
	g := newGateway(t)
	g.join("")
	g.pass(time.Second)
	_, second := g.join("")
	waiter, _ := g.join("")
	expect(t, g.get(mainRoom+"/sessions?limit=1&offset=1"), second.Session.ID.String(), `"total":2`)
	g.admin(http.StatusUnprocessableEntity, http.MethodGet, mainRoom+"/sessions?limit=0", "")
	g.admin(http.StatusNoContent, http.MethodDelete, mainRoom+"/line", "")
	expect(t, g.get(mainRoom), `"waiting":0`, `"active":2`)
	expect(t, g.room.Line.Poll(waiter).State, "gone")
	g.admin(http.StatusNoContent, http.MethodDelete, mainRoom+"/sessions", "")
	expect(t, g.get(mainRoom+"/sessions?offset=5"), `{"sessions":[],"total":0}`)
}

func TestStaffLinksWorkInAnyModeUntilRevokedOrExpired(t *testing.T) {
	a := newGateway(t)
	b := a.another()
	a.set(`{"mode":"closed"}`)
	add := func(body string) (id, token string) {
		link := decode[staff.Link](t, a.admin(http.StatusCreated, http.MethodPost, mainRoom+"/staff-links", body))
		token = strings.TrimPrefix(link.Path, "/_stanchion/rooms/main/staff?token=")
		_, err := b.room.Staff.Open(token, "")
		must(t, err)
		return link.ID.String(), token
	}
	id, revoked := add(`{"label":"Box office"}`)
	_, expired := add(`{"label":"Auditor","expires_at":"` + a.in(10*time.Second) + `"}`)
	expect(t, a.get(mainRoom), `"active":0,"staff":2`, `"admitted_total":0`)
	expect(t, b.get(mainRoom+"/staff-links"), "Box office", "Auditor")

	a.admin(http.StatusNoContent, http.MethodDelete, mainRoom+"/staff-links/"+id, "")
	a.admin(http.StatusNotFound, http.MethodDelete, mainRoom+"/staff-links/"+id, "")
	expect(t, b.get(mainRoom), `"staff":1`)
	last := a.room.Sessions.All()[0].ID
	a.pass(15 * time.Second)
	if _, why := b.room.Sessions.Find(last, false); why != state.ReasonEnded {
		t.Errorf("the session of an expired link is %q", why)
	}
	for _, token := range []string{revoked, expired, "", id} {
		_, err := b.room.Staff.Open(token, "")
		expect(t, err, "bad_staff_link")
	}
	expect(t, b.get(mainRoom+"/staff-links"), `"links":[]`)
	tooLong := `{"label":"x","expires_at":"` + a.in(31*24*time.Hour) + `"}`
	a.admin(http.StatusUnprocessableEntity, http.MethodPost, mainRoom+"/staff-links", tooLong)
}

func TestAStaffLinkIsBoundToOneBrowserOnEveryGateway(t *testing.T) {
	a := newGateway(t)
	b := a.another()
	const links = mainRoom + "/staff-links"
	const plan = `{"label":"x","one_browser":true}`
	link := decode[staff.Link](t, a.admin(http.StatusCreated, http.MethodPost, links, plan))
	_, token, _ := strings.Cut(link.Path, "token=")
	for _, g := range []*gateway{a, b} {
		_, err := g.room.Staff.Open(token, "first")
		must(t, err)
	}
	_, err := a.another().room.Staff.Open(token, "second")
	expect(t, err, "another has opened it")
	expect(t, b.room.Propose("", &state.LinkBound{ID: link.ID, Browser: "a racer"}), state.ErrConflict.Error())
	expect(t, b.get(links), `"lands_on":"/","one_browser":true,"used":true`)
}

func TestAStaffLinkLandsOnlyOnItsOwnSite(t *testing.T) {
	g := newGateway(t)
	for _, page := range []string{
		"box-office", "https://other.example/", "//other.example", `/\\other.example`, `/\t/other.example`,
		"/" + strings.Repeat("x", 1000),
	} {
		plan := `{"label":"x","lands_on":"` + page + `"}`
		refusal := g.admin(http.StatusUnprocessableEntity, http.MethodPost, mainRoom+"/staff-links", plan)
		expect(t, refusal, "lands_on must be a path")
	}
}
