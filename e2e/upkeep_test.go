package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/internal/testenv"
)

// member is a passenger with an account, who follows the backend from one installation to the next.
type member struct {
	t      *testing.T
	client *http.Client
	at     *server
	// orders is the list of their orders as they last saw it.
	orders string
}

func newMember(t *testing.T, at *server) *member {
	jar, _ := cookiejar.New(nil)
	m := &member{t: t, client: &http.Client{Jar: jar}, at: at}
	m.call("POST /api/account",
		`{"username": "li", "password": "correct horse", "email": "li@example.com", "document": "E12345678"}`, 201, nil)
	return m
}

func (m *member) call(route, body string, status int, into any) string {
	m.t.Helper()
	method, address, _ := strings.Cut(route, " ")
	if strings.HasPrefix(address, "/") {
		address = m.at.URL + address
	}
	request, _ := http.NewRequest(method, address, strings.NewReader(body))
	request.Header.Set("Idempotency-Key", uuid.NewString())
	request.Header.Set("Authorization", "Bearer "+adminToken)
	response, err := m.client.Do(request)
	if err != nil {
		m.t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	queued := status == http.StatusCreated && response.StatusCode == http.StatusAccepted
	if (response.StatusCode != status && !queued) || (into != nil && json.Unmarshal(text, into) != nil) {
		m.t.Fatalf("%s: got %d %s, want %d", route, response.StatusCode, text, status)
	}
	return string(text)
}

// buy orders and pays for a ticket on the first train, and returns the order's number.
func (m *member) buy(document string) string {
	m.t.Helper()
	var from, to struct{ Stations []struct{ ID string } }
	m.call("GET /api/stations?q=beijing+south", "", 200, &from)
	m.call("GET /api/stations?q=hongqiao", "", 200, &to)
	var found struct{ Trains []struct{ Ride string } }
	m.call(fmt.Sprintf("GET /api/trains?from=%s&to=%s&date=%s", from.Stations[0].ID,
		to.Stations[0].ID, time.Now().AddDate(0, 0, 5).Format(time.DateOnly)), "", 200, &found)
	var placed struct {
		Order  string
		PayURL string `json:"pay_url"`
	}
	m.call("POST /api/orders",
		fmt.Sprintf(`{"rides": [%q], "passengers": [{"name": "Li Wei", "document": %q, "class": "second"}]}`,
			found.Trains[0].Ride, document), 201, &placed)
	testenv.Eventually(m.t, "the hold", func() bool {
		return strings.Contains(m.call("GET /api/orders", "", 200, nil), placed.Order)
	})
	m.call("POST /api/orders/"+placed.Order+"/pay", "", 200, &placed)
	m.call("POST "+placed.PayURL, "", 200, nil)
	if m.orders = m.call("GET /api/orders", "", 200, nil); !strings.Contains(m.orders, `"E1*****78"`) ||
		strings.Contains(m.orders, `"held"`) {
		m.t.Fatalf("after paying: %s", m.orders)
	}
	return placed.Order
}

// findsAllAt checks that a backend knows the member's cookie, orders and, by its keyed hash, e-mail address.
func (m *member) findsAllAt(at *server) {
	m.t.Helper()
	m.at = at
	if got := m.call("GET /api/orders", "", 200, nil); got != m.orders {
		m.t.Fatalf("got the orders %swant %s", got, m.orders)
	}
	elsewhere := member{t: m.t, client: new(http.Client), at: at}
	elsewhere.call("POST /api/login", `{"login": "LI@example.com", "password": "correct horse"}`, 200, nil)
}

func upkeepSays(t *testing.T, env []string, wantCode int, want string, args ...string) {
	t.Helper()
	if output, code := runToEnd(t, env, args...); code != wantCode || !strings.Contains(output, want) {
		t.Fatalf("%v ended with %d: %swant %d and %q", args, code, output, wantCode, want)
	}
}

func TestSQLiteIsBackedUpAndRekeyedWhileSelling(t *testing.T) {
	t.Parallel()
	generated := []string{"STANCHION_DATA_KEY="}
	live := startWithEnv(t, generated, "booking", "--no-gateway")
	m := newMember(t, live)
	m.buy("E12345678")
	backup, key, oldKey := filepath.Join(t.TempDir(), "monday.db"), filepath.Join(live.Data,
		"data_key"), filepath.Join(t.TempDir(), "old_key")
	upkeepSays(t, generated, 0, key, "backup", "--data", live.Data, backup)
	atBackup := m.orders

	upkeepSays(t, generated, 1, "no key to replace", "rekey", "--data", live.Data)
	if err := os.Rename(key, key+"_previous"); err != nil {
		t.Fatal(err)
	}
	upkeepSays(t, generated, 1, "restart every node", "rekey", "--data", live.Data)
	live.restart()
	m.buy("G7654321")
	upkeepSays(t, generated, 0, "Encrypted 3 rows", "rekey", "--data", live.Data)
	m.buy("G7654322")
	if err := os.Rename(key+"_previous", oldKey); err != nil {
		t.Fatal(err)
	}
	live.restart()
	m.findsAllAt(live)

	restored := t.TempDir()
	upkeepSays(t, nil, 1, "in use", "restore", "--data", live.Data, backup)
	upkeepSays(t, nil, 0, "Restored", "restore", "--data", restored, backup)
	upkeepSays(t, nil, 1, "fingerprint", "booking", "--no-gateway", "--data", restored,
		"--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0")
	m.orders = atBackup
	m.findsAllAt(startWithEnv(t, append(generated, "STANCHION_DATA_KEY_FILE="+oldKey),
		"booking", "--no-gateway", "--data", restored))
}

func TestInstallationMovesToPostgresAndIsRestoredThere(t *testing.T) {
	t.Parallel()
	postgres := testenv.StartPostgres(t)
	first, second := postgres.NewDatabase(t), postgres.NewDatabase(t)
	single := start(t, "booking", "--no-gateway")
	m := newMember(t, single)
	number := m.buy("E12345678")
	upkeepSays(t, nil, 1, "in use", "migrate", "--data", single.Data, "--postgres", first)
	single.Kill()
	upkeepSays(t, nil, 1, "stanchion migrate", append(slices.Clone(single.args), "--postgres", first)...)
	upkeepSays(t, nil, 0, "Moved", "migrate", "--data", single.Data, "--postgres", first)
	upkeepSays(t, nil, 1, "moved to PostgreSQL", single.args...)

	node := start(t, "booking", "--no-gateway", "--postgres", first)
	m.findsAllAt(node)
	for _, question := range []string{`{"login": "li"}`, `{"document": "E12345678"}`} {
		testenv.Eventually(t, "the look-up tables", func() bool {
			return strings.Contains(m.call("POST "+node.AdminURL+"/v1/lookup", question, 200, nil), number)
		})
	}
	m.buy("G7654321")

	dump := filepath.Join(t.TempDir(), "monday.dump")
	for _, tool := range [][]string{
		{"pg_dump", "--format", "custom", "--file", dump, first}, {
			"pg_restore", "--single-transaction", "--dbname", second, dump,
		},
	} {
		if output, err := exec.Command(postgres.Tool(tool[0]), tool[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", tool[0], err, output)
		}
	}
	node.Kill()
	m.findsAllAt(start(t, "booking", "--no-gateway", "--postgres", second))
	m.buy("G7654322")
}

func TestBuyerIsToldAndThenForgotten(t *testing.T) {
	t.Parallel()
	messages := make(chan string, 16)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), `"kind":"confirm_contact"`) {
			messages <- string(body)
		}
	}))
	defer hook.Close()
	address := testenv.FreeAddress(t)
	backend := startWithEnv(t, []string{"STANCHION_WEBHOOK_SECRET=" + strings.Repeat("s", 32)},
		"booking", "--no-gateway", "--webhook", hook.URL, "--listen", address, "--public-url", "http://"+address)
	m := newMember(t, backend)
	number := m.buy("E12345678")
	testenv.Eventually(t, "the confirmation", func() bool { return len(messages) > 0 })
	if got := <-messages; !strings.Contains(got, `"kind":"confirmed","to":"li@example.com"`) ||
		!strings.Contains(got, backend.URL+"/orders/"+number+`"`) {
		t.Errorf("got %s", got)
	}

	written := backend.Output()
	for _, name := range []string{"booking.db", "booking.db-wal"} {
		content, err := os.ReadFile(filepath.Join(backend.Data, name))
		if written += string(content); err != nil {
			t.Fatal(err)
		}
	}
	for _, private := range []string{"Li Wei", "E12345678", "li@example.com", "correct horse"} {
		if strings.Contains(written, private) {
			t.Errorf("%s is on disk or in the log", private)
		}
	}

	staffSee := func() bool {
		return strings.Contains(m.call("GET "+backend.AdminURL+"/v1/orders/"+number, "", 200, nil), "E12345678")
	}
	before := staffSee()
	m.call("DELETE /api/account", `{"current_password": "correct horse"}`, 204, nil)
	backend.restart()
	if !before || staffSee() {
		t.Errorf("staff saw the document before the deletion: %t; after it: %t", before, staffSee())
	}
}
