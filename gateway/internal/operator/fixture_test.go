package operator

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/desk"
	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/internal/draw/drandtest"
	"github.com/stanchion/stanchion/internal/testenv/openapi"
	"github.com/stanchion/stanchion/queue"
)

const (
	adminToken   = "admin-0123456789abcdef0123456789"
	adapterToken = "adapter-0123456789abcdef01234567"
	inviteKey    = "invite-0123456789abcdef012345678"
	mainRoom     = "/v1/rooms/main"
)

// cluster is gateways on one journal and one virtual clock. A gateway that starts late replays the journal, as a restart does.
type cluster struct {
	t        *testing.T
	millis   atomic.Int64
	relay    *drandtest.Relay
	relayURL string
	gateways []*gateway

	lock     sync.Mutex
	entries  [][]byte
	machines []journal.Machine
	down     bool
}

func (c *cluster) Append(entry []byte) error {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.down {
		return io.ErrClosedPipe
	}
	c.entries = append(c.entries, entry)
	for _, machine := range c.machines {
		if err := machine.Apply(entry); err != nil {
			return err
		}
	}
	return nil
}

func (*cluster) Close() error { return nil }

func (c *cluster) follow(machine journal.Peer) (room.Journal, error) {
	for _, entry := range c.entries {
		must(c.t, machine.Apply(entry))
	}
	c.machines = append(c.machines, machine)
	return c, nil
}

type gateway struct {
	*cluster
	room *room.Room
	desk *desk.Desk
	api  *Operator
}

// newGateway starts a cluster of one, half an hour ago so that the relay has every round that a test needs.
func newGateway(t *testing.T) *gateway {
	c := &cluster{t: t, relay: drandtest.New()}
	c.millis.Store(time.Now().Add(-30 * time.Minute).Truncate(time.Minute).UnixMilli())
	server := httptest.NewServer(c.relay)
	t.Cleanup(server.Close)
	c.relayURL = server.URL
	return c.another()
}

func (c *cluster) another() *gateway {
	secrets := []string{"secret"}
	opened, err := room.Open(room.Config{
		Name: "main", Secrets: secrets, Shared: true, OpenJournal: c.follow, Clock: c.now,
		Limits: room.Limits{Windows: 2, SessionMax: 30 * time.Minute, SessionIdle: 5 * time.Minute, KeepPlace: 30 * time.Minute, Capacity: 10_000},
	})
	must(c.t, err)
	d := desk.New(desk.Config{Room: opened, Secrets: secrets, InviteKey: inviteKey, DrandURL: c.relayURL, DrandChain: &c.relay.Chain})
	g := &gateway{c, opened, d, New(Config{Desks: []*desk.Desk{d}, AdminToken: adminToken, AdapterToken: adapterToken})}
	c.gateways = append(c.gateways, g)
	return g
}

func (c *cluster) now() time.Time { return time.UnixMilli(c.millis.Load()).UTC() }

func (c *cluster) in(wait time.Duration) string { return c.now().Add(wait).Format(time.RFC3339) }

// pass moves the clock by seconds. The gateways race at each.
func (c *cluster) pass(wait time.Duration) {
	for range wait / time.Second {
		c.millis.Add(1000)
		var ticks sync.WaitGroup
		for _, g := range c.gateways {
			ticks.Go(func() {
				g.room.Tick()
				g.desk.Tick(c.t.Context())
			})
		}
		ticks.Wait()
	}
}

// send checks the answer against the OpenAPI file and the wanted status.
func (g *gateway) send(token string, status int, method, path, body string) string {
	g.t.Helper()
	request, recorder := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	g.api.ServeHTTP(recorder, request)
	response := recorder.Result()
	response.Request = request
	openapi.Load(g.t, "operator").Check(g.t, response)
	if recorder.Code != status {
		g.t.Fatalf("%s %s %.200s: got %d %s, want %d", method, path, body, recorder.Code, recorder.Body, status)
	}
	return recorder.Body.String()
}

func (g *gateway) admin(status int, method, path, body string) string {
	g.t.Helper()
	return g.send(adminToken, status, method, path, body)
}

func (g *gateway) get(path string) string {
	g.t.Helper()
	return g.admin(http.StatusOK, http.MethodGet, path, "")
}

func (g *gateway) set(change string) string {
	g.t.Helper()
	return g.admin(http.StatusOK, http.MethodPatch, mainRoom, change)
}

// schedule adds a sale of ten minutes. More members of its plan each start with a comma.
func (g *gateway) schedule(id string, opensIn time.Duration, more string) string {
	g.t.Helper()
	plan := fmt.Sprintf(`{"id":%q,"opens_at":%q,"ends_at":%q%s}`, id, g.in(opensIn), g.in(opensIn+10*time.Minute), more)
	return g.admin(http.StatusCreated, http.MethodPost, mainRoom+"/sales", plan)
}

// tryJoin does what the visitor edge does.
func (g *gateway) tryJoin(invite, proof string) (queue.Ticket, room.Status, error) {
	who, err := g.desk.Credentials(invite, proof)
	if err != nil {
		return queue.Ticket{}, room.Status{}, err
	}
	ticket, status, err := g.room.Join(who, true)
	return ticket, status, g.desk.Refusal(err)
}

func (g *gateway) join(invite string) (queue.Ticket, room.Status) {
	g.t.Helper()
	ticket, status, err := g.tryJoin(invite, "")
	must(g.t, err)
	return ticket, status
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}

func expect(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("%s is missing from %v", part, got)
		}
	}
}
