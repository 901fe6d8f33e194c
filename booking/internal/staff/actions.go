package staff

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/booking/internal/route"
	"github.com/stanchion/stanchion/internal/httpapi"
)

const actionsPerPage = 200

// The outcomes of an action. One that was refused is not kept.
const (
	done = "done"
	// unknown is an action in progress, or one that a crash or an outage has left in doubt.
	unknown = "unknown"
)

// action holds no passenger's details, since it is never erased.
type action struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	Operator string    `json:"operator"`
	Action   string    `json:"action"`
	Subject  string    `json:"subject"`
	Detail   string    `json:"detail"`
	Outcome  string    `json:"outcome"`
}

type actionKey struct{}

// Describe tells the record of the request's action what it is about, such as an order or a run, and what it does.
// Neither may tell who a passenger is.
func Describe(r *http.Request, subject, detail string) {
	if a, ok := r.Context().Value(actionKey{}).(*action); ok {
		a.Subject, a.Detail = storable(subject), storable(detail)
	}
}

// Record returns the route's handler, made to record who calls it if it has an Action.
// The record is durable before the handler starts, so no crash leaves a change without one.
func (s *Staff) Record(declared route.Route) http.Handler {
	if declared.Action == "" {
		return declared.Handler
	}
	return s.http.Serve(func(w http.ResponseWriter, r *http.Request) error {
		a := &action{
			ID: uuid.Must(uuid.NewV7()).String(), At: s.config.Now(), Operator: r.Header.Get(route.OperatorHeader),
			Action: declared.Action, Outcome: unknown,
		}
		named := cmp.Or(r.PathValue("order"), r.PathValue("run"), r.PathValue("ticket"), r.PathValue("refund"))
		a.Subject = storable(named)
		const insert = `INSERT INTO actions (id, at, operator, action, subject, detail, outcome)
			VALUES ($1, $2, $3, $4, $5, '', $6)`
		if err := s.write(r, insert, a.ID, a.At.UnixMilli(), a.Operator, a.Action, a.Subject, a.Outcome); err != nil {
			return err
		}
		answer := &finishing{ResponseWriter: w, finish: func(status int) { s.finish(r, a, status) }}
		declared.Handler.ServeHTTP(answer, r.WithContext(context.WithValue(r.Context(), actionKey{}, a)))
		return nil
	})
}

func (s *Staff) finish(r *http.Request, a *action, status int) {
	if status < http.StatusBadRequest {
		a.Outcome = done
	}
	query := `UPDATE actions SET subject = $2, detail = $3, outcome = $4 WHERE id = $1`
	args := []any{a.ID, a.Subject, a.Detail, a.Outcome}
	if status >= http.StatusBadRequest && status < http.StatusInternalServerError {
		query, args = `DELETE FROM actions WHERE id = $1`, args[:1]
	}
	if err := s.write(r, query, args...); err != nil {
		s.config.Log.Warn("cannot record the outcome of an action", "action", a.ID, "status", status, "error", err)
	}
}

// write goes on if the client leaves.
func (s *Staff) write(r *http.Request, query string, args ...any) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), patience)
	defer cancel()
	_, err := s.config.DB.ExecContext(ctx, query, args...)
	return err
}

// finishing calls finish just before the answer starts, so that whoever has the answer finds the outcome recorded.
type finishing struct {
	http.ResponseWriter
	finish  func(status int)
	started bool
}

func (f *finishing) WriteHeader(status int) {
	if !f.started {
		f.started = true
		f.finish(status)
		f.ResponseWriter.WriteHeader(status)
	}
}

func (f *finishing) Write(p []byte) (int, error) {
	f.WriteHeader(http.StatusOK)
	return f.ResponseWriter.Write(p)
}

// AskWriter makes it a route.Provisional, as what it wraps may be.
func (f *finishing) AskWriter() { route.AskWriter(f.ResponseWriter) }

// storable makes what a client sent short, and text that PostgreSQL takes.
func storable(text string) string {
	return fmt.Sprintf("%.600s", strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), ""))
}

func (s *Staff) listActions(w http.ResponseWriter, r *http.Request) error {
	query, args := `SELECT id, at, operator, action, subject, detail, outcome FROM actions WHERE true`, []any{}
	for _, filter := range [][2]string{{"operator", "operator ="}, {"subject", "subject ="}, {"after", "id <"}} {
		if value := storable(r.URL.Query().Get(filter[0])); value != "" {
			args = append(args, value)
			query += fmt.Sprintf(" AND %s $%d", filter[1], len(args))
		}
	}
	found := []action{}
	err := s.config.DB.Each(r.Context(), func(rows *sql.Rows) error {
		var a action
		var at int64
		err := rows.Scan(&a.ID, &at, &a.Operator, &a.Action, &a.Subject, &a.Detail, &a.Outcome)
		a.At = time.UnixMilli(at).UTC()
		found = append(found, a)
		return err
	}, query+fmt.Sprint(" ORDER BY id DESC LIMIT ", actionsPerPage+1), args...)
	if err != nil {
		return err
	}
	page := map[string]any{"actions": found[:min(len(found), actionsPerPage)]}
	if len(found) > actionsPerPage {
		page["next"] = found[actionsPerPage-1].ID
	}
	return httpapi.Answer(w, http.StatusOK, page)
}
