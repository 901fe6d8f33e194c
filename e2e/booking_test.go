package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
)

// railAnswer has the fields of the booking and gateway answers that these tests read.
type railAnswer struct {
	HTTP                                     int
	Code, Order, Token, State, Pass, Session string
	SessionID                                string    `json:"session_id"`
	PayURL                                   string    `json:"pay_url"`
	PayBy                                    time.Time `json:"pay_by"`
	IdleExpiresAt                            time.Time `json:"idle_expires_at"`
	Tickets                                  []struct{ Seats []struct{ Car, Seat any } }
	Trains                                   []struct {
		Ride    string
		Classes []struct{ Remaining int }
	}
}

// railCall takes headers as name and value. HTTP is zero if no whole answer came.
func railCall(method, url, body string, header ...string) (answer railAnswer) {
	request, _ := http.NewRequest(method, url, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return answer
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusSeeOther || json.NewDecoder(response.Body).Decode(&answer) == nil {
		answer.HTTP = response.StatusCode
	}
	return answer
}

// railTrain is the first train from Beijing to Shanghai in three days, with what is left in its cheapest class.
func railTrain(s *server) (ride string, remaining int) {
	day := time.Now().In(time.FixedZone("", 8*3600)).AddDate(0, 0, 3).Format(time.DateOnly)
	train := railCall("GET", s.URL+"/api/trains?from=VNP&to=AOH&date="+day, "").Trains[0]
	return train.Ride, train.Classes[0].Remaining
}

// railOrder orders one seat for passenger n, and asks again while the order is queued.
func railOrder(s *server, ride string, n int64, header ...string) railAnswer {
	body := fmt.Sprintf(`{"rides": [%q], "passengers": [{"name": "Li Wei", "document": "E%08d", "class": "second"}]}`,
		ride, n)
	header = append(header, "Idempotency-Key", uuid.NewSHA1(uuid.Nil, []byte(body)).String())
	for {
		if answer := railCall("POST", s.URL+"/api/orders", body, header...); answer.HTTP != http.StatusAccepted {
			return answer
		}
	}
}

func (o railAnswer) call(s *server, method, route string) railAnswer {
	return railCall(method, s.URL+"/api/orders/"+o.Order+route, "", "Order-Token", o.Token)
}

func (o railAnswer) payInSandbox(s *server) bool {
	page := o.call(s, "POST", "/pay")
	return page.HTTP == http.StatusOK && railCall("POST", page.PayURL, "").HTTP == http.StatusSeeOther
}

func TestBookingKeepsWhatItAcknowledgedThroughKill(t *testing.T) {
	t.Parallel()
	s := start(t, "booking", "--no-gateway")
	ride, seats := railTrain(s)
	var acknowledged sync.Map
	var next, paid atomic.Int64
	var buyers sync.WaitGroup
	for range 8 {
		buyers.Go(func() {
			for n := next.Add(1); n < int64(seats); n = next.Add(1) {
				o := railOrder(s, ride, n)
				if o.HTTP != http.StatusCreated {
					return
				}
				if n%3 == 0 && o.payInSandbox(s) {
					o.State = "paid"
					paid.Add(1)
				}
				acknowledged.Store(n, o)
			}
		})
	}
	s.Await("some payments", func() bool { return paid.Load() >= 15 })
	s.Kill()
	buyers.Wait()
	s.restart()

	// Every buyer asks again, whether they had an answer or not.
	sold := map[string]bool{}
	for n := int64(1); n <= min(next.Load(), int64(seats)); n++ {
		now := railOrder(s, ride, n)
		if now.HTTP != http.StatusCreated || sold[fmt.Sprint(now.Tickets)] {
			t.Fatalf("buyer %d got %+v, of seats %v", n, now, sold)
		}
		sold[fmt.Sprint(now.Tickets)] = true
		if value, ok := acknowledged.Load(n); ok {
			was := value.(railAnswer)
			if was.Order != now.Order || fmt.Sprint(was.Tickets) != fmt.Sprint(now.Tickets) ||
				was.State == "paid" && now.State != "paid" {
				t.Errorf("buyer %d had %+v, and now has %+v", n, was, now)
			}
		}
	}
	if _, left := railTrain(s); left != seats-len(sold) {
		t.Errorf("%d of %d seats are left after %d orders", left, seats, len(sold))
	}
}

func TestBookingExpiresAHoldAcrossARestart(t *testing.T) {
	t.Parallel()
	s := start(t, "booking", "--no-gateway", "--hold", "1s")
	ride, seats := railTrain(s)
	o := railOrder(s, ride, 1)
	s.restart("--hold", "1h")
	s.Await("the hold to expire", func() bool { return o.call(s, "GET", "").State == "expired" })
	if _, left := railTrain(s); left != seats || time.Now().Before(o.PayBy) {
		t.Errorf("%d of %d seats are left, at %v for a deadline of %v", left, seats, time.Now(), o.PayBy)
	}
}

func TestBookingGuardsItsDataFolder(t *testing.T) {
	t.Parallel()
	s := start(t, "booking", "--no-gateway")
	refused := func(want string) {
		t.Helper()
		output, code := runToEnd(t, nil, "booking", "--no-gateway", "--data", s.Data,
			"--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0")
		if code == 0 || !strings.Contains(output, want) {
			t.Fatalf("exit code %d and %q, want a refusal with %q", code, output, want)
		}
	}
	refused("is in use by another booking process")
	ride, _ := railTrain(s)
	file := filepath.Join(s.Data, "booking.db")
	rewrite := func(path string, change func([]byte) []byte) {
		content, err := os.ReadFile(path)
		if err != nil || os.WriteFile(path, change(content), 0o600) != nil {
			t.Fatalf("cannot rewrite %s: %v", path, err)
		}
	}

	whole, mark := railOrder(s, ride, 1), filepath.Join(s.Data, "ledger.mark")
	var markBefore []byte
	rewrite(mark, func(text []byte) []byte { markBefore = text; return text })
	torn := railOrder(s, ride, 2)
	s.Kill()
	rewrite(mark, func([]byte) []byte { return markBefore }) // A commit that a crash tears never gets to the mark.
	rewrite(file+"-wal", func(log []byte) []byte { return log[:len(log)-100] })
	s.restart()
	if first, last := whole.call(s, "GET", ""), torn.call(s, "GET", ""); first.State != "held" ||
		last.Code != "unknown_order" {
		t.Fatalf("after the last commit was torn: %+v and %+v", first, last)
	}

	if code := s.Terminate(); code != 0 {
		t.Fatalf("exit code %d after SIGTERM", code)
	}
	rewrite(file, func(database []byte) []byte { return bytes.ReplaceAll(database, []byte("held"), []byte("paid")) })
	refused(file + ": row 2: it is damaged")
}

func TestBookingWorksWithTheGateway(t *testing.T) {
	t.Parallel()
	gateway := start(t, "gateway", "--windows", "1", "--session-idle", "2m")
	fleet := filepath.Join(t.TempDir(), "fleet.toml")
	oneSeat := "currency = 'CNY'\nclasses.second.per_km = 46\ntrains = [{numbers = ['G1'], " +
		"cars = [{class = 'second', count = 1, rows = 1, layout = 'A'}]}]"
	if err := os.WriteFile(fleet, []byte(oneSeat), 0o600); err != nil {
		t.Fatal(err)
	}
	s := start(t, "booking", "--gateway", gateway.AdminURL, "--fleet", fleet)
	ride, _ := railTrain(s)
	visitor := railCall("POST", gateway.URL+"/_stanchion/rooms/main/join", "")
	for pass, code := range map[string]string{"": "no_pass", visitor.Pass + "A": "bad_pass"} {
		if got := railOrder(s, ride, 1, "Stanchion-Pass", pass); got.HTTP != http.StatusUnauthorized ||
			got.Code != code {
			t.Fatalf("got %+v, want %s", got, code)
		}
	}
	o := railOrder(s, ride, 1, "Stanchion-Pass", visitor.Pass)
	if o.State != "held" {
		t.Fatalf("with a pass: %+v", o)
	}
	session := func() railAnswer {
		return railCall("GET", gateway.AdminURL+"/v1/sessions/"+visitor.SessionID,
			"", "Authorization", "Bearer "+adapterToken)
	}
	o.call(s, "POST", "/pay")
	s.Await("the session to last as long as the hold", func() bool {
		return session().IdleExpiresAt.After(o.PayBy.Add(-2 * time.Second))
	})
	if !o.payInSandbox(s) {
		t.Fatal("the payment failed")
	}
	s.Await("the session to finish", func() bool {
		status := session().HTTP
		return status == http.StatusNotFound || status == http.StatusGone
	})

	s.Await("the board to show the train as sold out", func() bool {
		response, err := http.Get(gateway.URL + "/_stanchion/rooms/main/notice")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		var notice struct {
			Board struct{ Items []map[string]any }
		}
		err = json.NewDecoder(response.Body).Decode(&notice)
		items := notice.Board.Items
		return err == nil && len(items) > 1 && items[0]["sold_out"] == true && items[1]["sold_out"] == false
	})
}
