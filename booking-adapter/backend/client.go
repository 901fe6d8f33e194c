package backend

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/stanchion/stanchion/session"
)

const (
	callTimeout    = 5 * time.Second
	maxAnswerBytes = 1 << 20
)

// ErrSessionGone means that the gateway has no such live session.
var ErrSessionGone = errors.New("the session has ended")

// ErrOtherMode means that the room is paused, closed or bypassed, which a backend cannot change.
var ErrOtherMode = errors.New("the room is neither open nor sold out")

// ClientConfig says how to reach a gateway's operator API.
type ClientConfig struct {
	// URL is where the gateway's --admin-listen is reached, such as http://127.0.0.1:8081.
	URL string
	// Token is the gateway's STANCHION_ADAPTER_TOKEN.
	Token string
	// HTTP defaults to http.DefaultClient. Each call is limited to 5 s either way.
	HTTP *http.Client
}

// Client calls the routes that the adapter token opens. Every call may be repeated safely.
type Client struct {
	config ClientConfig
}

// Session is a live session, as the gateway reports it.
type Session struct {
	ID            string    `json:"session_id"`
	Room          string    `json:"room"`
	ExpiresAt     time.Time `json:"expires_at"`
	IdleExpiresAt time.Time `json:"idle_expires_at"`
}

// Board tells those waiting what is left.
type Board struct {
	Items []BoardItem `json:"items"`
	// SoldOut means that nothing at all is left.
	SoldOut bool `json:"sold_out"`
}

// BoardItem is one line of a Board.
type BoardItem struct {
	Label     string `json:"label"`
	Remaining int    `json:"remaining,omitempty"` // Zero shows no count.
	SoldOut   bool   `json:"sold_out"`
}

// gatewayError is an answer from the gateway other than success.
type gatewayError struct {
	Status int    `json:"-"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func (e *gatewayError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the gateway answered %d %s %s", e.Status, e.Code, e.Detail))
}

// NewClient checks config. It does not contact the gateway.
func NewClient(config ClientConfig) (*Client, error) {
	address, err := url.Parse(config.URL)
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, fmt.Errorf("the gateway address %q is not a URL such as http://127.0.0.1:8081", config.URL)
	}
	if config.Token == "" {
		return nil, errors.New("the adapter token is empty: use the gateway's STANCHION_ADAPTER_TOKEN")
	}
	if config.HTTP == nil {
		config.HTTP = http.DefaultClient
	}
	config.URL = strings.TrimRight(config.URL, "/")
	return &Client{config}, nil
}

// Session reports a session, or ErrSessionGone. Unlike a pass, it knows of a finish at once.
func (c *Client) Session(ctx context.Context, id string) (Session, error) {
	var answer Session
	err := c.call(ctx, http.MethodGet, sessionPath(id), nil, &answer)
	return answer, markGone(err)
}

// Extend keeps a session alive until the given time, or until the gateway's cap if that is sooner.
// It can return ErrSessionGone.
func (c *Client) Extend(ctx context.Context, id string, until time.Time) (Session, error) {
	var answer Session
	err := c.call(ctx, http.MethodPost, sessionPath(id)+"/extend", map[string]time.Time{"until": until}, &answer)
	return answer, markGone(err)
}

// Finish ends a session, so that its window goes to the next visitor. One that has already ended is no error.
func (c *Client) Finish(ctx context.Context, id string) error {
	err := c.call(ctx, http.MethodDelete, sessionPath(id), nil, nil)
	if errors.Is(markGone(err), ErrSessionGone) {
		return nil
	}
	return err
}

// SetBoard replaces a room's board.
func (c *Client) SetBoard(ctx context.Context, room string, board Board) error {
	if board.Items == nil {
		board.Items = []BoardItem{}
	}
	return c.call(ctx, http.MethodPut, "/v1/rooms/"+url.PathEscape(room)+"/board", board, nil)
}

// SetSoldOut stops admission to an open room and tells those waiting, or with false opens one that is sold out.
// Places and sessions are kept. In any other mode it changes nothing, and returns ErrOtherMode.
func (c *Client) SetSoldOut(ctx context.Context, room string, soldOut bool) error {
	mode := "open"
	if soldOut {
		mode = "sold_out"
	}
	err := c.call(ctx, http.MethodPatch, "/v1/rooms/"+url.PathEscape(room), map[string]string{"mode": mode}, nil)
	if refusal, ok := errors.AsType[*gatewayError](err); ok && refusal.Code == "other_mode" {
		return fmt.Errorf("%w: %w", ErrOtherMode, err)
	}
	return err
}

// Keys is a KeySource.
func (c *Client) Keys(ctx context.Context) (session.PassKeys, error) {
	var keys session.PassKeys
	err := c.call(ctx, http.MethodGet, "/v1/keys", nil, &keys)
	return keys, err
}

// KeysAt fetches keys from a JWKS that needs no token, such as https://shop.example/_stanchion/keys.
func KeysAt(address string) KeySource {
	client := &Client{ClientConfig{URL: address, HTTP: http.DefaultClient}}
	return func(ctx context.Context) (session.PassKeys, error) {
		var keys session.PassKeys
		err := client.call(ctx, http.MethodGet, "", nil, &keys)
		return keys, err
	}
}

func sessionPath(id string) string { return "/v1/sessions/" + url.PathEscape(id) }

// markGone needs a problem code as well as the status: a bare 404 comes from a wrong URL, not from the gateway.
func markGone(err error) error {
	refusal, ok := errors.AsType[*gatewayError](err)
	if ok && refusal.Code != "" && (refusal.Status == http.StatusNotFound || refusal.Status == http.StatusGone) {
		return fmt.Errorf("%w: %w", ErrSessionGone, err)
	}
	return err
}

func (c *Client) call(ctx context.Context, method, path string, body, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.config.URL+path, &encoded)
	if err != nil {
		return err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.config.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.config.Token)
	}
	response, err := c.config.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		refusal := &gatewayError{Status: response.StatusCode}
		_ = json.Unmarshal(text, refusal) // A proxy on the way may answer with something other than a problem.
		return refusal
	}
	if answer == nil {
		return nil
	}
	if err := json.Unmarshal(text, answer); err != nil {
		return fmt.Errorf("cannot read the answer from %s: %w", request.URL.Redacted(), err)
	}
	return nil
}
