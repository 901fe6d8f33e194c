package staff

import (
	"database/sql"
	"net/http"
	"strings"

	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/role"
)

const operatorToken = "operator"

var (
	errNameTaken = problem.New(http.StatusConflict, "name_taken",
		"An operator has this name. To give them a new token or role, remove them first.").With("field", "name")
	errUnknownOperator = problem.New(http.StatusNotFound, "unknown_operator", "No operator has this name.")
)

type operator struct {
	Name string    `json:"name"`
	Role role.Role `json:"role"`
	// Channel, if set, is the only one whose routes the operator may use.
	Channel string `json:"channel,omitempty"`
}

func (o *operator) clean() (err error) {
	if o.Name, err = role.Name(o.Name); err != nil {
		return invalid("name", err.Error())
	}
	if o.Role, err = role.Parse(string(o.Role)); err != nil {
		return invalid("role", err.Error())
	}
	if o.Channel == "" {
		return nil
	}
	if o.Channel, err = role.Name(o.Channel); err != nil {
		return invalid("channel", err.Error())
	}
	return nil
}

func (s *Staff) addOperator(w http.ResponseWriter, r *http.Request) error {
	var added operator
	if err := bodies.Read(w, r, &added); err != nil {
		return err
	}
	if err := added.clean(); err != nil {
		return err
	}
	Describe(r, added.Name, strings.TrimSuffix(string(added.Role)+" for "+added.Channel, " for "))
	token := role.NewToken(operatorToken)
	const query = `INSERT INTO operators (name, role, channel, token) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`
	result, err := s.config.DB.ExecContext(r.Context(), query,
		added.Name, string(added.Role), added.Channel, role.Hash(token))
	if err := oneRow(result, err, errNameTaken); err != nil {
		return err
	}
	return httpapi.Answer(w, http.StatusCreated, struct {
		operator
		Token string `json:"token"`
	}{added, token})
}

func (s *Staff) removeOperator(w http.ResponseWriter, r *http.Request) error {
	name, err := role.Name(r.PathValue("name"))
	if err != nil {
		return errUnknownOperator
	}
	Describe(r, name, "")
	result, err := s.config.DB.ExecContext(r.Context(), `DELETE FROM operators WHERE name = $1`, name)
	if err := oneRow(result, err, errUnknownOperator); err != nil {
		return err
	}
	return httpapi.Answer(w, http.StatusNoContent, nil)
}

// oneRow returns a statement's error, or otherwise if it changed nothing.
func oneRow(result sql.Result, err, otherwise error) error {
	if err != nil {
		return err
	}
	if changed, err := result.RowsAffected(); err != nil || changed > 0 {
		return err
	}
	return otherwise
}

func (s *Staff) listOperators(w http.ResponseWriter, r *http.Request) error {
	all := []operator{}
	err := s.config.DB.Each(r.Context(), func(rows *sql.Rows) error {
		var o operator
		err := rows.Scan(&o.Name, &o.Role, &o.Channel)
		all = append(all, o)
		return err
	}, `SELECT name, role, channel FROM operators ORDER BY name`)
	if err != nil {
		return err
	}
	return httpapi.Answer(w, http.StatusOK, map[string]any{"operators": all})
}
