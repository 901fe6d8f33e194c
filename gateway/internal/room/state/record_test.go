package state

import (
	"errors"
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"
	"time"
)

// fill gives a random value to all that can be set.
func fill(value reflect.Value, random *rand.Rand) {
	switch kind := value.Kind(); {
	case !value.CanSet():
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(TimeOf(1 + random.Int63n(1<<42))))
	case value.Type() == reflect.TypeFor[Expired]():
		value.Set(reflect.ValueOf(*ExpiredAt(random.Uint32(), []uint64{random.Uint64(), random.Uint64()})))
	case kind == reflect.Struct:
		for i := range value.NumField() {
			fill(value.Field(i), random)
		}
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), random)
	case value.Type().Name() == "RawMessage":
		value.SetBytes([]byte(`{"any":"JSON"}`))
	case kind == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0), random)
	case kind == reflect.Map:
		key, member := reflect.New(value.Type().Key()).Elem(), reflect.New(value.Type().Elem()).Elem()
		fill(key, random)
		fill(member, random)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(key, member)
	default:
		made, _ := quick.Value(value.Type(), random)
		value.Set(made)
	}
}

func TestEveryFieldOfEveryRecordIsStored(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for kind := range kindOf {
		for range 20 {
			written, read := reflect.New(kind.Elem()), reflect.New(kind.Elem()).Interface().(Record)
			fill(written.Elem(), random)
			var c codec
			c.record(written.Interface().(Record))
			c.reading = true
			if c.record(read); c.failed || len(c.data) > 0 || !reflect.DeepEqual(read, written.Interface()) {
				t.Fatalf("%s: wrote %+v, and read %+v", kind, written.Interface(), read)
			}
		}
	}
}

func TestARecordSaysWhoMadeIt(t *testing.T) {
	entry := NewEntry(1)
	entry.Add("Zoë", &Held{Millis: 5})
	entry.Add("", &Joined{Tag: 7})
	var makers []string
	err := New().Apply(entry.Seal(1000), func(by string, _ Record, _ Result) { makers = append(makers, by) })
	if err != nil || !reflect.DeepEqual(makers, []string{"Zoë", ""}) {
		t.Errorf("got %q, %v", makers, err)
	}
}

func TestARecordThatIsCutShortOrOfAnUnknownKindIsRefused(t *testing.T) {
	entry := NewEntry(1)
	entry.Add("admin", &Held{Millis: 5})
	whole := entry.Seal(1000)
	bad := [][]byte{append(whole[:entryHeaderBytes:entryHeaderBytes], 255, 0, 0)}
	for length := range whole {
		if length != entryHeaderBytes {
			bad = append(bad, whole[:length])
		}
	}
	for _, stored := range bad {
		err := New().Apply(stored, func(string, Record, Result) { t.Errorf("%q was applied", stored) })
		if !errors.Is(err, ErrBadRecord) {
			t.Errorf("%q gave %v", stored, err)
		}
	}
}
