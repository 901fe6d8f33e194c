package e2e

import "testing"

func accountLifetime(t *testing.T, site bookingSite) {
	s := newShopper(site.chromium, t, site.URL, "en", darkPhone)
	s.visit("/account/")
	s.reads("h1", "login.title")
	s.look("login")
	s.tap("a[href='/account/register']")
	s.types("username", "liwei")
	s.types("password", "correct horse")
	s.reads(".hint", "register.free")
	s.types("email", " Li@Example.com ")
	s.types("name", "Li Wei")
	s.types("document", "g5555 5678")
	s.look("register")
	s.tap("[type=submit]")

	s.sees(".facts", "G5*****78")
	s.reads("main", "account.no_reset")
	s.types("name", "Li Wie")
	s.types("document", "G55555687")
	s.tap("#saved > form [type=submit]")
	s.sees(".rows", "G5*****87")
	s.tap(".rows .edit")
	s.sees("dialog input", "G55555687")
	s.types("name", "<i>Li</i> Wei")
	s.types("document", "G55555678")
	s.look("passenger-edit")
	s.tap("dialog [type=submit]")
	s.sees(".rows", "G5*****78")
	s.counts(".rows li", 1)
	s.look("account")

	// The link proves nothing until the account's owner has logged in.
	onPhone := newShopper(site.chromium, t, site.URL, "en", darkPhone)
	onPhone.opens(site.inbox, "li@example.com", "/account/confirm#")
	onPhone.reads("main", "confirm.log_in")
	onPhone.look("confirm-login")
	onPhone.logsIn("liwei", "correct horse")
	onPhone.reads("main", "confirm.done_text")
	s.reloads()
	s.counts("#edit", 1)
	s.counts("#confirm-email", 0)
	s.lacks("account.no_reset")
	s.tap("#edit")
	s.sees("dialog input", "li@example.com")
	s.types("phone", "+86 138 0013 8000")
	s.types("current_password", "correct horse")
	s.look("account-edit")
	s.tap("dialog [type=submit]")
	s.sees(".facts", "+86")
	s.tap("#confirm-phone")
	s.reads("main", "confirm.sent")
	s.opens(site.inbox, "+8613800138000", "/account/confirm#")
	s.reads("main", "confirm.done_text")

	s.visit("/plan")
	s.searches("Beijing", "Shanghai", "2026-03-04")
	s.tap(".offer[data-class=hard_sleeper]")
	s.sees("form .chip", "<i>Li</i> Wei")
	s.tap("form .chip")
	s.sees("input", "G55555678")
	s.tap("[name='passengers[0].berth'][value=upper]")
	s.names(1, "Li Na", "G44445678")
	s.picks("passengers[1].class", "standing")
	s.look("mixed-form")
	s.tap("#place")
	s.pays()
	s.reads(".ticket .place", "berth.upper")
	s.reads(".ticket .place", "class.standing")
	s.visit("/orders/?show=unpaid")
	s.reads("main", "orders.none")
	s.tap("a[href$='show=paid']")
	s.counts(".order-link", 1)
	s.look("orders")
	s.tap("a[href$='show=tickets']")
	s.counts(".car .seat.own", 1)

	// A ticket that someone else bought shows only once its claim code has been handed on.
	gift := site.holdFor(t, "G55555678", "2026-03-08", "VNP", "AOH", "")
	var checkout struct {
		URL string `json:"pay_url"`
	}
	token := map[string]string{"Order-Token": gift.Token}
	askJSON(t, "POST", site.URL+"/api/orders/"+gift.Order+"/pay", token, nil, &checkout)
	askJSON(t, "POST", checkout.URL, nil, nil, nil)
	var paid struct {
		Tickets []struct {
			Code string `json:"claim_code"`
		}
	}
	askJSON(t, "GET", site.URL+"/api/orders/"+gift.Order, map[string]string{"Order-Token": gift.Token}, nil, &paid)
	s.types("claim_code", paid.Tickets[0].Code)
	s.tap("main [type=submit]")
	s.counts(".car .seat.own", 2)
	s.look("my-tickets")

	s.visit("/account/")
	s.tap("#logout")
	s.tap("a[href='/account/forgot']")
	s.reads("h1", "reset.title")
	s.types("login", "li@example.com")
	s.tap("[type=submit]")
	s.reads(".outcome", "reset.sent")
	s.opens(site.inbox, "li@example.com", "/account/reset#")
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
	s.reads("dialog", "delete.paid_text")
	s.sees("dialog [name=link]", site.URL+"/orders/")
	s.look("account-delete")
	s.tap("dialog .danger")
	s.reads("h1", "login.title")
	var name struct{ Free bool }
	if askJSON(t, "GET", site.URL+"/api/usernames/liwei", nil, nil, &name); !name.Free {
		t.Error("the deleted account still has its name")
	}
	s.visit("/orders/")
	s.tap(".order-link")
	s.has("paid")
	s.look("after-deletion")
}
