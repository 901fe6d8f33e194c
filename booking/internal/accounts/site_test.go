package accounts

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/database/databasetest"
	"github.com/stanchion/stanchion/booking/internal/outbox"
	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/testenv/openapi"
)

const (
	password = "correct horse"
	testKey  = "a key of thirty-two or more characters"
)

var accountTables = []string{"accounts", byEmail.table, byPhone.table, byDocument.table, byID.table}

type object = map[string]any

// site is one backend's accounts, on a clock that the test moves.
type site struct {
	*testing.T
	accounts *Accounts
	db       *database.DB
	mux      *http.ServeMux
	now      time.Time
	erased   []int64
	erasing  error
	messages chan outbox.Message
}

func TestAccounts(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, fresh func(*testing.T) database.Config) {
		db := databasetest.Open(t, fresh(t))
		for name, test := range map[string]func(*site){
			"any spelling of any login works":             anySpellingLogsIn,
			"logins end":                                  loginsEnd,
			"guesses are throttled by account":            guessesAreThrottled,
			"a flood is turned away, and stalls no order": floodIsTurnedAway,
			"another site cannot write":                   crossOriginIsRefused,
			"a reset link works once":                     resetWorksOnce,
			"a reset link lapses":                         resetLapses,
			"bad and taken fields are named":              fieldsAreNamed,
			"personal data is masked and encrypted":       dataIsHidden,
			"an unconfirmed contact resets nothing":       unconfirmedResetsNothing,
			"typing a stranger's details blocks nobody":   typingBlocksNobody,
			"confirmation links are limited":              confirmationsAreLimited,
			"accounts of 0.1.0 keep working":              earlierAccountsWork,
			"messages follow a changed address":           messagesFollow,
			"logging out needs no database":               logOutWithoutDatabase,
			"a saved passenger can be edited":             passengersAreEdited,
			"editing moves the logins":                    editingMovesLogins,
			"deleting erases everything":                  deletingErases,
			"a document is deleted five times":            fiveDeletions,
			"only the railway proves a document":          railwayProves,
			"an unused name needs no database":            unusedNameIsFree,
			"passengers are saved for their owner":        passengersAreSaved,
			"nodes that race lose nothing":                racingNodes,
			"each look-up touches one partition":          onePartition,
		} {
			t.Run(name, func(t *testing.T) { test(newSite(t, db)) })
		}
	})
}

func newSite(t *testing.T, db *database.DB) *site {
	s := &site{T: t, db: db, now: time.Now(), messages: make(chan outbox.Message, 10)}
	for _, table := range append([]string{"document_deletions", "outbox"}, accountTables...) {
		_, err := db.ExecContext(t.Context(), `DELETE FROM `+table)
		s.must(err)
	}
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message outbox.Message
		_ = json.NewDecoder(r.Body).Decode(&message)
		s.messages <- message
	}))
	t.Cleanup(hook.Close)
	v := vault.New(vault.Keys{Current: testKey})
	box, err := outbox.New(db, v, outbox.Config{Webhook: hook.URL, WebhookSecret: testKey})
	s.must(err)
	erase := func(_ context.Context, account int64) error {
		s.erased = append(s.erased, account)
		return s.erasing
	}
	s.start(Config{DB: db, Vault: v, Outbox: box, PublicURL: "https://rail.test/", Erase: erase})
	return s
}

func (s *site) start(config Config) {
	var err error
	s.accounts, err = Open(s.Context(), config)
	s.must(err)
	s.accounts.cost, s.accounts.now = cost{memoryKiB: 8, passes: 1}, func() time.Time { return s.now }
	s.mux = http.NewServeMux()
	for _, r := range append(s.accounts.Routes(), s.accounts.AdminRoutes()...) {
		s.mux.Handle(r.Pattern, r.Handler)
	}
}

// otherNode starts a second backend on the same database.
func (s *site) otherNode() *site {
	other := &site{T: s.T, db: s.db, now: s.now}
	other.start(s.accounts.config)
	return other
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) equal(got, want any) {
	s.Helper()
	if got != want {
		s.Errorf("got %v, want %v", got, want)
	}
}

func (s *site) count(table string) (rows int) {
	s.must(s.db.QueryRowContext(s.Context(), `SELECT count(*) FROM `+table).Scan(&rows))
	return rows
}

// browser keeps a login cookie.
type browser struct {
	*site
	cookie *http.Cookie
	header http.Header
}

func (s *site) guest() *browser { return &browser{site: s, header: http.Header{}} }

// li registers an account with every field.
func (s *site) li() *browser {
	b := s.guest()
	b.do("POST /api/account", object{
		"username": " Li ", "password": password, "name": "Li  Wei", "email": " Li@Example.com ",
		"phone": "+86 138 0013 8000", "document": "e1234 5678",
	}, 201, "")
	return b
}

func (s *site) register(username string) *browser {
	b := s.guest()
	b.do("POST /api/account", object{"username": username, "password": password}, 201, "")
	return b
}

func (s *site) logIn(login, password string, status int, code string) *browser {
	s.Helper()
	b := s.guest()
	b.do("POST /api/login", object{"login": login, "password": password}, status, code)
	return b
}

func (b *browser) request(route string, body any) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	text, raw := body.(string)
	if !raw {
		encoded, _ := json.Marshal(body)
		text = string(encoded)
	}
	request := httptest.NewRequest(method, path, strings.NewReader(text))
	request.Header = b.header.Clone()
	if b.cookie != nil {
		request.AddCookie(b.cookie)
	}
	return request
}

// send checks the answer against the OpenAPI file.
func (b *browser) send(route string, body any) (status int, answer object) {
	request, recorder := b.request(route, body), httptest.NewRecorder()
	b.mux.ServeHTTP(recorder, request)
	response := recorder.Result()
	response.Request = request
	file := "booking"
	if strings.Contains(route, " /v1/") {
		file = "railway"
	}
	openapi.Load(b.T, file).Check(b.T, response)
	for _, cookie := range response.Cookies() {
		b.cookie = cookie
	}
	_ = json.Unmarshal(recorder.Body.Bytes(), &answer)
	return recorder.Code, answer
}

func (b *browser) do(route string, body any, wantStatus int, wantCode string) object {
	b.Helper()
	status, answer := b.send(route, body)
	if code, _ := answer["code"].(string); status != wantStatus || code != wantCode {
		b.Fatalf("%s %v: got %d %v, want %d %s", route, body, status, answer, wantStatus, wantCode)
	}
	return answer
}

func (b *browser) who() Holder {
	holder, err := b.accounts.Who(b.request("POST /api/orders", nil))
	b.must(err)
	return holder
}
