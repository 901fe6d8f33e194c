// Package testenv gives tests the programs and files that live outside the module.
//
// Every server is the test's own copy, on a loopback port, and is stopped when the test ends.
// What is missing skips the test, or fails it when STANCHION_TEST_STRICT=1.
package testenv

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// Patience bounds every wait. It is generous because it is spent only by a test that is about to fail.
const Patience = 60 * time.Second

// Missing ends a test that lacks something which a developer need not have installed.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("STANCHION_TEST_STRICT") == "1" {
		t.Fatalf("missing, and STANCHION_TEST_STRICT=1: %s", what)
	}
	t.Skipf("missing: %s", what)
}

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod above the working folder (%v)", err)
	return ""
}

// Program returns the path of the first of names that is installed: on PATH, under .tools, or where Debian
// keeps servers.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	postgres, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	slices.Reverse(postgres)
	for _, name := range names {
		for _, dir := range append([]string{"", filepath.Join(Root(t), ".tools/conda/bin"), "/usr/sbin"}, postgres...) {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return path
			}
		}
	}
	Missing(t, "the program "+names[0])
	return ""
}

// Feed returns the path of a real timetable, such as "viarail" or "caltrain.zip", in the folder that
// STANCHION_TEST_FEEDS names.
func Feed(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("STANCHION_TEST_FEEDS")
	if dir == "" {
		Missing(t, "the real feeds; set STANCHION_TEST_FEEDS to their folder")
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(Root(t), dir)
	}
	return existing(t, filepath.Join(dir, name), "")
}

// NodeModule returns the path of a file under node_modules, such as "axe-core/axe.min.js".
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	return existing(t, filepath.Join(Root(t), "node_modules", name), "; run npm ci")
}

func existing(t testing.TB, path, remedy string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		Missing(t, path+remedy)
	}
	return path
}

// Eventually waits until done reports true. It is for other processes, which offer no signal to wait on.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}

// Accepts reports whether something takes TCP connections at address.
func Accepts(address string) bool {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	return err == nil && conn.Close() == nil
}
