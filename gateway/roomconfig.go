package gateway

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	adapter "github.com/stanchion/stanchion/booking-adapter"
	"github.com/stanchion/stanchion/gateway/internal/edge"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/route"
	"github.com/stanchion/stanchion/internal/setting"
	"github.com/stanchion/stanchion/web"
)

// Room is one [[rooms]] table. What is nil is taken from the Config's setting of the same name.
type Room struct {
	Name  string   `toml:"name"`
	Hosts []string `toml:"hosts"` // None means every host.
	Paths []string `toml:"paths"` // None means every path.

	Origin       *string        `toml:"origin"`
	OriginName   *string        `toml:"origin_name"`
	OriginCA     *string        `toml:"origin_ca"`
	Windows      *int           `toml:"windows"`
	Rate         *int           `toml:"rate"`
	SessionMax   *time.Duration `toml:"session_max"`
	SessionIdle  *time.Duration `toml:"session_idle"`
	KeepPlace    *time.Duration `toml:"keep_place"`
	Capacity     *int           `toml:"capacity"`
	JoinLimit    *int           `toml:"join_limit"`
	Bypass       *[]string      `toml:"bypass"`
	MaxBypassed  *int           `toml:"max_bypassed"`
	CookieDomain *string        `toml:"cookie_domain"`
	CORSOrigins  *[]string      `toml:"cors_origins"`
	Page         *web.Config    `toml:"page"`
}

// roomName is safe in a URL, a cookie's name and a file's name, also where files ignore case.
var roomName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)

// roomPlan lacks only the room itself and its desk.
type roomPlan struct {
	edge.RoomConfig
	name   string
	limits room.Limits
}

func (c Config) rooms() (rooms []Room) {
	if len(c.Rooms) == 0 {
		return []Room{c.fill(Room{Name: "main"})}
	}
	for _, each := range c.Rooms {
		rooms = append(rooms, c.fill(each))
	}
	return rooms
}

func (c Config) fill(r Room) Room {
	return Room{
		Name: r.Name, Hosts: r.Hosts, Paths: r.Paths, Origin: cmp.Or(r.Origin, &c.Origin), Page: cmp.Or(r.Page, &c.Page),
		OriginName: cmp.Or(r.OriginName, &c.OriginName), OriginCA: cmp.Or(r.OriginCA, &c.OriginCA),
		Windows: cmp.Or(r.Windows, &c.Windows), Rate: cmp.Or(r.Rate, &c.Rate), Capacity: cmp.Or(r.Capacity, &c.Capacity),
		SessionMax: cmp.Or(r.SessionMax, &c.SessionMax), SessionIdle: cmp.Or(r.SessionIdle, &c.SessionIdle),
		KeepPlace: cmp.Or(r.KeepPlace, &c.KeepPlace), JoinLimit: cmp.Or(r.JoinLimit, &c.JoinLimit),
		Bypass: cmp.Or(r.Bypass, &c.Bypass), MaxBypassed: cmp.Or(r.MaxBypassed, &c.MaxBypassed),
		CookieDomain: cmp.Or(r.CookieDomain, &c.CookieDomain), CORSOrigins: cmp.Or(r.CORSOrigins, &c.CORSOrigins),
	}
}

func (c Config) planRooms() ([]roomPlan, error) {
	rooms := c.rooms()
	// The shared settings are checked alone first, so that a fault in one is reported at its own line.
	if _, err := c.planRoom(c.fill(Room{Name: "main"})); err != nil {
		return nil, err
	}
	plans := make([]roomPlan, len(rooms))
	for i, each := range rooms {
		var err error
		if plans[i], err = c.planRoom(each); err == nil {
			err = each.clashes(rooms[:i])
		}
		if bad, ok := errors.AsType[*setting.Error](err); ok {
			return nil, &setting.Error{Key: fmt.Sprintf("rooms.%d.%s", i, bad.Key), Err: bad.Err}
		}
	}
	return plans, nil
}

func (r Room) clashes(earlier []Room) error {
	for _, other := range earlier {
		if other.Name == r.Name {
			return setting.Errorf("name", "two rooms are named %q: rename one", r.Name)
		}
		if slices.Equal(other.Hosts, r.Hosts) && slices.Equal(other.Paths, r.Paths) {
			return setting.Errorf("paths", "the room %q already guards the same hosts and paths: give this one others", other.Name)
		}
	}
	return nil
}

