package accounts

import (
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/route"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/role"
)

const maxBodyBytes = 8 << 10

// ErrLoginRequired answers a guest on a route that needs an account.
var ErrLoginRequired = problem.New(http.StatusUnauthorized, "login_required", "Log in first.")

var (
	errCrossOrigin = problem.New(http.StatusForbidden, "cross_origin",
		"This request came from another site, so it was not carried out.")
	errUnavailable = problem.New(http.StatusServiceUnavailable, "unavailable",
		"Accounts are out of reach just now. Try again shortly.")
)

var bodies = httpapi.Body{MaxBytes: maxBodyBytes, Malformed: "bad_json", Invalid: wrongType}

func wrongType(field, rule string) *problem.Problem {
	return problem.New(http.StatusBadRequest, "bad_json", "The member "+field+" "+rule+".").With("field", field)
}

// call is one request, with its body already read so that a slow client holds nothing but its own connection.
type call struct {
	*http.Request
	response http.ResponseWriter
	body     []byte
	account  *account // Set by withAccount.
}

// handler returns what to answer as JSON, if anything.
type handler func(*call) (any, error)

// Routes are the passengers' routes. Every change goes to the writer, so that a cluster's throttles count once.
func (a *Accounts) Routes() []route.Route {
	limited := a.passwordWork.limit
	return []route.Route{
		a.read("GET /api/usernames/{username}", a.nameIsFree),
		a.write("POST /api/account", http.StatusCreated, limited(a.register)),
		a.read("GET /api/account", a.withAccount(a.show)),
		a.write("PATCH /api/account", http.StatusOK, a.withAccount(limited(a.edit))),
		a.write("DELETE /api/account", http.StatusNoContent, a.withAccount(limited(a.remove))),
		a.write("POST /api/account/confirm/send", http.StatusNoContent, a.withAccount(limited(a.sendConfirmation))),
		a.write("POST /api/account/confirm", http.StatusOK, a.withAccount(a.confirm)),
		a.write("POST /api/login", http.StatusOK, limited(a.logIn)),
		a.write("POST /api/logout", http.StatusNoContent, a.logOut),
		a.write("POST /api/password/forgot", http.StatusNoContent, limited(a.sendReset)),
		a.write("POST /api/password/reset", http.StatusNoContent, limited(a.resetPassword)),
		a.read("GET /api/passengers", a.withAccount(listPassengers)),
		a.write("POST /api/passengers", http.StatusCreated, a.withAccount(a.savePassenger)),
		a.write("PUT /api/passengers/{id}", http.StatusOK, a.withAccount(a.editPassenger)),
		a.write("DELETE /api/passengers/{id}", http.StatusNoContent, a.withAccount(a.forgetPassenger)),
	}
}

// AdminRoutes are the railway's routes, which the caller guards with the admin token.
func (a *Accounts) AdminRoutes() []route.Route {
	prove := a.write("PUT /v1/accounts/{login}/document", http.StatusOK, a.prove)
	prove.Role, prove.Action = role.Support, "prove_document"
	return []route.Route{prove}
}

func (a *Accounts) read(pattern string, handle handler) route.Route {
	return route.Route{Pattern: pattern, Needs: route.Recent, Handler: a.serve(http.StatusOK, handle)}
}

func (a *Accounts) write(pattern string, status int, handle handler) route.Route {
	return route.Route{Pattern: pattern, Needs: route.Writer, Handler: a.serve(status, handle)}
}

func (a *Accounts) serve(status int, handle handler) http.Handler {
	api := httpapi.API{Name: "accounts", Fault: errUnavailable, Log: slog.Default()}
	return api.Serve(func(w http.ResponseWriter, r *http.Request) error {
		if a.origins.Check(r) != nil {
			return errCrossOrigin
		}
		body, err := bodies.Bytes(w, r)
		if err != nil {
			return err
		}
		answer, err := handle(&call{Request: r, response: w, body: body})
		if err != nil {
			return err
		}
		return httpapi.Answer(w, status, answer)
	})
}

func (a *Accounts) withAccount(next handler) handler {
	return func(c *call) (_ any, err error) {
		if c.account, err = a.loggedIn(c.Request); err != nil {
			return nil, err
		} else if c.account == nil {
			return nil, ErrLoginRequired
		}
		return next(c)
	}
}

func (c *call) decode(into any) error { return bodies.Decode(c.body, into) }

// reveals reports whether the owner asked for their data unmasked.
func (c *call) reveals() bool {
	reveal, _ := strconv.ParseBool(c.URL.Query().Get("reveal"))
	return reveal
}

// invalid makes a sentence of what is wrong with a field.
func invalid(code, field string, err error) error {
	text := err.Error()
	sentence := strings.ToUpper(text[:1]) + text[1:] + "."
	return problem.New(http.StatusUnprocessableEntity, code, sentence).With("field", field)
}
