package order

import (
	"fmt"
	"strings"
	"time"
)

const (
	partyVersion   = "1"
	partySeparator = "\x00" // Cleaned names, documents and contacts have no control characters.
)

// Party is what an order's Personal.Sealed hides.
type Party struct {
	// Language is the one in which to write to Contact.
	Contact, Language string
	Passengers        []Passenger
}

// Passenger is a traveller, cleaned by package document.
type Passenger struct {
	Name, DocumentType, Document string
	// Born is the date of birth as YYYY-MM-DD, if a passenger type has called for it.
	Born string
}

// Seal encrypts p with a vault's Seal.
func (p Party) Seal(seal func([]byte) []byte) []byte {
	plain := append(make([]byte, 0, 128), partyVersion+partySeparator...)
	plain = append(append(append(plain, p.Contact...), partySeparator...), p.Language...)
	for _, passenger := range p.Passengers {
		for _, field := range [...]string{passenger.Name, passenger.DocumentType, passenger.Document} {
			plain = append(append(plain, partySeparator...), field...)
		}
	}
	for _, passenger := range p.Passengers {
		plain = append(append(plain, partySeparator...), passenger.Born...)
	}
	return seal(plain)
}

// Party decrypts who travels with a vault's Unseal. Once that is erased, every passenger is blank.
func (o *Order) Party(unseal func([]byte) ([]byte, error)) (Party, error) {
	if o.Personal == nil || o.Personal.Sealed == nil {
		return Party{Passengers: make([]Passenger, len(o.Tickets))}, nil
	}
	plain, err := unseal(o.Personal.Sealed)
	if err != nil {
		return Party{}, fmt.Errorf("cannot decrypt the passengers of order %s: %w", o.Number, err)
	}
	fields := strings.Split(string(plain), partySeparator)
	count := len(o.Personal.Documents)
	if len(fields) == 3+3*count { // Release 0.1.0 stored no dates of birth.
		fields = append(fields, make([]string, count)...)
	}
	if fields[0] != partyVersion || len(fields) != 3+4*count {
		return Party{}, fmt.Errorf("order %s has passengers in an unknown format: use a newer Stanchion", o.Number)
	}
	party := Party{Contact: fields[1], Language: fields[2]}
	for i, born := range fields[3+3*count:] {
		own := fields[3+3*i:]
		party.Passengers = append(party.Passengers, Passenger{own[0], own[1], own[2], born})
	}
	return party, nil
}

// Erase removes the names, documents and contact, and parts the order from its account. An unpaid order is cancelled.
// The hashes of the documents stay until the last paid ride ends, so that no passenger can buy the same train twice.
func (o *Order) Erase(now time.Time) *Order {
	next := o.Clone()
	if o.Unpaid() {
		next = o.End(Cancelled)
	}
	next.Account, next.Personal, next.Notify = 0, nil, false
	for _, i := range next.TicketsWhere(next.Occupies) {
		if ends := o.RideOf(i).To.Time; now.Before(ends) && o.Personal != nil {
			next.Personal, next.Deadline = &Personal{Documents: o.Personal.Documents}, ends.UnixMilli()
		}
	}
	return next
}

// HasDeadline reports whether something is to happen at the order's Deadline.
func (o *Order) HasDeadline() bool {
	return o.Unpaid() || o.Personal != nil && o.Personal.Sealed == nil
}

// PassDeadline is what happens then.
func (o *Order) PassDeadline(now time.Time) *Order {
	if o.Unpaid() {
		return o.End(Expired)
	}
	return o.Erase(now)
}
