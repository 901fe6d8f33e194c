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

func (p *parts) publicRoutes() http.Handler {
	mux := http.NewServeMux()
	api.Mount(mux, api.Config{
		Engine: p.engine, Timetable: p.timetable, Fleet: p.fleet, Vault: p.vault, Who: p.accounts.Who, Reaches: p.outbox.Reaches,
		Provider: p.provider, ProviderName: p.config.Payments, PublicURL: p.config.site(),
		Guard: p.guard, Room: p.config.Room, InviteKey: p.inviteKey, Paying: p.errands.Paying,
		MaxParty: p.config.MaxParty, MinConnection: p.config.MinConnection, Now: p.now, Log: p.config.Log,
	})
	p.accounts.Mount(mux)
	if sandbox, ok := p.provider.(*payments.Sandbox); ok {
		mux.Handle(payments.SandboxPath, sandbox)
	}
	mux.Handle("/", bookingpages.Handler())
	return mux
}

func (p *parts) adminRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(p.metrics, promhttp.HandlerOpts{}))
	p.accounts.MountAdmin(mux)
	mux.Handle("/", railway.New(railway.Config{
		Engine: p.engine, Timetable: p.timetable, Fleet: p.fleet, Vault: p.vault, Now: p.now, Log: p.config.Log,
	}))
	if p.db.Postgres {
		mux.Handle("POST /v1/lookup", lookup.Finder{DB: p.db, Vault: p.vault, Account: p.accounts.Find})
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), []byte(p.adminToken)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			problem.New(http.StatusUnauthorized, "unauthorized", "Send STANCHION_ADMIN_TOKEN as Authorization: Bearer.").Write(w)
			return
		}
		mux.ServeHTTP(w, r)
	})
}