// planRoom takes a room that has been filled. Its errors are all of the type setting.Error.
func (c Config) planRoom(r Room) (roomPlan, error) {
	p := roomPlan{name: r.Name, limits: room.Limits{
		Windows: *r.Windows, Rate: *r.Rate, Capacity: *r.Capacity,
		SessionMax: *r.SessionMax, SessionIdle: *r.SessionIdle, KeepPlace: *r.KeepPlace,
	}}
	if !roomName.MatchString(r.Name) {
		return p, setting.Errorf("name", `%q cannot name a room: write up to 40 lower-case letters, digits, - and _, such as name = "tickets"`, r.Name)
	}
	if bad, ok := errors.AsType[*room.InvalidError](p.limits.Validate()); ok {
		return p, setting.Errorf(bad.Field, "%s", bad.Rule)
	}
	p.JoinLimit, p.MaxBypassed = *r.JoinLimit, *r.MaxBypassed
	errs := [...]error{atLeast("join_limit", p.JoinLimit, 0), atLeast("max_bypassed", p.MaxBypassed, 1), 6: nil}
	p.Route.Hosts, errs[2] = parseEach("hosts", r.Hosts, route.ParseHost)
	p.Route.Guards, errs[3] = parseEach("paths", r.Paths, route.ParseGuard)
	p.Route.Bypass, errs[4] = parseEach("bypass", *r.Bypass, route.ParseRule)
	p.CORSOrigins, errs[5] = parseEach("cors_origins", *r.CORSOrigins, edge.ParseOrigin)
	p.CookieDomain, errs[6] = parseCookieDomain(*r.CookieDomain, p.Route.Hosts)
	err := cmp.Or(errs[:]...)
	if err != nil {
		return p, err
	}
	if p.Pages, err = web.New(*r.Page); err != nil {
		return p, &setting.Error{Key: "page", Err: err}
	}
	p.Forwarder, err = c.forwarder(r)
	return p, err
}

// forwarder is nil for a room without an origin.
func (c Config) forwarder(r Room) (*adapter.Forwarder, error) {
	trust := &tls.Config{ServerName: *r.OriginName}
	if _, err := route.ParseHost(trust.ServerName); trust.ServerName != "" && err != nil {
		return nil, &setting.Error{Key: "origin_name", Err: err}
	}
	if file := *r.OriginCA; file != "" {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, &setting.Error{Key: "origin_ca", Err: err}
		}
		if trust.RootCAs = x509.NewCertPool(); !trust.RootCAs.AppendCertsFromPEM(text) {
			return nil, setting.Errorf("origin_ca", "%s holds no certificate: name a PEM file, which has a line -----BEGIN CERTIFICATE-----", file)
		}
	}
	if *r.Origin == "" {
		return nil, nil
	}
	forwarder, err := adapter.NewForwarder(adapter.ForwarderConfig{
		Origin: *r.Origin, TLS: trust, ResponseTimeout: c.OriginTimeout, StallTimeout: c.StallTimeout,
		MaxBodyBytes: c.MaxBodyBytes, MaxConnections: c.MaxForwarded,
	})
	if err != nil {
		return nil, &setting.Error{Key: "origin", Err: err}
	}
	return forwarder, nil
}

// parseCookieDomain refuses a domain for which browsers on one of the hosts would drop our cookies.
func parseCookieDomain(text string, hosts route.Hosts) (string, error) {
	if text == "" {
		return "", nil
	}
	domain, err := route.ParseHost(strings.TrimPrefix(text, "."))
	if err != nil || domain[0] == '*' {
		return "", setting.Errorf("cookie_domain", `%q is not a domain: write one such as "example.com", which covers every host below it`, text)
	}
	for _, host := range hosts {
		if !strings.HasSuffix("."+string(host), "."+string(domain)) {
			return "", setting.Errorf("cookie_domain", "browsers would refuse a cookie for %s from %s: name a domain that all of the room's hosts are in", domain, host)
		}
	}
	return string(domain), nil
}
