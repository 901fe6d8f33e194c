package operator

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/history"
	"github.com/stanchion/stanchion/gateway/internal/rooms"
	"github.com/stanchion/stanchion/internal/httpapi"
)

const maxBodyBytes = 256 << 10

var bodies = httpapi.Body{MaxBytes: maxBodyBytes, Strict: true, Malformed: "bad_request", Invalid: invalid}

// call is one request.
type call struct {
	*http.Request
	response http.ResponseWriter
	by       string
	rooms    *rooms.Registry
	room     *rooms.Room // If the path names one.
}

func (c *call) read(into any) error { return bodies.Read(c.response, c.Request, into) }

// number returns a query parameter, or fallback if it is not given.
func (c *call) number(name string, fallback, low, high int) (int, error) {
	text := c.URL.Query().Get(name)
	if text == "" {
		return fallback, nil
	}
	value, err := strconv.Atoi(text)
	if err != nil || value < low || value > high {
		return 0, invalid(name, fmt.Sprintf("must be a whole number from %d to %d", low, high))
	}
	return value, nil
}

// moment returns a query parameter, or the zero time. A zone's plus sign that was not escaped arrives as a space.
func (c *call) moment(name string) (time.Time, error) {
	text := c.URL.Query().Get(name)
	if text == "" {
		return time.Time{}, nil
	}
	value, err := time.Parse(time.RFC3339, strings.ReplaceAll(text, " ", "+"))
	if err != nil {
		return time.Time{}, invalid(name, httpapi.TimeRule)
	}
	return value, nil
}

// record adds a change to the history if it was made, and not by a backend. It returns err.
func (c *call) record(err error, action string, detail any) error {
	if err == nil && c.by != backend {
		change := history.Change{Sale: c.PathValue("sale"), By: c.by, Action: action, Detail: history.Detail(detail)}
		c.room.Record(change)
	}
	return err
}
