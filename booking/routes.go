package booking

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/stanchion/stanchion/booking/internal/accounts"
	"github.com/stanchion/stanchion/booking/internal/api"
	"github.com/stanchion/stanchion/booking/internal/lookup"
	"github.com/stanchion/stanchion/booking/internal/payments"
	"github.com/stanchion/stanchion/booking/internal/railway"
	"github.com/stanchion/stanchion/booking/internal/route"
	"github.com/stanchion/stanchion/internal/httpapi"
	bookingpages "github.com/stanchion/stanchion/web/booking"
)

// routes returns what the two listeners serve.
func (p *components) routes() (public, admin http.Handler) {
	passengers, staff := p.passengerRoutes(), p.staffRoutes()
	front, back := p.mount(passengers), p.mount(staff)
	unknown := httpapi.API{Name: "booking"}
	front.Handle("/api/", unknown.Serve(unknown.NoRoute(front)))
	front.Handle("/", bookingpages.Handler())
	if sandbox, ok := p.provider.(*payments.Sandbox); ok {
		front.Handle(payments.SandboxPath, sandbox)
	}
	back.Handle("GET /metrics", promhttp.HandlerFor(p.metrics, promhttp.HandlerOpts{}))
	if p.node == nil {
		return front, p.requireAdmin(back)
	}
	forwarded := http.NewServeMux()
	for _, r := range slices.Concat(passengers, staff) {
		forwarded.Handle(r.Pattern, r.Handler)
	}
	return p.node.Accept(forwarded, front), p.node.Accept(forwarded, p.requireAdmin(back))
}

// mount serves each route here or, in a cluster, at the node that it needs.
func (p *components) mount(routes []route.Route) *http.ServeMux {
	mux := http.NewServeMux()
	for _, r := range routes {
		if p.node != nil {
			r.Handler = p.node.Serve(r)
		}
		mux.Handle(r.Pattern, r.Handler)
	}
	return mux
}

func (p *components) passengerRoutes() []route.Route {
	routes := api.Routes(api.Config{
		Engine: p.engine, Timetable: p.timetable, Fleet: p.fleet, Vault: p.vault,
		Accounts: p.accounts, Outbox: p.outbox,
		Provider: p.provider, ProviderName: p.config.Payments, PublicURL: p.config.site(),
		CheckRefund: func(ctx context.Context, id string) error { return p.followup.CheckRefund(ctx, p.engine, id) },
		Guard:       p.guard, Room: p.config.Room, InviteKey: p.inviteKey, Paying: p.followup.Paying,
		MaxParty: p.config.MaxParty, MinConnection: p.config.MinConnection, Now: p.now, Log: p.config.Log,
	})
	for _, r := range p.accounts.Routes() {
		if p.db.Postgres {
			r.Handler = within(accounts.Patience, r.Handler) // This includes its wait behind other logins.
		}
		routes = append(routes, r)
	}
	return routes
}

func (p *components) staffRoutes() []route.Route {
	routes := railway.Routes(railway.Config{
		Engine: p.engine, Timetable: p.timetable, Fleet: p.fleet, Vault: p.vault, Now: p.now, Log: p.config.Log,
	})
	if p.db.Postgres {
		routes = append(routes, lookup.Finder{DB: p.db, Vault: p.vault, Account: p.accounts.Find}.Route())
	}
	return append(routes, p.accounts.AdminRoutes()...)
}

func within(timeout time.Duration, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), timeout)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (p *components) requireAdmin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !httpapi.SameSecret(httpapi.Bearer(r), p.adminToken) {
			httpapi.Unauthorized(w, "Send STANCHION_ADMIN_TOKEN as Authorization: Bearer.").Write(w)
			return
		}
		next.ServeHTTP(w, r)
	})
}
