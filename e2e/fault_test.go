package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stanchion/stanchion/internal/testenv"
)

var (
	soakTime  = flag.Duration("soak", 0, "how long the fault run goes on; 0 is each fault once")
	faultSeed = flag.Uint64("seed", 1, "chooses the fault run's faults, and what its buyers do")
)

const (
	faultWindows   = 6
	faultResidents = 3
	faultBuyers    = 9
	// pastTheLease is long enough for a writer to be replaced.
	pastTheLease = 3200 * time.Millisecond
	// passLifetime is how long admission holds after Redis has lost writes.
	passLifetime = time.Minute
)

// faultCluster is two gateways on Redis and three booking nodes on PostgreSQL, with buyers.
type faultCluster struct {
	t        *testing.T
	random   *rand.Rand
	postgres *testenv.Postgres
	redis    *testenv.Redis
	toRedis  *testenv.Relay
	gateways []*server
	nodes    []*node
	site     faultSite
	buyers   []*faultBuyer
}

// fault is under way once begin has been called, and ends with mend.
// A process that has been killed is started again afterwards.
type fault struct {
	name        string
	lasts       time.Duration
	begin, mend func()
}

func (c *faultCluster) faults() []fault {
	writer, followers := nodeRoles(c.t, c.nodes...)
	follower, gateway := followers[c.random.IntN(len(followers))], c.gateways[c.random.IntN(len(c.gateways))]
	stored, nothing := c.random.IntN(2) == 0, func() {}
	var commit *testenv.Caught
	return []fault{
		{"cut a commit", time.Second, func() { commit = c.cutCommit(writer, stored) }, func() {
			if commit != nil {
				commit.Deliver()
			}
		}},
		{"kill the writer", pastTheLease, writer.Kill, nothing},
		{"freeze the writer", pastTheLease, writer.Freeze, writer.Thaw},
		{"cut the writer off from PostgreSQL", pastTheLease, writer.toPostgres.Sever, writer.toPostgres.Mend},
		{"cut the writer off from the other nodes", time.Second, writer.fromNodes.Sever, writer.fromNodes.Mend},
		{"kill a follower", time.Second, follower.Kill, nothing},
		{"cut a follower off from PostgreSQL", 2 * time.Second, follower.toPostgres.Sever, follower.toPostgres.Mend},
		{"crash PostgreSQL", time.Second, c.postgres.Stop, c.postgres.Restart},
		{"kill a gateway", time.Second, gateway.Kill, nothing},
		{"freeze a gateway", 2 * time.Second, gateway.Freeze, gateway.Thaw},
		{"cut everyone off from Redis", time.Second, c.toRedis.Sever, c.toRedis.Mend},
		{"freeze Redis", time.Second, c.redis.Freeze, func() { c.redis.Thaw() }},
	}
}

// cutCommit returns nil if the writer commits no hold just now.
func (c *faultCluster) cutCommit(writer *node, stored bool) *testenv.Caught {
	defer writer.toPostgres.Catch(nil)
	select {
	case commit := <-writer.toPostgres.Catch([]byte("\x04held")): // A state, as a ledger row has it.
		if stored {
			commit.Deliver()
		}
		commit.Cut()
		return commit
	case <-time.After(time.Second):
		return nil
	}
}

func TestFaultRunKeepsEveryPromise(t *testing.T) {
	t.Parallel()
	c := startFaultCluster(t)
	stop := c.load()
	testenv.Eventually(t, "a payment, and windows to change hands", func() bool {
		paid := slices.ContainsFunc(c.site.history.all(), func(s sighting) bool { return s.State == "paid" })
		return paid && c.site.history.check(faultWindows).sessions > faultWindows
	})
	started, count := time.Now(), 0
	for round := 0; round == 0 || time.Since(started) < *soakTime; round++ {
		if round%4 == 2 {
			t.Log(time.Now().Format(time.TimeOnly), "restart Redis empty")
			c.redis.Restart()
			time.Sleep(passLifetime)
			count++
		}
		for pair := range slices.Chunk(c.random.Perm(len(c.faults())), 2) {
			if *soakTime > 0 { // Some faults hold admission for 15 s, which the short run does not wait for.
				c.awaitAdmission()
			}
			c.suffer(pair)
			count += len(pair)
		}
	}
	stop()
	c.audit()
	v := c.site.history.check(faultWindows)
	t.Logf("seed %d, %v: %d faults, %d requests, %d orders, %d sessions, at most %d at once of %d",
		*faultSeed, time.Since(started).Round(time.Second), count, len(c.site.history.all()),
		v.orders, v.sessions, v.peakSessions, faultWindows)
	for promise, evidence := range v.broken {
		t.Errorf("%s, %d times: %s", promise, len(evidence), strings.Join(evidence[:min(len(evidence), 5)], "; "))
	}
	if t.Failed() {
		c.saveHistory()
		return
	}
	c.checkerCatchesPlantedFaults()
}

