package ledger

import (
	"reflect"
	"slices"
	"testing"

	"github.com/stanchion/stanchion/booking/internal/order"
)

// A kind of entry without a subject would be missing from every checkpoint.
func TestEveryKindOfEntryHasASubject(t *testing.T) {
	needNone := []string{"Order", "Recalled", "Notified", "Booked"}
	for field := range reflect.TypeFor[Entry]().Fields() {
		hasSubject := func(entry Entry) bool {
			return !reflect.ValueOf(entry).FieldByIndex(field.Index).IsZero() && entry.Subject() != Subject{}
		}
		if !slices.Contains(needNone, field.Name) && !slices.ContainsFunc(samples(), hasSubject) {
			t.Errorf("no sample with %s has a subject", field.Name)
		}
	}
}

func TestCheckpointComesBackOnlyWholeAndForItsOwnLedger(t *testing.T) {
	states := map[order.State]int{order.Paid: 7, order.Held: 0}
	want := Checkpoint{Totals{90, 1 << 63, 20515, states}, []uint64{88, 3, 90}}
	for field, value := range reflect.ValueOf(want.Totals).Fields() {
		if value.IsZero() {
			t.Errorf("the sample leaves %s unset, so nothing shows that it is stored", field.Name)
		}
	}
	last := Encode(90, Entry{Notified: 1}).Body
	encoded := want.Encode(last)
	if got, err := DecodeCheckpoint(90, encoded, last); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	for i := range encoded {
		changed := slices.Clone(encoded)
		changed[i] ^= 0x10
		for _, damaged := range [][]byte{changed, encoded[:i]} {
			if _, err := DecodeCheckpoint(90, damaged, last); err == nil {
				t.Fatalf("damage at byte %d went unnoticed", i)
			}
		}
	}
	for _, other := range [][]byte{nil, Encode(90, Entry{Notified: 2}).Body} {
		if _, err := DecodeCheckpoint(90, encoded, other); err == nil {
			t.Error("the checkpoint was taken for another ledger's")
		}
	}
}
