package booking

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/stanchion/stanchion/booking/internal/accounts"
	"github.com/stanchion/stanchion/booking/internal/api"
	"github.com/stanchion/stanchion/booking/internal/books"
	"github.com/stanchion/stanchion/booking/internal/channel"
	"github.com/stanchion/stanchion/booking/internal/lookup"
	"github.com/stanchion/stanchion/booking/internal/payments"
	"github.com/stanchion/stanchion/booking/internal/railway"
	"github.com/stanchion/stanchion/booking/internal/route"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/role"
	bookingpages "github.com/stanchion/stanchion/web/booking"
	"github.com/stanchion/stanchion/web/desk"
)

// routes returns what the two listeners serve.
func (p *components) routes() (public, admin http.Handler) {
	passengers, staff := p.passengerRoutes(), p.staffRoutes()
	front, back := http.NewServeMux(), p.adminMux(staff)
	for _, r := range passengers {
		front.Handle(r.Pattern, p.atItsNode(r))
	}
	unknown := httpapi.API{Name: "booking"}
	front.Handle("/api/", unknown.Serve(unknown.NoRoute(front)))
	front.Handle("/", bookingpages.Branded(p.brand))
	if sandbox, ok := p.provider.(*payments.Sandbox); ok {
		front.Handle(payments.SandboxPath, sandbox)
	}
	if p.node == nil {
		return front, back
	}
	forwarded := http.NewServeMux()
	for _, r := range slices.Concat(passengers, staff) {
		forwarded.Handle(r.Pattern, r.Handler)
	}
	return p.node.Accept(forwarded, front), p.node.Accept(forwarded, back)
}

// adminMux serves the desk's pages to anyone, and all else only to its role.
func (p *components) adminMux(routes []route.Route) *http.ServeMux {
	mux := http.NewServeMux()
	desk.Mount(mux)
	mux.Handle("GET /metrics", p.staff.Guard(role.Viewer, promhttp.HandlerFor(p.metrics, promhttp.HandlerOpts{})))
	for _, r := range p.staff.Routes() {
		mux.Handle(r.Pattern, p.staff.Guard(r.Role, p.staff.Record(r)))
	}
	for _, r := range routes {
		mux.Handle(r.Pattern, p.staff.Guard(r.Role, p.atItsNode(r)))
	}
	return mux
}

// atItsNode serves a route here or, in a cluster, at the node that it needs.
func (p *components) atItsNode(r route.Route) http.Handler {
	if p.node == nil {
		return r.Handler
	}
	return p.node.Serve(r)
}

func (p *components) passengerRoutes() []route.Route {
	routes := api.Routes(api.Config{
		Engine: p.engine, Timetable: p.timetable, Fleet: p.fleet, Vault: p.vault,
		Accounts: p.accounts, Outbox: p.outbox, Tickets: p.tickets,
		Provider: p.provider, ProviderName: p.config.Payments, PublicURL: p.config.site(),
		MinCharge:   p.config.minCharge(),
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
	config := railway.Config{
		Engine: p.engine, Timetable: p.timetable, Fleet: p.fleet, Vault: p.vault, Now: p.now, Log: p.config.Log,
		Followup: p.followup, Tickets: p.tickets,
	}
	routes := append(railway.Routes(config), railway.Preview(config, p.nextTrains))
	routes = append(routes, channel.Routes(channel.Config{
		Engine: p.engine, Timetable: p.timetable, Fleet: p.fleet, Vault: p.vault, Now: p.now, Log: p.config.Log,
		Outbox: p.outbox, Link: p.linkTo,
	})...)
	routes = append(routes, books.Routes(books.Config{
		DB: p.db, Engine: p.engine, Zone: p.timetable.Zone, Now: p.now, Log: p.config.Log,
	})...)
	if p.db.Postgres {
		routes = append(routes, lookup.Finder{DB: p.db, Vault: p.vault, Account: p.accounts.Find}.Route())
	}
	routes = append(routes, p.accounts.AdminRoutes()...)
	for i, r := range routes {
		routes[i].Handler = p.staff.Record(r)
	}
	return routes
}

func within(timeout time.Duration, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), timeout)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}
