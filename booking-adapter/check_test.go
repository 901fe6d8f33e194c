package adapter

import (
	"net"
	"testing"

	"github.com/valyala/fasthttp"
)

func TestACheckAsksForAnyHostThatTheOriginHasServed(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	asked := make(chan string, 1)
	go func() {
		_ = fasthttp.Serve(listener, func(ctx *fasthttp.RequestCtx) { // It ends with the listener.
			asked <- string(ctx.Request.Header.Host()) + string(ctx.Request.Header.RequestURI())
		})
	}()
	own := listener.Addr().String()
	forwarder, err := NewForwarder(ForwarderConfig{Origin: "http://" + own})
	if err != nil {
		t.Fatal(err)
	}
	for host, want := range map[string]string{"": own, "shop.example": "shop.example", "xn--0.é": "xn--0.é"} {
		if err := forwarder.Check(t.Context(), host, "/a b?c"); err != nil {
			t.Fatalf("%q: %v", host, err)
		}
		if got := <-asked; got != want+"/a%20b?c" {
			t.Errorf("%q: the origin was asked for %s", host, got)
		}
	}
	if forwarder.Check(t.Context(), "a\r\nStanchion-Pass: b", "/") == nil {
		t.Error("a host has added a header")
	}
}
