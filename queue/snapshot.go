package queue

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// lineHeader opens a saved line. Then come Ranks 32-bit ranks and, for each of Chunks chunks, a byte that is 1 if its
// 32-bit places follow. All is little-endian.
type lineHeader struct {
	First, Tail, Mark, Ranks, Chunks uint64
	KeepsAll                         bool
}

// Save writes the line's durable state.
func (l *Line) Save(w io.Writer) error {
	header := lineHeader{l.first, l.tail, l.mark, uint64(len(l.ranks)), uint64(len(l.chunks)), l.keepsAll}
	err := errors.Join(binary.Write(w, binary.LittleEndian, header), binary.Write(w, binary.LittleEndian, l.ranks))
	if err != nil {
		return err
	}
	var buffer []byte
	for _, c := range l.chunks {
		buffer = append(buffer[:0], 0)
		if c != nil {
			buffer[0] = 1
			for i := range c.cells {
				buffer = binary.LittleEndian.AppendUint32(buffer, c.cells[i].place.get())
			}
		}
		if _, err := w.Write(buffer); err != nil {
			return err
		}
	}
	return nil
}

// Load reads what Save wrote. Nobody is present in the line that it returns.
func Load(r io.Reader) (*Line, error) {
	var h lineHeader
	if err := binary.Read(r, binary.LittleEndian, &h); err != nil {
		return nil, err
	}
	end := h.Tail/chunkPlaces + min(1, h.Tail%chunkPlaces)
	if h.Mark > h.Tail || h.Ranks > h.Tail || h.First > end || h.Chunks != end-h.First || h.KeepsAll && h.First > 0 {
		return nil, fmt.Errorf("impossible line %+v", h)
	}
	l := &Line{first: h.First, tail: h.Tail, mark: h.Mark, keepsAll: h.KeepsAll}
	var buffer [4 * chunkPlaces]byte
	for left := h.Ranks; left > 0; left -= min(left, chunkPlaces) {
		part := buffer[:4*min(left, chunkPlaces)]
		if _, err := io.ReadFull(r, part); err != nil {
			return nil, err
		}
		for ; len(part) > 0; part = part[4:] {
			l.ranks = append(l.ranks, binary.LittleEndian.Uint32(part))
		}
	}
	for number := h.First; number < end; number++ {
		if _, err := io.ReadFull(r, buffer[:1]); err != nil {
			return nil, err
		}
		var c *chunk
		if buffer[0] == 1 {
			if _, err := io.ReadFull(r, buffer[:]); err != nil {
				return nil, err
			}
			c = new(chunk)
			for i := range c.cells {
				c.cells[i].place.set(binary.LittleEndian.Uint32(buffer[4*i:]))
			}
		} else if h.KeepsAll || number == h.Tail/chunkPlaces {
			return nil, fmt.Errorf("chunk %d of the line is missing", number)
		}
		l.chunks = append(l.chunks, c)
	}
	if h.Chunks == 0 && h.Tail%chunkPlaces != 0 {
		return nil, errors.New("the last chunk of the line is missing")
	}
	l.rebuild()
	return l, nil
}

// rebuild derives every count from the places, and clears the soft state.
func (l *Line) rebuild() {
	l.live, l.liveCalled, l.admitted, l.inUse, l.dead, l.promised = 0, 0, 0, 0, nil, nil
	l.soft = softTotals{}
	for slot, c := range l.chunks {
		if c == nil {
			continue
		}
		clear(c.groups[:])
		clear(c.members[:])
		clear(c.news[:])
		for i := 0; i < chunkPlaces && l.rankAt(slot, i) < l.tail; i++ {
			c.cells[i] = cell{place: c.cells[i].place}
			if !c.state(i).live() {
				continue
			}
			c.put(live, i, true)
			l.live++
			if c.state(i) == Admitted {
				l.admitted++
			}
			if l.rankAt(slot, i) < l.mark {
				l.liveCalled++
			}
		}
		l.inUse++
		l.retireIfDead(slot)
	}
	l.reindex()
}
