package timetable

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// row is the current line of a feed's file. Its getters note the first fault, for which the row is then skipped.
type row struct {
	file    string
	line    int
	columns map[string]int
	width   int // of the header
	cells   []string
	err     error
}

func (r *row) failf(format string, args ...any) {
	if r.err == nil {
		r.err = lineError(r.file, r.line, format, args...)
	}
}

func lineError(file string, line int, format string, args ...any) error {
	return fmt.Errorf("%s line %d: %s", file, line, fmt.Sprintf(format, args...))
}

func (r *row) invalid(column, expected string) {
	r.failf("%s is %.60q; it must be %s", column, r.text(column), expected)
}

func (r *row) text(column string) string {
	if i, ok := r.columns[column]; ok && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

func (r *row) required(column string) string {
	text := r.text(column)
	if text == "" {
		r.failf("%s is empty", column)
	}
	return text
}

// number reads a whole number from 0 to most; a blank cell is 0.
func (r *row) number(column string, most int) int {
	text := r.text(column)
	if text == "" {
		return 0
	}
	n, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	if err != nil || n < 0 || n > most {
		r.invalid(column, fmt.Sprintf("a whole number from 0 to %d", most))
		return 0
	}
	return n
}

// decimal reads a number from least to most, and reports whether the cell had one.
func (r *row) decimal(column string, least, most float64) (float64, bool) {
	text := r.text(column)
	if text == "" {
		return 0, false
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= least && n <= most {
		return n, true
	}
	r.invalid(column, fmt.Sprintf("a number from %.0f to %.0f, with a point before any decimals", least, most))
	return 0, false
}

func (r *row) date(column string) Date {
	for _, layout := range []string{"20060102", time.DateOnly} {
		if t, err := time.Parse(layout, strings.TrimSuffix(r.text(column), ".0")); err == nil {
			return DateOf(t)
		}
	}
	r.invalid(column, "a date of the form YYYYMMDD")
	return 0
}

const noTime = -1

// clock reads H:MM:SS, or H:MM as a spreadsheet shortens it, as seconds. A blank cell is noTime.
func (r *row) clock(column string) int32 {
	text := r.text(column)
	if text == "" {
		return noTime
	}
	hours, rest, _ := strings.Cut(text, ":")
	minutes, seconds, hasSeconds := strings.Cut(rest, ":")
	if !hasSeconds {
		seconds = "00"
	}
	h, errH := strconv.ParseUint(hours, 10, 16)
	m, errM := strconv.ParseUint(minutes, 10, 8)
	s, errS := strconv.ParseUint(seconds, 10, 8)
	if errors.Join(errH, errM, errS) != nil || h > maxHours || m > 59 || s > 59 {
		r.invalid(column, fmt.Sprintf("a time of the form HH:MM:SS, with at most %d hours", maxHours))
		return noTime
	}
	return int32(h*3600 + m*60 + s)
}

// lookUp follows a cell to the row of another file that it names.
func lookUp[T any](r *row, column string, known map[string]*T, file string) *T {
	found := known[r.required(column)]
	if found == nil {
		r.failf("%s %.60q is not in %s, or is skipped there", column, r.text(column), file)
	}
	return found
}

// ids remembers the rows of one file by their id.
type ids map[string]string

// isNew reports whether the row's id has not been seen. A different row with the same id is a fault.
func (seen ids) isNew(r *row, column string) bool {
	id, content := r.required(column), strings.Join(r.cells, "\n")
	earlier, twice := seen[id]
	if twice && earlier != content {
		r.failf("%s %.60q is already used by a different row", column, id)
	}
	if !twice {
		seen[id] = content
	}
	return !twice
}
