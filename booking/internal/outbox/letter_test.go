package outbox

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"slices"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/brand"
	"github.com/stanchion/stanchion/internal/testenv"
)

// collectParts files each part of a mail under its Content-ID or, if it has none, its type.
func collectParts(parts map[string]string, header mail.Header, body io.Reader) {
	kind, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if boundary := parameters["boundary"]; boundary != "" {
		reader := multipart.NewReader(body, boundary)
		for part, err := reader.NextPart(); err == nil; part, err = reader.NextPart() {
			collectParts(parts, mail.Header(part.Header), part)
		}
		return
	}
	if id := header.Get("Content-Id"); id != "" {
		kind, body = id, base64.NewDecoder(base64.StdEncoding, body)
	}
	content, _ := io.ReadAll(body)
	parts[kind] = string(content)
}

func TestAConfirmationShowsTheBrandAndEachTicketsCode(t *testing.T) {
	m, err := newMailer(Config{SMTP: "smtp://localhost", From: "tickets@rail.test", Brand: brand.Brand{
		Name: "Hill & <Dale>", TermsURL: "https://rail.test/terms", Colour: &brand.Colour{0xb0, 0, 0x3a},
		Picture: &brand.Picture{JPEG: []byte("picture"), Width: 200, Height: 100},
	}})
	if err != nil {
		t.Fatal(err)
	}
	const twins = "<b>* Li · G1"
	message := Message{Kind: Confirmed, To: "li@example.com", Lines: []string{twins, twins}, Tickets: []Ticket{
		{"7-1", twins, "ST1.FIRST"}, {"7-2", twins, "ST1.SECOND"},
	}}
	letter, err := m.compose(message)
	if err != nil {
		t.Fatal(err)
	}
	var sent bytes.Buffer
	_, _ = letter.WriteTo(&sent)
	received, err := mail.ReadMessage(&sent)
	if err != nil {
		t.Fatal(err)
	}
	parts := map[string]string{"from": received.Header.Get("From")}
	collectParts(parts, received.Header, received.Body)
	for part, texts := range map[string][]string{
		"from": {`"Hill & <Dale>" <tickets@rail.test>`}, "<logo.jpg>": {"picture"},
		"text/plain": {"ST1.FIRST", "ST1.SECOND", "Hill & <Dale>", "https://rail.test/terms"},
		"text/html": {
			"Hill &amp; &lt;Dale&gt;", "#b0003a", `href="https://rail.test/terms"`, "&lt;b&gt;* Li",
			`"cid:logo.jpg" alt="" width="80" height="40"`, `"cid:ticket-7-1.png"`, `"cid:ticket-7-2.png"`,
		},
	} {
		for _, text := range texts {
			if !strings.Contains(parts[part], text) {
				t.Errorf("%s lacks %s: %s", part, text, parts[part])
			}
		}
	}
	if got := testenv.Scan(t, []byte(parts["<ticket-7-2.png>"])); !slices.Equal(got, []string{"ST1.SECOND"}) {
		t.Errorf("the second picture says %q", got)
	}
}
