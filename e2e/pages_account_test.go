package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
	"time"

	"github.com/stanchion/stanchion/internal/testenv"
	"github.com/stanchion/stanchion/internal/testenv/browser"
)

func TestAccountFromRegisteringToDeleting(t *testing.T) {
	tab := browser.Start(t)
	resetLinks := make(chan string, 8)
	inbox := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		message, _ := io.ReadAll(r.Body)
		if link := regexp.MustCompile(`/account/reset#[\w.-]+`).Find(message); link != nil {
			resetLinks <- string(link)
		}
	}))
	defer inbox.Close()
	secret := []string{"STANCHION_WEBHOOK_SECRET=webhook-secret-for-tests-0123456789ab"}
	address := testenv.FreeAddress(t)
	site := startWithEnv(t, secret, "booking", "--no-gateway", "--now", pagesNow, "--webhook", inbox.URL, "--listen", address, "--public-url", "http://"+address).URL

	s := newShopper(tab, t, site, "en", darkPhone)
	s.visit("/account/")
	s.reads("h1", "login.title")
	s.look("login")
	s.tap("a[href='/account/register']")
	s.types("username", "liwei")
	s.types("password", "correct horse")
	s.reads(".hint", "register.free")
	s.types("email", " Li@Example.com ")
	s.types("name", "Li Wei")
	s.types("document", "e1234 5678")
	s.look("register")
	s.tap("[type=submit]")

	s.sees(".facts", "E1*****78")
	s.types("name", "<i>Li</i> Wei")
	s.types("document", "E12345678")
	s.tap("#saved [type=submit]")
	s.sees(".rows", "E1*****78")
	s.look("account")
	s.tap("#edit")
	s.sees("dialog input", "li@example.com")
	s.types("phone", "+86 138 0013 8000")
	s.types("current_password", "correct horse")
	s.look("account-edit")
	s.tap("dialog [type=submit]")
	s.sees(".facts", "+86")

	s.visit("/plan")
	s.searches("Beijing", "Shanghai", pagesDate)
	s.tap(".offer[data-class=hard_sleeper]")
	s.sees("form .chip", "<i>Li</i> Wei")
	s.tap("form .chip")
	s.sees("input", "E12345678")
	s.tap("[name='passengers[0].berth'][value=upper]")
	s.look("sleeper-form")
	s.tap("#place")
	s.pays()
	s.reads(".ticket .place", "berth.upper")
	s.visit("/orders/?show=unpaid")
	s.reads("main", "orders.none")
	s.tap("a[href$='show=paid']")
	s.counts(".order-link", 1)
	s.look("orders")
	s.tap("a[href$='show=tickets']")
	s.counts(".car .seat.own", 1)
	s.look("my-tickets")

	s.visit("/account/")
	s.tap("#logout")
	s.tap("a[href='/account/forgot']")
	s.reads("h1", "reset.title")
	s.types("login", "li@example.com")
	s.tap("[type=submit]")
	s.reads(".outcome", "reset.sent")
	s.look("forgot")
	select {
	case link := <-resetLinks:
		s.visit(link)
	case <-time.After(testenv.Patience):
		t.Fatal("no reset link arrived")
	}
	s.types("password", "battery staple")
	s.tap("[type=submit]")
	s.tap("main a[href='/account/']")
	s.types("login", "+8613800138000")
	s.types("password", "correct horse")
	s.tap("[type=submit]")
	s.reads(".outcome", "problem.bad_login")
	s.types("password", "battery staple")
	s.tap("[type=submit]")

	s.tap("#delete")
	s.types("current_password", "battery staple")
	s.look("account-delete")
	s.tap("dialog .danger")
	s.reads("h1", "login.title")
	var name struct{ Free bool }
	if askJSON(t, "GET", site+"/api/usernames/liwei", nil, nil, &name); !name.Free {
		t.Error("the deleted account still has its name")
	}
}
