package crowd

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	callTimeout    = 10 * time.Second
	maxAnswerBytes = 64 << 10
)

// Target is a room of a gateway.
type Target struct {
	URL         string
	Room        string
	Connections int         // Zero is 16.
	TLS         *tls.Config // Nil trusts the system's roots.
}

// client speaks the visitor API as an app does. No two calls for one visitor run at once.
type client struct {
	Target
	http    *http.Client
	tickets []string
}

var (
	routes = [...]string{Join: "join", Poll: "poll", Status: "status", Leave: "leave"}
	states = map[string]State{"early": Early, "waiting": Waiting, "called": Called, "admitted": Admitted}
)

func newClient(target Target, visitors int) *client {
	target.Connections = cmp.Or(target.Connections, 16)
	return &client{Target: target, tickets: make([]string, visitors), http: &http.Client{
		Timeout:   callTimeout,
		Transport: &http.Transport{MaxIdleConnsPerHost: target.Connections, TLSClientConfig: target.TLS},
		// Load goes only where it was sent.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// probe joins and leaves once, so that a wrong address gets one clear message and no load.
func (c *client) probe(ctx context.Context) error {
	for _, call := range []Call{Join, Leave} {
		if _, err := c.ask(ctx, 0, call); err != nil {
			return fmt.Errorf("cannot %s the room %q at %s: %w", routes[call], c.Room, c.URL, err)
		}
	}
	return nil
}

func (c *client) ask(ctx context.Context, id int32, call Call) (Answer, error) {
	method := http.MethodPost
	if call == Status {
		method = http.MethodGet
	}
	address := strings.TrimSuffix(c.URL, "/") + "/_stanchion/rooms/" + url.PathEscape(c.Room) + "/" + routes[call]
	request, err := http.NewRequestWithContext(ctx, method, address, http.NoBody)
	if err != nil {
		return Answer{}, err
	}
	if call != Join {
		request.Header.Set("Stanchion-Ticket", c.tickets[id])
	}
	response, err := c.http.Do(request)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err != nil {
		return Answer{}, err
	}
	if call != Join && (response.StatusCode == http.StatusNoContent || response.StatusCode == http.StatusGone) {
		c.tickets[id] = ""
		return Answer{State: Gone}, nil
	}
	return c.read(id, response, body)
}

func (c *client) read(id int32, response *http.Response, body []byte) (Answer, error) {
	var status struct {
		State, Ticket, Detail string
		Ahead                 int32
		Wait                  *struct{ Low, High int32 } `json:"wait_seconds"`
		PollAfter             int32                      `json:"poll_after_ms"`
		IdleExpires           time.Time                  `json:"idle_expires_at"`
	}
	if json.Unmarshal(body, &status) != nil || states[status.State] == Failed {
		detail := cmp.Or(status.Detail, "is it a gateway's --listen address?")
		return Answer{}, fmt.Errorf("it answered %s: %s", response.Status, detail)
	}
	c.tickets[id] = cmp.Or(status.Ticket, c.tickets[id])
	answer := Answer{State: states[status.State], Ahead: status.Ahead, After: status.PollAfter}
	if answer.State == Admitted {
		answer.After = int32(min(max(time.Until(status.IdleExpires), time.Second), time.Hour).Milliseconds())
	}
	if status.Wait != nil {
		answer.WaitKnown, answer.Low, answer.High = true, status.Wait.Low, status.Wait.High
	}
	return answer, nil
}

// leaveAll gives back every place and session, until the gateway fails to answer.
func (c *client) leaveAll(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, farewell)
	defer cancel()
	var workers sync.WaitGroup
	for first := range c.Connections {
		workers.Go(func() {
			for id := first; id < len(c.tickets); id += c.Connections {
				if c.tickets[id] == "" {
					continue
				}
				if _, err := c.ask(ctx, int32(id), Leave); err != nil {
					return
				}
			}
		})
	}
	workers.Wait()
}
