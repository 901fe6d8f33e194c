package api

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/document"
)

const maxRides = 2

// orderForm is the body of a new order.
type orderForm struct {
	Rides           []string        `json:"rides"`
	Passengers      []passengerForm `json:"passengers"`
	Contact         string          `json:"contact"`
	AllowSeatChange bool            `json:"allow_seat_change"`
	Waitlist        bool            `json:"waitlist"`
}

type passengerForm struct {
	Name            string `json:"name"`
	Document        string `json:"document"`
	DocumentType    string `json:"document_type"`
	Class           string `json:"class"`
	ConnectionClass string `json:"connection_class"`
	SeatLetter      string `json:"seat_letter"`
	Berth           string `json:"berth"`
}

func passengerField(i int, name string) string { return fmt.Sprintf("passengers[%d].%s", i, name) }

// clean puts what was typed into its one form. Its checks need neither the timetable nor the clock.
func (f *orderForm) clean(maxParty int) (err error) {
	if len(f.Rides) == 0 || len(f.Rides) > maxRides {
		return invalidOrder("rides", "give one ride, or two for a transfer")
	}
	if len(f.Passengers) == 0 || len(f.Passengers) > maxParty {
		return invalidOrder("passengers", fmt.Sprintf("give from 1 to %d passengers", maxParty))
	}
	for i := range f.Passengers {
		p := &f.Passengers[i]
		if field, err := p.clean(); err != nil {
			return invalidOrder(passengerField(i, field), err.Error())
		}
		same := func(earlier passengerForm) bool { return earlier.Document == p.Document }
		if slices.ContainsFunc(f.Passengers[:i], same) {
			return invalidOrder(passengerField(i, "document"), "another passenger in this order has the same document")
		}
	}
	if f.Contact = strings.TrimSpace(f.Contact); f.Contact != "" {
		if f.Contact, err = document.Contact(f.Contact); err != nil {
			return invalidOrder("contact", err.Error())
		}
	}
	return nil
}

func (p *passengerForm) clean() (field string, err error) {
	if p.Name, err = document.Name(p.Name); err != nil {
		return "name", err
	}
	if p.DocumentType, err = document.Type(p.DocumentType); err != nil {
		return "document_type", err
	}
	if p.Document, err = document.Number(p.DocumentType, p.Document); err != nil {
		return "document", err
	}
	word := func(typed string) string { return strings.TrimSpace(norm.NFKC.String(typed)) }
	p.Class, p.ConnectionClass = word(p.Class), word(p.ConnectionClass)
	p.SeatLetter, p.Berth = strings.ToUpper(word(p.SeatLetter)), strings.ToLower(word(p.Berth))
	return "", nil
}

// digest is equal for two clean forms that ask for the same thing, for the same account.
func (f *orderForm) digest(v *vault.Vault, account int64) uint64 {
	text := make([]byte, 0, 256)
	add := func(fields ...string) {
		for _, field := range fields {
			text = append(binary.AppendUvarint(text, uint64(len(field))), field...)
		}
	}
	add(strconv.FormatInt(account, 10), f.Contact)
	add(strconv.FormatBool(f.AllowSeatChange), strconv.FormatBool(f.Waitlist), strconv.Itoa(len(f.Rides)))
	add(f.Rides...)
	for _, p := range f.Passengers {
		add(p.Name, p.Document, p.DocumentType, p.Class, p.ConnectionClass, p.SeatLetter, p.Berth)
	}
	return short(v.Hash("order form", string(text)))
}

func short(hash [16]byte) uint64 { return binary.BigEndian.Uint64(hash[:]) }
