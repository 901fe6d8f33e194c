// Package operator serves the operator and adapter API of docs/openapi/operator.yaml, the metrics, and the console's login.
//
// Handlers return a value or an error, and one function turns errors into problems. No answer depends on which gateway is asked,
// except for the origin's health.
package operator

import (
	"cmp"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/stanchion/stanchion/gateway/internal/desk"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/seal"
)

// Config describes the API of one gateway.
type Config struct {
	Desks        []*desk.Desk // At least one.
	AdminToken   string
	AdapterToken string
	Console      http.Handler           // Serves, without a token, every path that is not the API's. May be nil.
	Collectors   []prometheus.Collector // Further metrics.
	Log          *slog.Logger           // Nil logs nothing.
}

// Operator is the handler of the admin address.
type Operator struct {
	config                Config
	mux                   *http.ServeMux
	loginKeys, bearerKeys seal.Keys
}

// handler answers with a value to encode, an http.Handler that writes the answer itself, or nil for 204.
type handler func(*call) (any, error)

// route is the handlers of one path, by method.
type route map[string]handler

// created is a value to answer with 201.
type created struct{ value any }

// New returns the API.
func New(config Config) *Operator {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	o := &Operator{
		config: config, mux: http.NewServeMux(),
		loginKeys:  seal.New("console login", []string{config.AdminToken}),
		bearerKeys: seal.New("console token", []string{config.AdminToken}),
	}
	const get, post, put, patch, remove = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete
	const rooms = "/v1/rooms/{room}"
	metrics := o.metrics()

	o.handle(anyone, "/v1/login", route{post: o.login})

	o.handle(adapter, "/v1/keys", route{get: o.keys})
	o.handle(adapter, "/v1/sessions/{id}", route{get: o.getSession, remove: o.finishSession})
	o.handle(adapter, "/v1/sessions/{id}/extend", route{post: o.extendSession})
	o.handle(adapter, rooms+"/board", route{get: getBoard, put: putBoard})

	o.handle(console, "/v1/rooms", route{get: o.listRooms})
	o.handle(console, rooms, route{get: getRoom, patch: changeRoom})
	o.handle(console, rooms+"/line", route{remove: clearLine})
	o.handle(console, rooms+"/sessions", route{get: listSessions, remove: endSessions})
	o.handle(console, rooms+"/history", route{get: getHistory})
	o.handle(console, rooms+"/sales", route{get: listSales, post: scheduleSale})
	o.handle(console, rooms+"/sales/{sale}", route{get: getSale, remove: cancelSale})
	o.handle(console, rooms+"/sales/{sale}/draw", route{get: getDraw})
	o.handle(console, rooms+"/sales/{sale}/void", route{post: voidInvite})
	o.handle(console, rooms+"/staff-links", route{get: listStaffLinks, post: addStaffLink})
	o.handle(console, rooms+"/staff-links/{link}", route{remove: revokeStaffLink})
	o.handle(console, "/metrics", route{get: func(*call) (any, error) { return metrics, nil }})

	o.handle(admin, "/v1/login-links", route{post: o.addLoginLink}) // A console token must not renew itself.

	o.mux.HandleFunc("/v1/", func(w http.ResponseWriter, _ *http.Request) {
		problem.New(http.StatusNotFound, "not_found", "The operator API has no such route.").Write(w)
	})
	if config.Console != nil {
		o.mux.Handle("/", config.Console)
	}
	return o
}

func (o *Operator) ServeHTTP(w http.ResponseWriter, r *http.Request) { o.mux.ServeHTTP(w, r) }

func (o *Operator) handle(needs role, path string, methods route) {
	o.mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		answer, err := o.dispatch(&call{Request: r, response: w}, needs, methods)
		if err != nil {
			o.problemOf(err).Write(w)
			return
		}
		status := http.StatusOK
		switch a := answer.(type) {
		case nil:
			w.WriteHeader(http.StatusNoContent)
			return
		case http.Handler:
			a.ServeHTTP(w, r)
			return
		case created:
			answer, status = a.value, http.StatusCreated
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(answer) // It fails only when the client has gone.
	})
}

func (o *Operator) dispatch(c *call, needs role, methods route) (any, error) {
	if err := o.authorize(c, needs); err != nil {
		return nil, err
	}
	serve := methods[strings.Replace(c.Method, http.MethodHead, http.MethodGet, 1)]
	if serve == nil {
		for method := range methods {
			c.response.Header().Add("Allow", method)
		}
		return nil, problem.New(http.StatusMethodNotAllowed, "method_not_allowed", "This route does not take that method.")
	}
	if name := c.PathValue("room"); name != "" {
		at := slices.IndexFunc(o.config.Desks, func(d *desk.Desk) bool { return d.Room().Name() == name })
		if at < 0 {
			return nil, problem.New(http.StatusNotFound, "no_room", "The gateway has no such room. GET /v1/rooms lists them.")
		}
		c.desk = o.config.Desks[at]
	}
	return serve(c)
}

// secondsFields are the limits whose name in the API differs from the room's.
var secondsFields = []string{"session_max", "session_idle", "keep_place"}

func (o *Operator) problemOf(err error) *problem.Problem {
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		return p
	}
	if bad, ok := errors.AsType[*room.InvalidError](err); ok {
		if slices.Contains(secondsFields, bad.Field) {
			return invalid(bad.Field+"_seconds", bad.Rule)
		}
		return invalid(bad.Field, bad.Rule)
	}
	switch {
	case errors.Is(err, room.ErrConflict):
		return problem.New(http.StatusConflict, "sale_conflict", "Refused: "+strings.TrimPrefix(err.Error(), room.ErrConflict.Error()+": ")+".")
	case errors.Is(err, room.ErrUnavailable):
		return problem.New(http.StatusServiceUnavailable, "unavailable", "The room cannot write to its journal. The gateway's log says why.")
	}
	o.config.Log.Error("an operator request failed", "error", err)
	return problem.New(http.StatusInternalServerError, "internal", "The request failed. The gateway's log says why.")
}

func invalid(field, rule string) *problem.Problem {
	return problem.New(http.StatusUnprocessableEntity, "invalid", field+" "+rule+".").With("field", field)
}
