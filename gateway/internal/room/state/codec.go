package state

import (
	"encoding/binary"
	"encoding/json"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/session"
)

// codec appends fields to data or, if it is reading, takes them off the front of data.
type codec struct {
	data            []byte
	reading, failed bool
}

func number[T ~uint8 | ~uint32 | ~uint64 | ~int64](c *codec, field *T) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(*field))
		return
	}
	value, n := binary.Uvarint(c.data)
	c.failed = c.failed || n <= 0
	*field, c.data = T(value), c.data[max(n, 0):]
}

// bytes writes its argument after its length. It returns what was written or read, which it does not copy.
func (c *codec) bytes(value []byte) []byte {
	length := uint64(len(value))
	number(c, &length)
	switch {
	case !c.reading:
		c.data = append(c.data, value...)
	case length > uint64(len(c.data)):
		c.failed = true
	default:
		value, c.data = c.data[:length], c.data[length:]
	}
	return value
}

func text[T ~string](c *codec, field *T) {
	if value := c.bytes([]byte(*field)); c.reading {
		*field = T(value)
	}
}

func (c *codec) id(field *uuid.UUID) {
	if value := c.bytes(field[:]); c.reading {
		copy(field[:], value)
	}
}

func (c *codec) place(field *session.Place) {
	number(c, &field.Line)
	number(c, &field.Number)
	number(c, &field.Tag)
}

func (c *codec) json(field any) {
	if c.reading {
		c.failed = json.Unmarshal(c.bytes(nil), field) != nil || c.failed
		return
	}
	encoded, _ := json.Marshal(field) // The records' types always encode.
	c.bytes(encoded)
}

func (c *codec) record(record Record) {
	if short, ok := record.(compact); ok {
		short.code(c)
	} else {
		c.json(record)
	}
}
