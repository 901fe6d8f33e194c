package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/stanchion/stanchion/internal/testenv"
)

// nodeTrio is three booking nodes. Each step below leaves them all running.
type nodeTrio struct {
	postgres *testenv.Postgres
	redis    *testenv.Redis
	nodes    []*node
	ride     string
	// sold has every order that got a seat on ride, oldest first.
	sold     []nodeAnswer
	messages sync.Map
}

const nodeTrioSeats = 40

func TestBookingNodes(t *testing.T) {
	t.Parallel()
	c := &nodeTrio{postgres: testenv.StartPostgres(t), redis: testenv.StartRedis(t)}
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		c.messages.Store(r.Header.Get("Webhook-Id"), string(body))
	}))
	t.Cleanup(hook.Close)
	for i := range 3 { // The first writer's clock is hours ahead of those that take over from it.
		c.nodes = append(c.nodes,
			startNode(t, []string{"STANCHION_WEBHOOK_SECRET=" + strings.Repeat("s", 32)}, c.postgres,
				"--no-gateway", "--redis", c.redis.URL, "--fleet", nodeFleet(t, nodeTrioSeats/5),
				"--webhook", hook.URL, "--public-url", "http://rail.test",
				"--hold", "24h", "--now", time.Now().Add(-time.Duration(i)*time.Hour).Format(time.RFC3339)))
	}
	c.ride, _ = c.search(c.nodes[0]).train("G1")
	for _, step := range []func(*testing.T){
		c.anyNodeServesABuyer, c.accountsAndStaffGoThroughTheWriter, c.onlyNodesMayForward,
		c.tokensAreTakenOnceWhereTheOrderArrives,
		c.cutCommitIsOneOrder, c.frozenWriterIsFenced, c.killedWriterIsReplaced, c.searchOutlastsPostgres,
		c.loginsDoNotOutwaitAFrozenPostgres, c.everyNodeHasEverySale, c.rewoundDatabaseStopsTheNodes,
	} {
		step(t)
	}
}

func (c *nodeTrio) search(n *node) nodeAnswer {
	return nodeAsk("GET", n.URL+nodeSearch("VNP", "AOH", 3), "")
}

func (c *nodeTrio) buy(t *testing.T, at *node, o nodeOrder) nodeAnswer {
	t.Helper()
	held := nodeWant(t, http.StatusCreated, `"state":"held"`, func() nodeAnswer { return o.send(at.URL) })
	c.sold = append(c.sold, held)
	return held
}

// pay goes through the sandbox, and waits for the confirmation, which only a writer sends.
func (c *nodeTrio) pay(t *testing.T, at *node, held nodeAnswer) {
	t.Helper()
	page := nodeWant(t, http.StatusOK, "pay_url", func() nodeAnswer { return held.follow(at.URL, "POST", "/pay") })
	nodeWant(t, http.StatusSeeOther, "", func() nodeAnswer {
		return nodeAsk("POST", strings.Replace(page.PayURL, "http://rail.test", at.URL, 1), "")
	})
	testenv.Eventually(t, "the confirmation", func() (sent bool) {
		c.messages.Range(func(_, body any) bool { sent = strings.Contains(body.(string), held.Order); return !sent })
		return sent
	})
}

func (c *nodeTrio) anyNodeServesABuyer(t *testing.T) {
	_, followers := nodeRoles(t, c.nodes...)
	everywhere := func(held nodeAnswer, state string) {
		t.Helper()
		for _, n := range c.nodes {
			nodeWant(t, http.StatusOK, `"state":"`+state, func() nodeAnswer { return held.follow(n.URL, "GET", "") })
		}
	}
	o := newNodeOrder(c.ride, 1)
	held := c.buy(t, followers[0], o)
	everywhere(held, "held")
	nodeWant(t, http.StatusCreated, held.Order, func() nodeAnswer { return o.send(followers[1].URL) })
	c.pay(t, followers[1], held)
	everywhere(held, "paid")

	o = newNodeOrder(c.ride, 2)
	given := nodeWant(t, http.StatusCreated, "", func() nodeAnswer { return o.send(followers[0].URL) })
	nodeWant(t, http.StatusOK, "cancelled", func() nodeAnswer {
		return given.follow(followers[0].URL, "POST", "/cancel")
	})
	everywhere(given, "cancelled")
	nodeWant(t, http.StatusNotFound, "unknown_order", func() nodeAnswer {
		return nodeAnswer{Order: "1000001"}.follow(followers[0].URL, "GET", "")
	})
	nodeWant(t, http.StatusRequestEntityTooLarge, "too_large", func() nodeAnswer {
		return nodeAsk("POST", followers[0].URL+"/api/login", strings.Repeat(" ", 300<<10))
	})
}

func (c *nodeTrio) accountsAndStaffGoThroughTheWriter(t *testing.T) {
	_, followers := nodeRoles(t, c.nodes...)
	cookie, _, _ := strings.Cut(nodeWant(t, http.StatusCreated, "li", func() nodeAnswer {
		return nodeAsk("POST", followers[0].URL+"/api/account",
			`{"username": "li", "password": "correct horse", "email": "li@example.com"}`)
	}).Header.Get("Set-Cookie"), ";")
	for _, n := range c.nodes {
		nodeWant(t, http.StatusOK, `"li"`, func() nodeAnswer {
			return nodeAsk("GET", n.URL+"/api/account", "", "Cookie", cookie)
		})
		n.Await("the name to be known", func() bool {
			return strings.Contains(nodeAsk("GET", n.URL+"/api/usernames/li", "").Body, "false")
		})
	}
	var token string
	c.nodes[0].Await("the link that confirms the address", func() bool {
		c.messages.Range(func(_, body any) bool {
			_, token, _ = strings.Cut(body.(string), "/account/confirm#")
			token, _, _ = strings.Cut(token, `"`)
			return token == ""
		})
		return token != ""
	})
	nodeWant(t, http.StatusOK, `"can_reset":true`, func() nodeAnswer {
		return nodeAsk("POST", followers[1].URL+"/api/account/confirm", `{"token": "`+token+`"}`, "Cookie", cookie)
	})
	for i := range 4 { // An account gets three links, wherever it asks. They need no password work.
		nodeWant(t, http.StatusNoContent, "", func() nodeAnswer {
			return nodeAsk("POST", c.nodes[i%3].URL+"/api/password/forgot", `{"login": "li"}`)
		})
	}
	if links := nodeQuery(t, c.postgres, `SELECT count(*) FROM outbox WHERE id LIKE 'reset-%'`); links != 3 {
		t.Errorf("%d reset links were sent", links)
	}
	nodeWant(t, http.StatusForbidden, "cross_origin", func() nodeAnswer {
		return nodeAsk("POST", followers[0].URL+"/api/logout", "", "Cookie", cookie, "Origin", "http://elsewhere.test")
	})

	staff := func(n *node, method, route, body string) func() nodeAnswer {
		return func() nodeAnswer {
			return nodeAsk(method, n.AdminURL+route, body, "Authorization", "Bearer "+adminToken)
		}
	}
	_, run, _ := strings.Cut(nodeWant(t, http.StatusOK, `"run":"`, staff(followers[0],
		"GET", "/v1/runs?date="+time.Now().AddDate(0, 0, 9).Format(time.DateOnly), "")).Body, `"run":"`)
	run, _, _ = strings.Cut(run, `"`)
	nodeWant(t, http.StatusUnauthorized, "", func() nodeAnswer {
		return nodeAsk("POST", followers[0].AdminURL+"/v1/runs/"+run+"/cancel", "")
	})
	nodeWant(t, http.StatusOK, `"cancelled":true`, staff(followers[0], "POST", "/v1/runs/"+run+"/cancel", ""))
	nodeWant(t, http.StatusOK, `"cancelled":true`, staff(followers[1], "GET", "/v1/runs/"+run, ""))
	testenv.Eventually(t, "the look-up tables", func() bool {
		return strings.Contains(staff(followers[1], "POST", "/v1/lookup", `{"order": "`+c.sold[0].Order+`"}`)().Body,
			"paid")
	})
}

func (c *nodeTrio) onlyNodesMayForward(t *testing.T) {
	writer, _ := nodeRoles(t, c.nodes...)
	for _, url := range []string{writer.URL, writer.AdminURL} {
		for _, signed := range []string{"1 1 false", "1 1 false " + strings.Repeat("A", 43), "x"} {
			nodeWant(t, http.StatusUnauthorized, "Stanchion-Node", func() nodeAnswer {
				return nodeAsk("GET", url+"/v1/runs", "", "Stanchion-Node", signed)
			})
		}
	}
	if got := nodeAsk("GET", writer.URL+"/v1/runs", ""); strings.Contains(got.Body, `"runs"`) {
		t.Errorf("the public address serves the railway's API: %s", got.Body)
	}
}

