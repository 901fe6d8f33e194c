package edge

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"log/slog"
	"net/netip"
	"net/url"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	adapter "github.com/stanchion/stanchion/booking-adapter"
	"github.com/stanchion/stanchion/gateway/internal/desk"
	"github.com/stanchion/stanchion/gateway/internal/front"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/route"
	"github.com/stanchion/stanchion/web"
)

// fixture is an edge with one window, which is taken, and one visitor waiting. Its clock moves a second with each request.
type fixture struct {
	edge            *Edge
	now             time.Time
	ticket, session string
}

func newFixture(t testing.TB) *fixture {
	t.Helper()
	f := &fixture{now: time.Unix(1_800_000_000, 0)}
	secrets := []string{strings.Repeat("s", 32)}
	const week = 7 * 24 * time.Hour
	opened, err := room.Open(room.Config{
		Name: "main", Secrets: secrets, Clock: func() time.Time { return f.now },
		Limits: room.Limits{Windows: 1, SessionMax: week, SessionIdle: week, KeepPlace: week, Capacity: 10},
	})
	if err != nil {
		t.Fatal(err)
	}
	pages, err := web.New(web.Config{})
	if err != nil {
		t.Fatal(err)
	}
	_, admitted, _ := opened.Join(room.Joiner{}, true)
	ticket, _, _ := opened.Join(room.Joiner{}, true)
	f.ticket, f.session = string(opened.AppendTicket(nil, ticket)), string(opened.AppendToken(nil, admitted.Session))
	f.edge = New(Config{Log: slog.New(slog.DiscardHandler), TrustedProxies: route.Ranges{netip.MustParsePrefix("10.0.0.0/8")}, Rooms: []RoomConfig{{
		Room: opened, Desk: desk.New(desk.Config{Room: opened, Secrets: secrets}), Pages: pages,
		Forwarder: new(adapter.Forwarder), CORSOrigins: []string{"https://app.example"},
	}}})
	return f
}

func tryParse(head string) (*fasthttp.RequestCtx, error) {
	ctx := new(fasthttp.RequestCtx)
	ctx.Init2(nil, nil, false)
	return ctx, ctx.Request.Header.Read(bufio.NewReader(strings.NewReader(strings.ReplaceAll(head+"\nHost: shop.example\n\n", "\n", "\r\n"))))
}

func parse(t testing.TB, head string) *fasthttp.RequestCtx {
	t.Helper()
	ctx, err := tryParse(head)
	if err != nil {
		t.Fatal(err)
	}
	return ctx
}

func (f *fixture) serve(ctx *fasthttp.RequestCtx) {
	ctx.Response.Reset()
	f.edge.Serve(ctx, front.Peer{Address: netip.AddrFrom4([4]byte{10, 0, 0, 1})})
}

const pollLine = "POST /_stanchion/rooms/main/poll HTTP/1.1\n"

func TestPollsAndForgeriesAllocateNothing(t *testing.T) {
	f := newFixture(t)
	forged := f.ticket[:20] + strings.Repeat("A", len(f.ticket)-20)
	for _, c := range []struct {
		head, answer string
		pause        time.Duration
	}{
		{pollLine + "Stanchion-Ticket: " + f.ticket, `"waiting"`, time.Second},
		{pollLine + "Origin: https://app.example\nX-Forwarded-For: 192.0.2.1\nCookie: a=b; stanchion_ticket_main=" + f.ticket + "; stanchion_tab_main.x=" + f.ticket, `"waiting"`, time.Second},
		{"GET /_stanchion/rooms/main/status HTTP/1.1\nCookie: stanchion_ticket_main=" + f.ticket, `"ahead"`, time.Second},
		{pollLine + "Stanchion-Session: " + f.session, `"admitted"`, 0},
		{pollLine + "Stanchion-Ticket: " + forged, "bad_ticket", 0},
		{pollLine + "Stanchion-Session: " + forged, "bad_ticket", 0},
		{"GET /checkout?a=1 HTTP/1.1\nStanchion-Session: " + forged, "waiting_room", 0},
		{"GET /checkout HTTP/1.1\nX-Forwarded-For: 192.0.2.1\nCookie: stanchion_session_main=" + forged, "waiting_room", 0},
		{"GET /checkout HTTP/1.1\nAccept: text/html\nStanchion-Ticket: " + forged, "waiting_room", 0},
		{"GET /_stanchion/auth HTTP/1.1\nX-Forwarded-Uri: /checkout\nStanchion-Session: " + forged, "waiting_room", 0},
	} {
		ctx := parse(t, c.head)
		allocations := testing.AllocsPerRun(100, func() {
			f.now = f.now.Add(c.pause)
			f.serve(ctx)
		})
		if body := string(ctx.Response.Body()); allocations != 0 || !strings.Contains(body, c.answer) {
			t.Errorf("%q: %v allocations, and the answer %s", c.head, allocations, body)
		}
	}
}

