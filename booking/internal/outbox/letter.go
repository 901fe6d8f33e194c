package outbox

import (
	"bytes"
	_ "embed" // For the template.
	"fmt"
	"html/template"
	"slices"

	gomail "github.com/wneessen/go-mail"
	"rsc.io/qr"

	"github.com/stanchion/stanchion/internal/brand"
)

//go:embed letter.html
var letterSource string

var letterTemplate = template.Must(template.New("letter").Parse(letterSource))

// letterView is what the template sees.
type letterView struct {
	Brand                                               brand.Brand
	Language, Accent, Subject, Opening, CodeLabel, Link string
	LogoWidth, LogoHeight                               int
	Facts                                               []fact
	Legal                                               []link
}

// fact is one line, and the name of the picture that goes under it, if any.
type fact struct{ Text, Code string }

// qrCode returns a PNG.
func (t Ticket) qrCode() ([]byte, error) {
	code, err := qr.Encode(t.Barcode, qr.M)
	if err != nil {
		return nil, err
	}
	return code.PNG(), nil
}

// illustrate gives a mail an HTML part. Its pictures travel with it, so it shows offline and nothing is fetched.
func illustrate(mail *gomail.Msg, m Message, b brand.Brand) error {
	words, accent := m.wording(), b.AccentOnWhite()
	view := letterView{
		Brand: b, Language: words.tag, Accent: fmt.Sprintf("%x", accent[:]), CodeLabel: words.code,
		Subject: words.kinds[m.Kind].subject, Opening: words.kinds[m.Kind].text, Link: m.Link, Legal: words.legal(b),
	}
	if b.Picture != nil {
		width, height := b.Picture.Fit(160, 40)
		view.LogoWidth, view.LogoHeight = int(width), int(height)
		if err := mail.EmbedReader("logo.jpg", bytes.NewReader(b.Picture.JPEG)); err != nil {
			return err
		}
	}
	// Two tickets may have the same line, such as twins who stand, so each is taken once.
	tickets := slices.Clone(m.Tickets)
	for _, line := range m.facts() {
		at := slices.IndexFunc(tickets, func(t Ticket) bool { return t.Line == line })
		if at < 0 {
			view.Facts = append(view.Facts, fact{Text: line})
			continue
		}
		name := "ticket-" + tickets[at].ID + ".png"
		picture, err := tickets[at].qrCode()
		if err != nil {
			return err
		}
		if err := mail.EmbedReader(name, bytes.NewReader(picture)); err != nil {
			return err
		}
		view.Facts, tickets = append(view.Facts, fact{line, name}), slices.Delete(tickets, at, at+1)
	}
	return mail.AddAlternativeHTMLTemplate(letterTemplate, view)
}
