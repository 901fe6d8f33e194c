package e2e

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/internal/testenv"
	"github.com/stanchion/stanchion/internal/testenv/browser"
)

const pagesNow = "2026-03-01T04:00:00Z"

// pagesFleet gives train G1, the first of each day, only two seats.
const pagesFleet = `currency = "CNY"
[classes]
first = { per_km = 77 }
second = { per_km = 46 }
hard_seat = { per_km = 15 }
hard_sleeper = { per_km = 27, levels = ["lower", "middle", "upper"] }
[[trains]]
numbers = ["G1"]
cars = [{ class = "second", count = 1, rows = 1, layout = "AB" }]
[[trains]]
numbers = ["G*"]
cars = [
  { class = "first", count = 1, rows = 14, layout = "AC DF" },
  { class = "second", count = 2, rows = 18, layout = "ABC DF" },
]
[[trains]]
cars = [
  { class = "hard_sleeper", count = 2, rows = 11, layout = "AB" },
  { class = "hard_seat", count = 1, rows = 22, layout = "ABC DF" },
]
standing = 20
`

// bookingSite is a booking backend with no line before it. Those who share it travel on different days.
type bookingSite struct {
	*server
	chromium   context.Context
	resetLinks chan string
}

// Chromium and the servers are dear, so the scenarios share them.
func TestBookingPages(t *testing.T) {
	t.Parallel()
	site := startBookingSite(t, browser.Start(t))
	for name, scenario := range map[string]func(*testing.T, bookingSite){
		"ThirdVisitorWaitsThenBuysTwoAdjacentSeats": thirdVisitorBuys,
		"OrderFilledInWhileInLineIsNeverLost":       orderIsFilledInWhileInLine,
		"SeatChangeThenWaitlist":                    seatChangeThenWaitlist,
		"TransferByKeyboardThenARefund":             transferThenRefund,
		"AccountFromRegisteringToDeleting":          accountLifetime,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, site)
		})
	}
}

func startBookingSite(t *testing.T, chromium context.Context) bookingSite {
	t.Helper()
	site := bookingSite{chromium: chromium, resetLinks: make(chan string, 8)}
	inbox := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		message, _ := io.ReadAll(r.Body)
		if link := regexp.MustCompile(`/account/reset#[^"\\\s]+`).Find(message); link != nil {
			site.resetLinks <- string(link)
		}
	}))
	t.Cleanup(inbox.Close)
	fleet, address := filepath.Join(t.TempDir(), "fleet.toml"), testenv.FreeAddress(t)
	if err := os.WriteFile(fleet, []byte(pagesFleet), 0o600); err != nil {
		t.Fatal(err)
	}
	env := []string{"STANCHION_WEBHOOK_SECRET=webhook-secret-for-tests-0123456789ab"}
	site.server = startWithEnv(t, env, "booking", "--no-gateway",
		"--now", pagesNow, "--fleet", fleet, "--webhook", inbox.URL,
		"--listen", address, "--public-url", "http://"+address)
	return site
}

type guestOrder struct{ Order, Token string }

// holdFor has a guest hold a second-class seat, with a letter or "", on the first train of the day between
// two stations.
func (o bookingSite) holdFor(t *testing.T, document, date, from, to, letter string) (held guestOrder) {
	t.Helper()
	var found struct {
		Trains []struct{ Ride, Number string }
	}
	askJSON(t, "GET", o.URL+"/api/trains?from="+from+"&to="+to+"&date="+date, nil, nil, &found)
	for _, train := range found.Trains {
		if train.Number == "G1" {
			passenger := map[string]string{
				"name": "Wang Fang", "document": document, "class": "second", "seat_letter": letter,
			}
			body := map[string]any{"rides": []string{train.Ride}, "passengers": []any{passenger}}
			askJSON(t, "POST", o.URL+"/api/orders", map[string]string{"Idempotency-Key": uuid.NewString()}, body, &held)
			break
		}
	}
	testenv.Eventually(t, "a seat on G1 from "+from+" to "+to, func() bool {
		var order struct{ State string }
		askJSON(t, "GET", o.URL+"/api/orders/"+held.Order, map[string]string{"Order-Token": held.Token}, nil, &order)
		return order.State == "held"
	})
	return held
}
