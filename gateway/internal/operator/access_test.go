package operator

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestTheAdapterTokenOpensOnlyTheAdapterAPI(t *testing.T) {
	g := newGateway(t)
	for _, route := range []string{
		"GET /v1/rooms", "POST /v1/rooms", "DELETE " + mainRoom,
		"GET " + mainRoom, "PATCH " + mainRoom, "GET /metrics", "POST /v1/login-links",
		"DELETE " + mainRoom + "/line", "GET " + mainRoom + "/sessions", "DELETE " + mainRoom + "/sessions",
		"GET " + mainRoom + "/history",
		"POST " + mainRoom + "/sales", "DELETE " + mainRoom + "/sales/a", "GET " + mainRoom + "/sales/a/draw",
		"POST " + mainRoom + "/sales/a/void", "PATCH " + mainRoom + "/sales/a", "POST " + mainRoom + "/sales/preview",
		"POST " + mainRoom + "/sales/a/preview", "POST " + mainRoom + "/sales/a/void/preview",
		"GET " + mainRoom + "/staff-links", "DELETE " + mainRoom + "/staff-links/a",
	} {
		method, path, _ := strings.Cut(route, " ")
		g.send(adapterToken, http.StatusForbidden, method, path, "{}")
		g.send("", http.StatusUnauthorized, method, path, "{}")
	}
	for _, path := range []string{"/v1/keys", mainRoom + "/board", "/v1/sessions/a"} {
		g.send(adminToken+"x", http.StatusUnauthorized, http.MethodGet, path, "")
	}
	expect(t, g.send(adapterToken, http.StatusOK, http.MethodGet, "/v1/keys", ""), `"Ed25519"`)
}

func TestALoginLinkWorksOnceAcrossGateways(t *testing.T) {
	a := newGateway(t)
	b := a.another()
	login := func(g *gateway, status int, path string) string {
		t.Helper()
		return g.send("", status, http.MethodPost, "/v1/login", `{"code":"`+strings.TrimPrefix(path, "/#login=")+`"}`)
	}
	link := a.admin(http.StatusCreated, http.MethodPost, "/v1/login-links", "")
	path, unused := decode[struct{ Path string }](t, link).Path, a.loginPath()
	a.send(strings.TrimPrefix(path, "/#login="), http.StatusUnauthorized, http.MethodGet, mainRoom, "")
	token := decode[struct{ Token string }](t, login(b, http.StatusOK, path)).Token
	login(a, http.StatusUnauthorized, path)
	login(a, http.StatusUnauthorized, token)

	a.send(token, http.StatusOK, http.MethodPatch, mainRoom, `{"windows":9}`)
	a.send(token, http.StatusForbidden, http.MethodPost, "/v1/login-links", "")
	expect(t, b.get(mainRoom+"/history"), `"by":"console"`)

	a.millis.Add((12 * time.Hour).Milliseconds())
	a.send(token, http.StatusUnauthorized, http.MethodGet, mainRoom, "")
	login(a, http.StatusUnauthorized, unused)
	login(a, http.StatusOK, a.loginPath())
	if spent := a.rooms.Control.SpentLogins(); spent != 1 {
		t.Errorf("%d spent codes are kept", spent)
	}
}

func TestUnknownRoutesAndMethodsAreProblems(t *testing.T) {
	g := newGateway(t)
	for path, code := range map[string]string{"/v1/room": "not_found", mainRoom: "method_not_allowed"} {
		request, recorder := httptest.NewRequest(http.MethodPut, path, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "bearer "+adminToken)
		g.api.ServeHTTP(recorder, request)
		expect(t, recorder.Body, code)
	}
	expect(t, g.admin(http.StatusNotFound, http.MethodGet, "/v1/rooms/side", ""), "no_room")
}
