package adapter

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stanchion/stanchion/internal/testenv"
)

const (
	upgradeRequest = "GET /chat HTTP/1.1\nHost: shop.test\nSec-WebSocket-Key: k\n" +
		"Connection: keep-alive, Upgrade\nUpgrade: WebSocket\n\n"
	upgradeResponse = "HTTP/1.1 101 Switching Protocols\nUpgrade: websocket\nConnection: Upgrade\n" +
		"Sec-WebSocket-Accept: a\n\n"
)

func expectBytes(t *testing.T, from io.Reader, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(from, got); err != nil {
		t.Fatal(err)
	}
	equal(t, string(got), want)
}

func openWebSocket(t *testing.T, config ForwarderConfig, visit Visit) (r *testProxy, visitor, site *peer) {
	t.Helper()
	r, origin := newRawProxy(t, config, visit)
	visitor, site = r.visitor(upgradeRequest), origin.accept()
	want := "GET /chat HTTP/1.1\nHost: shop.test\nSec-WebSocket-Key: k\nConnection: Upgrade\nUpgrade: websocket\n" +
		ourHeaders + "\n"
	equal(t, site.head(), want)
	site.send(upgradeResponse + "\x81\x02hi")
	response := visitor.response()
	equal(t, response.StatusCode, http.StatusSwitchingProtocols)
	get := response.Header.Get
	equal(t, get("Connection")+get("Upgrade")+get("Sec-WebSocket-Accept"), "Upgradewebsocketa")
	return r, visitor, site
}

func TestAWebSocketCarriesBothWaysUntilItsSessionEnds(t *testing.T) {
	t.Parallel()
	var ended atomic.Bool
	uses := make(chan bool, 100)
	r, visitor, site := openWebSocket(t, ForwarderConfig{}, Visit{Alive: func(used bool) bool {
		alive := !ended.Load() // Before the test hears of this call, so that the end takes another.
		uses <- used
		return alive
	}})
	expectBytes(t, visitor.reader, "\x81\x02hi")
	visitor.send("\x82\x00")
	expectBytes(t, site.reader, "\x82\x00")
	testenv.Eventually(t, "the use is reported", func() bool { return receive(t, uses) })
	site.send("\x89\x00")
	expectBytes(t, visitor.reader, "\x89\x00")
	equal(t, r.underWay.Load(), 1)
	ended.Store(true)
	visitor.expectClosed()
	site.expectClosed()
	equal(t, receive(t, uses), false)
	r.awaitDone()
}

func TestAWebSocketEndsOnBothSidesWhoeverEndsIt(t *testing.T) {
	t.Parallel()
	for _, who := range []string{"visitor", "origin", "gateway", "silence"} {
		var config ForwarderConfig
		if who == "silence" {
			config.quietTimeout = 100 * time.Millisecond
		}
		r, visitor, site := openWebSocket(t, config, Visit{})
		expectBytes(t, visitor.reader, "\x81\x02hi")
		switch who {
		case "visitor":
			_ = visitor.Close()
		case "origin":
			_ = site.Close()
		case "gateway":
			r.forwarder.Close()
		}
		visitor.expectClosed()
		site.expectClosed()
		r.awaitDone()
	}
}

func TestARefusedOrUnaskedUpgradeOpensNoTunnel(t *testing.T) {
	r, origin := newRawProxy(t, ForwarderConfig{}, Visit{})
	visitor := r.visitor(upgradeRequest)
	origin.answer("HTTP/1.1 403 Forbidden\nConnection: close\nContent-Length: 0\n\n")
	equal(t, visitor.response().StatusCode, http.StatusForbidden)
	visitor.send(get)
	origin.answer(upgradeResponse)
	visitor.expectProblem(http.StatusBadGateway, "origin_down")
	visitor.send(upgradeRequest)
	origin.answer(strings.Replace(upgradeResponse, "websocket", "h2c", 1))
	visitor.expectProblem(http.StatusBadGateway, "origin_down")
}

func TestEventsArriveOneByOneUntilTheSessionEnds(t *testing.T) {
	t.Parallel()
	var ended atomic.Bool
	asked := make(chan struct{}, 100)
	r, origin := newRawProxy(t, ForwarderConfig{StallTimeout: time.Millisecond}, Visit{Alive: func(bool) bool {
		alive := !ended.Load()
		asked <- struct{}{}
		return alive
	}})
	visitor := r.visitor(get)
	site := origin.answer("HTTP/1.1 200 OK\nContent-Type: text/event-stream; charset=utf-8\n" +
		"Transfer-Encoding: chunked\n\n")
	events := visitor.response().Body
	site.send("7\ndata: 1\n")
	expectBytes(t, events, "data: 1")
	receive(t, asked) // A pause far longer than any other body may make.
	site.send("7\ndata: 2\n")
	expectBytes(t, events, "data: 2")
	ended.Store(true)
	visitor.expectClosed()
	site.expectClosed()
}

func TestAVisitorWhoLeavesAQuietEventStreamFreesTheOrigin(t *testing.T) {
	t.Parallel()
	r, origin := newRawProxy(t, ForwarderConfig{}, Visit{})
	visitor := r.visitor(get)
	site := origin.answer("HTTP/1.1 200 OK\nContent-Type: text/event-stream\n\n")
	visitor.head()
	_ = visitor.Close()
	site.expectClosed()
	r.awaitDone()
}
