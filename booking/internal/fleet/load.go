package fleet

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stanchion/stanchion/booking/internal/money"
)

// The limits of a fleet file.
const (
	maxFileBytes   = 1 << 20
	maxCarNumber   = 999
	maxRows        = 10_000
	maxTrainPlaces = 100_000
	maxFleetSeats  = 2_000_000
	maxAmount      = 1_000_000_000
	maxFarePercent = 10_000
)

type fleetFile struct {
	Currency string                `toml:"currency"`
	RoundTo  *int64                `toml:"round_to"`
	Classes  map[string]classEntry `toml:"classes"`
	Trains   []trainEntry          `toml:"trains"`

	Passengers map[string]PassengerType `toml:"passengers"`
	Fares      string                   `toml:"fares"`
}

type classEntry struct {
	PerKM       *int64      `toml:"per_km"`
	Minimum     int64       `toml:"minimum"`
	FarePercent *int64      `toml:"fare_percent"`
	Levels      []string    `toml:"levels"`
	Steps       []stepEntry `toml:"steps"`
}

type trainEntry struct {
	Numbers  []string   `toml:"numbers"`
	Modes    []string   `toml:"modes"`
	Cars     []carEntry `toml:"cars"`
	Standing int        `toml:"standing"`
	Fares    string     `toml:"fares"`
}

type carEntry struct {
	Class  string `toml:"class"`
	Number *int   `toml:"number"`
	Count  *int   `toml:"count"`
	Rows   int    `toml:"rows"`
	Layout string `toml:"layout"`
}

// tariff is what the file says of a class.
type tariff struct {
	name                        string
	perKM, minimum, farePercent int64
	roundTo                     int64
	levels                      []string
	steps                       []stepEntry
}

// fault is a wrong value, with the path of its key, such as "trains.0.cars.1.rows".
type fault struct{ path, cause string }

func faultf(path, format string, args ...any) *fault {
	return &fault{path, fmt.Sprintf(format, args...)}
}

// Load reads a fleet file and its fare tables. With no name it gives the built-in fleet, unrounded, which has a
// formation for any train.
func Load(name string) (*Fleet, error) {
	if name == "" {
		return readBuiltin("")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("fleet %s: %w", name, errors.Unwrap(err))
	}
	defer file.Close()
	f, err := readIn(filepath.Dir(name), file)
	if err != nil {
		return nil, fmt.Errorf("fleet %s: %w", name, err)
	}
	return f, nil
}

// Read reads the text of a fleet file that names no fare table.
func Read(r io.Reader) (*Fleet, error) { return readIn("", r) }

// readText returns at most one byte more than limit.
func readText(r io.Reader, limit int64) ([]byte, error) {
	return io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), limit+1))
}

func readIn(folder string, r io.Reader) (*Fleet, error) {
	text, err := readText(r, maxFileBytes)
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		const remedy = `let trains share a formation through patterns such as "G*"`
		return nil, fmt.Errorf("the limit is %d MiB; %s", maxFileBytes>>20, remedy)
	}
	text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")) // Text pasted from a web page has these.
	var file fleetFile
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&file); err != nil {
		return nil, explain(err)
	}
	digest := sha256.New()
	digest.Write(text)
	f, wrong := file.build(&fareFiles{folder: folder, digest: digest})
	if wrong != nil {
		return nil, fmt.Errorf("line %d: %s", lineOf(text, wrong.path), wrong.cause)
	}
	f.Digest = [32]byte(digest.Sum(nil))
	return f, nil
}

