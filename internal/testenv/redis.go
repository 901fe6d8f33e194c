package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Redis is a redis-server or a Sentinel. Unless its options say otherwise it stores nothing, so it restarts empty.
type Redis struct {
	*Process
	Port int
	// Address is 127.0.0.1:port, and URL is redis://Address.
	Address, URL string

	dir   string
	args  []string
	ready string
}

// StartRedis passes options to redis-server after its own, as in StartRedis(t, "--requirepass", "word").
func StartRedis(t testing.TB, options ...string) *Redis {
	t.Helper()
	r := newRedis(t, "Ready to accept connections")
	r.args = append([]string{
		"--bind", "127.0.0.1", "--port", strconv.Itoa(r.Port), "--save", "", "--repl-diskless-sync-delay", "0",
	}, options...)
	r.start(t)
	return r
}

// StartSentinel watches primary under the given name, with a quorum of one and a quick failover.
func StartSentinel(t testing.TB, name string, primary *Redis, configLines ...string) *Redis {
	t.Helper()
	r := newRedis(t, "+monitor")
	config := filepath.Join(r.dir, "sentinel.conf")
	text := fmt.Sprintf("bind 127.0.0.1\nport %d\nsentinel monitor %s 127.0.0.1 %d 1\n", r.Port, name, primary.Port) +
		fmt.Sprintf("sentinel down-after-milliseconds %[1]s 1000\nsentinel failover-timeout %[1]s 3000\n", name) +
		strings.Join(configLines, "\n")
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	r.args = []string{config, "--sentinel"}
	r.start(t)
	return r
}

// Restart kills the server if it is running, and starts it again on the same port.
func (r *Redis) Restart() {
	r.t.Helper()
	r.Kill()
	r.start(r.t)
}

func newRedis(t testing.TB, ready string) *Redis {
	t.Helper()
	port := FreePort(t)
	return &Redis{Port: port, Address: loopback(port), URL: "redis://" + loopback(port), dir: t.TempDir(), ready: ready}
}

func (r *Redis) start(t testing.TB) {
	t.Helper()
	cmd := exec.Command(Program(t, "redis-server"), r.args...)
	cmd.Dir = r.dir
	r.Process = Start(t, cmd)
	r.AwaitOutput(r.ready)
}
