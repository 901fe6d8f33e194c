package operator

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stanchion/stanchion/gateway/internal/desk"
	"github.com/stanchion/stanchion/gateway/internal/history"
	"github.com/stanchion/stanchion/internal/problem"
)

const (
	maxBodyBytes = 256 << 10
	timeRule     = "must be a time with its zone, such as 2030-03-01T10:00:00+08:00"
)

// call is one request.
type call struct {
	*http.Request
	response http.ResponseWriter
	role     role
	desk     *desk.Desk // If the path names a room.
}

// read decodes the body into a struct, one member at a time so that every error names its field.
func (c *call) read(into any) error {
	text, err := io.ReadAll(transform.NewReader(http.MaxBytesReader(c.response, c.Body, maxBodyBytes), unicode.BOMOverride(transform.Nop)))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return problem.New(http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("A body may be %d KiB at most.", maxBodyBytes>>10))
	}
	var members map[string]json.RawMessage
	if err != nil || !utf8.Valid(text) || json.Unmarshal(text, &members) != nil || members == nil {
		return problem.New(http.StatusBadRequest, "bad_request", "The body must be one JSON object, in UTF-8.")
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, _ := json.Marshal(map[string]json.RawMessage{name: members[name]}) // It has just been parsed.
		if err := decodeStrictly(member, into); err != nil {
			return fieldProblem(name, err)
		}
	}
	return nil
}

func decodeStrictly(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

var kindRules = map[reflect.Kind]string{
	reflect.Int: "must be a whole number", reflect.Int32: "must be a whole number of seconds", reflect.Float64: "must be a number",
	reflect.String: "must be text in quotes", reflect.Bool: "must be true or false", reflect.Slice: "must be a list", reflect.Struct: "must be an object",
}

func fieldProblem(name string, err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if inner := strings.TrimPrefix(wrong.Field, name); inner != "" {
			name += "." + strings.TrimPrefix(inner, ".")
		}
		return invalid(name, kindRules[wrong.Type.Kind()])
	}
	unknown, isUnknown := strings.CutPrefix(err.Error(), "json: unknown field ")
	switch {
	case isUnknown && unknown == strconv.Quote(name):
		return invalid(name, "is not a member of this request")
	case isUnknown:
		return invalid(name, "has no member "+unknown)
	}
	return invalid(name, timeRule) // Times are the only values with a parser of their own.
}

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
		return time.Time{}, invalid(name, timeRule)
	}
	return value, nil
}

// record adds a change to the history, unless a backend made it. A detail that is not text is written as JSON.
func (c *call) record(action string, detail any) {
	if c.role == adapter {
		return
	}
	text, isText := detail.(string)
	if !isText {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(detail) // It was decoded from JSON.
		text = strings.TrimSpace(encoded.String())
	}
	c.desk.Record(history.Change{Sale: c.PathValue("sale"), By: roleNames[c.role], Action: action, Detail: text})
}
