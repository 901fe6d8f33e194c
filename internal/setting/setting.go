// Package setting declares each setting of the gateway once, and names the setting that an error is about.
//
// A setting's flag, variable, key, default, bounds and member in the operator API follow from its Declaration.
// A struct holds a setting in the field of the same name: session_max is in SessionMax.
package setting

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Error is a bad value. Its message says what to write instead.
type Error struct {
	// Key is the setting's key in the config file. Tables and lists are joined with dots: rooms.0.paths.2.
	Key string
	Err error
}

// Errorf returns an Error for key.
func Errorf(key, format string, args ...any) error {
	return &Error{Key: key, Err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.Key + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// ParseEach parses a setting that is a list. Its error names the item.
func ParseEach[T any](from Values, key string, parse func(string) (T, error)) ([]T, error) {
	texts := Get[[]string](from, key)
	values := make([]T, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = parse(text); err != nil {
			return nil, &Error{Key: fmt.Sprintf("%s.%d", key, i), Err: err}
		}
	}
	return values, nil
}

// CheckLabel refuses a name for people to read that is blank or long.
func CheckLabel(key, label string) error {
	const maxRunes = 120
	if strings.TrimSpace(label) == "" || utf8.RuneCountInString(label) > maxRunes {
		return Errorf(key, "must have 1 to %d characters", maxRunes)
	}
	return nil
}
