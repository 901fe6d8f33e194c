package staff

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"net/http"

	"github.com/stanchion/stanchion/booking/internal/route"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/role"
)

var admin = operator{Name: role.AdminName, Role: role.Admin}

type callerKey struct{}

// Guard lets a request through to next only from an operator who has the needed role.
// It names the operator in route.OperatorHeader, which goes along if another node is to answer.
func (s *Staff) Guard(needed role.Role, next http.Handler) http.Handler {
	return s.http.Serve(func(w http.ResponseWriter, r *http.Request) error {
		who, err := s.identify(r.Context(), httpapi.Bearer(r))
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return httpapi.Unauthorized(w,
				"Send STANCHION_ADMIN_TOKEN, an operator's token or a login as Authorization: Bearer.")
		case err != nil:
			return err
		case !who.Role.Allows(needed):
			return role.TooLow(who.Role, needed)
		case who.Channel != "" && who.Channel != channelOf(r):
			return problem.New(http.StatusForbidden, "forbidden",
				"This token is only for the routes under /v1/channels/"+who.Channel+"/.")
		}
		r.Header.Set(route.OperatorHeader, who.Name)
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, who)))
		return nil
	})
}

// channelOf is empty for a route that is no channel's.
func channelOf(r *http.Request) string {
	channel, _ := role.Name(r.PathValue("channel"))
	return channel
}

// identify fails with sql.ErrNoRows for a token that is nobody's.
// A login is worth what the token that opened it is worth now, so it ends with that.
func (s *Staff) identify(ctx context.Context, token string) (who operator, err error) {
	if httpapi.SameSecret(token, s.config.AdminToken) {
		return admin, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	hash := role.Hash(token)
	switch {
	case role.IsToken(token, loginToken):
		const query = `SELECT opened_with FROM operator_logins WHERE token = $1 AND expires > $2`
		login := s.config.DB.Read.QueryRowContext(ctx, query, hash, s.config.Now().UnixMilli())
		if err := login.Scan(&hash); err != nil {
			return who, err
		}
		if bytes.Equal(hash, role.Hash(s.config.AdminToken)) {
			return admin, nil
		}
	case !role.IsToken(token, operatorToken):
		return who, sql.ErrNoRows
	}
	const query = `SELECT name, role, channel FROM operators WHERE token = $1`
	err = s.config.DB.Read.QueryRowContext(ctx, query, hash).Scan(&who.Name, &who.Role, &who.Channel)
	return who, err
}

func showCaller(w http.ResponseWriter, r *http.Request) error {
	return httpapi.Answer(w, http.StatusOK, r.Context().Value(callerKey{}))
}
