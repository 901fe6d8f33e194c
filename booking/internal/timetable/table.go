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
	name    string
	need    need
	columns []string // those that it must have
	// each takes a row in. It must keep nothing of a row in which it finds a fault.
	each func(*row)
	// skip, if set, gives up whatever would be wrong without a faulty row, and says what that is.
	skip func(*row) (outcome string)
}

// need is how much a feed needs one of its files.
type need int

const (
	required    need = iota
	optional         // It may be absent. If it is there but unreadable, dates or prices would be wrong.
	dispensable      // It may be absent or unreadable.
)

const (
	rowSkipped = "the row is skipped"
	badQuote   = `a quote is out of place; separate cells by commas, and write a quote in a value as "a ""b"" c"`
)

// read logs and skips faulty rows. Its error is a fault of the whole file.
func (f *feed) read(t table) error {
	file, err := f.files.Open(t.name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && t.need != required:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s is missing; every GTFS feed has one", t.name)
	case err != nil:
		return fmt.Errorf("%s: %w", t.name, err)
	}
	defer file.Close()
	fmt.Fprintf(f.digest, "\x00%s\x00", t.name)
	if err = f.readRows(t, io.TeeReader(file, f.digest)); err != nil && t.need == dispensable {
		f.faults.add(t.name, err, "the rest of the file is skipped")
		return nil
	}
	return err
}

func (f *feed) readRows(t table, file io.Reader) error {
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	lines := csv.NewReader(bufio.NewReaderSize(&unpadded{Reader: text}, 64<<10))
	lines.FieldsPerRecord, lines.TrimLeadingSpace, lines.ReuseRecord = -1, true, true
	for r := (&row{file: t.name}); ; {
		if err := r.next(lines); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch {
		case r.err == nil && len(r.cells) == 0:
		case r.columns == nil:
			if r.readHeader(t.columns); r.err != nil {
				return r.err
			}
		case len(r.cells) > r.width:
			const remedy = "put quotes around a value that holds a comma"
			r.failf("%d cells under a header of %d; %s", len(r.cells), r.width, remedy)
		case r.err == nil:
			t.each(r)
		}
		if r.err != nil && t.skip != nil {
			f.faults.add(t.name, r.err, t.skip(r))
		} else if r.err != nil {
			f.faults.add(t.name, r.err, rowSkipped)
		}
	}
}

// next moves to the next line. It fails if a quote is left open, since nobody can tell which rows that has swallowed.
func (r *row) next(lines *csv.Reader) error {
	cells, err := lines.Read()
	r.cells, r.err = cells, nil
	quoting, misquoted := errors.AsType[*csv.ParseError](err)
	switch {
	case misquoted && quoting.Line > quoting.StartLine:
		return lineError(r.file, quoting.StartLine, badQuote)
	case misquoted:
		r.line = quoting.Line
		r.failf(badQuote)
	case err != nil:
		return fmt.Errorf("%s: %w", r.file, err)
	default:
		r.line, _ = lines.FieldPos(0)
	}
	r.clean()
	return nil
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

func (r *row) readHeader(needed []string) {
	r.columns, r.width = map[string]int{}, len(r.cells)
	for i, cell := range r.cells {
		name := strings.Join(strings.Fields(strings.ToLower(cell)), "_")
		if _, twice := r.columns[name]; twice && name != "" {
			r.failf("the column %.40q appears twice; remove one", name)
		}
		r.columns[name] = i
	}
	for _, name := range needed {
		if _, ok := r.columns[name]; !ok {
			const remedy = "the first line must name the columns, separated by commas"
			r.failf("no column %s in %.80q; %s", name, strings.Join(r.cells, ","), remedy)
		}
	}
}
