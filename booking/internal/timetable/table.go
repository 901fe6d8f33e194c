package timetable

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// row is the current line of a feed's file. Its getters note the first fault, which ends the reading after that line.
type row struct {
	file    string
	line    int
	columns map[string]int
	cells   []string
	err     error
}

// table describes one file of a feed.
type table struct {
	name     string
	optional bool
	columns  []string // those that it must have
	each     func(*row)
}

func (t table) read(files fs.FS) error {
	file, err := files.Open(t.name)
	if errors.Is(err, fs.ErrNotExist) {
		if t.optional {
			return nil
		}
		return fmt.Errorf("%s is missing; every GTFS feed has one", t.name)
	} else if err != nil {
		return fmt.Errorf("%s: %w", t.name, err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxFileBytes {
		return fmt.Errorf("%s has %d MiB and the limit is %d MiB; cut the feed down to the trains that you sell", t.name, info.Size()>>20, maxFileBytes>>20)
	}

	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	lines := csv.NewReader(bufio.NewReaderSize(&unpadded{Reader: text}, 64<<10))
	lines.FieldsPerRecord, lines.TrimLeadingSpace, lines.ReuseRecord = -1, true, true
	r := &row{file: t.name}
	for count, width := 0, 0; r.err == nil; count++ {
		if r.cells, err = lines.Read(); errors.Is(err, io.EOF) {
			break
		} else if quoting, ok := errors.AsType[*csv.ParseError](err); ok {
			return lineError(t.name, quoting.StartLine, `a quote is out of place; separate cells by commas, and write a value that holds a quote as "a ""b"" c"`)
		} else if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		r.line, _ = lines.FieldPos(0)
		r.clean()
		switch {
		case count > maxRows:
			r.failf("the limit is %d rows a file; cut the feed down to the trains that you sell", maxRows)
		case r.err != nil, len(r.cells) == 0:
		case r.columns == nil:
			width = len(r.cells)
			r.readHeader(t.columns)
		case len(r.cells) > width:
			r.failf("%d cells under a header of %d; put quotes around a value that holds a comma", len(r.cells), width)
		default:
			t.each(r)
		}
	}
	return r.err
}

// unpadded drops the padding after a closing quote, which encoding/csv refuses.
type unpadded struct {
	io.Reader
	quoted, closed bool
}

func (u *unpadded) Read(p []byte) (kept int, err error) {
	for n := 0; kept == 0 && err == nil && len(p) > 0; {
		n, err = u.Reader.Read(p)
		for _, c := range p[:n] {
			if u.closed && (c == ' ' || c == '\t') {
				continue
			}
			u.quoted = u.quoted != (c == '"')
			u.closed = c == '"' && !u.quoted
			p[kept] = c
			kept++
		}
	}
	return kept, err
}

// clean trims the cells and drops empty ones from the end.
func (r *row) clean() {
	for i, cell := range r.cells {
		if !utf8.ValidString(cell) {
			r.failf("the text is not UTF-8; save the file as UTF-8")
		}
		if r.cells[i] = strings.TrimSpace(cell); strings.Contains(r.cells[i], "\r") {
			r.failf("lines end in CR alone; save the file with LF or CRLF")
		}
		r.cells[i] = strings.ReplaceAll(r.cells[i], "\n", " ")
	}
	for len(r.cells) > 0 && r.cells[len(r.cells)-1] == "" {
		r.cells = r.cells[:len(r.cells)-1]
	}
}

func (r *row) readHeader(required []string) {
	r.columns = map[string]int{}
	for i, cell := range r.cells {
		name := strings.Join(strings.Fields(strings.ToLower(cell)), "_")
		if _, twice := r.columns[name]; twice && name != "" {
			r.failf("the column %.40q appears twice; remove one", name)
		}
		r.columns[name] = i
	}
	for _, name := range required {
		if _, ok := r.columns[name]; !ok {
			r.failf("no column %s in %.80q; the first line must name the columns, separated by commas", name, strings.Join(r.cells, ","))
		}
	}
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
		if t, err := time.Parse(layout, r.text(column)); err == nil {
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
		r.failf("%s %.60q is not in %s", column, r.text(column), file)
	}
	return found
}

// ids remembers the rows of one file by their id.
type ids map[string]string

// isNew reports whether the row's id has not been seen. A repeated row is skipped; a different row with its id is a fault.
func (seen ids) isNew(r *row, column string) bool {
	id, content := r.required(column), strings.Join(r.cells, "\n")
	earlier, twice := seen[id]
	if twice && earlier != content {
		r.failf("%s %.60q is already used by a different row", column, id)
	}
	seen[id] = content
	return !twice
}