func (file *fleetFile) build(fares *fareFiles) (*Fleet, *fault) {
	currency, ok := money.Currency(file.Currency)
	if !ok {
		return nil, faultf("currency", `currency is %.40q; it must be an ISO 4217 code such as "CNY"`, file.Currency)
	}
	roundTo := valueOr(file.RoundTo, 1)
	if roundTo < 1 || roundTo > maxAmount {
		return nil, faultf("round_to", "round_to must be from 1 to %d minor units", maxAmount)
	}
	tariffs := map[string]tariff{}
	for _, name := range slices.Sorted(maps.Keys(file.Classes)) {
		t, wrong := file.Classes[name].build(name)
		if wrong != nil {
			return nil, wrong
		}
		if _, twice := tariffs[cleanName(name)]; twice {
			return nil, faultf("classes."+name, "the class %q is defined twice", cleanName(name))
		}
		t.name, t.roundTo = cleanName(name), roundTo
		tariffs[cleanName(name)] = t
	}
	if len(file.Trains) == 0 {
		return nil, faultf("trains", "there is no [[trains]], so nothing is on sale")
	}
	types, wrong := buildTypes(file.Passengers)
	if wrong != nil {
		return nil, wrong
	}
	fares.tariffs, fares.currency = tariffs, currency
	commonTable, wrong := fares.table("fares", file.Fares)
	if wrong != nil {
		return nil, wrong
	}
	f := &Fleet{Currency: currency, Types: types}
	seats := 0
	for i, entry := range file.Trains {
		path := fmt.Sprint("trains.", i)
		if i > 0 && f.formations[i-1].numbers == nil && f.formations[i-1].modes == nil {
			return nil, faultf(path,
				"this train is never used, because the one before has no numbers and matches any; put that one last")
		}
		formation, wrong := entry.build(path, tariffs, f.Currency)
		if wrong != nil {
			return nil, wrong
		}
		if seats += len(formation.places); seats > maxFleetSeats {
			return nil, faultf(path, "the limit is %d seats in all formations together", maxFleetSeats)
		}
		table, wrong := fares.table(path+".fares", entry.Fares)
		if wrong != nil {
			return nil, wrong
		}
		f.formations, f.tables = append(f.formations, formation), fares.tables
		for _, class := range formation.Classes {
			class.fares = cmp.Or(table, commonTable)
			f.Classes, f.Levels = append(f.Classes, class.Name), append(f.Levels, class.tariff.levels...)
		}
	}
	slices.Sort(f.Classes)
	slices.Sort(f.Levels)
	f.Classes, f.Levels = slices.Compact(f.Classes), slices.Compact(f.Levels)
	return f, nil
}

var namePattern = regexp.MustCompile(`^[\pL\pN][\pL\pN_-]*$`)

// validName counts for itself, because a pattern that does is slow to compile, and every start would pay for it.
func validName(name string) bool {
	return utf8.RuneCountInString(name) <= 32 && namePattern.MatchString(name)
}

const nameRule = "a name is up to 32 letters, digits, _ and -"

func cleanName(name string) string { return strings.Join(strings.Fields(strings.ToLower(name)), "_") }

func (entry classEntry) build(name string) (tariff, *fault) {
	path := "classes." + name
	t := tariff{perKM: valueOr(entry.PerKM, -1), minimum: entry.Minimum, farePercent: valueOr(entry.FarePercent, 100)}
	switch {
	case !validName(cleanName(name)):
		return t, faultf(path, "%.40q cannot name a class; %s", name, nameRule)
	case t.perKM < 0 || t.perKM > maxAmount:
		return t, faultf(path+".per_km", "class %s needs per_km, from 0 to %d minor units", name, maxAmount)
	case t.minimum < 0 || t.minimum > maxAmount:
		return t, faultf(path+".minimum", "minimum must be from 0 to %d minor units", maxAmount)
	case t.farePercent < 0 || t.farePercent > maxFarePercent:
		return t, faultf(path+".fare_percent", "fare_percent must be from 0 to %d", maxFarePercent)
	}
	for _, level := range entry.Levels {
		if level = cleanName(level); !validName(level) || slices.Contains(t.levels, level) {
			return t, faultf(path+".levels", "%.40q cannot name a level; %s, and is used once", level, nameRule)
		}
		t.levels = append(t.levels, level)
	}
	t.steps = entry.Steps
	return t, checkSteps(path+".steps", entry.Steps)
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}
