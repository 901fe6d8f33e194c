// Package httpapi is the net/http plumbing that the JSON APIs share: bodies, answers, problems and bearer tokens.
//
// It decides no status or problem code that differs between them: each API passes its own in.
package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"

	"github.com/stanchion/stanchion/internal/problem"
)

var noStore, noSniff = []string{"no-store"}, []string{"nosniff"}

// Handler writes an answer, or writes nothing and returns why not.
type Handler func(http.ResponseWriter, *http.Request) error

// API says how one API refuses requests.
type API struct {
	// Name, such as "booking", appears in the log and in the answer to an unknown route.
	Name string
	// Explain returns the problem for one of the API's own errors, and nil for any other. It may be nil itself.
	Explain func(error) *problem.Problem
	// Fault answers an error that is neither a problem nor explained. The error goes to Log.
	Fault *problem.Problem
	Log   *slog.Logger
}

// Serve runs handle, and answers its error with a problem. No answer may be cached.
func (a API) Serve(handle Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header["Cache-Control"], header["X-Content-Type-Options"] = noStore, noSniff
		if err := handle(w, r); err != nil {
			a.Problem(r, err).Write(w)
		}
	})
}

// Problem returns what the client of r is told of err. It logs a fault, unless the client has gone.
func (a API) Problem(r *http.Request, err error) *problem.Problem {
	if refusal, ok := errors.AsType[*problem.Problem](err); ok {
		return refusal
	}
	if a.Explain != nil {
		if refusal := a.Explain(err); refusal != nil {
			return refusal
		}
	}
	if !errors.Is(r.Context().Err(), context.Canceled) {
		a.Log.Error("a request to the "+a.Name+" API failed", "route", r.Pattern, "error", err)
	}
	return a.Fault
}

// NoRoute is the handler for a pattern of mux that has no method, such as "/v1/". It answers 405 where another method
// has a route for the path, and otherwise 404.
func (a API) NoRoute(mux *http.ServeMux) Handler {
	methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	return func(w http.ResponseWriter, r *http.Request) error {
		refusal := problem.New(http.StatusNotFound, "not_found", "The "+a.Name+" API has no such route.")
		for _, method := range methods {
			if _, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != r.Pattern {
				w.Header().Add("Allow", method)
				detail := "This route does not take " + r.Method + "."
				refusal = problem.New(http.StatusMethodNotAllowed, "method_not_allowed", detail)
			}
		}
		return refusal
	}
}

// Answer sends value as JSON. A nil value sends the status alone.
func Answer(w http.ResponseWriter, status int, value any) error {
	if value == nil {
		w.WriteHeader(status)
		return nil
	}
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // It fails only when the client has gone.
	return nil
}
