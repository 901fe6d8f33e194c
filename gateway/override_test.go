package gateway_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/gateway"
	"github.com/stanchion/stanchion/internal/testenv"
)

const overridePath = "/v1/rooms/main/override"

// operate is admin, for any status.
func (s *site) operate(method, path, body string) *answer {
	s.t.Helper()
	headers := []string{"Authorization: Bearer " + adminToken, "Content-Type: application/json"}
	return s.app().send(method, s.gateway.AdminURL()+path, body, headers...)
}

func (a *answer) says(part string) *answer {
	a.t.Helper()
	if !strings.Contains(a.body, part) {
		a.t.Fatalf("%s: no %q in: %.600s", a.request, part, a.body)
	}
	return a
}

func TestABypassByOverrideKeepsPlacesAndOutlastsARestart(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.fill()
	first, second := s.browser(), s.browser()
	first.get("/", navigate).expect(429)
	second.get("/", navigate).expect(429)

	s.admin("PUT", overridePath, `{"mode":"bypass"}`)
	first.post(api+"poll").has("state", "admitted").has("mode", "bypass")
	first.get("/", navigate).seen()
	s.app().get("/cart").seen()
	s.app().get("/_stanchion/auth", "X-Forwarded-Uri: /cart").expect(200)
	s.admin("GET", "/metrics", "").says(`stanchion_override{room="main"} 1`)
	s.stop()
	s.start()
	s.app().get("/cart").seen()
	s.admin("GET", "/v1/rooms/main", "").has("mode", "open").has("active", 1).says(`"override":{"mode":"bypass"`)

	for range 2 {
		s.operate("DELETE", overridePath, "").expect(204)
	}
	s.app().get("/cart").expect(429)
	second.post(api+"poll").has("state", "waiting").has("ahead", 1)
	s.admin("GET", "/v1/rooms/main/history", "").says(`"action":"override"`).says(`"action":"lift_override"`)
	s.stop()
	s.start()
	s.app().get("/cart").expect(429)
}

func TestAnOverriddenMessageReplacesTheRoomsUntilItIsLifted(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.admin("PATCH", "/v1/rooms/main", `{"message":"Welcome"}`)
	s.admin("PUT", overridePath, `{"mode":"paused","message":" Bear with us "}`)
	v := s.browser()
	v.get("/", navigate).expect(429).says("Bear with us")
	v.post(api+"poll").has("state", "waiting").has("mode", "paused")
	for _, bad := range []string{`{}`, `{"mode":"open"}`, `{"message":"` + strings.Repeat("x", 1001) + `"}`} {
		s.operate("PUT", overridePath, bad).expect(422)
	}
	v.get(api+"notice").has("message", "Bear with us")
	s.operate("DELETE", overridePath, "").expect(204)
	v.get(api+"notice").has("message", "Welcome")
	v.post(api+"poll").has("state", "admitted")
}

func TestAnOverrideThatCannotBeReadStopsTheStart(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.stop()
	path := filepath.Join(s.config.Data, "main.override")
	if err := os.WriteFile(path, []byte(`{"mode":"byp`), 0o600); err != nil {
		t.Fatal(err)
	}
	s.refusesToStart(path, "delete it")
}

// newWaitingSite starts a gateway whose Redis is down.
func newWaitingSite(t *testing.T, redisOptions ...string) (*site, *testenv.Redis) {
	t.Setenv("STANCHION_SECRET", "secret-for-tests-0123456789abcdefghij")
	store := testenv.StartRedis(t, redisOptions...)
	store.Kill()
	return newSite(t, func(c *gateway.Config) { c.Redis, c.Bypass = store.URL, []string{"/static/"} }), store
}

func TestAGatewayWaitsForRedisAndObeysItsOverrideMeanwhile(t *testing.T) {
	s, store := newWaitingSite(t)
	v := s.browser()
	v.get("/_stanchion/live").expect(200)
	v.get("/_stanchion/ready").expect(503)
	v.get("/", navigate).expect(503).shows("unavailable")
	v.get("/static/a.css").expect(503) // A room of the API may guard it.
	v.get("/_stanchion/auth", "X-Forwarded-Uri: /").expect(503)
	v.get("/_stanchion/auth?step=check", "X-Forwarded-Uri: /").expect(401)
	for _, route := range []string{api + "poll", api + "join", api + "leave", "/_stanchion/rooms/made/poll"} {
		v.post(route).expect(503).has("code", "unavailable")
	}
	for _, route := range []string{"/v1/rooms", "/v1/sessions/2f1e0c54-7a3b-4c1d-9e8f-0a1b2c3d4e5f"} {
		s.operate("GET", route, "").expect(503).says("waiting for Redis")
	}
	metrics := s.admin("GET", "/metrics", "").says(`stanchion_journal_up{room="main"} 0`)
	if strings.Contains(metrics.body, "stanchion_waiting") || s.hits.Load() != 0 {
		t.Errorf("it counts a line that it does not know, or has forwarded %d requests", s.hits.Load())
	}

	s.admin("PUT", overridePath, `{"message":"Back at noon"}`).has("journal", "waiting")
	v.get("/", navigate).expect(503).says("Back at noon")
	s.admin("PUT", overridePath, `{"mode":"bypass"}`)
	v.post(api+"join").has("state", "admitted")
	v.get("/", navigate).seen()
	s.config.Rooms = []gateway.Room{{Name: "main"}, {Name: "gala", Paths: []string{"/gala"}}}
	if err := s.gateway.Reload(s.config); err != nil {
		t.Fatal(err)
	}

	store.Restart()
	testenv.Eventually(t, "readiness", func() bool { return v.get("/_stanchion/ready").status == 200 })
	s.admin("GET", "/v1/rooms/gala", "")
	s.admin("GET", "/v1/rooms/main", "").has("joined_total", 0).says(`"override":{"mode":"bypass"`)
	const sale = `{"id":"club","invite_only":true,"opens_at":"2100-01-01T10:00:00Z","ends_at":"2100-01-02T10:00:00Z"}`
	s.operate("POST", "/v1/rooms/main/sales", sale).expect(422).says("STANCHION_INVITE_KEY")

	store.Kill()
	s.operate("PATCH", "/v1/rooms/main", `{"mode":"paused"}`).expect(503)
	s.admin("GET", "/v1/overrides", "").says(`"name":"main","journal":"down"`)
	v.get("/", navigate).seen()
	s.operate("DELETE", overridePath, "").expect(204)
	v.get("/", navigate).shows("unavailable")
}

func TestAGatewayThatHasWaitedStillRefusesAnUnsuitableRedis(t *testing.T) {
	s, store := newWaitingSite(t, "--maxmemory-policy", "allkeys-lru")
	store.Restart()
	select {
	case err := <-s.gateway.Failed():
		if !strings.Contains(err.Error(), "noeviction") {
			t.Error(err)
		}
	case <-time.After(time.Minute):
		t.Error("it is still waiting")
	}
}

func TestAGatewayThatWaitsStopsWithoutItsDrainDelay(t *testing.T) {
	s, store := newWaitingSite(t)
	s.stop()
	s.config.DrainDelay = time.Hour
	s.start()
	store.Restart()
	store.Freeze()
	s.stop()
}
