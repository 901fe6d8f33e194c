package invite

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	unicodetext "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stanchion/stanchion/internal/document"
)

const (
	// MaxListBytes is room for about a million people.
	MaxListBytes = 64 << 20

	maxTitleRows = 20
	maxFaults    = 10
)

// headings are the usual names of a column of identities, as heading reduces them.
var headings = map[string]string{
	"document": Document, "documentnumber": Document, "documentno": Document,
	"passport": Document, "passportnumber": Document,
	"passportno": Document, "residentid": Document,
	"证件号": Document, "证件号码": Document, "身份证号": Document, "身份证号码": Document, "护照号": Document,
	"email": Email, "emailaddress": Email, "邮箱": Email, "电子邮箱": Email,
	"id": ID, "memberid": ID, "userid": ID, "customerid": ID, "会员号": ID,
}

// asNumber matches what spreadsheets make of digits in a cell that is not formatted as text: 1.10101E+17,
// 1,234,567 and 1234.0.
var asNumber = regexp.MustCompile(`^(\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d{1,3}(,\d{3})+(\.\d+)?|\d+[.,]00?)$`)

// ListConfig says how to read a list of people.
type ListConfig struct {
	Key    string
	Column string // The heading of the identities. If empty, the one column with a usual heading.
	Kind   string // If empty, what the heading suggests, or else ID.
}

// List is a table of people.
type List struct {
	Header []string
	Kind   string
	People []Person
}

// Person is one row of a list.
type Person struct {
	Cells    []string // As many as the header has.
	Identity string
}

// ReadList reads a CSV file as spreadsheets save it. It returns every row or an error: nobody is left out silently.
func ReadList(file io.Reader, config ListConfig) (List, error) {
	decoded := transform.NewReader(file, unicodetext.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, MaxListBytes+1))
	switch {
	case err != nil:
		return List{}, err
	case len(text) > MaxListBytes:
		return List{}, fmt.Errorf("the list is larger than %d MiB: split it", MaxListBytes>>20)
	case len(bytes.TrimSpace(text)) == 0:
		return List{}, errors.New("the file is empty")
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return List{}, errors.New(`the file is not UTF-8 text: save it as "CSV UTF-8"`)
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	var best table
	for _, separator := range ",;\t|" {
		if t := findHeader(text, separator, config); len(t.columns) > 0 && t.width() > best.width() {
			best = t
		}
	}
	if len(best.columns) == 0 && config.Column != "" {
		return List{}, fmt.Errorf("no column is headed %q in the first %d rows", config.Column, maxTitleRows)
	} else if len(best.columns) == 0 {
		return List{}, fmt.Errorf("no column is headed %s: add a header row, or name the column with --column",
			cmp.Or(config.Kind, "document, email or id"))
	}
	if len(best.columns) > 1 {
		return List{}, fmt.Errorf("the columns %q and %q could each identify a person: choose with --column",
			best.header[best.columns[0]], best.header[best.columns[1]])
	}
	return best.read(config)
}

// table is a reader that stands just after the header.
type table struct {
	reader  *csv.Reader
	header  []string
	columns []int // Those that could hold the identities.
}

func (t table) width() int { return len(t.header) }

func findHeader(text []byte, separator rune, config ListConfig) table {
	t := table{reader: csv.NewReader(bytes.NewReader(text))}
	t.reader.Comma, t.reader.FieldsPerRecord, t.reader.TrimLeadingSpace = separator, -1, separator != '\t'
	for row := 0; row < maxTitleRows && len(t.columns) == 0; row++ {
		t.header, _ = t.next() // A title that is not CSV is as good as any other.
		for i, cell := range t.header {
			kind, usual := headings[heading(cell)]
			byKind := config.Column == "" && usual && kind == cmp.Or(config.Kind, kind)
			byName := config.Column != "" && heading(cell) == heading(config.Column)
			if byKind || byName {
				t.columns = append(t.columns, i)
			}
		}
	}
	return t
}

// next returns a row with its cells trimmed, and without the empty ones at its end.
func (t table) next() ([]string, error) {
	row, err := t.reader.Read()
	for i := range row {
		row[i] = strings.TrimSpace(row[i])
	}
	for len(row) > 0 && row[len(row)-1] == "" {
		row = row[:len(row)-1]
	}
	return row, err
}

func (t table) read(config ListConfig) (List, error) {
	column := t.columns[0]
	list := List{Header: t.header, Kind: cmp.Or(config.Kind, headings[heading(t.header[column])], ID)}
	var faults []error
	for len(faults) < maxFaults {
		row, err := t.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return List{}, fmt.Errorf("%w: put the cell in double quotes, and double each quote inside it", err)
		} else if len(row) == 0 || slices.Equal(row, t.header) {
			continue
		}
		line, _ := t.reader.FieldPos(0)
		if len(row) > t.width() {
			faults = append(faults, fmt.Errorf("line %d has %d cells and the header has %d: "+
				"head every column, and quote cells that hold %q",
				line, len(row), t.width(), t.reader.Comma))
			continue
		}
		row = append(row, make([]string, t.width()-len(row))...)
		identity, err := identifyCell(config.Key, list.Kind, row[column])
		if err != nil {
			faults = append(faults, fmt.Errorf("line %d, %s %q: %w", line, t.header[column], row[column], err))
		}
		list.People = append(list.People, Person{row, identity})
	}
	if len(faults) > 0 {
		return List{}, errors.Join(faults...)
	} else if len(list.People) == 0 {
		return List{}, errors.New("the list has a header but no people")
	}
	return list, nil
}

func identifyCell(key, kind, cell string) (string, error) {
	if quoted, ok := strings.CutPrefix(cell, `="`); ok { // Both are ways to make a spreadsheet keep digits as text.
		cell = strings.TrimSuffix(quoted, `"`)
	}
	cell = strings.TrimPrefix(cell, "'")
	if cell == "" {
		return "", errors.New("the cell is empty: fill it in or delete the row")
	}
	if asNumber.MatchString(cell) || kind == Document && rounded(cell) {
		return "", errors.New("a spreadsheet has taken this for a number: format the column as text and enter it again")
	}
	return Identify(key, kind, cell)
}

// rounded recognises a resident id of which a spreadsheet kept only 15 digits.
func rounded(cell string) bool {
	_, err := document.Number(document.ResidentID, cell)
	return err != nil && len(cell) == 18 && strings.HasSuffix(cell, "000") && strings.Trim(cell, "0123456789") == ""
}

func heading(cell string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, cell)
}
