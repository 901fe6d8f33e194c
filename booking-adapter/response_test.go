package adapter

import (
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestAResponseKeepsItsHeadersAndGainsNone(t *testing.T) {
	r, origin := newRawProxy(t, ForwarderConfig{}, Visit{})
	visitor, big := r.visitor(get), strings.Repeat("x", maxHeaderBytes-300)
	origin.answer("HTTP/1.1 103 Early Hints\nLink: </a>\n\nHTTP/1.1 299 Fine By Me\n" +
		"Set-Cookie: a=\"1 2\"; Odd\nSet-Cookie: a={\"j\":1}; Path=/b\n" +
		"Vary: B\nVary: A\nContent-Encoding: gzip\nX-Big: " + big + "\nConnection: X-Hop\nX-Hop: 1\n" +
		"Keep-Alive: timeout=5\nContent-Length: 3\n\nraw")
	response := visitor.response()
	response.Header.Del("Date")
	want := http.Header{
		"Set-Cookie": {`a="1 2"; Odd`, `a={"j":1}; Path=/b`}, "Vary": {"B", "A"},
		"Content-Encoding": {"gzip"}, "X-Big": {big}, "Content-Length": {"3"},
	}
	if !reflect.DeepEqual(response.Header, want) {
		t.Errorf("got the headers %.100q", response.Header)
	}
	equal(t, response.Status, "299 Fine By Me")
	equal(t, readAll(t, response.Body), "raw")
}

func TestTheOriginsCommandIsHeardAndHidden(t *testing.T) {
	r, origin := newRawProxy(t, ForwarderConfig{}, Visit{})
	for header, finish := range map[string]bool{
		"stanchion-command: Finish": true,
		"Stanchion-Command: other":  false,
		"Stanchion-Session: finish": false,
	} {
		visitor := r.visitor(get)
		origin.answer("HTTP/1.1 200 OK\n" + header + "\nConnection: close\nContent-Length: 0\n\n")
		equal(t, strings.Contains(visitor.head(), "Stanchion"), false)
		equal(t, receive(t, r.outcomes).Finish, finish)
	}
}

func TestEveryFramingLeavesTheVisitorsConnectionUsable(t *testing.T) {
	r, origin := newRawProxy(t, ForwarderConfig{}, Visit{})
	visitor, long := r.visitor(""), strings.Repeat("x", 2*headBufferBytes)
	for answer, body := range map[string]string{
		"HTTP/1.1 200 OK\nTransfer-Encoding: chunked\nTrailer: X-Sum\n\n1\na\n2;x=y\nbc\n0\nX-Sum: 1\n\n": "abc",
		"HTTP/1.0 200 OK\n\nuntil the close":                "until the close",
		"HTTP/1.1 200 OK\nContent-Length: 81920\n\n" + long: long,
		"HTTP/1.1 304 Not Modified\nContent-Length: 9\n\n":  "",
		"HTTP/1.1 204 No Content\n\n":                       "",
	} {
		visitor.send(get)
		_ = origin.answer(strings.Replace(answer, "\n", "\nConnection: close\n", 1)).Close()
		equal(t, readAll(t, visitor.response().Body), body)
	}
	visitor.send("HEAD / HTTP/1.1\nHost: shop.test\n\n")
	origin.answer("HTTP/1.1 200 OK\nContent-Length: 1234\n\n")
	equal(t, strings.Contains(visitor.head(), "Content-Length: 1234\n"), true)
	r.awaitDone()
}

func TestAnHTTP10VisitorGetsNoChunks(t *testing.T) {
	r, origin := newRawProxy(t, ForwarderConfig{}, Visit{})
	visitor := r.visitor("GET / HTTP/1.0\nHost: shop.test\nConnection: keep-alive\n\n")
	origin.answer("HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n3\nabc\n0\n\n")
	head := visitor.head()
	framed := strings.Contains(head, "chunked") || strings.Contains(head, "Content-Length")
	if framed || !strings.Contains(head, "Connection: close") {
		t.Errorf("got the head\n%s", head)
	}
	equal(t, readAll(t, visitor.reader), "abc")
}

func TestABodyThatIsCutShortOrStallsDoesNotLookWhole(t *testing.T) {
	for _, answer := range []string{"Content-Length: 10\n\nabc", "Transfer-Encoding: chunked\n\n3\nabc\n"} {
		for _, stalls := range []bool{false, true} {
			r, origin := newRawProxy(t, ForwarderConfig{StallTimeout: 50 * time.Millisecond}, Visit{})
			visitor := r.visitor(get)
			if conn := origin.answer("HTTP/1.1 200 OK\n" + answer); !stalls {
				_ = conn.Close()
			}
			if _, err := io.ReadAll(visitor.response().Body); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("%q, stalls %v: the visitor read it with %v", answer, stalls, err)
			}
		}
	}
}

func TestAVisitorWhoLeavesADownloadFreesTheOrigin(t *testing.T) {
	endless := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.Copy(w, pattern{}) }
	r := newHTTPProxy(t, ForwarderConfig{}, endless)
	visitor := r.visitor(get)
	visitor.head()
	equal(t, r.underWay.Load(), 1)
	_ = visitor.Close()
	r.awaitDone()
}
