package staff

import (
	"database/sql"
	"net/http"
	"time"

	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/role"
)

const (
	loginToken = "login"
	loginLasts = 12 * time.Hour
	// maxLogins is for one operator. Another login ends the oldest.
	maxLogins = 20
)

var (
	errLoginAgain = problem.New(http.StatusForbidden, "forbidden", "A login cannot open another. Send your own token.")
	errNoLogin    = problem.New(http.StatusConflict, "not_a_login",
		"This token is not a login, and still works. DELETE /v1/operators/{name} ends an operator's own token.")
)

// signIn trades a token for a login, so that a browser need not keep the token.
func (s *Staff) signIn(w http.ResponseWriter, r *http.Request) error {
	if role.IsToken(httpapi.Bearer(r), loginToken) {
		return errLoginAgain
	}
	ctx, now := r.Context(), s.config.Now()
	login, openedWith, expires := role.NewToken(loginToken), role.Hash(httpapi.Bearer(r)), now.Add(loginLasts)
	err := s.config.DB.Transact(ctx, func(tx *sql.Tx) error {
		const prune = `DELETE FROM operator_logins WHERE expires <= $1 OR opened_with = $2 AND token NOT IN (
			SELECT token FROM operator_logins WHERE opened_with = $2 ORDER BY expires DESC LIMIT $3)`
		if _, err := tx.ExecContext(ctx, prune, now.UnixMilli(), openedWith, maxLogins-1); err != nil {
			return err
		}
		const insert = `INSERT INTO operator_logins (token, opened_with, expires) VALUES ($1, $2, $3)`
		_, err := tx.ExecContext(ctx, insert, role.Hash(login), openedWith, expires.UnixMilli())
		return err
	})
	if err != nil {
		return err
	}
	return httpapi.Answer(w, http.StatusCreated,
		map[string]any{"token": login, "expires_at": expires.UTC().Truncate(time.Second)})
}

func (s *Staff) signOut(w http.ResponseWriter, r *http.Request) error {
	token := httpapi.Bearer(r)
	if !role.IsToken(token, loginToken) {
		return errNoLogin
	}
	const query = `DELETE FROM operator_logins WHERE token = $1`
	if _, err := s.config.DB.ExecContext(r.Context(), query, role.Hash(token)); err != nil {
		return err
	}
	return httpapi.Answer(w, http.StatusNoContent, nil)
}
