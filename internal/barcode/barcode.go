// Package barcode is the signed text on a train ticket, and the rules by which a conductor judges it offline.
//
// A barcode has only capitals, digits and dots, which a QR code packs tightly and any scanner can type. It says what
// was sold, and never changes once it is printed: what has happened since is in a List. docs/tickets.md has the format.
package barcode

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

const (
	format = "ST1"
	// maxFieldBytes keeps a barcode small enough to scan. An id and a run's key are always shorter.
	maxFieldBytes = 80
	fieldCount    = 12
	timeLayout    = "20060102T1504-0700"
)

var encoding = base32.StdEncoding.WithPadding(base32.NoPadding)

var (
	errMalformed = errors.New("this is not a ticket's barcode, or it was not read whole")
	errForged    = errors.New("the signature is wrong: the barcode was altered or misread")
)

// Ticket is what a barcode says.
type Ticket struct {
	ID string
	// Run is the key that the run had when the ticket was sold, and Train is its number.
	Run, Train  string
	From, To    string
	Class, Type string
	// Passenger and Document are masked, and empty once they are erased.
	Passenger, Document string
	Place
}

// Place is the part of a ticket that the railway can change.
type Place struct {
	Departs time.Time `json:"departs"`
	Arrives time.Time `json:"arrives"`
	// Seats is such as "7/12A 8/3F", and empty for a standing place.
	Seats string `json:"seats"`
}

// Key is an Ed25519 public key. As text it is in base32.
type Key [ed25519.PublicKeySize]byte

// ID names the key in a barcode.
func (k Key) ID() string {
	sum := sha256.Sum256(k[:])
	return encoding.EncodeToString(sum[:5])
}

// MarshalText never fails.
func (k Key) MarshalText() ([]byte, error) { return encoding.AppendEncode(nil, k[:]), nil }

// UnmarshalText ignores case, and spaces around the key.
func (k *Key) UnmarshalText(text []byte) error {
	decoded, err := encoding.DecodeString(clean(string(text)))
	if err != nil || len(decoded) != len(k) {
		return errors.New("a public key has 52 letters and digits, as GET /api/ticket-keys shows it")
	}
	*k = Key(decoded)
	return nil
}

// Unsigned returns the part of the ticket's barcode that Sign signs.
func (t Ticket) Unsigned(key Key) string {
	fields := [fieldCount]string{
		t.ID, t.Run, t.Train, t.From, t.Departs.Format(timeLayout), t.To, t.Arrives.Format(timeLayout),
		t.Class, t.Seats, t.Type, t.Passenger, t.Document,
	}
	for i, field := range fields {
		fields[i] = strings.Map(withoutControls, strings.ToValidUTF8(field[:min(len(field), maxFieldBytes)], ""))
	}
	return format + "." + key.ID() + "." + encoding.EncodeToString([]byte(strings.Join(fields[:], "\n")))
}

func withoutControls(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// Sign returns what to append to unsigned to make a barcode. It is the same every time.
func Sign(key ed25519.PrivateKey, unsigned string) string {
	return "." + encoding.EncodeToString(ed25519.Sign(key, []byte(unsigned)))
}

// Verify returns what a barcode says, if one of keys has signed it.
func Verify(text string, keys []Key) (Ticket, error) {
	text = clean(text)
	parts := strings.Split(text, ".")
	if len(parts) != 4 || parts[0] != format || len(parts[1]) != len(Key{}.ID()) {
		return Ticket{}, errMalformed
	}
	signature, err := encoding.DecodeString(parts[3])
	if err != nil || len(signature) != ed25519.SignatureSize {
		return Ticket{}, errMalformed
	}
	for _, key := range keys {
		if key.ID() != parts[1] {
			continue
		}
		if !ed25519.Verify(key[:], []byte(strings.Join(parts[:3], ".")), signature) {
			return Ticket{}, errForged
		}
		return parse(parts[2])
	}
	return Ticket{}, fmt.Errorf("the list has no key %q: this is another railway's ticket, "+
		"its key is withdrawn, or the list is older than the key", parts[1])
}

// parse ignores fields that a later release has added at the end.
func parse(payload string) (Ticket, error) {
	decoded, err := encoding.DecodeString(payload)
	fields := strings.Split(string(decoded), "\n")
	if err != nil || len(fields) < fieldCount {
		return Ticket{}, errMalformed
	}
	departs, departsErr := time.Parse(timeLayout, fields[4])
	arrives, arrivesErr := time.Parse(timeLayout, fields[6])
	if departsErr != nil || arrivesErr != nil {
		return Ticket{}, errMalformed
	}
	return Ticket{
		ID: fields[0], Run: fields[1], Train: fields[2], From: fields[3], To: fields[5],
		Class: fields[7], Type: fields[9], Passenger: fields[10], Document: fields[11],
		Place: Place{Departs: departs, Arrives: arrives, Seats: fields[8]},
	}, nil
}

// clean undoes what a scanner's keyboard or a copy out of a message does to the text.
func clean(text string) string { return strings.ToUpper(strings.Join(strings.Fields(text), "")) }
