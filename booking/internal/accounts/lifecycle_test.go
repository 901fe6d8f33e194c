package accounts

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/database/databasetest"
)

func fieldsAreNamed(s *site) {
	li := s.li().confirm("li@example.com")
	li.do("POST /api/account/confirm/send", object{"field": "phone"}, 204, "")
	li.confirm("+8613800138000")
	s.prove("li")
	for _, test := range []struct {
		field  string
		value  any
		status int
		code   string
	}{
		{"username", "LI", 409, "taken"}, {"email", "LI@example.com", 409, "taken"},
		{"phone", "13800138000", 409, "taken"}, {"document", "Ｅ12345678", 409, "taken"},
		{"username", nil, 422, "invalid_account"}, {"password", "short", 422, "invalid_account"},
		{"email", "wang", 422, "invalid_account"},
		{"document", "?", 422, "invalid_account"}, {"document_type", "licence", 422, "invalid_account"},
		{"phone", 13900139000, 400, "bad_json"},
	} {
		body := object{"username": "wang", "password": password, "email": "wang@example.com"}
		body[test.field] = test.value
		s.equal(s.guest().do("POST /api/account", body, test.status, test.code)["field"], test.field)
	}
	s.guest().do("POST /api/account", "[", 400, "bad_json")
	s.guest().do("POST /api/account", strings.Repeat(" ", maxBodyBytes+1), 413, "too_large")
	s.equal(s.count("accounts")+s.count(byEmail.table), 2)
}

func dataIsHidden(s *site) {
	li := s.li()
	want := object{
		"username": "li", "name": "Li Wei", "email": "l*@example.com", "phone": "+86*******8000",
		"document": "E1*****78", "document_type": "passport", "document_proved": false,
		"email_confirmed": false, "phone_confirmed": false, "can_reset": false,
	}
	s.equal(fmt.Sprint(li.do("GET /api/account", nil, 200, "")), fmt.Sprint(want))
	maps.Copy(want, object{"email": "li@example.com", "phone": "+8613800138000", "document": "E12345678"})
	s.equal(fmt.Sprint(li.do("GET /api/account?reveal=true", nil, 200, "")), fmt.Sprint(want))

	var row, email, phone, document []byte
	const query = `SELECT personal, e.hash, p.hash, d.hash
		FROM accounts, account_emails e, account_phones p, account_documents d`
	s.must(s.db.QueryRowContext(s.Context(), query).Scan(&row, &email, &phone, &document))
	for _, private := range []string{"Li Wei", "example.com", "13800138000", "E12345678", "argon2id"} {
		if bytes.Contains(bytes.Join([][]byte{row, email, phone, document}, nil), []byte(private)) {
			s.Errorf("%s is stored in the clear", private)
		}
	}
}

func editingMovesLogins(s *site) {
	li, wang := s.li().confirm("li@example.com"), s.register("wang")
	li.do("PATCH /api/account", object{"email": "wei@example.com"}, 403, "wrong_password")
	li.do("PATCH /api/account", object{"current_password": password, "username": "wei"}, 422, "invalid_account")
	li.do("PATCH /api/account", object{
		"current_password": password, "document_type": "resident_id",
	}, 422, "invalid_account")
	wang.do("PATCH /api/account", object{"current_password": password, "email": "li@example.com"}, 409, "taken")
	form := li.do("GET /api/account", nil, 200, "")
	maps.Copy(form, object{"current_password": password, "phone": ""})
	li.do("PATCH /api/account", form, 200, "")
	s.equal(li.who().Contact, "li@example.com")
	s.logIn("13800138000", password, 401, "bad_login")
	s.equal(li.change("email", "wei@example.com")["document"], "E1*****78")
	wang.do("PATCH /api/account", object{"current_password": password, "email": "li@example.com"}, 200, "")
	s.equal(s.logIn("wei@example.com", password, 200, "").who(), li.who())
	s.equal(s.logIn("li@example.com", password, 200, "").who(), wang.who())
}

func deletingErases(s *site) {
	li := s.li()
	id, elsewhere := li.who().Account, s.logIn("li", password, 200, "")
	li.do("POST /api/passengers", object{"name": "Wang Fang", "document": "G7654321"}, 201, "")
	li.do("PATCH /api/account", object{"current_password": password, "email": "wei@example.com"}, 200, "")
	s.erasing = errors.New("the ledger refuses writes")
	li.do("DELETE /api/account", object{"current_password": password}, 503, "unavailable")
	s.erasing = nil
	li.do("DELETE /api/account", object{"current_password": password}, 204, "")
	s.equal(fmt.Sprint(s.erased), fmt.Sprint([]int64{id, id, id}))
	for _, table := range append([]string{waitingMessages}, accountTables...) {
		s.equal(s.count(table), 0)
	}
	s.equal(li.do("GET /api/usernames/li", nil, 200, "")["free"], true)
	successor := s.li()
	s.equal(successor.who().Account == id, false)
	s.equal(fmt.Sprint(successor.do("GET /api/passengers", nil, 200, "")["passengers"]), "[]")
	s.equal(elsewhere.who(), Holder{Lapsed: true})
}

