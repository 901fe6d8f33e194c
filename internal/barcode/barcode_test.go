package barcode

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

var departure = time.Date(2026, 3, 3, 9, 0, 0, 0, time.FixedZone("", 8*3600))

func signer(seed byte) (Key, func(Ticket) string) {
	private := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))
	key := Key(private.Public().(ed25519.PublicKey))
	return key, func(t Ticket) string { return t.Unsigned(key) + Sign(private, t.Unsigned(key)) }
}

func ticket(id, run string) Ticket {
	return Ticket{
		ID: id, Run: run, Train: "G1", From: "北京南", To: "Nanjing", Class: "second", Type: "child",
		Passenger: "李*", Document: "E1*****78", Place: Place{departure, departure.Add(4 * time.Hour), "7/12A"},
	}
}

func dayList(keys ...Key) *List {
	return &List{
		Format: ListFormat, Date: "2026-03-03", MadeAt: departure, Keys: keys,
		Trains: []Train{{"G1", []string{"2026-03-03_G1_new", "2026-03-03_G1"}}, {"G3", []string{"2026-03-03_G3"}}},
		Void:   map[string]string{"refunded-1": "refunded", "cancelled-1": "run_cancelled"},
		Changed: map[string]Place{
			"moved-1": {departure, departure.Add(4 * time.Hour), "2/1F"},
			"later-1": {departure.Add(5 * time.Hour), departure.Add(9 * time.Hour), "7/12A"},
		},
	}
}

func TestTheTextIsAsTheManualSpecifies(t *testing.T) {
	key, sign := signer(1)
	text := sign(ticket("7-1", "2026-03-03_G1"))
	if !regexp.MustCompile(`^ST1\.[A-Z2-7]{8}\.[A-Z2-7]+\.[A-Z2-7]{103}$`).MatchString(text) {
		t.Fatalf("the barcode is %s", text)
	}
	parts := strings.Split(text, ".")
	fields, _ := encoding.DecodeString(parts[2])
	signature, _ := encoding.DecodeString(parts[3])
	const want = "7-1\n2026-03-03_G1\nG1\n北京南\n20260303T0900+0800\nNanjing\n20260303T1300+0800\n" +
		"second\n7/12A\nchild\n李*\nE1*****78"
	if string(fields) != want || !ed25519.Verify(key[:], []byte(text[:len(text)-104]), signature) {
		t.Errorf("the fields are %q, or the signature is not of all before the last dot", fields)
	}
}

func TestNoChangedCharacterGivesAnotherTicket(t *testing.T) {
	key, sign := signer(1)
	text := sign(ticket("7-1", "2026-03-03_G1"))
	for i := range len(text) - 1 { // The last character has bits to spare.
		other := map[bool]string{true: "B", false: "A"}[text[i] == 'A']
		if _, err := Verify(text[:i]+other+text[i+1:], []Key{key}); err == nil {
			t.Fatalf("a change at %d passes", i)
		}
	}
}

func TestLongAndHostileNamesStayInTheirOwnFields(t *testing.T) {
	key, sign := signer(1)
	sold := ticket("7-1", "2026-03-03_G1")
	sold.From, sold.Passenger = strings.Repeat("京", 500), "A\n\x1b[2J"
	got, err := Verify(sign(sold), []Key{key})
	if err != nil || got.From != strings.Repeat("京", 26) || got.Passenger != "A  [2J" || got.Document != sold.Document {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestVerdicts(t *testing.T) {
	key, sign := signer(1)
	oldKey, signOld := signer(2)
	_, signOther := signer(3)
	good := sign(ticket("7-1", "2026-03-03_G1"))
	for _, c := range []struct {
		name, scan string
		after      time.Duration
		verdict    Verdict
		says       string
	}{
		{"good", good, 0, Valid, "李*  E1*****78  child"},
		{"typed without capitals, and wrapped", strings.ToLower(good[:70] + " " + good[70:]), 0, Valid, "7/12A"},
		{"an earlier key", signOld(ticket("7-1", "2026-03-03_G1")), 0, Valid, "北京南 → Nanjing"},
		{"another key", signOther(ticket("7-1", "2026-03-03_G1")), 0, Refuse, "no key"},
		{"cut short", good[:len(good)-9], 0, Refuse, "not read whole"},
		{"refunded", sign(ticket("refunded-1", "2026-03-03_G1")), 0, Refuse, "void: refunded"},
		{"cancelled", sign(ticket("cancelled-1", "2026-03-03_G1")), 0, Refuse, "void: run cancelled"},
		{"another train", sign(ticket("7-1", "2026-03-03_G3")), 0, Refuse, "wrong train"},
		{"another day", sign(ticket("7-1", "2026-03-02_G1")), 0, Refuse, "wrong day"},
		{"moved", sign(ticket("moved-1", "2026-03-03_G1")), 0, Valid, "13:00  2/1F"},
		{"retimed", sign(ticket("later-1", "2026-03-03_G1")), 8 * time.Hour, Valid, "14:00 to"},
		{"too early", good, -3 * time.Hour, Check, "not due to start"},
		{"past its station", good, 7 * time.Hour, Check, "due to be over"},
		{"a stale list", sign(ticket("later-1", "2026-03-03_G1")), 10 * time.Hour, Check, "stale"},
	} {
		inspector, _ := NewInspector(dayList(key, oldKey), "g1", 9*time.Hour)
		got := inspector.Inspect(c.scan, departure.Add(c.after))
		if got.Verdict != c.verdict || !strings.Contains(got.String(), c.says) {
			t.Errorf("%s: got %s", c.name, got)
		}
	}
}

func TestATicketIsKnownAgainUnderAnotherBarcode(t *testing.T) {
	key, sign := signer(1)
	oldKey, signOld := signer(2)
	inspector, _ := NewInspector(dayList(key, oldKey), "", time.Hour)
	inspector.Inspect(signOld(ticket("7-1", "2026-03-03_G3")), departure.UTC())
	again := inspector.Inspect(sign(ticket("7-1", "2026-03-03_G3")), departure)
	if again.Verdict != Check || again.Notes[0] != "already shown at 2026-03-03 09:00" {
		t.Errorf("got %s", again)
	}
}

func TestOnlyAWholeListIsRead(t *testing.T) {
	key, _ := signer(1)
	whole, _ := json.Marshal(dayList(key))
	if list, err := ReadList(bytes.NewReader(whole)); err != nil || list.Keys[0] != key {
		t.Fatalf("got %v, %v", list, err)
	}
	for text, want := range map[string]string{
		string(whole[:len(whole)-1]): "not a whole", "": "not a whole", `{"code":"unauthorized"}`: "not a ticket list",
		`{"format":2,"void":[]}`: "newer release",
	} {
		if _, err := ReadList(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzVerify(f *testing.F) {
	key, sign := signer(1)
	f.Add(sign(ticket("7-1", "2026-03-03_G1")))
	f.Add("ST1.\x1b[2J\xff...")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Verify(text, []Key{key})
		if err == nil && got.ID != "7-1" {
			t.Errorf("a ticket that was never signed: %+v", got)
		}
		if err != nil && (strings.Contains(err.Error(), "\x1b") || !utf8.ValidString(err.Error())) {
			t.Errorf("the scan reaches the terminal: %q", err)
		}
	})
}
