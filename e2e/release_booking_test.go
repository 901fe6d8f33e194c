package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

func TestBookingsOfTheFirstReleaseOpenOnBothStoresAndOnceArchived(t *testing.T) {
	t.Parallel()
	var answers []releaseAnswer
	text, _ := os.ReadFile(filepath.Join(releaseFolder, "0.1.0", "answers.json"))
	if err := json.Unmarshal(text, &answers); err != nil {
		t.Fatal(err)
	}
	answers = slices.DeleteFunc(answers, func(a releaseAnswer) bool { return a.Listener != "booking" })
	for _, store := range []string{"sqlite", "postgres"} {
		t.Run(store, func(t *testing.T) {
			data, env := releaseCopy(t, "0.1.0"), releaseEnv()
			flags := []string{"--data", data}
			if store == "postgres" {
				flags = append(flags, "--postgres", testenv.StartPostgres(t).NewDatabase(t))
				env = append(env, "STANCHION_DATA_KEY_FILE="+filepath.Join(data, "data_key"))
				upkeepSays(t, env, 0, "Moved", append([]string{"migrate"}, flags...)...)
			}
			open := func(now string) releaseServers {
				node := startWithEnv(t, env, "booking", append(flags, "--no-gateway", "--hold", "1h", "--now", now)...)
				return releaseServers{t: t, gateway: new(server), booking: node}
			}
			s := open(releaseReadAt)
			s.expect(answers)
			s.booking.Kill()

			s = open("2030-03-01T00:00:00Z")
			token, _ := os.ReadFile(filepath.Join(data, "admin_token"))
			testenv.Eventually(t, "the archive", func() bool {
				request, _ := http.NewRequest(http.MethodGet, s.booking.AdminURL+"/metrics", nil)
				request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
				response, err := http.DefaultClient.Do(request)
				if err != nil {
					t.Fatal(err)
				}
				defer response.Body.Close()
				metrics, _ := io.ReadAll(response.Body)
				return strings.Contains(string(metrics), "\nstanchion_booking_orders_in_memory 0\n")
			})
			for _, then := range answers {
				if !strings.HasPrefix(then.Route, "GET /api/orders/") {
					continue
				}
				if order := then.Answer.(map[string]any); order["state"] == "held" {
					then.Answer = map[string]any{"state": "expired", "total": order["total"]}
				}
				s.expect([]releaseAnswer{then})
			}
		})
	}
}
