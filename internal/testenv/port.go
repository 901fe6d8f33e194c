package testenv

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// The range lies below the ports that the kernel hands out, so no outgoing connection takes one while its
// server restarts.
const (
	firstPort = 10_000
	portCount = 10_000
	// claimOffset leads to the port that the test holds as a claim, which keeps other test processes off
	// the one it was given.
	claimOffset = portCount
)

// FreePort returns a loopback port that no other test gets until this one ends.
func FreePort(t testing.TB) int {
	t.Helper()
	for range 100 {
		port := firstPort + rand.IntN(portCount)
		claim, err := net.ListenPacket("udp", loopback(port+claimOffset))
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = claim.Close() })
		if probe, err := net.Listen("tcp", loopback(port)); err == nil && probe.Close() == nil {
			return port
		}
	}
	t.Fatal("found no free port")
	return 0
}

// FreeAddress is FreePort as 127.0.0.1:port.
func FreeAddress(t testing.TB) string {
	t.Helper()
	return loopback(FreePort(t))
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }
