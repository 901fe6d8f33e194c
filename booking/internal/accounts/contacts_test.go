package accounts

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/database/databasetest"
	"github.com/stanchion/stanchion/booking/internal/outbox"
	"github.com/stanchion/stanchion/internal/testenv"
)

const (
	waitingMessages = "outbox WHERE personal IS NOT NULL"
	resetMessages   = "outbox WHERE id LIKE 'reset-%'"
)

// deliver runs the outbox until it is empty, and returns what it sent.
func (s *site) deliver() (sent []outbox.Message) {
	ctx, stop := context.WithCancel(s.Context())
	var running sync.WaitGroup
	running.Go(func() { s.accounts.config.Outbox.Run(ctx) })
	testenv.Eventually(s.T, "an empty outbox", func() bool { return s.count(waitingMessages) == 0 })
	stop()
	running.Wait()
	for len(s.messages) > 0 {
		sent = append(sent, <-s.messages)
	}
	return sent
}

// linkToken delivers the one message that is waiting, and reads the token in its link.
func (s *site) linkToken(to, page string) string {
	s.Helper()
	sent := s.deliver()
	if len(sent) != 1 || sent[0].To != to {
		s.Fatalf("sent %+v, want one message to %s", sent, to)
	}
	token, ok := strings.CutPrefix(sent[0].Link, "https://rail.test/account/"+page+"#")
	s.equal(ok, true)
	return token
}

func (b *browser) confirm(address string) *browser {
	b.Helper()
	b.do("POST /api/account/confirm", object{"token": b.linkToken(address, "confirm")}, 200, "")
	return b
}

func (b *browser) change(field, value string) object {
	b.Helper()
	return b.do("PATCH /api/account", object{"current_password": password, field: value}, 200, "")
}

func (s *site) prove(username string) {
	s.guest().do("PUT /v1/accounts/"+username+"/document", object{"document": "E12345678"}, 200, "")
}

func unconfirmedResetsNothing(s *site) {
	li, stranger := s.li(), s.register("stranger")
	link := object{"token": s.linkToken("li@example.com", "confirm")}
	s.guest().do("POST /api/account/confirm", link, 401, "login_required")
	stranger.do("POST /api/account/confirm", link, 403, "bad_confirmation")
	stranger.do("POST /api/password/forgot", object{"login": "li@example.com"}, 204, "")
	s.equal(s.count(resetMessages), 0)

	s.now = s.now.Add(confirmationLifetime)
	li.do("POST /api/account/confirm", link, 403, "bad_confirmation")
	s.now = s.now.Add(-confirmationLifetime)
	shown := li.do("POST /api/account/confirm", link, 200, "")
	s.equal(fmt.Sprint(shown["email_confirmed"], shown["phone_confirmed"], shown["can_reset"]), "true false true")
	li.do("POST /api/account/confirm", link, 403, "bad_confirmation")
	s.resetToken("li")

	s.equal(li.change("email", "wei@example.com")["can_reset"], false)
	link = object{"token": s.linkToken("wei@example.com", "confirm")}
	li.change("email", "typo@example.com")
	li.do("POST /api/account/confirm", link, 403, "bad_confirmation")
}

func typingBlocksNobody(s *site) {
	for range maxDeletions {
		s.li().do("DELETE /api/account", object{"current_password": password}, 204, "")
	}
	s.now = s.now.Add(throttleWindow)
	stranger, owner := s.li(), s.guest()
	strangersLink := object{"token": s.linkToken("li@example.com", "confirm")}
	owner.do("POST /api/account", object{
		"username": "owner", "password": password,
		"email": "li@example.com", "phone": "13800138000", "document": "E12345678",
	}, 201, "")
	owner.confirm("li@example.com")
	s.equal(s.logIn("li@example.com", password, 200, "").who(), owner.who())
	s.equal(stranger.do("GET /api/account", nil, 200, "")["email"], nil)
	stranger.do("POST /api/account/confirm", strangersLink, 403, "bad_confirmation")
	stranger.do("PATCH /api/account", object{"current_password": password, "email": "li@example.com"}, 409, "taken")

	third := s.register("third")
	third.change("phone", "13800138000")
	thirdsLink := object{"token": s.linkToken("+8613800138000", "confirm")}
	owner.do("POST /api/account/confirm/send", object{"field": "phone"}, 204, "")
	owner.confirm("+8613800138000")
	third.do("POST /api/account/confirm", thirdsLink, 409, "taken")
	third.do("DELETE /api/account", object{"current_password": password}, 204, "")
	s.equal(s.logIn("13800138000", password, 200, "").who(), owner.who())
}

func confirmationsAreLimited(s *site) {
	const send = "POST /api/account/confirm/send"
	li, wang := s.li().confirm("li@example.com"), s.register("wang")
	li.do(send, object{"field": "email"}, 409, "already_confirmed")
	wang.do(send, object{"field": "email"}, 422, "invalid_account")
	for range maxConfirmations - 1 {
		li.do(send, object{"field": "phone"}, 204, "")
	}
	li.do(send, object{"field": "phone"}, 429, "throttled")
	wang.change("phone", "13800138000")
	wang.do(send, object{"field": "phone"}, 429, "throttled")
	s.equal(len(s.deliver()), maxConfirmations)
	s.accounts.config.PublicURL = ""
	li.do(send, object{"field": "phone"}, 503, "confirm_unavailable")
}

func earlierAccountsWork(s *site) {
	const phone = "+4402079460000" // Its numbering plan has no 0 there.
	hash, err := s.accounts.cost.hashNew(password)
	s.must(err)
	row := fmt.Sprintf(`{"username":"li","email":"li@example.com","phone":%q,"id":7,"password":%q}`, phone, hash)
	_, err = s.db.ExecContext(s.Context(), `INSERT INTO accounts VALUES ('li', 0, $1)`,
		s.accounts.config.Vault.Seal([]byte(row)))
	s.must(err)
	for table, key := range map[string][]byte{
		byEmail.table: s.accounts.store.hash(byEmail, "li@example.com"),
		byPhone.table: s.accounts.store.hash(byPhone, phone),
	} {
		_, err = s.db.ExecContext(s.Context(), `INSERT INTO `+table+` VALUES ($1, 'li')`, key)
		s.must(err)
	}
	li := s.logIn("+44 020 7946 0000", password, 200, "")
	s.equal(li.change("name", "Li Wei")["can_reset"], true)
	s.equal(li.do("GET /api/account?reveal=true", nil, 200, "")["phone"], phone)
	reset := object{"token": s.resetToken("li@example.com"), "password": "another horse"}

	owner := s.register("owner")
	owner.change("email", "li@example.com")
	owner.confirm("li@example.com")
	owner.do("POST /api/password/reset", reset, 403, "bad_reset")
	s.logIn("li", password, 200, "")
}

func messagesFollow(s *site) {
	li := s.li()
	news := func(id, to string) {
		message := outbox.Message{ID: id, Kind: outbox.Confirmed, To: to, Account: li.who().Account}
		s.must(s.accounts.config.Outbox.Add(s.Context(), message))
	}
	delivered := func() string {
		to := map[string]string{}
		for _, message := range s.deliver() {
			kind, _, _ := strings.Cut(message.ID, "-")
			to[kind] += message.To
		}
		return fmt.Sprint(to)
	}
	news("waiting", "li@example.com")
	li.change("email", "wei@example.com")
	news("later", "li@example.com")
	news("typed", "aunt@example.com")
	s.equal(delivered(),
		"map[confirm:wei@example.com later:wei@example.com typed:aunt@example.com waiting:wei@example.com]")
	li.change("email", "")
	news("byphone", "li@example.com")
	s.equal(delivered(), "map[byphone:+8613800138000]")
	li.change("phone", "")
	news("dropped", "wei@example.com")
	s.equal(delivered(), "map[]")
}

func logOutWithoutDatabase(s *site) {
	li := s.li()
	closed := databasetest.Open(s.T, database.Config{Dir: s.TempDir()})
	s.must(closed.Close())
	s.accounts.store.db = closed
	li.do("POST /api/logout", nil, 503, "unavailable")
	s.equal(li.cookie.MaxAge, -1)
}

func passengersAreEdited(s *site) {
	li := s.li()
	li.do("POST /api/passengers", object{"name": "Wang Lei", "document": "G1111111"}, 201, "")
	form := li.do("POST /api/passengers", object{
		"name": "Fnag", "document": "G7654321", "document_type": "other",
	}, 201, "")
	edit := fmt.Sprint("PUT /api/passengers/", form["id"])
	saved := func() string {
		second := li.do("GET /api/passengers?reveal=true", nil, 200, "")["passengers"].([]any)[1].(object)
		return fmt.Sprintln(second["id"] == form["id"], second["name"], second["document"], second["document_type"])
	}
	form["name"] = "Fang"
	li.do(edit, form, 200, "")
	s.equal(saved(), "true Fang G7654321 other\n")
	li.do(edit, object{"name": "Fang", "document": "g765 4322"}, 200, "")
	li.do(edit, object{"name": "Fang", "document": "G1111111"}, 409, "taken")
	li.do(edit, object{"name": "", "document": "G2222222"}, 422, "invalid_passenger")
	s.register("wang").do(edit, form, 404, "unknown_passenger")
	s.equal(saved(), "true Fang G7654322 other\n")
}
