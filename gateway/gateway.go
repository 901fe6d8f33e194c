// Package gateway is the waiting room as a server: the visitor edge on one address, and the operator API on another.
//
// It only assembles. The rooms are in internal/rooms, the visitor API in internal/edge, and the operator API in
// internal/operator.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/stanchion/stanchion/gateway/internal/edge"
	"github.com/stanchion/stanchion/gateway/internal/front"
	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/gateway/internal/rooms"
	"github.com/stanchion/stanchion/gateway/internal/sale"
	"github.com/stanchion/stanchion/internal/datadir"
	"github.com/stanchion/stanchion/internal/redisurl"
	"github.com/stanchion/stanchion/internal/setting"
)

// idleTimeout is longer than the longest poll interval, and than the 60 s for which load balancers keep a connection.
const idleTimeout = 75 * time.Second

// Gateway is a running gateway.
type Gateway struct {
	config      Config // As it was started.
	keys        secrets
	journals    journal.Location
	roomsConfig rooms.Config

	visitors, admins *net.TCPListener
	front            *front.Server
	admin            *http.Server
	accepting        sync.WaitGroup
	closers          []func() error
	closeRedis       func() error

	reloading  sync.Mutex // It is held while either of the next two changes.
	file       atomic.Pointer[rooms.File]
	serving    atomic.Pointer[serving]
	registries []*rooms.Registry // The stand-ins stay open, for the requests that they have forwarded.

	waiting     sync.WaitGroup
	stopWaiting context.CancelFunc
	failed      chan error
}

// Start replays the journals and begins to serve. The caller must call Shutdown.
// If Redis is out of service, the gateway waits for it in the background, and is not ready meanwhile. See Failed.
func Start(config Config) (*Gateway, error) {
	config.Log = cmp.Or(config.Log, slog.Default())
	files, err := config.parse()
	if err != nil {
		return nil, err
	}
	g := &Gateway{config: config, failed: make(chan error, 1)}
	g.file.Store(new(config.file()))
	outage, err := g.open(files)
	if err != nil {
		return nil, errors.Join(err, g.close())
	}
	var ctx context.Context
	if ctx, g.stopWaiting = context.WithCancel(context.Background()); outage != nil {
		g.waiting.Go(func() { g.awaitRedis(ctx, outage) })
	} else {
		g.serving.Load().rooms.Start()
	}
	g.accepting.Go(func() { g.front.Serve(g.visitors) })
	go func() {
		if err := g.admin.Serve(g.admins); !errors.Is(err, http.ErrServerClosed) {
			config.Log.Error("the operator API has stopped", "error", err)
		}
	}()
	return g, nil
}

// open returns an outage if it has opened stand-ins for the rooms.
func (g *Gateway) open(files parsed) (outage, err error) {
	if err := g.prepareStorage(files); err != nil {
		return nil, err
	}
	registry, err := g.openRooms(*g.file.Load())
	if g.isOutage(err) {
		outage = err
		registry, err = rooms.StandIn(g.roomsConfig, *g.file.Load())
	}
	if err != nil {
		return nil, err
	}
	g.serve(registry)
	g.assembleServers(files.certificate)
	if g.visitors, err = g.listen("listen", g.config.Listen); err == nil {
		g.admins, err = g.listen("admin_listen", g.config.AdminListen)
	}
	return outage, err
}

func (g *Gateway) prepareStorage(files parsed) error {
	c := g.config
	lock, err := datadir.Lock(c.Data, "gateway")
	if err != nil {
		return err
	}
	g.closers = append(g.closers, lock.Close)
	if g.keys, err = loadSecrets(c); err != nil {
		return err
	}
	g.journals = journal.Location{Folder: c.Data, Log: c.Log}
	if c.Redis != "" {
		if g.journals.Redis, err = redisurl.Open(c.Redis); err != nil {
			return err
		}
		g.closeRedis = sync.OnceValue(g.journals.Redis.Close)
		g.closers = append(g.closers, g.closeRedis)
	}
	sales := sale.Config{
		Secrets: g.keys.signing, InviteKey: g.keys.invite, DrandURL: c.DrandURL, DrandChain: files.drandChain,
	}
	g.roomsConfig = rooms.Config{
		Config: sales, Opener: g.journals.Opener, Shared: c.Redis != "", Keys: g.keys.toCompare(c),
		Overrides: &rooms.Overrides{Folder: c.Data}, Clock: time.Now, Log: c.Log,
	}
	return nil
}

func (g *Gateway) assembleServers(certificate *front.Certificate) {
	c := g.config
	config := front.Config{
		Handler:        func(ctx *fasthttp.RequestCtx, peer front.Peer) { g.serving.Load().visit(ctx, peer) },
		Reword:         edge.Reword,
		MaxConnections: connectionLimit(c.MaxConnections), MaxBodyBytes: c.MaxBodyBytes,
		HeaderTimeout: c.HeaderTimeout, StallTimeout: c.StallTimeout, IdleTimeout: idleTimeout, Log: c.Log,
	}
	if certificate != nil {
		ctx, stop := context.WithCancel(context.Background())
		g.closers = append(g.closers, func() error { stop(); return nil })
		go certificate.Watch(ctx, c.Log)
		config.TLS = certificate.TLS()
	}
	g.front = front.New(config)
	operate := func(w http.ResponseWriter, r *http.Request) { g.serving.Load().operator.ServeHTTP(w, r) }
	g.admin = &http.Server{
		Handler: http.HandlerFunc(operate), ErrorLog: slog.NewLogLogger(c.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: c.HeaderTimeout, ReadTimeout: time.Minute, IdleTimeout: idleTimeout,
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
	config := net.ListenConfig{KeepAlive: -1} // Idle connections time out, and probes cost four calls each.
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
func (g *Gateway) LoginPath() string {
	path, _ := g.serving.Load().operator.LoginLink()
	return path
}

// Shutdown turns readiness off, keeps serving for DrainDelay, waits up to DrainTimeout for requests in flight,
// and closes the journals.
func (g *Gateway) Shutdown() error {
	g.stopWaiting()
	g.waiting.Wait()
	current := g.serving.Load()
	current.edge.Drain()
	g.front.StopKeepAlive()
	if !current.rooms.IsStandIn() { // One that was never ready has no balancer to wait for.
		time.Sleep(g.config.DrainDelay)
	}
	_ = g.visitors.Close()
	g.accepting.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), g.config.DrainTimeout)
	defer cancel()
	if cut := g.front.Drain(ctx); cut > 0 {
		g.config.Log.Warn("the drain timed out", "requests_cut", cut)
	}
	for _, registry := range g.registries {
		registry.CloseOrigins()
	}
	// The operator API goes last, because backends call it while they answer visitors.
	last, cancelLast := context.WithTimeout(ctx, time.Second)
	defer cancelLast()
	if g.admin.Shutdown(last) != nil {
		_ = g.admin.Close()
	}
	return g.close()
}

func (g *Gateway) close() (err error) {
	for _, registry := range g.registries {
		err = errors.Join(err, registry.Close())
	}
	for _, closer := range slices.Backward(g.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
