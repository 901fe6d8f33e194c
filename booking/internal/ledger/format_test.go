package ledger

import (
	"bytes"
	"hash/crc32"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/seats"
)

const sampleSeq = 7

func samples() []Entry {
	call := func(station string, at int64) order.Call {
		now := time.Unix(at, 0).In(time.FixedZone("", -5*3600))
		return order.Call{Station: station, Name: "Gare " + station, Time: now, Sold: now.Add(-time.Minute)}
	}
	return []Entry{
		{Order: &order.Order{
			Number: order.Number{ID: 1 << 63, Gene: 417}, Key: [16]byte{1}, Digest: 2,
			State: order.PartRefunded, Reason: order.RunCancelled,
			Account: 3, Buyer: 4, Session: "session", Deadline: 5, Currency: "CNY", AllowSeatChange: true, Notify: true,
			Rides: []*order.Ride{
				{
					ID: "a", Number: "G1", From: call("A", 100), To: call("B", 200),
				}, {ID: "b", Number: "G2", From: call("B", 300), To: call("C", 400)},
			},
			Tickets: []order.Ticket{{
				Ride: 1, Passenger: 1, Class: "second", Letter: "F", Berth: "lower",
				Price: 6, Refunded: true, Fee: 7, Holder: 8,
				Change: order.Retimed, Reason: order.Revoked,
				Type: "child", MinFee: 13, Successor: order.Number{ID: 14, Gene: 15}, Exchanged: true,
				Seats: []order.Seat{{Car: 9, Label: "12A", Part: "b", From: "B", To: "C"}},
			}},
			Rank: 1, Alternatives: []order.Choice{{
				Rank: 3, Rides: []*order.Ride{{ID: "c", Number: "G3", From: call("A", 500), To: call("C", 600)}},
				Tickets: []order.Ticket{{Class: "first", Price: 16}},
			}},
			Exchange: &order.Exchange{
				From: order.Number{ID: 17, Gene: 18}, Tickets: []int{0, 2}, Count: 2, Credit: 19, Fee: 20,
				Funds: []order.Fund{{Charge: "zero", Amount: 21}},
			},
			Checkout: order.Checkout{ID: "page", URL: "https://pay.test"}, Charges: []string{"one", "two"},
			Refunds: []order.Refund{
				{Charge: "two", Amount: 10, State: order.Failed, Problem: "failed", Detail: "lost card", Attempt: 2},
			},
			Personal: &order.Personal{Documents: []order.Hash{{11}, {12}}, Sealed: []byte("sealed"), Row: sampleSeq},
		}},
		{Order: &order.Order{Number: order.Number{ID: 1}, State: order.Rejected, Reason: order.SoldOut}},
		{Run: &RunStatus{
			Run: "2026-03-03_G1", Cancelled: true, KeptCars: []int{1, 16}, Delay: Delay{20, "Snow", 5},
			Quotas: []Quota{{"counter", "second", []seats.Place{{Car: 2, Label: "1A"}}, time.Hour}},
		}},
		{Order: &order.Order{}, Booked: Booked{20515, []order.Movement{{Kind: order.FeeKept, Index: 1, Amount: 7}}, 9}},
		{Epoch: 3, Writer: "http://10.0.0.1:8090"},
		{Notified: 99},
		{Order: &order.Order{}, Recalled: true},
		{Edition: "0a-1b"},
		{Archived: &Horizon{Before: 20515, Through: 6}},
	}
}

func TestEntriesComeBackAsWritten(t *testing.T) {
	full := reflect.ValueOf(*samples()[0].Order)
	ticket, refund := full.FieldByName("Tickets").Index(0), full.FieldByName("Refunds").Index(0)
	for _, value := range []reflect.Value{full, ticket, refund} {
		for field, value := range value.Fields() {
			if value.IsZero() {
				t.Errorf("the sample leaves %s unset, so nothing shows that it is stored", field.Name)
			}
		}
	}
	for _, want := range samples() {
		if got, err := new(Decoder).Decode(Encode(sampleSeq, want)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestPersonalDataIsInOneRowOnly(t *testing.T) {
	if row := Encode(sampleSeq+1, samples()[0]); row.Personal != nil || row.Documents != nil ||
		bytes.Contains(row.Body, []byte("sealed")) {
		t.Fatalf("a later row repeats personal data: %+v", row)
	}
}

func TestDamageIsNoticed(t *testing.T) {
	row := Encode(sampleSeq, samples()[0])
	for _, column := range [][]byte{row.Body, row.Documents} {
		for i := range column {
			column[i] ^= 0x10
			if _, err := new(Decoder).Decode(row); err == nil {
				t.Fatalf("a changed byte at %d went unnoticed", i)
			}
			column[i] ^= 0x10
		}
	}
	row.Seq++
	if _, err := new(Decoder).Decode(row); err == nil {
		t.Fatal("a row in the wrong place went unnoticed")
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	_, err := new(Decoder).Decode(Row{Seq: 1, Body: writer{formatVersion + 1, kindNotified, 1}.finish(1)})
	if err == nil || !strings.Contains(err.Error(), "newer Stanchion") {
		t.Fatalf("got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, entry := range samples() {
		body := Encode(sampleSeq, entry).Body
		f.Add(body[:len(body)-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		entry, err := new(Decoder).Decode(Row{Seq: 1, Body: writer(bytes.Clone(body)).finish(1)})
		if err != nil {
			return
		}
		first := Encode(1, entry).Body
		again, err := new(Decoder).Decode(Row{Seq: 1, Body: first})
		if err != nil || !bytes.Equal(Encode(1, again).Body, first) {
			t.Fatalf("what was read does not survive being written: %v", err)
		}
	})
}
