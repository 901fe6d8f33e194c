package booking

import (
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stanchion/stanchion/booking/internal/pdf"
	"github.com/stanchion/stanchion/booking/internal/tickets"
	"github.com/stanchion/stanchion/internal/barcode"
	"github.com/stanchion/stanchion/internal/brand"
	"github.com/stanchion/stanchion/internal/secret"
	"github.com/stanchion/stanchion/internal/setting"
)

const (
	maxNameLength = 80
	maxLinkBytes  = 300
	maxFontBytes  = 64 << 20
)

// Shop is how the railway presents itself on its pages, in its messages and on its tickets.
type Shop struct {
	ShopName   string `group:"Shop" help:"The railway's name." placeholder:"NAME"`
	ShopLogo   string `group:"Shop" help:"PNG, JPEG or WebP; or SVG, which only the pages show." placeholder:"FILE"`
	ShopColour string `group:"Shop" help:"The accent colour, such as #b0003a." placeholder:"COLOUR"`
	TermsURL   string `group:"Shop" help:"Link to the terms of travel." placeholder:"URL"`
	PrivacyURL string `group:"Shop" help:"Link to the privacy notice." placeholder:"URL"`

	TicketFont    string `group:"Shop" help:"A font for PDFs to carry, such as a Chinese one." placeholder:"FILE"`
	OldTicketKeys string `group:"Shop" help:"Earlier public keys whose barcodes stay good." placeholder:"KEY,..."`
}

func (p *components) loadBrand(context.Context) (err error) {
	shop, b := p.config.Shop, &p.brand
	b.Name = strings.Join(strings.Fields(shop.ShopName), " ")
	if utf8.RuneCountInString(b.Name) > maxNameLength || strings.ContainsFunc(b.Name, unicode.IsControl) {
		return setting.Errorf("shop_name", "give plain text of at most %d characters", maxNameLength)
	}
	if b.TermsURL, err = cleanLink("terms_url", shop.TermsURL); err != nil {
		return err
	}
	if b.PrivacyURL, err = cleanLink("privacy_url", shop.PrivacyURL); err != nil {
		return err
	}
	if shop.ShopColour != "" {
		colour, err := brand.ParseColour(shop.ShopColour)
		if err != nil {
			return setting.Errorf("shop_colour", "%w", err)
		}
		b.Colour = &colour
	}
	if shop.ShopLogo == "" {
		return nil
	}
	if b.Logo, err = brand.ReadLogo(shop.ShopLogo); err == nil {
		b.Picture, err = b.Logo.Picture()
	}
	if err != nil {
		return setting.Errorf("shop_logo", "%w", err)
	}
	if b.Picture == nil {
		p.config.Log.Warn("mail and PDF tickets cannot show an SVG, so they have no logo: give --shop-logo a PNG")
	}
	return nil
}

// cleanLink wants a whole URL, since the link also goes into mail and onto paper.
func cleanLink(key, typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	link, err := url.Parse(typed)
	switch {
	case typed == "":
		return "", nil
	case err != nil || link.Host == "" || link.Scheme != "http" && link.Scheme != "https" || len(typed) > maxLinkBytes:
		return "", setting.Errorf(key, "give a URL of at most %d bytes, such as https://example.com/a", maxLinkBytes)
	}
	return link.String(), nil
}

// openTickets mixes the operator's secret, if there is one, with the database's own. So nodes sign alike with no
// set-up, and a change of either gives a new key.
func (p *components) openTickets(context.Context) error {
	own, err := secret.Lookup("STANCHION_TICKET_KEY")
	if err != nil {
		return err
	}
	config := tickets.Config{Secret: string(p.vault.Key("tickets")) + own, Brand: p.brand, Fonts: pdf.NewFonts()}
	for _, text := range strings.Fields(strings.ReplaceAll(p.config.OldTicketKeys, ",", " ")) {
		var key barcode.Key
		if err := key.UnmarshalText([]byte(text)); err != nil {
			return setting.Errorf("old_ticket_keys", "%w", err)
		}
		config.OldKeys = append(config.OldKeys, key)
	}
	if path := p.config.TicketFont; path != "" {
		if err := addFont(config.Fonts, path); err != nil {
			return setting.Errorf("ticket_font", "give a .ttf, .otf or .ttc file of at most 64 MiB: %w", err)
		}
	}
	p.tickets = tickets.New(config)
	return nil
}

func addFont(fonts *pdf.Fonts, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFontBytes+1))
	switch {
	case err != nil:
		return err
	case len(content) > maxFontBytes:
		return errors.New("this one is larger")
	}
	return fonts.Add(content)
}
