package barcode

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
)

// ListFormat changes only when an earlier release would misread a list.
const ListFormat = 1

// List is all that a conductor needs to judge the tickets of one service date. It names no passenger.
type List struct {
	Format int       `json:"format"`
	Date   string    `json:"date"`
	MadeAt time.Time `json:"made_at"`
	Keys   []Key     `json:"keys"`
	Trains []Train   `json:"trains"`
	// Void says why each of these tickets cannot be used, and Changed has the present place of each of those.
	Void    map[string]string `json:"void"`
	Changed map[string]Place  `json:"changed"`
}

// Train is one run.
type Train struct {
	Number string `json:"number"`
	// Runs has the run's present key, and then those that it was sold with under earlier timetables.
	Runs []string `json:"runs"`
}

// ReadList refuses whatever is not a whole list, since a part of one would let refunded tickets pass.
func ReadList(r io.Reader) (*List, error) {
	const remedy = "save the answer of GET /v1/ticket-list again"
	var list List
	switch err := json.NewDecoder(r).Decode(&list); {
	case list.Format > ListFormat:
		return nil, fmt.Errorf("this list has format %d: read it with the newer release that made it", list.Format)
	case err != nil:
		return nil, fmt.Errorf("this is not a whole ticket list (%w): %s", err, remedy)
	case list.Format != ListFormat || len(list.Keys) == 0 || list.Void == nil || list.MadeAt.IsZero():
		return nil, errors.New("this is not a ticket list: " + remedy)
	}
	return &list, nil
}
