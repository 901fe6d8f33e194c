package fleet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stanchion/stanchion/booking/internal/timetable"
)

const (
	maxTableBytes = 16 << 20
	// maxTitleLines is how many lines may come before the headings.
	maxTitleLines = 50
)

// fareFiles reads each table that a fleet file names once, and writes its text to digest.
type fareFiles struct {
	// folder is that of the fleet file, or empty if that was not read from one.
	folder   string
	tariffs  map[string]tariff
	currency string
	digest   io.Writer
	tables   []*fareTable
}

// table returns nil for an empty name. The path is that of the key that holds the name.
func (f *fareFiles) table(path, name string) (*fareTable, *fault) {
	if name = strings.TrimSpace(name); name == "" {
		return nil, nil
	}
	if at := slices.IndexFunc(f.tables, func(t *fareTable) bool { return t.name == name }); at >= 0 {
		return f.tables[at], nil
	}
	table, err := f.read(name)
	if err != nil {
		return nil, faultf(path, "fare table %s: %v", name, err)
	}
	f.tables = append(f.tables, table)
	return table, nil
}

func (f *fareFiles) read(name string) (*fareTable, error) {
	if f.folder == "" {
		return nil, errors.New("only a fleet file on disk can name one")
	}
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(f.folder, name)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := readText(file, maxTableBytes)
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxTableBytes:
		return nil, fmt.Errorf("the limit is %d MiB; one row serves both directions", maxTableBytes>>20)
	case !utf8.Valid(text) || bytes.ContainsRune(text, 0):
		return nil, errors.New(`this is not UTF-8 text; save the sheet as "CSV UTF-8"`)
	}
	_, _ = fmt.Fprintf(f.digest, "\x00%s", text) // A hash cannot fail.
	sheet := newSheet(f, name)
	return sheet.table, sheet.read(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
}

// sheet is a fare table as it is being read.
type sheet struct {
	*fareFiles
	table    *fareTable
	headings []string
}

func newSheet(files *fareFiles, name string) *sheet {
	table := &fareTable{name: name, fares: map[fareKey]fare{}, stations: map[string]string{}}
	return &sheet{fareFiles: files, table: table}
}

func (s *sheet) read(text string) error {
	skipped, rest, separator := findHeadings(text)
	if separator == 0 {
		return errors.New("no line has the headings from and to, followed by one for each class")
	}
	rows := csv.NewReader(strings.NewReader(rest))
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = separator, -1, separator != '\t'
	for {
		cells, err := rows.Read()
		if quoting, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("line %d: a quote is out of place", skipped+quoting.StartLine)
		} else if err != nil {
			break
		}
		line, _ := rows.FieldPos(0)
		if err := s.readRow(skipped+line, cells); err != nil {
			return fmt.Errorf("line %d: %w", skipped+line, err)
		}
	}
	if len(s.table.fares) == 0 {
		return errors.New("it has no fares")
	}
	return nil
}

// findHeadings passes over title lines, and tells from the headings what separates cells. That is 0 if there are none.
func findHeadings(text string) (skipped int, rest string, separator rune) {
	for rest = text; rest != "" && skipped <= maxTitleLines; skipped++ {
		line, after, _ := strings.Cut(rest, "\n")
		for _, separator := range ",;\t|" {
			cells := headingsOf(strings.Split(strings.ReplaceAll(line, `"`, ""), string(separator)))
			if slices.Contains(cells, "from") && slices.Contains(cells, "to") {
				return skipped, rest, separator
			}
		}
		rest = after
	}
	return 0, "", 0
}

func headingsOf(cells []string) []string {
	headings := make([]string, len(cells))
	for i, cell := range cells {
		headings[i] = cleanName(cell)
	}
	return headings
}

func (s *sheet) readHeadings(cells []string) error {
	s.headings = headingsOf(cells)
	classes := 0
	for i, heading := range s.headings {
		switch _, isClass := s.tariffs[heading]; {
		case heading == "":
		case slices.Contains(s.headings[:i], heading):
			return fmt.Errorf("the column %.40q appears twice; remove one", heading)
		case isClass:
			classes++
		case heading != "from" && heading != "to":
			s.table.unused = append(s.table.unused, heading)
		}
	}
	if classes == 0 {
		return errors.New("no column is headed by a class of the fleet file")
	}
	return nil
}

// readRow passes over a row without prices, such as a note, and over the headings where they are repeated.
func (s *sheet) readRow(line int, cells []string) error {
	if s.headings == nil {
		return s.readHeadings(cells)
	}
	if slices.Equal(headingsOf(cells), s.headings) {
		return nil
	}
	var from, to string
	var priced []int
	for i, cell := range cells {
		switch cell = strings.TrimSpace(cell); {
		case strings.Trim(cell, "-–—") == "":
		case i >= len(s.headings) || s.headings[i] == "":
			return fmt.Errorf("%.40q is under no heading; put quotes around a value that holds a comma", cell)
		case s.headings[i] == "from":
			from = cell
		case s.headings[i] == "to":
			to = cell
		case s.tariffs[s.headings[i]].name != "":
			priced = append(priced, i)
		}
	}
	if len(priced) == 0 {
		return nil
	}
	key := fareKey{from: s.station(line, from), to: s.station(line, to)}
	if key.from == "" || key.to == "" {
		return errors.New("a fare needs a station under both from and to; fill in merged cells, and remove totals")
	}
	for _, i := range priced {
		key.class = s.headings[i]
		amount, err := parsePrice(cells[i], s.currency)
		if err != nil {
			return fmt.Errorf("%s: %w", key.class, err)
		}
		if earlier, twice := s.table.fares[key]; twice && earlier.amount != amount {
			return fmt.Errorf("line %d has another %s fare from %.40s to %.40s; keep one",
				earlier.line, key.class, from, to)
		}
		s.table.fares[key] = fare{amount, line}
	}
	return nil
}

func (s *sheet) station(line int, written string) string {
	folded := timetable.Fold(written)
	if s.table.stations[folded] == "" {
		s.table.stations[folded] = fmt.Sprintf("%.40q on line %d", written, line)
	}
	return folded
}
