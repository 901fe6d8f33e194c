package accounts

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
)

func anySpellingLogsIn(s *site) {
	li := s.li()
	s.equal(li.who(), Holder{
		Account: li.who().Account, Contact: "li@example.com", Document: s.accounts.config.Vault.Document("E12345678"),
	})
	s.equal(li.cookie.HttpOnly && li.cookie.Secure && li.cookie.SameSite == http.SameSiteLaxMode, true)
	for _, login := range []string{"li", "ＬＩ ", "LI@example.com", "13800138000", "＋86 138-0013-8000"} {
		s.equal(s.otherNode().logIn(login, password, 200, "").who(), li.who())
	}
	found, err := s.accounts.Find(s.Context(), "LI@example.com")
	s.must(err)
	s.equal(found, li.who().Account)
	for _, login := range []string{"wang", "wang@example.com", "13900139000", "", "li' OR '1'='1", "li\x00"} {
		s.logIn(login, password, 401, "bad_login")
	}
	s.equal(s.logIn("li", "wrong horse", 401, "bad_login").who(), Holder{})
}

func loginsEnd(s *site) {
	first, second := s.li(), s.logIn("li", password, 200, "")
	copied := first.cookie
	first.do("POST /api/logout", nil, 204, "")
	s.equal(first.cookie.MaxAge, -1)
	for _, value := range []string{
		copied.Value, "li~", "li", "~", "wang" + strings.TrimPrefix(second.cookie.Value, "li"),
	} {
		first.cookie.Value = value
		first.do("GET /api/account", nil, 401, "login_required")
	}
	third := s.logIn("li", password, 200, "")
	second.do("PATCH /api/account", object{"current_password": password, "password": "another horse"}, 200, "")
	third.do("GET /api/account", nil, 401, "login_required")
	second.do("GET /api/account", nil, 200, "")
	s.now = s.now.Add(loginLifetime)
	second.do("GET /api/account", nil, 401, "login_required")
}

func guessesAreThrottled(s *site) {
	li := s.li()
	s.register("wang")
	for i := range maxAttempts - 1 {
		s.logIn([]string{"li", "li@example.com", "13800138000"}[i%3], "guess", 401, "bad_login")
	}
	li.do("DELETE /api/account", object{"current_password": "guess"}, 403, "wrong_password")
	s.logIn("li", password, 429, "throttled")
	s.logIn("wang", password, 200, "")
	li.do("GET /api/account", nil, 200, "")
	s.now = s.now.Add(throttleWindow)
	s.logIn("li", password, 200, "")
	s.equal(len(s.accounts.attempts.windows), 0)
}

func floodIsTurnedAway(s *site) {
	li, inside := s.li(), s.accounts.passwordWork.inside
	for range cap(inside) {
		inside <- struct{}{}
	}
	s.logIn("li", password, 503, "busy")
	s.guest().do("POST /api/account", object{"username": "wang", "password": password}, 503, "busy")
	s.equal(li.who().Contact, "li@example.com")
	<-inside
	s.logIn("li", password, 200, "")
}

func TestWorkLimitRunsOnlyItsTurnsAtOnce(t *testing.T) {
	g := newWorkLimit()
	for range cap(g.running) {
		g.running <- struct{}{}
	}
	gone, leave := context.WithCancel(t.Context())
	leave()
	limited := g.limit(func(*call) (any, error) { return nil, errors.New("it ran") })
	_, err := limited(&call{Request: new(http.Request).WithContext(gone)})
	if !errors.Is(err, context.Canceled) || len(g.inside) != 0 {
		t.Errorf("%v, with %d inside", err, len(g.inside))
	}
}

func crossOriginIsRefused(s *site) {
	li := s.li()
	for _, header := range []http.Header{
		{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"https://other.test"}},
	} {
		li.header = header
		li.do("POST /api/logout", nil, 403, "cross_origin")
		li.do("POST /api/login", object{"login": "li", "password": password}, 403, "cross_origin")
		_, err := s.accounts.Who(li.request("POST /api/orders/1/refund", nil))
		s.equal(err, error(errCrossOrigin))
	}
	li.header = http.Header{"Origin": {"https://rail.test"}}
	li.do("POST /api/logout", nil, 204, "")
}

// resetToken asks for a link and reads it from the message that is delivered.
func (s *site) resetToken(login string) string {
	s.guest().do("POST /api/password/forgot", object{"login": login}, 204, "")
	return s.linkToken("li@example.com", "reset")
}

func resetWorksOnce(s *site) {
	li, guest := s.li().confirm("li@example.com"), s.guest()
	guest.do("POST /api/password/forgot", object{"login": "nobody"}, 204, "")
	s.equal(s.count(resetMessages), 0)
	for range maxAttempts {
		s.logIn("li", "guess", 401, "bad_login")
	}
	token := s.resetToken("138 0013 8000")
	guest.do("POST /api/password/reset", object{
		"token": li.cookie.Value, "password": "another horse",
	}, 403, "bad_reset")
	guest.do("POST /api/password/reset", object{"token": token, "password": "short"}, 422, "invalid_account")
	guest.do("POST /api/password/reset", object{"token": token, "password": "another horse"}, 204, "")
	guest.do("POST /api/password/reset", object{"token": token, "password": "a third horse"}, 403, "bad_reset")
	s.equal(li.who(), Holder{Lapsed: true})
	s.logIn("li", password, 401, "bad_login")
	s.logIn("li", "another horse", 200, "")
	for range 2 * maxResets {
		guest.do("POST /api/password/forgot", object{"login": "li"}, 204, "")
	}
	s.equal(s.count(resetMessages), maxResets)
}

func resetLapses(s *site) {
	li := s.li().confirm("li@example.com")
	reset := object{"token": s.resetToken("li"), "password": "another horse"}
	s.now = s.now.Add(resetLifetime)
	li.do("POST /api/password/reset", reset, 403, "bad_reset")
	s.now = s.now.Add(-resetLifetime)
	li.do("PATCH /api/account", object{"current_password": password, "email": "wei@example.com"}, 200, "")
	li.do("POST /api/password/reset", reset, 403, "bad_reset")
	s.accounts.config.PublicURL = ""
	li.do("POST /api/password/forgot", object{"login": "li"}, 503, "reset_unavailable")
}

func TestPasswordsAreArgon2id(t *testing.T) {
	hash, err := passwordCost.hashNew("café au lait")
	if err != nil || !strings.HasPrefix(hash, "$argon2id$v=19$m=19456,t=2,p=1$") {
		t.Fatal(hash, err)
	}
	if !passwordMatches(hash, "cafe\u0301 au lait") || passwordMatches(hash, "Café au lait") {
		t.Error("it matches the wrong spellings")
	}
}

func FuzzToken(f *testing.F) {
	f.Add("li~ABC")
	f.Add("~")
	f.Add("LI\x00~\xff")
	f.Fuzz(func(t *testing.T, token string) {
		if owner := tokenOwner(token); strings.Trim(owner, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
			t.Errorf("%q would look up %q", token, owner)
		}
	})
}
