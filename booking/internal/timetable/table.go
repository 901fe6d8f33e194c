package timetable

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// table describes one file of a feed.
type table struct {
	name     string
	optional bool
	columns  []string // those that it must have
	each     func(*row)
}

func (t table) read(files fs.FS) error {
	file, err := files.Open(t.name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && t.optional:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s is missing; every GTFS feed has one", t.name)
	case err != nil:
		return fmt.Errorf("%s: %w", t.name, err)
	}
	defer file.Close()

	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	lines := csv.NewReader(bufio.NewReaderSize(&unpadded{Reader: text}, 64<<10))
	lines.FieldsPerRecord, lines.TrimLeadingSpace, lines.ReuseRecord = -1, true, true
	r := &row{file: t.name}
	for width := 0; r.err == nil; {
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

// clean trims the cells, makes plain spaces of line breaks and no-break spaces, and drops empty ones from the end.
func (r *row) clean() {
	for i, cell := range r.cells {
		if !utf8.ValidString(cell) {
			r.failf("the text is not UTF-8; save the file as UTF-8")
		}
		if r.cells[i] = strings.TrimSpace(cell); strings.Contains(r.cells[i], "\r") {
			r.failf("lines end in CR alone; save the file with LF or CRLF")
		}
		r.cells[i] = strings.ReplaceAll(strings.ReplaceAll(r.cells[i], "\n", " "), "\u00a0", " ")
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
