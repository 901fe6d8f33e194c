// This shop takes an order only from a visitor whom the waiting room has admitted, and then gives their
// window to the next.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/stanchion/stanchion/booking-adapter/backend"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:3000", "the shop's address")
	operator := flag.String("gateway", "http://127.0.0.1:8081", "the gateway's operator API")
	flag.Parse()

	gateway, err := backend.NewClient(backend.ClientConfig{URL: *operator, Token: os.Getenv("STANCHION_ADAPTER_TOKEN")})
	if err != nil {
		log.Fatal(err)
	}
	guard, err := backend.NewGuard(backend.GuardConfig{Keys: gateway.Keys, Room: "main"})
	if err != nil {
		log.Fatal(err)
	}

	mux := http.NewServeMux()
	mux.Handle("POST /orders", guard.Require(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pass, _ := backend.PassFrom(r.Context())
		if err := gateway.Finish(r.Context(), pass.SessionID); err != nil {
			log.Print("the window stays taken until it idles out: ", err)
		}
		fmt.Fprintln(w, "ordered in session", pass.SessionID)
	})))
	server := &http.Server{Addr: *listen, Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
