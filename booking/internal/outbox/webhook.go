package outbox

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/stanchion/stanchion/internal/brand"
)

// webhook posts each message as JSON, signed together with its id and the time.
type webhook struct {
	url    string
	secret []byte
	client *http.Client
	brand  brand.Brand
}

func newWebhook(config Config) (*webhook, error) {
	address, err := url.Parse(config.Webhook)
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, errors.New("--webhook must look like https://host/path")
	}
	if config.WebhookSecret == "" {
		return nil, errors.New("--webhook needs STANCHION_WEBHOOK_SECRET, with which its receiver checks our signature")
	}
	// A redirect would turn the POST into a GET, whose 200 would look like a delivery.
	neverFollow := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := &http.Client{CheckRedirect: neverFollow}
	return &webhook{config.Webhook, []byte(config.WebhookSecret), client, config.Brand}, nil
}

func (w *webhook) body(message Message) ([]byte, error) {
	type drawnTicket struct {
		Ticket
		QR []byte `json:"qr_png"`
	}
	var tickets []drawnTicket
	for _, ticket := range message.Tickets {
		picture, err := ticket.qrCode()
		if err != nil {
			return nil, err
		}
		tickets = append(tickets, drawnTicket{ticket, picture})
	}
	subject, text := message.words()
	return json.Marshal(struct {
		Message
		Tickets []drawnTicket `json:"tickets,omitempty"`
		Subject string        `json:"subject"`
		Text    string        `json:"text"`
	}{message, tickets, subject, text + message.signOff(w.brand)})
}

func (w *webhook) send(ctx context.Context, message Message) error {
	body, err := w.body(message)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, w.secret)
	mac.Write([]byte(message.ID + "." + timestamp + "."))
	mac.Write(body)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", message.ID)
	request.Header.Set("Webhook-Timestamp", timestamp)
	request.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	response, err := w.client.Do(request)
	if err != nil {
		// The wrapper quotes the URL, which may hold a token.
		return fmt.Errorf("the webhook did not answer: %w", errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the webhook answered %d", response.StatusCode)
	}
	return nil
}