func fiveDeletions(s *site) {
	for range maxDeletions - 1 {
		li := s.li()
		s.prove("li")
		li.do("DELETE /api/account", object{"current_password": password}, 204, "")
	}
	li := s.li()
	s.prove("li")
	li.do("PATCH /api/account", object{"current_password": password, "document": ""}, 200, "")
	li.do("PATCH /api/account", object{
		"current_password": password, "document": "E12345678",
	}, 403, "too_many_deletions")
	s.guest().do("POST /api/account", object{
		"username": "wei", "password": password, "document": "E-12345678",
	}, 403, "too_many_deletions")
	s.guest().do("PUT /v1/accounts/li/document", object{"document": "E12345678"}, 200, "")
	li.do("PATCH /api/account", object{"current_password": password, "name": "Wei"}, 200, "")
	li.do("DELETE /api/account", object{"current_password": password}, 204, "")
}

func railwayProves(s *site) {
	stranger, owner, staff := s.li(), s.register("wang"), s.guest()
	stranger.do("PATCH /api/account", object{"current_password": password, "document_proved": true}, 200, "")
	s.equal(stranger.who().Proved, false)
	document := stranger.who().Document
	staff.do("PUT /v1/accounts/nobody/document", object{"document": "E12345678"}, 404, "unknown_account")
	staff.do("PUT /v1/accounts/wang/document", object{}, 422, "invalid_account")
	staff.do("PUT /v1/accounts/Wang/document", object{"document": "e1234 5678"}, 200, "")
	s.equal(owner.who(), Holder{Account: owner.who().Account, Document: document, Proved: true})
	s.equal(stranger.who().Document == document, false)
	s.equal(owner.change("name", "Wang")["document_proved"], true)
	s.equal(owner.change("document", "G7654321")["document_proved"], false)
}

func unusedNameIsFree(s *site) {
	other := s.otherNode()
	s.li()
	s.must(other.accounts.names.catchUp(s.Context(), s.db, s.now))
	for _, node := range []*site{s, other, s.otherNode()} {
		s.equal(node.guest().do("GET /api/usernames/LI", nil, 200, "")["free"], false)
	}
	closed := databasetest.Open(s.T, database.Config{Dir: s.TempDir()})
	s.must(closed.Close())
	s.accounts.store.db = closed
	s.equal(s.guest().do("GET /api/usernames/wang", nil, 200, "")["free"], true)
	s.guest().do("GET /api/usernames/li", nil, 503, "unavailable")
}

func passengersAreSaved(s *site) {
	li, wang := s.li(), s.register("wang")
	s.guest().do("GET /api/passengers", nil, 401, "login_required")
	mistyped := object{"name": "Fang", "document": "110105194912310021", "document_type": "resident_id"}
	s.equal(li.do("POST /api/passengers", mistyped, 422, "invalid_passenger")["field"], "document")
	id := li.do("POST /api/passengers", object{"name": "Fang", "document": "g765 4321"}, 201, "")["id"].(string)
	li.do("POST /api/passengers", object{"name": "Wang Fang", "document": "G7654321"}, 201, "")
	for query, document := range map[string]string{"": "G7****21", "?reveal=1": "G7654321"} {
		want := []object{{"id": id, "name": "Wang Fang", "document": document, "document_type": "passport"}}
		s.equal(fmt.Sprint(li.do("GET /api/passengers"+query, nil, 200, "")["passengers"]), fmt.Sprint(want))
	}
	wang.do("DELETE /api/passengers/"+id, nil, 404, "unknown_passenger")
	li.do("DELETE /api/passengers/"+id, nil, 204, "")
	s.equal(fmt.Sprint(li.do("GET /api/passengers", nil, 200, "")["passengers"]), "[]")
}

func racingNodes(s *site) {
	li, nodes := s.li(), []*site{s, s.otherNode()}
	var registered, saved atomic.Int64
	var racing sync.WaitGroup
	for i := range maxPassengers + 2 {
		racing.Go(func() {
			b := nodes[i%2].guest()
			form := object{"username": fmt.Sprint("wang", i%4), "password": password, "email": "wang@example.com"}
			if status, _ := b.send("POST /api/account", form); status == 201 {
				registered.Add(1)
			}
			b.cookie = li.cookie
			form = object{"name": "Fang", "document": fmt.Sprint("G0000", i)}
			if status, _ := b.send("POST /api/passengers", form); status == 201 {
				saved.Add(1)
			}
		})
	}
	racing.Wait()
	s.equal(registered.Load(), int64(4))
	s.equal(s.count("accounts"), 5)
	s.equal(s.count(byEmail.table), 2)
	s.equal(saved.Load(), int64(maxPassengers))
	s.equal(len(li.do("GET /api/passengers", nil, 200, "")["passengers"].([]any)), maxPassengers)
}

func onePartition(s *site) {
	hash := s.accounts.store.hash(byEmail, "li@example.com")
	for query, key := range map[string]any{
		accountQuery: "li", byEmail.query(): hash, byPhone.query(): hash, byDocument.query(): hash,
		deletionsQuery: hash,
	} {
		if touched := databasetest.Touches(s.T, s.db, query, key); touched != 1 {
			s.Errorf("%s touches %d", query, touched)
		}
	}
	s.equal(databasetest.Touches(s.T, s.db, `SELECT username FROM accounts WHERE personal = $1`, hash) == 1, false)
}
