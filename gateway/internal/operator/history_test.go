package operator

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/room/state"
)

// csvTotals adds up the joins and admissions of an export, as a spreadsheet would.
func (g *gateway) csvTotals(sale string) (totals [2]int) {
	g.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(g.get(mainRoom + "/history?format=csv&sale=" + sale))).ReadAll()
	must(g.t, err)
	for _, row := range rows[1:] {
		for i, column := range []string{"joined", "admitted"} {
			count, _ := strconv.Atoi(row[slices.Index(rows[0], column)]) // A change leaves it empty.
			totals[i] += count
		}
	}
	return totals
}

// checkTotals compares the counts of a sale, or of the room if sale is empty, with its history in both formats.
func (g *gateway) checkTotals(sale string) {
	g.t.Helper()
	path := mainRoom
	if sale != "" {
		path += "/sales/" + sale
	}
	live := decode[map[string]any](g.t, g.get(path))
	past := decode[map[string]any](g.t, g.get(mainRoom+"/history?limit=1&sale="+sale))
	want := fmt.Sprint([]any{live["joined_total"], live["admitted_total"]})
	if got := fmt.Sprint(g.csvTotals(sale)); got != want {
		g.t.Fatalf("the CSV of %q has %s, and its counts are %s", sale, got, want)
	}
	if got := fmt.Sprint([]any{past["joined"], past["admitted"]}); got != want {
		g.t.Fatalf("the history of %q has %s, and its counts are %s", sale, got, want)
	}
}

func (g *gateway) joinMany(n int) {
	g.t.Helper()
	for range n {
		g.join("")
	}
}

func TestASalesHistoryHasItsOpeningRushAndNothingFromBefore(t *testing.T) {
	g := newGateway(t)
	g.schedule("friday", time.Minute, `,"draw":false,"windows":9,"entries_open_at":"`+g.in(time.Minute)+`"`)
	g.joinMany(2)
	g.pass(59 * time.Second)
	g.millis.Add(1000) // The rush comes before the tick that ends the minute.
	g.joinMany(36)
	g.pass(time.Second)
	g.joinMany(264)
	g.pass(time.Minute)
	if joined := g.csvTotals("friday")[0]; joined < 300 {
		t.Errorf("the CSV has %d joins of 300", joined)
	}
	g.checkTotals("friday")
	g.checkTotals("")
	if rows := strings.Count(g.get(mainRoom+"/history?sale=friday"), `"waiting"`); rows != 1 {
		t.Errorf("the sale's first minute has %d rows", rows)
	}
}

func TestHistoryShowsTheMinuteInProgress(t *testing.T) {
	g := newGateway(t)
	g.joinMany(3)
	end := `"at":"` + g.in(time.Minute)
	expect(t, g.get(mainRoom+"/history"), end, `"joined":3,"admitted":2`, `"partial":true`)
	g.pass(time.Minute)
	past := g.get(mainRoom + "/history")
	if expect(t, past, end, `"joined":3,"admitted":2`); strings.Contains(past, "partial") {
		t.Errorf("after the minute: %s", past)
	}
}

func TestCountsHistoryAndExportAgreeThroughSalesRestartsAndOutages(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	a := newGateway(t)
	a.another()
	sales, running := []string{""}, false
	for step := range 40 {
		g := a.gateways[random.IntN(len(a.gateways))]
		g.joinMany(random.IntN(4))
		switch random.IntN(6) {
		case 0, 1:
			if running = !running; running {
				sales = append(sales, fmt.Sprint("sale-", step))
				g.schedule(sales[len(sales)-1], 0, `,"draw":false`)
			} else {
				g.admin(http.StatusNoContent, http.MethodDelete, mainRoom+"/sales/"+sales[len(sales)-1], "")
			}
		case 2: // All stop, and others start a minute later.
			a.gateways = nil
			a.millis.Add(time.Minute.Milliseconds())
			a.another()
			g = a.another()
		case 3:
			a.down = true
			a.pass(40 * time.Second)
			a.down = false
			a.pass(time.Second)
		default:
			a.pass(25 * time.Second)
		}
		g.checkTotals("")
		g.checkTotals(sales[random.IntN(len(sales))])
	}
	a.pass(time.Minute)
	for _, sale := range sales {
		a.another().checkTotals(sale)
	}
}

func TestHistoryAndHealthGoOnAfterTheRoomsTimeIsSetBack(t *testing.T) {
	const ahead = 365 * 24 * time.Hour
	g := newGateway(t)
	g.millis.Add(ahead.Milliseconds())
	g.joinMany(2)
	g.pass(time.Minute)
	must(t, g.room.Propose("clock", &state.SetBack{To: g.millis.Add(-ahead.Milliseconds())}))
	g.pass(time.Second)
	g.joinMany(3)
	g.room.Origin.Observe(time.Millisecond, false)
	end := `"at":"` + g.in(time.Minute-time.Second)
	g.pass(5 * time.Second)
	if health := g.room.Origin.Health(); health.Requests != 1 {
		t.Errorf("the origin's health is %+v", health)
	}
	g.pass(time.Minute)
	past := g.get(mainRoom + "/history")
	if expect(t, past, end, `"joined":3,`); strings.Contains(past, "partial") {
		t.Errorf("after the minute: %s", past)
	}
	g.checkTotals("")
}
