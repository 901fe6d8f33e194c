package e2e

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

func TestTheGoExampleTakesOrdersOnlyThroughTheLine(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "shop")
	if err := goBuild(program, "../examples/go"); err != nil {
		t.Fatal(err)
	}
	checkExampleShop(t, func(address string, gateway *server) *exec.Cmd {
		shop := exec.Command(program, "-listen", address, "-gateway", gateway.AdminURL)
		shop.Env = append(os.Environ(), secrets...)
		return shop
	})
}

func TestTheNodeExampleTakesOrdersOnlyThroughTheLine(t *testing.T) {
	t.Parallel()
	node := testenv.Program(t, "node")
	testenv.NodeModule(t, "jose")
	checkExampleShop(t, func(address string, gateway *server) *exec.Cmd {
		_, port, _ := net.SplitHostPort(address)
		return exec.Command(node, "../examples/node/server.js", "--port", port, "--gateway", gateway.URL)
	})
}

func checkExampleShop(t *testing.T, shopAt func(address string, gateway *server) *exec.Cmd) {
	address := testenv.FreeAddress(t)
	gateway := start(t, "gateway", "--origin", "http://"+address, "--windows", "1")
	testenv.Start(t, shopAt(address, gateway)).AwaitListening(address)
	post := func(url, header, value string) (int, string) {
		t.Helper()
		request, _ := http.NewRequest(http.MethodPost, url, nil)
		request.Header.Set(header, value)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return response.StatusCode, string(body)
	}

	var visitor struct {
		Session, Pass string
		ID            string `json:"session_id"`
	}
	_, joined := post(gateway.URL+"/_stanchion/rooms/main/join", "Accept", "application/json")
	if err := json.Unmarshal([]byte(joined), &visitor); err != nil || visitor.Pass == "" {
		t.Fatalf("joining a quiet room gave %s", joined)
	}
	unsigned := visitor.Pass[:strings.LastIndex(visitor.Pass, ".")+1]
	for _, pass := range []string{"", unsigned, unsigned + strings.Repeat("A", 86)} {
		if status, _ := post("http://"+address+"/orders", "Stanchion-Pass", pass); status != http.StatusUnauthorized {
			t.Errorf("going round the gateway with the pass %q gave %d", pass, status)
		}
	}
	status, body := post(gateway.URL+"/orders", "Stanchion-Session", visitor.Session)
	if body != "ordered in session "+visitor.ID+"\n" {
		t.Fatalf("ordering gave %d %s", status, body)
	}
	_, next := post(gateway.URL+"/_stanchion/rooms/main/join", "Accept", "application/json")
	if !strings.Contains(next, `"admitted"`) {
		t.Errorf("the order did not free the only window: %s", next)
	}
}
