package api

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/stanchion/stanchion/booking/internal/money"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// Searches and orders are the busy routes, so their JSON is appended by hand. Each helper first appends before, which
// is the punctuation and the key that lead up to its value.

var (
	buffers  = sync.Pool{New: func() any { return new([]byte) }}
	jsonType = []string{"application/json"}
)

// writeAppended sends what build appends, unless that fails.
func writeAppended(w http.ResponseWriter, status int, build func([]byte) ([]byte, error)) error {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	body, err := build((*buffer)[:0])
	if err != nil {
		return err
	}
	*buffer = append(body, '\n')
	header := w.Header()
	header["Content-Type"], header["Content-Length"] = jsonType, []string{strconv.Itoa(len(*buffer))}
	w.WriteHeader(status)
	_, _ = w.Write(*buffer) // It fails only when the client has gone.
	return nil
}

// separate adds the comma that every element of an array but the first needs.
func separate(b []byte) []byte {
	if b[len(b)-1] == '[' {
		return b
	}
	return append(b, ',')
}

// plain marks the bytes that encoding/json writes as they are, wherever they stand.
var plain = func() (marks [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		marks[c] = !strings.ContainsRune(`"\<>&`, c)
	}
	return marks
}()

func appendText(b []byte, before, text string) []byte {
	b = append(b, before...)
	for i := range len(text) {
		if !plain[text[i]] {
			escaped, _ := json.Marshal(text) // A string cannot fail.
			return append(b, escaped...)
		}
	}
	return append(append(append(b, '"'), text...), '"')
}

func appendIfAny(b []byte, before, text string) []byte {
	if text == "" {
		return b
	}
	return appendText(b, before, text)
}

func appendIfTrue(b []byte, before string, value bool) []byte {
	if !value {
		return b
	}
	return append(append(b, before...), "true"...)
}

func appendInt[N int | int64](b []byte, before string, n N) []byte {
	return strconv.AppendInt(append(b, before...), int64(n), 10)
}

func appendTime(b []byte, before string, t time.Time) []byte {
	return append(t.AppendFormat(append(append(b, before...), '"'), time.RFC3339Nano), '"')
}

func appendMoney(b []byte, before string, amount int64, currency string) []byte {
	b = appendInt(append(b, before...), `{"amount":`, amount)
	b = appendText(b, `,"currency":`, currency)
	return append(appendInt(b, `,"decimals":`, money.Decimals(currency)), '}')
}

// appendStation takes only the timetable's own stations, each of which it encodes once.
func (a *api) appendStation(b []byte, before string, station *timetable.Station) []byte {
	encoded, ok := a.encodedStations.Load(station)
	if !ok {
		text, _ := json.Marshal(station) // Strings cannot fail.
		encoded, _ = a.encodedStations.LoadOrStore(station, text)
	}
	return append(append(b, before...), encoded.([]byte)...)
}
