package accounts

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"net/http"
	"slices"

	"github.com/stanchion/stanchion/internal/document"
	"github.com/stanchion/stanchion/internal/problem"
)

const maxPassengers = 30

var (
	errUnknownPassenger = problem.New(http.StatusNotFound, "unknown_passenger", "This account has no such passenger.")
	errPassengerTwice   = problem.New(http.StatusConflict, "taken",
		"Another saved passenger has this document.").With("field", "document")
	errTooManyPassengers = problem.New(http.StatusConflict, "too_many_passengers",
		"An account saves at most 30 passengers. Remove one first.")
)

// passenger is someone for whom an account often buys. Saving one shows nothing of their journeys.
type passenger struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	Document     string `json:"document"`
	DocumentType string `json:"document_type"`
}

func (p passenger) masked() passenger {
	p.Document = document.MaskNumber(p.Document)
	return p
}

func (p *passenger) clean() (err error) {
	if p.Name, err = document.Name(p.Name); err != nil {
		return invalid("invalid_passenger", "name", err)
	}
	if p.DocumentType, err = document.Type(p.DocumentType); err != nil {
		return invalid("invalid_passenger", "document_type", err)
	}
	if p.Document, err = document.Number(p.DocumentType, p.Document); err != nil {
		return invalid("invalid_passenger", "document", err)
	}
	return nil
}

func listPassengers(c *call) (any, error) {
	shown := []passenger{}
	for _, saved := range c.account.Passengers {
		if !c.reveals() {
			saved = saved.masked()
		}
		shown = append(shown, saved)
	}
	return map[string]any{"passengers": shown}, nil
}

func (a *Accounts) savePassenger(c *call) (any, error) {
	var fresh passenger
	if err := c.decode(&fresh); err != nil {
		return nil, err
	}
	if err := fresh.clean(); err != nil {
		return nil, err
	}
	_, err := a.store.update(c.Context(), c.account, func(_ *sql.Tx, current *account) error {
		saved := current.Passengers
		if i := slices.IndexFunc(saved, func(p passenger) bool { return p.Document == fresh.Document }); i >= 0 {
			fresh.ID = saved[i].ID
			saved[i] = fresh
			return nil
		}
		if len(saved) >= maxPassengers {
			return errTooManyPassengers
		}
		fresh.ID = rand.Text()
		current.Passengers = append(saved, fresh)
		return nil
	})
	return fresh.masked(), err
}

func (a *Accounts) editPassenger(c *call) (any, error) {
	var typed passenger
	if err := c.decode(&typed); err != nil {
		return nil, err
	}
	typed.ID = c.PathValue("id")
	_, err := a.store.update(c.Context(), c.account, func(_ *sql.Tx, current *account) error {
		at := current.passengerIndex(typed.ID)
		if at < 0 {
			return errUnknownPassenger
		}
		saved := current.Passengers[at]
		if typed.Document == saved.masked().Document { // A form that sends back what it was shown changes nothing.
			typed.Document = saved.Document
		}
		typed.DocumentType = cmp.Or(typed.DocumentType, saved.DocumentType)
		if err := typed.clean(); err != nil {
			return err
		}
		sameDocument := func(p passenger) bool { return p.Document == typed.Document && p.ID != typed.ID }
		if slices.ContainsFunc(current.Passengers, sameDocument) {
			return errPassengerTwice
		}
		current.Passengers[at] = typed
		return nil
	})
	return typed.masked(), err
}

func (a *Accounts) forgetPassenger(c *call) (any, error) {
	_, err := a.store.update(c.Context(), c.account, func(_ *sql.Tx, current *account) error {
		at := current.passengerIndex(c.PathValue("id"))
		if at < 0 {
			return errUnknownPassenger
		}
		current.Passengers = slices.Delete(current.Passengers, at, at+1)
		return nil
	})
	return nil, err
}

func (a *account) passengerIndex(id string) int {
	return slices.IndexFunc(a.Passengers, func(p passenger) bool { return p.ID == id })
}
