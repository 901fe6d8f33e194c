package adapter

import (
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"
)

// pattern is an endless body.
type pattern struct{}

var patternBytes = []byte(strings.Repeat("stanchion\r\n\x00\xff", 1000))

func (pattern) Read(p []byte) (int, error) { return copy(p, patternBytes), nil }

func post(framing string) string { return "POST / HTTP/1.1\nHost: shop.test\n" + framing + "\n\n" }

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, _ = w.Write(body)
}

func TestBodiesOfEverySizeArriveUnparsedOnOneConnection(t *testing.T) {
	visitor := newHTTPProxy(t, ForwarderConfig{}, echo).visitor("")
	for _, size := range []int{1, maxBufferedBodyBytes, maxBufferedBodyBytes + 1, 100_000} {
		body := strings.Repeat("-", size)
		visitor.send(post(fmt.Sprint("Content-Type: multipart/form-data; boundary=x\nContent-Length: ", size)) + body)
		equal(t, readAll(t, visitor.response().Body), body)
		visitor.send(post("Transfer-Encoding: chunked") + fmt.Sprintf("%x\n%s\n0\n\n", size, body))
		equal(t, readAll(t, visitor.response().Body), body)
	}
	visitor.send(post("Expect: 100-continue\nContent-Length: 2"))
	equal(t, visitor.response().StatusCode, http.StatusContinue)
	equal(t, readAll(t, visitor.send("hi").response().Body), "hi")
}

func TestLargeBodiesStreamInConstantMemory(t *testing.T) {
	const size = 64 << 20
	r := newHTTPProxy(t, ForwarderConfig{}, func(w http.ResponseWriter, r *http.Request) {
		received, sent := crc32.NewIEEE(), crc32.NewIEEE()
		_, _ = io.Copy(received, r.Body)
		w.Header().Set("Received", fmt.Sprint(received.Sum32()))
		if r.ContentLength == size {
			w.Header().Set("Content-Length", fmt.Sprint(size+len(sent.Sum(nil))))
		}
		_, _ = io.CopyN(io.MultiWriter(w, sent), pattern{}, size)
		_, _ = w.Write(sent.Sum(nil))
	})
	for _, length := range []int64{size, chunkedLength} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		sent, received := crc32.NewIEEE(), crc32.NewIEEE()
		body := io.TeeReader(io.LimitReader(pattern{}, size), sent)
		request, _ := http.NewRequest(http.MethodPut, "http://"+r.address, body)
		request.ContentLength = length
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.CopyN(received, response.Body, size)
		equal(t, readAll(t, response.Body), string(received.Sum(nil)))
		equal(t, response.Header.Get("Received"), fmt.Sprint(sent.Sum32()))
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/8 {
			t.Errorf("length %d: %d bytes were allocated", length, allocated)
		}
	}
}

func TestAnOriginMayRefuseAnUploadWithoutReadingIt(t *testing.T) {
	r, origin := newRawProxy(t, ForwarderConfig{}, Visit{})
	visitor := r.visitor(post("Content-Length: 1000000") + "x")
	origin.answer("HTTP/1.1 403 Forbidden\nContent-Length: 2\n\nno")
	response := visitor.response()
	equal(t, readAll(t, response.Body), "no")
	equal(t, response.Close, true)
	equal(t, receive(t, r.outcomes).Failed, false)
}

func TestABadUploadIsTheVisitorsFaultAndNeverLooksWhole(t *testing.T) {
	const chunked = "Transfer-Encoding: chunked"
	for name, c := range map[string]struct {
		request string
		hangUp  bool
		status  int
		code    string
	}{
		"too long in chunks": {
			post(chunked) + "5000\n" + strings.Repeat("x", 0x5000) + "\n", false, 413, "body_too_large",
		},
		"a broken chunk":   {post(chunked) + "1\na\nzz\n", false, 400, "bad_request"},
		"chunks cut short": {post(chunked) + "1\na\n", true, 400, "bad_request"},
		"cut short":        {post("Content-Length: 10000") + strings.Repeat("x", 9000), true, 400, "bad_request"},
		"stalled":          {post(chunked) + "1\na\n", false, 408, "request_timeout"},
	} {
		t.Run(name, func(t *testing.T) {
			config := ForwarderConfig{MaxBodyBytes: 0x5000 - 1}
			if c.status == http.StatusRequestTimeout {
				config.StallTimeout = 300 * time.Millisecond
			}
			r, origin := newRawProxy(t, config, Visit{})
			visitor := r.visitor(c.request)
			if c.hangUp {
				_ = visitor.Conn.(*net.TCPConn).CloseWrite()
			}
			visitor.expectProblem(c.status, c.code)
			equal(t, receive(t, r.outcomes).Failed, false)
			request, err := http.ReadRequest(origin.accept().reader)
			if err == nil {
				_, err = io.ReadAll(request.Body)
			}
			if err == nil {
				t.Error("the origin read a whole request")
			}
		})
	}
}

func TestADeclaredLengthOverTheLimitNeverReachesTheOrigin(t *testing.T) {
	r, origin := newRawProxy(t, ForwarderConfig{MaxBodyBytes: 2}, Visit{})
	for _, request := range []string{
		post("Content-Length: 3") + "abc",
		post("Content-Length: 3000000000"),
		post("Content-Length: 3\nExpect: 100-continue"),
	} {
		r.visitor(request).expectProblem(http.StatusRequestEntityTooLarge, "body_too_large")
	}
	origin.expectNoConnection()
}

func TestEachPartOfALongBodyIsPassedOnAsItArrives(t *testing.T) {
	r, origin := newRawProxy(t, ForwarderConfig{}, Visit{})
	rest := strings.Repeat("x", 9997)
	visitor := r.visitor(post("Content-Length: 10000") + "abc")
	site := origin.accept()
	site.head()
	expectBytes(t, site.reader, "abc")
	visitor.send(rest)
	expectBytes(t, site.reader, rest)
	site.send("HTTP/1.1 200 OK\nContent-Length: 10000\n\ndef")
	body := visitor.response().Body
	expectBytes(t, body, "def")
	site.send(rest)
	equal(t, readAll(t, body), rest)
}

func TestAnOriginThatStopsReadingAnUploadTimesOut(t *testing.T) {
	r, _ := newRawProxy(t, ForwarderConfig{StallTimeout: time.Second}, Visit{})
	visitor := r.visitor(post("Content-Length: 1000000000"))
	go func() { _, _ = io.Copy(visitor, pattern{}) }()
	outcome := receive(t, r.outcomes)
	equal(t, refusalFor(outcome.Err), errOriginSlow)
	equal(t, outcome.Failed, true)
}
