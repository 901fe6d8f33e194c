package tickets

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"rsc.io/qr"

	"github.com/stanchion/stanchion/booking/internal/money"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/pdf"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/brand"
	"github.com/stanchion/stanchion/internal/document"
	bookingpages "github.com/stanchion/stanchion/web/booking"
)

// The layout, in points. The code is 65 mm wide.
const (
	margin     = 52
	fullWidth  = pdf.Width - 2*margin
	codeSide   = 184
	factsWidth = fullWidth - codeSide - 28
	gap        = 12
)

var (
	muted    = brand.Colour{0x5a, 0x62, 0x6c}
	hairline = brand.Colour{0xc8, 0xc8, 0xc8}

	heading = pdf.Style{Size: 20, Bold: true}
	strong  = pdf.Style{Size: 15, Bold: true}
	plain   = pdf.Style{Size: 12}
	small   = pdf.Style{Size: 9, Colour: muted}
)

// ErrNothingToPrint means that no ticket of the order is paid and can be used.
var ErrNothingToPrint = errors.New("the order has no ticket to travel on")

// paper draws one order.
type paper struct {
	*pdf.Document
	brand brand.Brand
	// languages is an Accept-Language header, and phrases are those of the shop's pages for it.
	languages string
	phrases   map[string]string
	timetable *timetable.Timetable
	order     *order.Order
	party     order.Party
}

// PDF has a page for each ticket that has a barcode, with the passenger's whole name.
func (s *Issuer) PDF(
	ctx context.Context, o *order.Order, party order.Party, t *timetable.Timetable, languages string,
) ([]byte, error) {
	tickets := o.TicketsWhere(func(i int) bool { return travels(o, i) })
	if len(tickets) == 0 {
		return nil, ErrNothingToPrint
	}
	return s.printer.print(ctx, o.Number, func() ([]byte, error) {
		p := &paper{pdf.New(s.config.Fonts), s.config.Brand, languages, bookingpages.Phrases(languages), t, o, party}
		for _, i := range tickets {
			code, err := qr.Encode(s.Barcode(o, i, party), qr.M)
			if err != nil {
				return nil, err
			}
			p.page(i, code)
		}
		return p.Finish(p.say("order.number", "{order}", o.Number.String())), nil
	})
}

func (p *paper) page(i int, code *qr.Code) {
	top := p.masthead() + 2*gap
	const codeLeft = pdf.Width - margin - codeSide
	p.Grid(codeLeft, top, codeSide, code.Size, code.Black)
	id := p.say("ticket.id", "{id}", p.order.TicketID(i))
	belowCode := p.Text(codeLeft, top+codeSide+gap, codeSide, small, id)
	p.footer(max(p.facts(top, i), belowCode) + gap)
	p.EndPage()
}

func (p *paper) masthead() (bottom float64) {
	const logoHeight = 36
	left := float64(margin)
	if logo := p.brand.Picture; logo != nil {
		width, height := logo.Fit(4*logoHeight, logoHeight)
		p.Picture(left, margin+(logoHeight-height)/2, width, height, logo)
		left += width + gap
	}
	bottom = p.Text(left, margin+5, pdf.Width-margin-left, heading, cmp.Or(p.brand.Name, p.say("brand")))
	bottom = max(bottom, margin+logoHeight) + gap
	p.Box(margin, bottom, fullWidth, 3, p.brand.AccentOnWhite())
	return bottom
}

func (p *paper) facts(y float64, i int) float64 {
	ticket, ride := &p.order.Tickets[i], p.order.RideOf(i)
	passenger := p.party.Passengers[ticket.Passenger]
	fact := func(label, first string, others ...string) {
		y = p.Text(margin, y, factsWidth, small, p.say(label))
		y = p.Text(margin, y, factsWidth, strong, first)
		for _, other := range others {
			y = p.Text(margin, y, factsWidth, plain, other)
		}
		y += gap
	}
	const clock = "2006-01-02 15:04"
	fact("paper.train", ride.Number)
	fact("paper.from", p.station(ride.From.Station, ride.From.Name), ride.From.Time.Format(clock))
	fact("paper.to", p.station(ride.To.Station, ride.To.Name), ride.To.Time.Format(clock))
	place := append(p.seats(ticket), p.term("class", ticket.Class))
	fact("paper.place", place[0], place[1:]...)
	if passenger.Name != "" {
		fact("paper.passenger", passenger.Name, document.MaskNumber(passenger.Document))
	}
	fact("paper.fare", money.Format(ticket.Price, p.order.Currency), p.term("passenger_type", ticket.Type))
	return y
}

func (p *paper) seats(ticket *order.Ticket) (lines []string) {
	for _, seat := range ticket.Seats {
		if seat.Label == "" {
			continue
		}
		phrase := "ticket.seat"
		label, berth, isBerth := strings.Cut(seat.Label, "-")
		if isBerth {
			phrase = "ticket.berth"
		}
		line := p.say(phrase, "{car}", strconv.Itoa(seat.Car), "{seat}", label, "{berth}", p.term("berth", berth))
		if len(ticket.Seats) > 1 {
			line += " · " + p.station(seat.From, "") + " → " + p.station(seat.To, "")
		}
		lines = append(lines, line)
	}
	return lines
}

// station goes by the timetable's present name where none was sold.
func (p *paper) station(id, sold string) string {
	if station, found := p.timetable.Station(id); found {
		sold = cmp.Or(sold, station.Name)
	}
	return p.timetable.TranslatedName(id, cmp.Or(sold, id), p.languages)
}

func (p *paper) footer(y float64) {
	p.Box(margin, y, fullWidth, 0.5, hairline)
	y = p.Text(margin, y+gap, fullWidth, small, p.say("paper.advice"))
	for _, link := range [][2]string{{"legal.terms", p.brand.TermsURL}, {"legal.privacy", p.brand.PrivacyURL}} {
		if link[1] != "" {
			y = p.Text(margin, y+gap/2, fullWidth, small, p.say(link[0])+" · "+link[1])
		}
	}
}

// say takes each placeholder, and then its value.
func (p *paper) say(key string, values ...string) string {
	return strings.NewReplacer(values...).Replace(p.phrases[key])
}

// term names what the fleet may have more kinds of than the translations know, as the pages do.
func (p *paper) term(group, id string) string {
	words := []rune(strings.ReplaceAll(id, "_", " "))
	first := min(1, len(words))
	return cmp.Or(p.phrases[group+"."+id], strings.ToUpper(string(words[:first]))+string(words[first:]))
}
