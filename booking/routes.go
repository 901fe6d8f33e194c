package booking

import (
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/stanchion/stanchion/booking/internal/api"
	"github.com/stanchion/stanchion/booking/internal/lookup"
	"github.com/stanchion/stanchion/booking/internal/payments"
	"github.com/stanchion/stanchion/booking/internal/railway"
	"github.com/stanchion/stanchion/internal/problem"
	bookingpages "github.com/stanchion/stanchion/web/booking"
)

// routes returns what the two listeners serve. In a cluster, it says which node answers what.
func (p *components) routes() (public, admin http.Handler) {
	passengers, staff := p.publicRoutes(), p.adminRoutes()
	if p.node == nil {
		return passengers, p.requireAdmin(staff)
	}
	front, back, forwarded := http.NewServeMux(), http.NewServeMux(), http.NewServeMux()
	front.Handle("/", passengers)
	front.Handle("/api/", p.node.Write(passengers)) // Accounts too, so that their throttles count once.
	front.Handle("GET /api/", p.node.Recent(passengers))
	for _, pattern := range []string{"POST /api/orders", "GET /api/orders", "GET /api/orders/", "GET /api/tickets"} {
		front.Handle(pattern, p.node.Exact(passengers))
	}
	for _, pattern := range []string{"POST /api/orders/{order}/pay", "POST /api/orders/{order}/cancel", "POST " + payments.CallbackPath} {
		front.Handle(pattern, p.node.Repeatable(passengers))
	}
	back.Handle("/", staff)
	back.Handle("/v1/", p.node.Write(staff))
	for _, pattern := range []string{"GET /v1/", "POST /v1/orders/find", "POST /v1/lookup"} {
		back.Handle(pattern, p.node.Exact(staff))
	}
	forwarded.Handle("/api/", passengers)
	forwarded.Handle("/v1/", staff)
	return p.node.Accept(forwarded, front), p.node.Accept(forwarded, p.requireAdmin(back))
}

func (p *components) publicRoutes() http.Handler {
	mux := http.NewServeMux()
	api.Mount(mux, api.Config{
		Engine: p.engine, Timetable: p.timetable, Fleet: p.fleet, Vault: p.vault, Who: p.accounts.Who, Reaches: p.outbox.Reaches,
		Provider: p.provider, ProviderName: p.config.Payments, PublicURL: p.config.site(),
		Guard: p.guard, Room: p.config.Room, InviteKey: p.inviteKey, Paying: p.followup.Paying,
		MaxParty: p.config.MaxParty, MinConnection: p.config.MinConnection, Now: p.now, Log: p.config.Log,
	})
	p.accounts.Mount(mux)
	if sandbox, ok := p.provider.(*payments.Sandbox); ok {
		mux.Handle(payments.SandboxPath, sandbox)
	}
	mux.Handle("/", bookingpages.Handler())
	return mux
}

func (p *components) adminRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(p.metrics, promhttp.HandlerOpts{}))
	p.accounts.MountAdmin(mux)
	mux.Handle("/", railway.New(railway.Config{
		Engine: p.engine, Timetable: p.timetable, Fleet: p.fleet, Vault: p.vault, Now: p.now, Log: p.config.Log,
	}))
	if p.db.Postgres {
		mux.Handle("POST /v1/lookup", lookup.Finder{DB: p.db, Vault: p.vault, Account: p.accounts.Find})
	}
	return mux
}

func (p *components) requireAdmin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), []byte(p.adminToken)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			problem.New(http.StatusUnauthorized, "unauthorized", "Send STANCHION_ADMIN_TOKEN as Authorization: Bearer.").Write(w)
			return
		}
		next.ServeHTTP(w, r)
	})
}
