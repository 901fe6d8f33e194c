package operator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/rooms"
	"github.com/stanchion/stanchion/gateway/internal/sale"
	"github.com/stanchion/stanchion/internal/draw/drandtest"
	"github.com/stanchion/stanchion/internal/setting"
	"github.com/stanchion/stanchion/internal/testenv/openapi"
	"github.com/stanchion/stanchion/queue"
	"github.com/stanchion/stanchion/session"
)

const (
	adminToken   = "admin-0123456789abcdef0123456789"
	adapterToken = "adapter-0123456789abcdef01234567"
	inviteKey    = "invite-0123456789abcdef012345678"
	mainRoom     = "/v1/rooms/main"
)

var (
	secrets  = []string{"secret"}
	passKeys = session.NewPassSigner(secrets).Keys()
)

// cluster is gateways on the same journals and one virtual clock. One that starts late replays them, as in a restart.
type cluster struct {
	t        *testing.T
	millis   atomic.Int64
	relay    *drandtest.Relay
	relayURL string
	gateways []*gateway

	lock   sync.Mutex
	logs   map[string]*sharedLog
	writes int
	down   bool
}

// sharedLog is one of the cluster's journals.
type sharedLog struct {
	*cluster
	entries  [][]byte
	machines []journal.Machine
}

func (l *sharedLog) Append(entry []byte) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.down {
		return io.ErrClosedPipe
	}
	l.entries, l.writes = append(l.entries, entry), l.writes+1
	for _, machine := range l.machines {
		if err := machine.Apply(entry); err != nil {
			return err
		}
	}
	return nil
}

func (*sharedLog) Close() error { return nil }

func (c *cluster) opener(room, part string) journal.Opener {
	return func(machine journal.Peer) (journal.Journal, error) {
		c.lock.Lock()
		defer c.lock.Unlock()
		l := cmp.Or(c.logs[room+"/"+part], &sharedLog{cluster: c})
		c.logs[room+"/"+part], l.machines = l, append(l.machines, machine)
		for _, entry := range l.entries {
			if err := machine.Apply(entry); err != nil {
				return nil, err
			}
		}
		return l, nil
	}
}

type gateway struct {
	*cluster
	rooms *rooms.Registry
	room  *rooms.Room // The one named main.
	api   *Operator
}

// newGateway starts a cluster of one, half an hour ago so that the relay has every round that a test needs.
func newGateway(t *testing.T) *gateway {
	c := &cluster{t: t, relay: drandtest.New(), logs: map[string]*sharedLog{}}
	c.millis.Store(time.Now().Add(-30 * time.Minute).Truncate(time.Minute).UnixMilli())
	server := httptest.NewServer(c.relay)
	t.Cleanup(server.Close)
	c.relayURL = server.URL
	return c.another()
}

func (c *cluster) another() *gateway {
	quiet := slog.New(slog.DiscardHandler)
	registry, err := rooms.Open(rooms.Config{
		Config: sale.Config{Secrets: secrets, InviteKey: inviteKey, DrandURL: c.relayURL, DrandChain: &c.relay.Chain},
		Opener: c.opener, Shared: true, Clock: c.now, Log: quiet,
	}, rooms.File{Values: setting.Values{"windows": 2, "capacity": 10_000}})
	must(c.t, err)
	g := &gateway{c, registry, registry.Current().Rooms[0], New(Config{
		Rooms: registry, Keys: passKeys, AdminToken: adminToken, AdapterToken: adapterToken, Clock: c.now, Log: quiet,
	})}
	c.gateways = append(c.gateways, g)
	return g
}

func (g *gateway) loginPath() string {
	path, _ := g.api.LoginLink()
	return path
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
				g.rooms.Follow()
				for _, r := range g.rooms.Current().Rooms {
					r.TickAll(c.t.Context())
				}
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
	who, err := g.room.Sales.Entry.Credentials(invite, proof)
	if err != nil {
		return queue.Ticket{}, room.Status{}, err
	}
	ticket, status, err := g.room.Line.Join(who, true)
	return ticket, status, g.room.Sales.Entry.Refusal(err)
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