func (c *nodeTrio) tokensAreTakenOnceWhereTheOrderArrives(t *testing.T) {
	writer, followers := nodeRoles(t, c.nodes...)
	ride, _ := c.search(writer).train("G101")
	store := redis.NewClient(&redis.Options{Addr: c.redis.Address})
	defer store.Close()
	tokensAre := func(want int) bool {
		keys := store.Keys(t.Context(), "*G101*").Val()
		return len(keys) == 1 && strings.HasPrefix(store.Get(t.Context(), keys[0]).Val(), fmt.Sprintf("[%d,", want))
	}
	order := func(at *node, party, status int, part string) nodeAnswer {
		t.Helper()
		o := newNodeOrder(ride, party)
		return nodeWant(t, status, part, func() nodeAnswer { return o.send(at.URL) })
	}
	cancel := func(held nodeAnswer) {
		t.Helper()
		nodeWant(t, http.StatusOK, "cancelled", func() nodeAnswer {
			return held.follow(followers[1].URL, "POST", "/cancel")
		})
	}
	first := order(followers[0], 1, http.StatusCreated, "held")
	if tokensAre(0) {
		t.Error("one passenger took two tokens")
	}
	// A follower that is slow to catch up leaves the tokens to the writer, so these two may need another try.
	testenv.Eventually(t, "a follower to turn an order away itself", func() bool {
		order(followers[1], 2, http.StatusConflict, "sold_out")
		return followers[1].metric(`decisions_total{outcome="sold_out"} 1`)
	})
	testenv.Eventually(t, "the last token to go to an order that never reaches the writer", func() bool {
		lost := newNodeOrder(ride, 1)
		caught := writer.fromNodes.Catch([]byte(lost.key.String()))
		go lost.send(followers[0].URL)
		testenv.Eventually(t, "the forwarded order", func() bool { return len(caught) > 0 })
		return tokensAre(0)
	})
	followers[0].restart()
	second := order(followers[1], 1, http.StatusCreated, "held")
	store.FlushAll(t.Context())
	order(followers[0], 1, http.StatusConflict, "sold_out")
	cancel(first)
	testenv.Eventually(t, "the token to come back", func() bool { return tokensAre(1) })

	c.redis.Kill()
	order(followers[0], 1, http.StatusCreated, "held")
	order(writer, 1, http.StatusConflict, "sold_out")
	c.redis.Restart()
	cancel(second)
	order(followers[1], 1, http.StatusCreated, "held")
}

// catchCommit sends an order through a node, and holds back the writer's commit of it.
func (c *nodeTrio) catchCommit(t *testing.T, writer, through *node, o nodeOrder) *testenv.Caught {
	caught := writer.toPostgres.Catch(o.key[:])
	go o.send(through.URL)
	testenv.Eventually(t, "the commit", func() bool { return len(caught) > 0 })
	return <-caught
}

func (c *nodeTrio) cutCommitIsOneOrder(t *testing.T) {
	for _, storedFirst := range []bool{true, false} {
		writer, followers := nodeRoles(t, c.nodes...)
		o := newNodeOrder(c.ride, 1)
		commit := c.catchCommit(t, writer, followers[0], o)
		if storedFirst {
			commit.Deliver()
		}
		commit.Cut()
		c.buy(t, followers[1], o)
		commit.Deliver()
	}
}

func (c *nodeTrio) frozenWriterIsFenced(t *testing.T) {
	frozen, others := nodeRoles(t, c.nodes...)
	doomed := newNodeOrder(c.ride, 1)
	commit := c.catchCommit(t, frozen, frozen, doomed)
	frozen.Freeze()
	started := time.Now()
	held := c.buy(t, others[0], newNodeOrder(c.ride, 1)) // It gets the seat that the frozen writer has chosen.
	t.Log("from freezing the writer to the next order:", time.Since(started))
	commit.Deliver()
	commit.Cut()
	frozen.Thaw()
	nodeWant(t, http.StatusOK, "held", func() nodeAnswer { return held.follow(frozen.URL, "GET", "") })
	frozen.AwaitOutput("no longer the writer")
	if rows := nodeQuery(t, c.postgres, `SELECT count(*) FROM ledger WHERE position($1 IN body) > 0`,
		doomed.key[:]); rows != 0 {
		t.Errorf("the frozen writer's order is in %d rows", rows)
	}
	c.buy(t, frozen, doomed)
}

func (c *nodeTrio) killedWriterIsReplaced(t *testing.T) {
	killed, others := nodeRoles(t, c.nodes...)
	held := c.buy(t, others[0], newNodeOrder(c.ride, 1))
	caught, answered := killed.fromNodes.Catch([]byte(held.Order+"/pay")), make(chan nodeAnswer, 1)
	go func() { answered <- held.follow(others[0].URL, "POST", "/pay") }()
	testenv.Eventually(t, "the forwarded request", func() bool { return len(caught) > 0 })
	killed.Kill()
	started := time.Now()
	(<-caught).Cut()
	if page := <-answered; page.PayURL == "" {
		t.Errorf("a request that was on its way to the killed writer got %d %s", page.Status, page.Body)
	}
	t.Log("from killing the writer to the next commit:", time.Since(started))
	c.pay(t, others[1], held)

	stopped, last := nodeRoles(t, others...)
	if code := stopped.Terminate(); code != 0 {
		t.Errorf("exit code %d after SIGTERM", code)
	}
	started = time.Now()
	c.buy(t, last[0], newNodeOrder(c.ride, 1))
	t.Log("from stopping the writer to the next order:", time.Since(started))
	killed.restart()
	stopped.restart()
}