func startFaultCluster(t *testing.T) *faultCluster {
	c := &faultCluster{
		t: t, random: rand.New(rand.NewPCG(*faultSeed,
			0)), postgres: testenv.StartPostgres(t), redis: testenv.StartRedis(t),
	}
	c.toRedis = testenv.StartRelay(t, c.redis.Address)
	redisURL, admins := "redis://"+c.toRedis.Address, []string{testenv.FreeAddress(t), testenv.FreeAddress(t)}
	for i := range 3 {
		n := startNode(t, nil, c.postgres, "--gateway", "http://"+admins[i%2], "--redis",
			redisURL, "--fleet", nodeFleet(t, 4), "--hold", "3s", "--max-unpaid", "100")
		c.nodes, c.site.nodes = append(c.nodes, n), append(c.site.nodes, n.URL)
	}
	for i, admin := range admins {
		g := start(t, "gateway", "--admin-listen", admin, "--origin", c.nodes[i].URL,
			"--redis", redisURL, "--windows", strconv.Itoa(faultWindows), "--session-max", "24h")
		c.gateways, c.site.gateways = append(c.gateways, g), append(c.site.gateways, g.URL)
	}
	for i, from := range faultStops {
		for _, to := range faultStops[i+1:] {
			ride, _ := nodeAsk("GET", c.nodes[0].URL+nodeSearch(from, to, 3), "").train("G1")
			c.site.rides = append(c.site.rides, ride)
		}
	}
	for i := range faultBuyers {
		c.buyers = append(c.buyers, &faultBuyer{
			site: &c.site, random: rand.New(rand.NewPCG(*faultSeed, uint64(1+i))), resident: i < faultResidents,
		})
	}
	return c
}

// load lets the residents in first.
func (c *faultCluster) load() (stop func()) {
	ctx, cancel := context.WithCancel(c.t.Context())
	var buyers sync.WaitGroup
	for _, b := range c.buyers {
		if b.resident {
			testenv.Eventually(c.t, "a resident's window", func() bool { b.poll(); return b.session != "" })
		}
		buyers.Go(func() { b.run(ctx) })
	}
	return func() { cancel(); buyers.Wait() }
}

// suffer has some faults at once, mends them, and waits until orders are taken again.
func (c *faultCluster) suffer(chosen []int) {
	faults, lasts := c.faults(), time.Duration(0)
	slices.Sort(chosen)
	for _, i := range chosen {
		c.t.Log(time.Now().Format(time.TimeOnly), faults[i].name)
		faults[i].begin()
		lasts = max(lasts, faults[i].lasts)
	}
	time.Sleep(lasts)
	for _, i := range chosen {
		faults[i].mend()
	}
	for _, s := range append([]*server{c.nodes[0].server, c.nodes[1].server, c.nodes[2].server}, c.gateways...) {
		if s.Exited() {
			if code := s.Wait(); code != -1 {
				c.t.Fatalf("%s ended by itself, with code %d", s, code)
			}
			s.restart()
		}
	}
	mended, before := time.Now(), len(c.site.history.all())
	testenv.Eventually(c.t, "a new order", func() bool {
		return slices.ContainsFunc(c.site.history.all()[before:], func(s sighting) bool {
			return s.Status == http.StatusCreated && s.Sent.After(mended)
		})
	})
}

func (c *faultCluster) awaitAdmission() {
	before, known := c.site.history.all(), map[string]bool{}
	for _, s := range before {
		known[s.Session] = true
	}
	testenv.Eventually(c.t, "a new session", func() bool {
		return slices.ContainsFunc(c.site.history.all()[len(before):], func(s sighting) bool {
			return !known[s.Session]
		})
	})
}

// audit asks about every order again, with a resident's pass.
func (c *faultCluster) audit() {
	var mutex sync.Mutex
	resident := *c.buyers[0]
	resident.random = rand.New(rand.NewPCG(*faultSeed, 0))
	pass := func() string {
		mutex.Lock()
		defer mutex.Unlock()
		resident.poll()
		return resident.pass
	}
	var buyers sync.WaitGroup
	for _, b := range c.buyers {
		buyers.Go(func() {
			if unanswered := b.audit(pass); unanswered > 0 {
				c.t.Errorf("%d orders could not be looked up", unanswered)
			}
		})
	}
	buyers.Wait()
}

// checkerCatchesPlantedFaults breaks the real cluster: the ledger is emptied behind the nodes' backs, and the room lets
// everyone in.
func (c *faultCluster) checkerCatchesPlantedFaults() {
	for _, n := range c.nodes {
		n.Kill()
	}
	nodeQuery(c.t, c.postgres,
		`WITH lost AS (DELETE FROM ledger RETURNING 1) UPDATE writer_lease SET renewed = 'epoch' RETURNING 1`)
	c.nodes[0].restart()
	c.site.nodes, c.site.gateways = c.site.nodes[:1], c.site.gateways[:1]
	nodeWant(c.t, http.StatusOK, "bypass", func() nodeAnswer {
		return nodeAsk("PATCH", c.gateways[0].AdminURL+"/v1/rooms/main", `{"mode": "bypass"}`,
			"Authorization", "Bearer "+adminToken)
	})
	for _, b := range c.buyers {
		b.resident, b.orders = true, b.orders[:min(len(b.orders), 5)]
	}
	c.audit()
	defer c.load()()
	for _, promise := range []string{orderLost, keyNotOneOrder, seatSoldTwice, tooManySessions} {
		testenv.Eventually(c.t, "the checker to find that "+promise, func() bool {
			return c.site.history.check(faultWindows).broken[promise] != nil
		})
	}
}

func (c *faultCluster) saveHistory() {
	text, err := json.MarshalIndent(c.site.history.all(), "", " ")
	if path := filepath.Join(c.t.ArtifactDir(), "history.json"); err == nil && os.WriteFile(path, text, 0o600) == nil {
		c.t.Log("go test -artifacts keeps what the buyers saw, as", path)
	}
}
