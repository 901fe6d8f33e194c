package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/internal/testenv"
)

func TestDemoCrowdIsLabelledAndMoves(t *testing.T) {
	t.Parallel()
	demo := start(t, "demo", "--crowd", "40", "--windows", "4")
	demo.Await("the way in", func() bool {
		return strings.Contains(demo.Output(), "Buy a ticket:  "+demo.URL+"/") &&
			strings.Contains(demo.Output(), "40 simulated visitors")
	})
	operator := map[string]string{"Authorization": "Bearer " + adminToken}
	testenv.Eventually(t, "a line", func() bool {
		var room struct{ Waiting int }
		askJSON(t, "GET", demo.AdminURL+"/v1/rooms/main", operator, nil, &room)
		return room.Waiting >= 30
	})

	visitor := arrive(t, demo)
	joinedBehind := visitor.poll().Ahead
	testenv.Eventually(t, "the line to move", func() bool {
		time.Sleep(time.Second) // Polling much faster voids a ticket.
		return visitor.poll().Ahead < joinedBehind
	})

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, demo.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Accept", "text/html")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if page, _ := io.ReadAll(response.Body); !strings.Contains(string(page), `id="simulated"`) {
		t.Errorf("the waiting page does not say that the crowd is simulated: %s", page)
	}
}
