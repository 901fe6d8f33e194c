package main

import (
	"fmt"
	"strings"
	"time"
)

// zonedTime is a time given as a flag. It must name its zone: a server's own is rarely the sale's.
type zonedTime struct{ time.Time }

// UnmarshalText reads RFC 3339, also with a space before the time or without seconds.
func (z *zonedTime) UnmarshalText(text []byte) (err error) {
	typed := strings.ToUpper(strings.Replace(strings.TrimSpace(string(text)), " ", "T", 1))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} {
		if z.Time, err = time.Parse(layout, typed); err == nil {
			return nil
		}
	}
	const examples = "2030-03-01T10:00+08:00, or 2030-03-01T02:00Z for UTC"
	return fmt.Errorf("%q must be a date and a time with its zone, such as %s", text, examples)
}
