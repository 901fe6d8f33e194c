package fleet

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	maxTypes = 12
	// oldestAge is older than any passenger.
	oldestAge = 130
)

// PassengerType is a kind of passenger with a fare of their own, such as a child.
type PassengerType struct {
	Name     string `toml:"-" json:"type"`
	Discount int64  `toml:"discount_percent" json:"discount_percent"`
	// MinAge and MaxAge are in whole years on the day of travel, and are themselves allowed.
	MinAge *int `toml:"min_age" json:"min_age,omitempty"`
	MaxAge *int `toml:"max_age" json:"max_age,omitempty"`
	// Accompanied passengers need someone in their order who is not.
	Accompanied bool `toml:"accompanied" json:"accompanied,omitempty"`
}

func buildTypes(entries map[string]PassengerType) (types []*PassengerType, _ *fault) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		t, path := entries[name], "passengers."+name
		t.Name = cleanName(name)
		youngest, oldest := t.ages()
		switch {
		case !validName(t.Name):
			return nil, faultf(path, "%.40q cannot name a passenger type; %s", name, nameRule)
		case slices.ContainsFunc(types, func(other *PassengerType) bool { return other.Name == t.Name }):
			return nil, faultf(path, "the passenger type %q is defined twice", t.Name)
		case len(types) == maxTypes:
			return nil, faultf(path, "the limit is %d passenger types", maxTypes)
		case t.Discount < 0 || t.Discount > 100:
			return nil, faultf(path+".discount_percent", "discount_percent must be from 0 to 100")
		case t.Discount == 100 && !t.Accompanied:
			return nil, faultf(path+".discount_percent",
				"anyone could take every seat for nothing; add accompanied = true, so that someone pays")
		case youngest < 0 || youngest > oldestAge:
			return nil, faultf(path+".min_age", "min_age must be from 0 to %d", oldestAge)
		case oldest < youngest || oldest > oldestAge:
			return nil, faultf(path+".max_age", "max_age must be from %d to %d", youngest, oldestAge)
		}
		types = append(types, &t)
	}
	return types, nil
}

// Type returns the passenger type of a name, however that is spaced or capitalised, or nil.
func (f *Fleet) Type(name string) *PassengerType {
	name = cleanName(name)
	for _, t := range f.Types {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// Accompanied reports whether the passenger type of a name cannot travel alone.
func (f *Fleet) Accompanied(name string) bool {
	t := f.Type(name)
	return t != nil && t.Accompanied
}

func (t *PassengerType) ages() (youngest, oldest int) {
	return valueOr(t.MinAge, 0), valueOr(t.MaxAge, oldestAge)
}

// HasAges reports whether the type needs a date of birth.
func (t *PassengerType) HasAges() bool { return t.MinAge != nil || t.MaxAge != nil }

// Admits reports whether someone is of the right age on the day of a departure, by the clock at its station.
func (t *PassengerType) Admits(born, departs time.Time) bool {
	age := departs.Year() - born.Year()
	if departs.Month() < born.Month() || departs.Month() == born.Month() && departs.Day() < born.Day() {
		age--
	}
	youngest, oldest := t.ages()
	return youngest <= age && age <= oldest
}

// AgeRule words what Admits asks, as in "6 to 13".
func (t *PassengerType) AgeRule() string {
	youngest, oldest := t.ages()
	if t.MaxAge == nil {
		return fmt.Sprint(youngest, " or over")
	}
	return fmt.Sprint(youngest, " to ", oldest)
}
