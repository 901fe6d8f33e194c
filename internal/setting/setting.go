// Package setting names the setting that an error is about, so that the command line can point at its line in the config file.
package setting

import "fmt"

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
