// Package staff knows who may use the admin address, and who did what there.
//
// Operators, their logins and their actions are in the database and nowhere else, so every node sees a change at once.
// Only hashes of tokens are stored. The admin token needs no database.
package staff

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/route"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/role"
)

// patience is how long a request waits for the database to say who sent it, or to record it.
const patience = 5 * time.Second

var (
	errUnavailable = problem.New(http.StatusServiceUnavailable, "unavailable",
		"The database is out of reach just now. It is safe to send the request again.")

	bodies = httpapi.Body{MaxBytes: 1 << 10, Strict: true, Malformed: "bad_request", Invalid: invalid}
)

// Config is what Staff needs. Every field is required.
type Config struct {
	DB         *database.DB
	AdminToken string
	Now        func() time.Time
	Log        *slog.Logger
}

// Staff is safe for concurrent use.
type Staff struct {
	config Config
	http   httpapi.API
}

// New contacts nobody.
func New(config Config) *Staff {
	return &Staff{config, httpapi.API{Name: "staff", Fault: errUnavailable, Log: config.Log}}
}

// Routes need no ledger, so the node that gets one serves it, behind Guard and Record.
func (s *Staff) Routes() []route.Route {
	declare := func(pattern string, least role.Role, action string, handle httpapi.Handler) route.Route {
		return route.Route{Pattern: pattern, Role: least, Action: action, Handler: s.http.Serve(handle)}
	}
	return []route.Route{
		declare("POST /v1/login", role.Viewer, "", s.signIn),
		declare("GET /v1/login", role.Viewer, "", showCaller),
		declare("DELETE /v1/login", role.Viewer, "", s.signOut),
		declare("GET /v1/operators", role.Admin, "", s.listOperators),
		declare("POST /v1/operators", role.Admin, "add_operator", s.addOperator),
		declare("DELETE /v1/operators/{name}", role.Admin, "remove_operator", s.removeOperator),
		declare("GET /v1/actions", role.Viewer, "", s.listActions),
	}
}

func invalid(field, rule string) *problem.Problem {
	return problem.New(http.StatusUnprocessableEntity, "invalid_request", field+" "+rule+".").With("field", field)
}
