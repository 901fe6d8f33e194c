package ledger

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"time"
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("it is damaged: restore the database from a backup")
)

// writer builds a column from varints and length-prefixed bytes.
type writer []byte

func (w *writer) uint(n uint64)  { *w = binary.AppendUvarint(*w, n) }
func (w *writer) int(n int64)    { *w = binary.AppendVarint(*w, n) }
func (w *writer) count(n int)    { w.uint(uint64(n)) }
func (w *writer) text(s string)  { w.count(len(s)); *w = append(*w, s...) }
func (w *writer) bytes(b []byte) { w.count(len(b)); *w = append(*w, b...) }

func (w *writer) flag(set bool) {
	if set {
		w.uint(1)
	} else {
		w.uint(0)
	}
}

// time keeps the second and the zone's offset.
func (w *writer) time(t time.Time) {
	_, offset := t.Zone()
	w.int(t.Unix())
	w.int(int64(offset))
}

// finish appends a checksum that also covers the row's place in the ledger. SQLite has none of its own.
func (w writer) finish(seq uint64) []byte {
	return binary.LittleEndian.AppendUint32(w, crc32.Update(uint32(seq), castagnoli, w))
}

// reader undoes writer. Past the first fault it yields zeros, and done reports the fault.
type reader struct {
	rest   []byte
	broken bool
}

func open(seq uint64, column []byte) reader {
	end := len(column) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(column[end:]) != crc32.Update(uint32(seq), castagnoli, column[:end]) {
		return reader{broken: true}
	}
	return reader{rest: column[:end]}
}

func (r *reader) fail() { *r = reader{broken: true} }

func (r *reader) done() error {
	if r.broken || len(r.rest) > 0 {
		return errDamaged
	}
	return nil
}

func (r *reader) uint() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) int() int64 {
	n := r.uint()
	return int64(n>>1) ^ -int64(n&1)
}

// count reads the length of something whose parts take a byte or more each, so it cannot ask for much memory.
func (r *reader) count() int {
	n := r.uint()
	if n > uint64(len(r.rest)) {
		r.fail()
		return 0
	}
	return int(n)
}

func (r *reader) flag() bool   { return r.uint() != 0 }
func (r *reader) text() string { return string(r.bytes()) }

func (r *reader) time() time.Time { return time.Unix(r.int(), 0).In(time.FixedZone("", int(r.int()))) }

func (r *reader) bytes() []byte {
	n := r.count()
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

// list reads a count and that many items, into spare if that is their number.
func list[T any](r *reader, spare []T, read func(*T)) []T {
	n := r.count()
	if n == 0 {
		return nil
	}
	items := spare
	if n != len(spare) {
		items = make([]T, n)
	}
	for i := range items {
		read(&items[i])
	}
	return items
}
