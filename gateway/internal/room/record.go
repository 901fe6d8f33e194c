package room

import (
	"encoding/binary"
	"encoding/json"
	"errors"

	"github.com/google/uuid"
)

// kind says which fact a record states. The values are stored.
type kind byte

const (
	kindNothing    kind = iota // Only moves the journal's time.
	kindJoined                 // value: tag. data: a Joiner, or none.
	kindCalled                 // line, number: the new called mark.
	kindClaimed                // line, number, value: a place and its tag. id: the session to open.
	kindWalkedIn               // id: the session to open. data: its staff link, or none for a pass-through.
	kindTouched                // id. value: the time of use.
	kindExtended               // id. value: until when.
	kindEnded                  // id, or none for all. data: the Reason. value: for a session that went quiet, its Touched.
	kindGone                   // line, number, value: a waiting place and its tag. data: its final state.
	kindExpired                // line. data: ranks, as varint differences.
	kindConfigured             // data: the Limits of flags. value: 1 if they only initialise.
	kindPatched                // data: a Patch.
	kindCleared                // line.
	kindScheduled              // data: a Plan.
	kindCancelled              // data: a sale's id.
	kindDrawn                  // line. data: the seed.
	kindVoided                 // data: an identity.
	kindNoted                  // data: a noteChange. value: a noteOperation.
	kindHeld                   // value: for how long nobody is admitted.
	kinds
)

// record is one fact. Stored, it is its kind, then line, number and value as varints, then id and data, each after its length.
type record struct {
	kind   kind
	line   uint32
	number uint64
	value  int64
	id     uuid.UUID
	data   []byte
}

// An entry is a batch's id and its time, eight bytes each, then its records.
const entryHeaderBytes = 16

var errBadRecord = errors.New("a record cannot be read: it may be from a newer release")

func (r *record) append(dst []byte) []byte {
	dst = binary.AppendUvarint(append(dst, byte(r.kind)), uint64(r.line))
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, r.number), uint64(r.value))
	if r.id == uuid.Nil {
		dst = append(dst, 0)
	} else {
		dst = append(append(dst, byte(len(r.id))), r.id[:]...)
	}
	return append(binary.AppendUvarint(dst, uint64(len(r.data))), r.data...)
}

// cutRecord reads the record at the start of src, which is not empty. Its data points into src.
func cutRecord(src []byte) (r record, rest []byte, err error) {
	r.kind, rest = kind(src[0]), src[1:]
	ok := r.kind < kinds
	number := func() uint64 {
		value, n := binary.Uvarint(rest)
		ok, rest = ok && n > 0, rest[max(n, 0):]
		return value
	}
	bytes := func() (part []byte) {
		n := number()
		if ok = ok && n <= uint64(len(rest)); ok {
			part, rest = rest[:n], rest[n:]
		}
		return part
	}
	r.line, r.number, r.value = uint32(number()), number(), int64(number())
	copy(r.id[:], bytes())
	if r.data = bytes(); !ok {
		return record{}, nil, errBadRecord
	}
	return r, rest, nil
}

// withJSON returns a record whose data is a value of ours, which always encodes.
func withJSON[T Joiner | Limits | Patch | Plan | noteChange](k kind, data T) record {
	text, _ := json.Marshal(data)
	return record{kind: k, data: text}
}
