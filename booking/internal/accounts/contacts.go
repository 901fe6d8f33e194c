package accounts

import (
	"cmp"
	"context"
	"slices"
	"strconv"
)

// maxFormerContacts bounds the addresses that an account remembers having given up.
const maxFormerContacts = 20

// contactState is how far an e-mail address or phone number is known to be the owner's.
type contactState string

const (
	// trusted is the state of contacts stored before they could be confirmed. They reset a password, and block nobody.
	trusted     contactState = ""
	unconfirmed contactState = "unconfirmed"
	confirmed   contactState = "confirmed"
)

// contact points at one of an account's ways to be reached.
type contact struct {
	field   string
	address string
	state   *contactState
}

// contacts are in order of preference. An address may be empty.
func (a *account) contacts() []contact {
	return []contact{{"email", a.Email, &a.EmailState}, {"phone", a.Phone, &a.PhoneState}}
}

// address is where news of the account's orders goes, if anywhere.
func (a *account) address() string { return cmp.Or(a.Email, a.Phone) }

// noteNewContacts makes each contact that differs from before unconfirmed, and remembers the one that it replaced.
func (a *account) noteNewContacts(before *account) {
	for i, now := range a.contacts() {
		old := before.contacts()[i].address
		if old == now.address {
			continue
		}
		*now.state = unconfirmed
		a.FormerContacts = slices.DeleteFunc(a.FormerContacts, func(c string) bool { return c == now.address })
		if old != "" {
			a.FormerContacts = append(a.FormerContacts, old)
		}
	}
	a.FormerContacts = a.FormerContacts[max(0, len(a.FormerContacts)-maxFormerContacts):]
}

// resetAddress is where a link to reset the password may go, if anywhere.
func (a *Accounts) resetAddress(of *account) string {
	for _, c := range of.contacts() {
		if *c.state != unconfirmed && a.canSendLink(c.address) {
			return c.address
		}
	}
	return ""
}

func (a *Accounts) canSendLink(to string) bool {
	return a.config.PublicURL != "" && a.config.Outbox.Reaches(to)
}

// currentAddress replaces an address that an account has given up. Any other, such as one typed for one order, stays.
func (a *Accounts) currentAddress(ctx context.Context, id int64, address string) (string, error) {
	found, err := a.store.findBy(ctx, byID, strconv.FormatInt(id, 10))
	if found == nil || !slices.Contains(found.FormerContacts, address) {
		return address, err
	}
	return found.address(), nil
}
