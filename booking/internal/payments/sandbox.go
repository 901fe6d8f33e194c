package payments

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// SandboxPath is the subtree that a Sandbox serves.
const SandboxPath = "/sandbox/"

const (
	sandboxPages    = SandboxPath + "pay/"
	sandboxCharges  = "sandbox_"
	signatureHeader = "Sandbox-Signature"
	callbackTimeout = 10 * time.Second
)

// SandboxConfig configures a Sandbox.
type SandboxConfig struct {
	// Key signs pages and callbacks. It must be the same after a restart and on every node.
	Key []byte
	// CallbackURL is CallbackPath at an address where this process can reach the booking API.
	CallbackURL string
}

// Sandbox is a Provider that moves no money. Its page lives in its signed address, so it survives a restart.
type Sandbox struct {
	config SandboxConfig
	client *http.Client
}

// sandboxPage is what a page's address carries.
type sandboxPage struct {
	Event
	Description string `json:"description"`
	ReturnURL   string `json:"return_url"`
}

// NewSandbox returns a provider that is also the handler of SandboxPath.
func NewSandbox(config SandboxConfig) *Sandbox {
	transport := &http.Transport{DisableKeepAlives: true}
	return &Sandbox{config, &http.Client{Timeout: callbackTimeout, Transport: transport}}
}

// Checkout returns a page on the host of the checkout's ReturnURL.
func (s *Sandbox) Checkout(_ context.Context, checkout Checkout) (Page, error) {
	site, err := url.Parse(checkout.ReturnURL)
	if err != nil {
		return Page{}, err
	}
	charge := sandboxCharges + rand.Text()
	page, err := json.Marshal(sandboxPage{
		Event{Order: checkout.Order, Charge: charge, Amount: checkout.Amount, Currency: checkout.Currency},
		checkout.Description, checkout.ReturnURL,
	})
	path := sandboxPages + base64.RawURLEncoding.EncodeToString(page) + "." + s.sign("page", page)
	return Page{ID: charge, URL: site.ResolveReference(&url.URL{Path: path}).String()}, err
}

// Expire leaves the page open, so that a late payment and its refund can be tried.
func (s *Sandbox) Expire(context.Context, string) error { return nil }

// Refund succeeds for the sandbox's own charges, which took no money. Any other stays owed.
func (s *Sandbox) Refund(_ context.Context, refund Refund) error {
	if !strings.HasPrefix(refund.Charge, sandboxCharges) {
		return fmt.Errorf("the sandbox cannot refund %s: set --payments to the provider that took it", refund.Charge)
	}
	return nil
}

// Verify reads a callback that this sandbox sent.
func (s *Sandbox) Verify(header http.Header, body []byte) (event Event, err error) {
	err = s.open("callback", body, header.Get(signatureHeader), &event)
	return event, err
}

func (s *Sandbox) readPage(path string) (page sandboxPage, err error) {
	payload, signature, _ := strings.Cut(strings.TrimPrefix(path, sandboxPages), ".")
	text, err := base64.RawURLEncoding.DecodeString(payload)
	if err == nil {
		err = s.open("page", text, signature, &page)
	}
	return page, err
}

// call sends the callback for event.
func (s *Sandbox) call(ctx context.Context, event Event) error {
	body, err := json.Marshal(event)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.config.CallbackURL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(signatureHeader, s.sign("callback", body))
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the callback was answered with %s", response.Status)
	}
	return nil
}

func (s *Sandbox) sign(purpose string, text []byte) string {
	mac := hmac.New(sha256.New, s.config.Key)
	mac.Write([]byte(purpose + "."))
	mac.Write(text)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (s *Sandbox) open(purpose string, text []byte, signature string, value any) error {
	if !hmac.Equal([]byte(signature), []byte(s.sign(purpose, text))) {
		return errors.New("the sandbox did not sign this " + purpose)
	}
	return json.Unmarshal(text, value)
}
