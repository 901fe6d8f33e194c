package fleet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/timetable"
)

func (entry trainEntry) build(path string, tariffs map[string]tariff, currency string) (*Formation, *fault) {
	f := &Formation{places: map[placeName]placeIndex{}}
	var wrong *fault
	if f.numbers, wrong = compileNumbers(path+".numbers", entry.Numbers); wrong != nil {
		return nil, wrong
	}
	for _, typed := range entry.Modes {
		mode := timetable.Mode(cleanName(typed))
		if !slices.Contains(timetable.Modes, mode) {
			return nil, faultf(path+".modes", "%.40q is no mode; give some of %q", typed, timetable.Modes)
		}
		f.modes = append(f.modes, mode)
	}
	places := entry.Standing
	if places < 0 || places > maxTrainPlaces {
		return nil, faultf(path+".standing", "standing must be from 0 to %d", maxTrainPlaces)
	}
	for i, cars := range entry.Cars {
		path := fmt.Sprint(path, ".cars.", i)
		added, wrong := f.addCars(path, cars, tariffs)
		if wrong != nil {
			return nil, wrong
		}
		if places += added; places > maxTrainPlaces {
			return nil, faultf(path, "the limit is %d places a train", maxTrainPlaces)
		}
	}
	if places == 0 {
		return nil, faultf(path, "this train has neither cars nor standing places")
	}

	for _, car := range f.Cars {
		if f.Class(car.Class) == nil {
			f.Classes = append(f.Classes, &Class{Name: car.Class, tariff: tariffs[car.Class], currency: currency})
		}
	}
	slices.SortStableFunc(f.Classes, func(a, b *Class) int { return cmp.Compare(a.tariff.perKM, b.tariff.perKM) })
	for _, car := range f.Cars {
		f.addSeats(car)
	}
	if entry.Standing > 0 {
		t, priced := tariffs[Standing]
		if !priced && len(f.Classes) == 0 {
			return nil, faultf(path+".standing", "a train without cars needs [classes.standing] for its price")
		} else if !priced {
			t = f.Classes[0].tariff
		}
		f.Classes = append(f.Classes, &Class{Name: Standing, Places: entry.Standing, tariff: t, currency: currency})
	}
	return f, nil
}

// compileNumbers reads patterns in which * is any text and ? is one character, whatever the case.
func compileNumbers(path string, patterns []string) (*regexp.Regexp, *fault) {
	if len(patterns) == 0 {
		return nil, nil
	}
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	var choices []string
	for _, pattern := range patterns {
		if pattern = strings.TrimSpace(pattern); pattern == "" || strings.ContainsAny(pattern, "[]") {
			const remedy = "write the number, with * for any text and ? for one character"
			return nil, faultf(path, "%.40q is no pattern for numbers; %s", pattern, remedy)
		}
		choices = append(choices, wildcards.Replace(regexp.QuoteMeta(pattern)))
	}
	numbers, err := regexp.Compile("(?i)^(?:" + strings.Join(choices, "|") + ")$")
	if err != nil {
		return nil, faultf(path, "these numbers are too many to match; use patterns such as \"G*\"")
	}
	return numbers, nil
}

var validLayout = regexp.MustCompile(`^[A-Z]+( [A-Z]+)*$`)

// addCars appends the cars of one entry and returns how many places they have.
func (f *Formation) addCars(path string, entry carEntry, tariffs map[string]tariff) (int, *fault) {
	next := 1
	if len(f.Cars) > 0 {
		next = f.Cars[len(f.Cars)-1].Number + 1
	}
	car := Car{
		Number: valueOr(entry.Number, next), Class: cleanName(entry.Class), Rows: entry.Rows,
		Layout: strings.Join(strings.Fields(strings.ToUpper(entry.Layout)), " "),
	}
	count := valueOr(entry.Count, 1)
	t, defined := tariffs[car.Class]
	letters := []byte(strings.ReplaceAll(car.Layout, " ", ""))
	slices.Sort(letters)
	switch {
	case car.Class == Standing:
		return 0, faultf(path+".class", "standing has no cars; write standing = N beside cars")
	case !defined:
		return 0, faultf(path+".class",
			"the class %.40q is not defined; add a [classes.NAME] with its per_km", entry.Class)
	case car.Number < next || car.Number > maxCarNumber:
		return 0, faultf(path+".number", "car numbers must rise, so this one must be from %d to %d", next, maxCarNumber)
	case count < 1 || count > maxCarNumber-car.Number+1:
		return 0, faultf(path+".count",
			"count must be at least 1, and the last car's number at most %d", maxCarNumber)
	case car.Rows < 1 || car.Rows > maxRows:
		return 0, faultf(path+".rows", "a car needs rows, from 1 to %d", maxRows)
	case !validLayout.MatchString(car.Layout) || len(letters) != len(slices.Compact(letters)):
		return 0, faultf(path+".layout",
			`layout is %.40q; it must be different letters with a space for the aisle, such as "ABC DF"`, entry.Layout)
	}
	car.Levels = t.levels
	for range count {
		f.Cars = append(f.Cars, car)
		car.Number++
	}
	return count * car.Rows * len(letters) * max(len(car.Levels), 1), nil
}

func (f *Formation) addSeats(car Car) {
	class := f.Class(car.Class)
	index := slices.Index(f.Classes, class)
	levels := car.Levels
	if len(levels) == 0 {
		levels = []string{""}
	}
	for row := 1; row <= car.Rows; row++ {
		for side, letters := range strings.Split(car.Layout, " ") {
			for _, level := range levels {
				for letter := range strings.SplitSeq(letters, "") {
					label := strconv.Itoa(row) + letter
					if level != "" {
						label += "-" + level
					}
					f.places[placeName{car.Number, label}] = placeIndex{index, len(class.Seats)}
					seat := Seat{Car: car.Number, Row: row, Letter: letter, Level: level, Label: label, Side: side}
					class.Seats = append(class.Seats, seat)
				}
			}
		}
	}
	class.Places = len(class.Seats)
}
