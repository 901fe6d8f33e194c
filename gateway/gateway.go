// Package gateway is the waiting room as a server: the visitor edge on one address, and the operator API on another.
//
// It only assembles. The rooms are in internal/rooms, the visitor API in internal/edge, and the operator API in
// internal/operator.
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

	"github.com/stanchion/stanchion/gateway/internal/edge"
	"github.com/stanchion/stanchion/gateway/internal/front"
	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/gateway/internal/operator"
	"github.com/stanchion/stanchion/gateway/internal/rooms"
	"github.com/stanchion/stanchion/gateway/internal/sale"
	"github.com/stanchion/stanchion/internal/datadir"
	"github.com/stanchion/stanchion/internal/redisurl"
	"github.com/stanchion/stanchion/internal/setting"
	"github.com/stanchion/stanchion/session"
)

// idleTimeout is longer than the longest poll interval, and than the 60 s for which load balancers keep a connection.
const idleTimeout = 75 * time.Second

// Gateway is a running gateway.
type Gateway struct {
	config           Config // As it was started.
	visitors, admins *net.TCPListener
	rooms            *rooms.Registry
	edge             *edge.Edge
	front            *front.Server
	operator         *operator.Operator
	admin            *http.Server
	accepting        sync.WaitGroup
	closers          []func() error
}

// Start replays the journals and begins to serve. The caller must call Shutdown.
func Start(config Config) (*Gateway, error) {
	config.Log = cmp.Or(config.Log, slog.Default())
	files, err := config.parse()
	if err != nil {
		return nil, err
	}
	g := &Gateway{config: config}
	if err := g.open(files); err != nil {
		return nil, errors.Join(err, g.close())
	}
	g.rooms.Start()
	g.accepting.Go(func() { g.front.Serve(g.visitors) })
	go func() {
		if err := g.admin.Serve(g.admins); !errors.Is(err, http.ErrServerClosed) {
			config.Log.Error("the operator API has stopped", "error", err)
		}
	}()
	return g, nil
}

func (g *Gateway) open(files parsed) error {
	c := g.config
	lock, err := datadir.Lock(c.Data, "gateway")
	if err != nil {
		return err
	}
	g.closers = append(g.closers, lock.Close)
	keys, err := loadSecrets(c)
	if err != nil {
		return err
	}
	journals := journal.Location{Folder: c.Data, Log: c.Log}
	if c.Redis != "" {
		if journals.Redis, err = redisurl.Open(c.Redis); err != nil {
			return err
		}
		g.closers = append(g.closers, journals.Redis.Close)
	}
	sales := sale.Config{
		Secrets: keys.signing, InviteKey: keys.invite, DrandURL: c.DrandURL, DrandChain: files.drandChain,
	}
	shared := rooms.Config{Config: sales, Opener: journals.Opener, Shared: c.Redis != "", Clock: time.Now, Log: c.Log}
	if g.rooms, err = rooms.Open(shared, c.file()); err != nil {
		return err
	}
	g.closers = append(g.closers, g.rooms.Close)
	passKeys := session.NewPassSigner(keys.signing).Keys()
	g.assembleEdge(files.certificate, passKeys)
	g.assembleAdmin(keys, passKeys)
	if g.visitors, err = g.listen("listen", c.Listen); err == nil {
		g.admins, err = g.listen("admin_listen", c.AdminListen)
	}
	return err
}

func (g *Gateway) assembleEdge(certificate *front.Certificate, passKeys session.PassKeys) {
	c := g.config
	g.edge = &edge.Edge{Rooms: g.rooms}
	g.edge.Keys, _ = json.Marshal(passKeys) // They are text.
	config := front.Config{
		Handler: g.edge.Serve, MaxConnections: connectionLimit(c.MaxConnections), MaxBodyBytes: c.MaxBodyBytes,
		HeaderTimeout: c.HeaderTimeout, StallTimeout: c.StallTimeout, IdleTimeout: idleTimeout, Log: c.Log,
	}
	if certificate != nil {
		ctx, stop := context.WithCancel(context.Background())
		g.closers = append(g.closers, func() error { stop(); return nil })
		go certificate.Watch(ctx, c.Log)
		config.TLS = certificate.TLS()
	}
	g.front = front.New(config)
}

func (g *Gateway) assembleAdmin(keys secrets, passKeys session.PassKeys) {
	gauge := prometheus.GaugeOpts{Name: "stanchion_connections", Help: "Visitors' open connections."}
	connections := prometheus.NewGaugeFunc(gauge, func() float64 { return float64(g.front.Connections()) })
	g.operator = operator.New(operator.Config{
		Rooms: g.rooms, Keys: passKeys, AdminToken: keys.admin, AdapterToken: keys.adapter,
		Collectors: []prometheus.Collector{connections}, Clock: time.Now, Log: g.config.Log,
	})
	g.admin = &http.Server{
		Handler: g.operator, ErrorLog: slog.NewLogLogger(g.config.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: g.config.HeaderTimeout, ReadTimeout: time.Minute, IdleTimeout: idleTimeout,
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
	path, _ := g.operator.LoginLink()
	return path
}

// Shutdown turns readiness off, keeps serving for DrainDelay, waits up to DrainTimeout for requests in flight,
// and closes the journals.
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
	g.rooms.CloseOrigins()
	// The operator API goes last, because backends call it while they answer visitors.
	last, cancelLast := context.WithTimeout(ctx, time.Second)
	defer cancelLast()
	if g.admin.Shutdown(last) != nil {
		_ = g.admin.Close()
	}
	return g.close()
}

func (g *Gateway) close() (err error) {
	for _, closer := range slices.Backward(g.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