func TestAFloodOfDistinctForgeriesGrowsNoMemory(t *testing.T) {
	const flood = 10_000
	f := newFixture(t)
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for _, head := range []string{pollLine + "Stanchion-Ticket: " + f.ticket, pollLine + "Stanchion-Session: " + f.session, "GET / HTTP/1.1\nStanchion-Session: " + f.session} {
		ctx, before := parse(t, head), heap()
		token, _, _ := bytes.Cut(ctx.Request.Header.RawHeaders(), []byte("\r"))
		for i := range flood {
			hex.Encode(token[len(token)-40:], []byte{0, 0, byte(i >> 8), byte(i)})
			if f.serve(ctx); ctx.Response.StatusCode() < fasthttp.StatusBadRequest {
				t.Fatalf("%s was accepted", token)
			}
		}
		if grown := heap() - before; grown > 4*flood {
			t.Errorf("%q: the heap grew by %d bytes", head, grown)
		}
	}
	runtime.KeepAlive(f)
}

func TestTheJoinLimitStartsAgainEachMinute(t *testing.T) {
	limit, address, now := joinLimit{perMinute: 1}, netip.MustParseAddr("192.0.2.1"), time.Now()
	first := limit.take(address, now)
	limit.refund(address)
	if !first || !limit.take(address, now) || limit.take(address, now.Add(59*time.Second)) || !limit.take(address, now.Add(time.Minute)) {
		t.Error("want one join a minute, not counting a refused one")
	}
}

func FuzzCookies(f *testing.F) {
	f.Add("a=b; c")
	f.Add(`stanchion_ticket_main=old;stanchion_tab_main.=;;="x=y"; stanchion_tab_main.1=2`)
	names := newCookieNames("main", "")
	f.Fuzz(func(t *testing.T, others string) {
		got := names.read(&request{cookies: []byte(others + "; stanchion_ticket_main=newest; stanchion_ticket_main2=other")})
		if string(got.ticket) != "newest" {
			t.Fatalf("after %q the ticket is %q", others, got.ticket)
		}
	})
}

// Whatever a visitor without a token sends to a full room, only a preflight is let through, and no cache may keep the answer.
func FuzzAStrangerNeverGetsIn(f *testing.F) {
	for _, seed := range []string{
		"GET /a?b HTTP/1.1\nAccept: text/html\nCookie: stanchion_tab_main.a=b", "POST /_stanchion/rooms/main/join HTTP/1.1\nOrigin: null",
		"GET /_stanchion/rooms/main/wait?return=/a&from=1 HTTP/1.1", "GET /_stanchion/rooms/main/staff?token=a HTTP/1.1",
		"GET /_stanchion/auth?step=page HTTP/1.1\nX-Forwarded-Uri: http://a?b\nX-Forwarded-Host: b, c\nX-Forwarded-Method: POST",
	} {
		f.Add(seed)
	}
	full := newFixture(f)
	f.Fuzz(func(t *testing.T, head string) {
		ctx, err := tryParse(head)
		if err != nil {
			return
		}
		var r request
		r.read(ctx, front.Peer{}, nil)
		if r.asksToPreflight || r.sendsForm() || bytes.Contains(r.Path, []byte("/assets/")) {
			return
		}
		full.serve(ctx)
		header := &ctx.Response.Header
		if header.Peek(adapter.PassHeader) != nil || header.Peek(sessionHeader) != nil || header.Peek(fasthttp.HeaderLocation) != nil ||
			string(r.Path) == "/_stanchion/auth" && header.StatusCode() < fasthttp.StatusBadRequest ||
			!bytes.Contains(header.Peek(fasthttp.HeaderCacheControl), []byte("no-store")) {
			t.Fatalf("the answer is\n%s", header)
		}
	})
}

func FuzzReturnURL(f *testing.F) {
	for _, seed := range []string{"/e?a=1", "https://shop.example/", "//evil", `/\evil`, "https://shop.example@evil", "https://evil#shop.example", "http:evil"} {
		f.Add(seed)
	}
	var d door
	r := &request{Request: route.Request{Host: []byte("shop.example")}}
	base := &url.URL{Scheme: "https", Host: "shop.example"}
	f.Fuzz(func(t *testing.T, text string) {
		asBrowsersRead := strings.NewReplacer(`\`, "/", "\t", "", "\n", "", "\r", "").Replace(strings.TrimSpace(text))
		if got, err := base.Parse(asBrowsersRead); d.returnURL(r, text) && err == nil && !strings.EqualFold(strings.TrimRight(got.Hostname(), "."), base.Host) {
			t.Fatalf("%q is allowed, and leads to %s", text, got)
		}
	})
}

func BenchmarkPoll(b *testing.B) {
	f := newFixture(b)
	for name, ticket := range map[string]string{"valid": f.ticket, "forged": f.ticket[:20] + strings.Repeat("A", len(f.ticket)-20)} {
		b.Run(name, func(b *testing.B) {
			ctx := parse(b, pollLine+"Stanchion-Ticket: "+ticket)
			for b.Loop() {
				f.now = f.now.Add(time.Second)
				f.serve(ctx)
			}
		})
	}
}
