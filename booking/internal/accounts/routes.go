package accounts

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"github.com/stanchion/stanchion/internal/problem"
)

const maxBodyBytes = 8 << 10

// ErrLoginRequired answers a guest on a route that needs an account.
var ErrLoginRequired = problem.New(http.StatusUnauthorized, "login_required", "Log in first.")

var (
	errCrossOrigin = problem.New(http.StatusForbidden, "cross_origin", "This request came from another site, so it was not carried out.")
	errUnavailable = problem.New(http.StatusServiceUnavailable, "unavailable", "Accounts are out of reach just now. Try again shortly.")
)

// call is one request, with its body already read so that a slow client holds nothing but its own connection.
type call struct {
	*http.Request
	response http.ResponseWriter
	body     []byte
	account  *account // Set by withAccount.
}

// route returns what to answer as JSON, if anything.
type route func(*call) (any, error)

// Mount adds the passengers' routes to mux.
func (a *Accounts) Mount(mux *http.ServeMux) {
	mux.Handle("GET /api/usernames/{username}", a.serve(http.StatusOK, a.nameIsFree))
	mux.Handle("POST /api/account", a.serve(http.StatusCreated, a.hashing.guard(a.register)))
	mux.Handle("GET /api/account", a.serve(http.StatusOK, a.withAccount(show)))
	mux.Handle("PATCH /api/account", a.serve(http.StatusOK, a.withAccount(a.hashing.guard(a.edit))))
	mux.Handle("DELETE /api/account", a.serve(http.StatusNoContent, a.withAccount(a.hashing.guard(a.remove))))
	mux.Handle("POST /api/login", a.serve(http.StatusOK, a.hashing.guard(a.logIn)))
	mux.Handle("POST /api/logout", a.serve(http.StatusNoContent, a.logOut))
	mux.Handle("POST /api/password/forgot", a.serve(http.StatusNoContent, a.hashing.guard(a.sendReset)))
	mux.Handle("POST /api/password/reset", a.serve(http.StatusNoContent, a.hashing.guard(a.resetPassword)))
	mux.Handle("GET /api/passengers", a.serve(http.StatusOK, a.withAccount(listPassengers)))
	mux.Handle("POST /api/passengers", a.serve(http.StatusCreated, a.withAccount(a.savePassenger)))
	mux.Handle("DELETE /api/passengers/{id}", a.serve(http.StatusNoContent, a.withAccount(a.forgetPassenger)))
}

// MountAdmin adds the railway's route to mux, which the caller guards with the admin token.
func (a *Accounts) MountAdmin(mux *http.ServeMux) {
	mux.Handle("PUT /v1/accounts/{login}/document", a.serve(http.StatusOK, a.prove))
}

func (a *Accounts) serve(status int, handle route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if a.origins.Check(r) != nil {
			errCrossOrigin.Write(w)
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
		if err != nil {
			problem.New(http.StatusRequestEntityTooLarge, "too_large", "The body is cut short, or over 8 KiB.").Write(w)
			return
		}
		answer, err := handle(&call{Request: r, response: w, body: body})
		if err != nil {
			refusal, ok := errors.AsType[*problem.Problem](err)
			if !ok {
				refusal = errUnavailable
				if r.Context().Err() == nil {
					slog.Error("an account request failed", "route", r.Pattern, "error", err)
				}
			}
			refusal.Write(w)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		if answer == nil {
			w.WriteHeader(status)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(answer) // It fails only when the client has gone.
	})
}

func (a *Accounts) withAccount(next route) route {
	return func(c *call) (_ any, err error) {
		if c.account, err = a.loggedIn(c.Request); err != nil {
			return nil, err
		} else if c.account == nil {
			return nil, ErrLoginRequired
		}
		return next(c)
	}
}

func (c *call) decode(into any) error {
	err := json.Unmarshal(bytes.TrimPrefix(c.body, []byte("\ufeff")), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		field := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
		return problem.New(http.StatusBadRequest, "bad_json", "Give "+field+" as a string.").With("field", field)
	} else if err != nil {
		return problem.New(http.StatusBadRequest, "bad_json", "The body must be one JSON object.")
	}
	return nil
}

// reveals reports whether the owner asked for their data unmasked.
func (c *call) reveals() bool {
	reveal, _ := strconv.ParseBool(c.URL.Query().Get("reveal"))
	return reveal
}

// invalid makes a sentence of what is wrong with a field.
func invalid(code, field string, err error) error {
	text := err.Error()
	return problem.New(http.StatusUnprocessableEntity, code, strings.ToUpper(text[:1])+text[1:]+".").With("field", field)
}
