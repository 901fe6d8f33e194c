package gateway_test

import (
	"testing"

	"github.com/stanchion/stanchion/gateway"
	"github.com/stanchion/stanchion/internal/testenv"
)

func TestReadyMeansCaughtUpAndStaysOnWhileRedisIsDown(t *testing.T) {
	t.Setenv("STANCHION_SECRET", "a-shared-secret-0123456789abcdefghijkl")
	redis := testenv.StartRedis(t)
	shared := func(c *gateway.Config) { c.Redis = redis.URL }
	first := newSite(t, shared)
	session := "Stanchion-Session: " + first.app().post(api+"join").has("state", "admitted").field("session")
	first.admin("PATCH", "/v1/rooms/main", `{"mode":"paused"}`)
	ticket := "Stanchion-Ticket: " + first.app().post(api+"join").field("ticket")

	second := newSite(t, shared)
	app := second.app()
	app.get("/_stanchion/ready").expect(200)
	second.expectCount("waiting", 1)

	redis.Kill()
	app.post(api+"join").expect(503).has("code", "unavailable")
	app.get("/_stanchion/ready").expect(200)
	app.get("/_stanchion/live").expect(200)
	app.post(api+"poll", ticket).has("state", "waiting")
	app.get("/", session).seen()
}
