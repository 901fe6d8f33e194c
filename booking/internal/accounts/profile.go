package accounts

import (
	"cmp"
	"strings"

	"github.com/stanchion/stanchion/internal/document"
)

// profile is what an account says about its owner.
type profile struct {
	Username     string `json:"username"`
	Name         string `json:"name,omitempty"`
	Email        string `json:"email,omitempty"`
	Phone        string `json:"phone,omitempty"`
	Document     string `json:"document,omitempty"`
	DocumentType string `json:"document_type,omitempty"`
	Proved       bool   `json:"document_proved"`
}

func (p profile) masked() profile {
	p.Email, p.Phone = document.MaskContact(p.Email), document.MaskContact(p.Phone)
	p.Document = document.MaskNumber(p.Document)
	return p
}

// view is what an account's owner sees of it.
type view struct {
	profile
	EmailConfirmed bool `json:"email_confirmed"`
	PhoneConfirmed bool `json:"phone_confirmed"`
	CanReset       bool `json:"can_reset"`
}

func (a *Accounts) view(of *account) view {
	return view{of.profile, of.EmailState == confirmed, of.PhoneState == confirmed, a.resetAddress(of) != ""}
}

func (v view) masked() view {
	v.profile = v.profile.masked()
	return v
}

// fields is a profile as someone typed it. A field left out stays as it is, and an empty one is removed.
type fields struct {
	Username        *string `json:"username"`
	Password        *string `json:"password"`
	CurrentPassword string  `json:"current_password"`
	Name            *string `json:"name"`
	Email           *string `json:"email"`
	Phone           *string `json:"phone"`
	Document        *string `json:"document"`
	DocumentType    *string `json:"document_type"`
}

// apply cleans the fields into p. Another document is not proved.
func (f fields) apply(p *profile) error {
	kind, err := document.Type(*cmp.Or(f.DocumentType, &p.DocumentType))
	if err != nil {
		return invalid("invalid_account", "document_type", err)
	}
	before, shown := p.Document, p.masked()
	number := func(typed string) (string, error) { return document.Number(kind, typed) }
	phone := func(typed string) (string, error) {
		if digits, _ := document.PhoneAsTyped(typed); digits != "" && digits == p.Phone {
			return digits, nil // A stored number stays good when its country's numbering plan would refuse it.
		}
		return document.Phone(typed)
	}
	for _, field := range []struct {
		name   string
		typed  *string
		masked string
		clean  func(string) (string, error)
		into   *string
	}{
		{"name", f.Name, shown.Name, document.Name, &p.Name},
		{"email", f.Email, shown.Email, document.Email, &p.Email},
		{"phone", f.Phone, shown.Phone, phone, &p.Phone},
		{"document", f.Document, shown.Document, number, &p.Document},
	} {
		typed := field.typed
		if typed == nil || *typed == field.masked { // A form that sends back what it was shown changes nothing.
			typed = field.into
		}
		if strings.TrimSpace(*typed) == "" {
			*field.into = ""
		} else if *field.into, err = field.clean(*typed); err != nil {
			return invalid("invalid_account", field.name, err)
		}
	}
	p.Proved = p.Proved && p.Document == before
	if p.DocumentType = kind; p.Document == "" {
		p.DocumentType = ""
	}
	return nil
}