func (c *nodeTrio) searchOutlastsPostgres(t *testing.T) {
	writer, followers := nodeRoles(t, c.nodes...)
	cutOff := followers[0]
	cutOff.toPostgres.Sever()
	held := c.buy(t, cutOff, newNodeOrder(c.ride, 1))
	nodeWant(t, http.StatusOK, "held", func() nodeAnswer { return held.follow(cutOff.URL, "GET", "") })
	c.awaitSeats(cutOff)

	c.postgres.Stop()
	writer.Await("a search from memory", func() bool { return c.search(writer).Header.Get("Age") != "" })
	c.awaitSeats(writer)
	if got := c.search(cutOff); got.Status != http.StatusServiceUnavailable {
		t.Errorf("a node whose memory is older than a search that it has answered gave %d %s", got.Status, got.Body)
	}
	c.postgres.Restart()
	cutOff.toPostgres.Mend()
	c.buy(t, cutOff, newNodeOrder(c.ride, 1))
}

// The logins queue behind each other for password work, and must not each wait their turn for PostgreSQL.
func (c *nodeTrio) loginsDoNotOutwaitAFrozenPostgres(t *testing.T) {
	nodeRoles(t, c.nodes...)
	for _, n := range c.nodes {
		defer n.toPostgres.Stall()()
	}
	var logins sync.WaitGroup
	for i := range 24 {
		logins.Go(func() {
			got := nodeAsk("POST", c.nodes[i%3].URL+"/api/login", `{"login": "li", "password": "correct horse"}`)
			if got.Code != "unavailable" {
				t.Errorf("a login got %d %s", got.Status, got.Body)
			}
		})
	}
	for _, n := range c.nodes {
		logins.Go(func() {
			got := nodeAsk("GET", n.URL+"/api/orders", "", "Cookie", "booking_login=li~A")
			if got.Code != "unavailable" {
				t.Errorf("a logged-in buyer's orders got %d %s", got.Status, got.Body)
			}
		})
	}
	logins.Wait()
}

func (c *nodeTrio) awaitSeats(n *node) {
	n.Await("a search to show every sale", func() bool {
		_, left := c.search(n).train("G1")
		return left == nodeTrioSeats-len(c.sold)
	})
}

func (c *nodeTrio) everyNodeHasEverySale(t *testing.T) {
	var seats []nodeSeat
	for i, held := range c.sold {
		if slices.Contains(seats, held.seats()[0]) || i > 0 && held.Order <= c.sold[i-1].Order {
			t.Errorf("order %d has a seat that is sold, or a number that is not above the last: %s", i, held.Body)
		}
		seats = append(seats, held.seats()...)
	}
	for _, n := range c.nodes {
		c.awaitSeats(n)
	}
}

func (c *nodeTrio) rewoundDatabaseStopsTheNodes(t *testing.T) {
	nodeQuery(t, c.postgres, `WITH lost AS (DELETE FROM ledger WHERE seq > 3 RETURNING 1) SELECT count(*) FROM lost`)
	for _, n := range c.nodes {
		n.Await("the node to stop", func() bool {
			return n.Exited() || newNodeOrder(c.ride, 1).send(n.URL).Status == http.StatusCreated
		})
		if !n.Exited() || n.Wait() != 1 || !strings.Contains(n.Output(), "PostgreSQL has lost ledger rows") {
			t.Fatalf("%s went on selling, or stopped without saying why", n.URL)
		}
	}
}

func TestBookingNodeRefusesSettingsThatCannotWork(t *testing.T) {
	t.Parallel()
	nowhere := "postgres://stanchion:hunter2@" + testenv.FreeAddress(t) + "/booking"
	for want, flags := range map[string][]string{
		"add --postgres":                {"--advertise", "http://127.0.0.1:8090"},
		"such as http://10.0.0.5:8090":  {"--postgres", nowhere, "--advertise", "127.0.0.1:8090"},
		"listens on every address":      {"--postgres", nowhere, "--listen", ":0"},
		"must start with redis://":      {"--redis", "127.0.0.1:6379"},
		"cannot reach PostgreSQL":       {"--postgres", nowhere},
		"STANCHION_DATA_KEY is not set": {"--postgres", nowhere},
	} {
		var env []string
		if strings.HasPrefix(want, "STANCHION") {
			env = []string{"STANCHION_DATA_KEY="}
		}
		output, code := runToEnd(t, env, append([]string{
			"booking", "--no-gateway", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0",
		}, flags...)...)
		if code == 0 || !strings.Contains(output, want) || strings.Contains(output, "hunter2") {
			t.Errorf("%v ended with %d: %swant %q, and no password", flags, code, output, want)
		}
	}
}
