// Package gateway is the waiting room as a server: the visitor edge on one address, and the operator API on another.
//
// It only assembles. The rules are in internal/room, the visitor API in internal/edge, and the operator API in internal/operator.
package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	"github.com/stanchion/stanchion/gateway/internal/desk"
	"github.com/stanchion/stanchion/gateway/internal/edge"
	"github.com/stanchion/stanchion/gateway/internal/front"
	"github.com/stanchion/stanchion/gateway/internal/operator"
	"github.com/stanchion/stanchion/internal/datadir"
	"github.com/stanchion/stanchion/internal/redisurl"
	"github.com/stanchion/stanchion/internal/setting"
	"github.com/stanchion/stanchion/web"
	"github.com/stanchion/stanchion/web/console"
)

// idleTimeout is longer than the longest poll interval, and than the 60 s for which load balancers keep a connection.
const idleTimeout = 75 * time.Second

// Gateway is a running gateway.
type Gateway struct {
	config             Config
	visitors, admins   *net.TCPListener
	redis              redis.UniversalClient
	rooms              []edge.RoomConfig
	edge               *edge.Edge
	front              *front.Server
	operator           *operator.Operator
	admin              *http.Server
	stopTicks          context.CancelFunc
	ticking, accepting sync.WaitGroup
	closers            []func() error
}

// Start replays the journals and begins to serve. The caller must call Shutdown.
func Start(config Config) (*Gateway, error) {
	config.Log = cmp.Or(config.Log, slog.Default())
	plan, err := config.plan()
	if err != nil {
		return nil, err
	}
	g := &Gateway{config: config}
	if err := g.open(plan); err != nil {
		return nil, errors.Join(err, g.close())
	}
	var ticks context.Context
	ticks, g.stopTicks = context.WithCancel(context.Background())
	for _, each := range g.rooms {
		g.ticking.Go(func() { each.Room.Run(ticks) })
		g.ticking.Go(func() { each.Desk.Run(ticks) })
	}
	if plan.certificate != nil {
		g.ticking.Go(func() { plan.certificate.Watch(ticks, config.Log) })
	}
	g.accepting.Go(func() { g.front.Serve(g.visitors) })
	go func() {
		if err := g.admin.Serve(g.admins); !errors.Is(err, http.ErrServerClosed) {
			config.Log.Error("the operator API has stopped", "error", err)
		}
	}()
	return g, nil
}

func (g *Gateway) open(plan plan) error {
	lock, err := datadir.Lock(g.config.Data, "gateway")
	if err != nil {
		return err
	}
	g.closers = append(g.closers, lock.Close)
	keys, err := loadSecrets(g.config)
	if err != nil {
		return err
	}
	if g.config.Redis != "" {
		if g.redis, err = redisurl.Open(g.config.Redis); err != nil {
			return err
		}
		g.closers = append(g.closers, g.redis.Close)
	}
	for _, each := range plan.rooms {
		opened, err := g.openRoom(each, keys, plan.drandChain)
		if err != nil {
			return err
		}
		g.rooms = append(g.rooms, opened)
	}
	jwks, err := json.Marshal(g.rooms[0].Room.Keys())
	if err != nil {
		return err
	}
	g.assembleEdge(plan, jwks)
	g.assembleAdmin(keys)
	if g.visitors, err = g.listen("listen", g.config.Listen); err == nil {
		g.admins, err = g.listen("admin_listen", g.config.AdminListen)
	}
	return err
}

func (g *Gateway) assembleEdge(plan plan, jwks []byte) {
	g.edge = edge.New(edge.Config{Rooms: g.rooms, TrustedProxies: plan.proxies, Keys: jwks, Log: g.config.Log})
	config := front.Config{
		Handler: g.edge.Serve, MaxConnections: connectionLimit(g.config.MaxConnections), MaxBodyBytes: g.config.MaxBodyBytes, Log: g.config.Log,
		HeaderTimeout: g.config.HeaderTimeout, StallTimeout: g.config.StallTimeout, IdleTimeout: idleTimeout,
	}
	if plan.certificate != nil {
		config.TLS = plan.certificate.TLS()
	}
	g.front = front.New(config)
}

func (g *Gateway) assembleAdmin(keys secrets) {
	var desks []*desk.Desk
	pages := map[string]*web.Pages{}
	for _, each := range g.rooms {
		desks, pages[each.Room.Name()] = append(desks, each.Desk), each.Pages
	}
	connections := prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "stanchion_connections", Help: "Visitors' open connections."},
		func() float64 { return float64(g.front.Connections()) })
	g.operator = operator.New(operator.Config{
		Desks: desks, AdminToken: keys.admin, AdapterToken: keys.adapter,
		Console: console.Handler(pages), Collectors: []prometheus.Collector{connections}, Log: g.config.Log,
	})
	g.admin = &http.Server{
		Handler: g.operator, ReadHeaderTimeout: g.config.HeaderTimeout, ReadTimeout: time.Minute, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(g.config.Log.Handler(), slog.LevelWarn),
	}
}

// connectionLimit leaves an eighth of the open-file limit for the origin, the journals and the operator.
func connectionLimit(wanted int) int {
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) != nil {
		return wanted
	}
	return int(min(uint64(wanted), files.Cur-files.Cur/8))
}

func (g *Gateway) listen(key, address string) (*net.TCPListener, error) {
	config := net.ListenConfig{KeepAlive: -1} // Idle connections time out, so probes would only cost four calls each.
	listener, err := config.Listen(context.Background(), "tcp", address)
	if err != nil {
		return nil, setting.Errorf(key, "%w: choose another address", err)
	}
	g.closers = append(g.closers, func() error {
		_ = listener.Close() // After Shutdown it is closed already.
		return nil
	})
	return listener.(*net.TCPListener), nil
}

// URL is where visitors reach the gateway.
func (g *Gateway) URL() string {
	if g.config.TLSCert != "" {
		return "https://" + g.visitors.Addr().String()
	}
	return "http://" + g.visitors.Addr().String()
}

// AdminURL is where the operator API and the console are.
func (g *Gateway) AdminURL() string { return "http://" + g.admins.Addr().String() }

// LoginPath returns a path under AdminURL that signs one browser in to the console, once.
func (g *Gateway) LoginPath() string { return g.operator.LoginPath() }

// Shutdown turns readiness off, keeps serving for DrainDelay, waits up to DrainTimeout for requests in flight, and closes the journals.
func (g *Gateway) Shutdown() error {
	g.edge.Drain()
	g.front.StopKeepAlive()
	time.Sleep(g.config.DrainDelay)
	_ = g.visitors.Close()
	g.accepting.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), g.config.DrainTimeout)
	defer cancel()
	if cut := g.front.Drain(ctx); cut > 0 {
		g.config.Log.Warn("the drain timed out", "requests_cut", cut)
	}
	for _, each := range g.rooms {
		if each.Forwarder != nil {
			each.Forwarder.Close()
		}
	}
	// The operator API goes last, because backends call it while they answer visitors.
	last, cancelLast := context.WithTimeout(ctx, time.Second)
	defer cancelLast()
	if g.admin.Shutdown(last) != nil {
		_ = g.admin.Close()
	}
	g.stopTicks()
	g.ticking.Wait()
	return g.close()
}

func (g *Gateway) close() (err error) {
	for _, closer := range slices.Backward(g.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
