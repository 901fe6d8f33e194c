package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/internal/testenv"
)

// documentedRoutes lists the routes of the OpenAPI files, and those that the manual alone describes.
func documentedRoutes(t *testing.T) []string {
	routes := []string{
		"booking POST /api/payments/callback", "booking GET /", "booking GET /plan", "booking GET /orders/",
		"booking GET /orders/{order}", "booking GET /account/", "booking GET /account/reset", "operator GET /",
		"railway GET /metrics",
	}
	pathOrMethod := regexp.MustCompile(`(?m)^  (/\S*):|^    (get|post|put|patch|delete):`)
	for _, api := range []string{"visitor", "operator", "booking", "railway"} {
		var path string
		text := readFiles(t, filepath.Join(testenv.Root(t), "docs/openapi", api+".yaml"))
		for _, line := range pathOrMethod.FindAllStringSubmatch(text, -1) {
			if line[1] != "" {
				path = line[1]
			} else if path != "/{path}" { // That one stands for the origin's routes.
				routes = append(routes, api+" "+strings.ToUpper(line[2])+" "+path)
			}
		}
	}
	return routes
}

// servedRoutes calls each route with made-up ids. One is gone if it refuses the method, or answers as no route does.
func servedRoutes(t *testing.T, wanted []string) (served []string) {
	gateway, booking := start(t, "gateway"), start(t, "booking", "--no-gateway")
	sites := map[string]string{
		"visitor": gateway.URL, "operator": gateway.AdminURL, "booking": booking.URL, "railway": booking.AdminURL,
	}
	parameter, apiRoot := regexp.MustCompile(`\{\w+\}`), regexp.MustCompile(`^/(_stanchion|v1|api)`)
	for _, route := range wanted {
		fields := strings.Fields(route)
		site, method := sites[fields[0]], fields[1]
		path := parameter.ReplaceAllString(strings.ReplaceAll(fields[2], "{room}", "main"), "1")
		status, body := askAsAdmin(t, method, site+path)
		_, noRoute := askAsAdmin(t, method, site+apiRoot.FindString(path)+"/no-such-route")
		if status != http.StatusMethodNotAllowed && (status != http.StatusNotFound || body != noRoute) {
			served = append(served, route)
		}
	}
	return served
}

func askAsAdmin(t *testing.T, method, url string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+adminToken)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

// metricNames lists each metric with its type, alone and with each of its labels.
// Some exist only after an order, while there is a wait, or while a draw is overdue, so it brings those about.
func metricNames(t *testing.T, _ []string) []string {
	booking := start(t, "booking", "--no-gateway")
	ride, _ := railTrain(booking)
	railOrder(booking, ride, 1)
	_, metrics := askAsAdmin(t, http.MethodGet, booking.AdminURL+"/metrics")
	names := namesInMetrics(metrics)

	noBeacon := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(noBeacon.Close)
	gateway := start(t, "gateway", "--rate", "60", "--windows", "10000", "--drand-url", noBeacon.URL)
	awaitMetric := func(name string) {
		gateway.Await("the metric "+name, func() bool {
			_, _ = callLine(gateway, "join", "") // It takes a place, or the sale refuses it.
			_, metrics = askAsAdmin(t, http.MethodGet, gateway.AdminURL+"/metrics")
			return strings.Contains(metrics, name)
		})
		names = append(names, namesInMetrics(metrics)...)
	}
	awaitMetric("stanchion_wait_seconds")
	const entriesCloseBeforeOpening = 75 * time.Second
	opens := time.Now().Add(entriesCloseBeforeOpening + 5*time.Second)
	sale := map[string]any{
		"id": "sale", "opens_at": opens, "ends_at": opens.Add(time.Hour), "drand": true, "invite_only": true,
	}
	askJSON(t, http.MethodPost, gateway.AdminURL+"/v1/rooms/main/sales", asStaff, sale, nil)
	awaitMetric("stanchion_sale_refusals_total")
	awaitMetric("stanchion_draw_overdue_seconds")
	return names
}

func namesInMetrics(text string) (names []string) {
	label := regexp.MustCompile(`(\w+)="`)
	for _, family := range regexp.MustCompile(`# TYPE (stanchion_\w+ \w+)\n(.*)`).FindAllStringSubmatch(text, -1) {
		names = append(names, family[1])
		for _, match := range label.FindAllStringSubmatch(family[2], -1) {
			names = append(names, fmt.Sprint(family[1], " ", match[1]))
		}
	}
	return names
}
