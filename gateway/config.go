package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/alecthomas/kong"

	"github.com/stanchion/stanchion/gateway/internal/front"
	"github.com/stanchion/stanchion/gateway/internal/route"
	"github.com/stanchion/stanchion/internal/draw"
	"github.com/stanchion/stanchion/internal/redisurl"
	"github.com/stanchion/stanchion/internal/setting"
	"github.com/stanchion/stanchion/web"
)

// Config is the flags of `stanchion gateway`. Start from Defaults. Secrets are not here: they come from variables or files.
type Config struct {
	Origin      string `help:"The site to guard, such as http://127.0.0.1:3000. Without one, the gateway only answers forward-auth." placeholder:"URL"`
	Listen      string `help:"Address for visitors." default:"127.0.0.1:8080"`
	AdminListen string `help:"Address for the console, the operator API and metrics." default:"127.0.0.1:8081"`
	Data        string `help:"Folder for journals and generated secrets." default:"./data"`
	Redis       string `help:"Share one line among gateways through this Redis." placeholder:"URL"`

	Windows      int           `group:"Each room" help:"Visitors at the site at once." default:"100"`
	Rate         int           `group:"Each room" help:"Admissions a minute, or 0 for no limit." default:"0"`
	SessionMax   time.Duration `group:"Each room" help:"Longest session." default:"30m"`
	SessionIdle  time.Duration `group:"Each room" help:"A session ends after this long unused." default:"5m"`
	KeepPlace    time.Duration `group:"Each room" help:"How long an absent visitor keeps their place." default:"30m"`
	Capacity     int           `group:"Each room" help:"Places in the line." default:"100000000"`
	JoinLimit    int           `group:"Each room" help:"New places a minute for each address, or 0 for no limit." default:"0"`
	Bypass       []string      `group:"Each room" help:"Requests that never wait, such as '/static/', '*.css' or 'POST /callback 203.0.113.0/24'." placeholder:"RULE"`
	MaxBypassed  int           `group:"Each room" help:"Requests without a session that may be at the site at once." default:"1000"`
	CookieDomain string        `group:"Each room" help:"Share the room's cookies with every host below this domain." placeholder:"DOMAIN"`
	CORSOrigins  []string      `group:"Each room" help:"Pages that may call the visitor API, such as https://app.example.com." name:"cors-origins" placeholder:"URL"`
	OriginName   string        `group:"Each room" help:"The name in an https origin's certificate, if it is not the host in --origin." placeholder:"HOST"`
	OriginCA     string        `group:"Each room" help:"PEM certificates to trust for an https origin, in place of the system's." name:"origin-ca" placeholder:"FILE"`

	DrandURL   string `group:"Draws" help:"The drand relay for draws that name a beacon round." placeholder:"URL"`
	DrandChain string `group:"Draws" help:"For a drand chain other than quicknet, a file with what its relay serves as /info." placeholder:"FILE"`

	TLSCert        string        `group:"Connections" help:"PEM certificate chain. It is reloaded when it changes." placeholder:"FILE"`
	TLSKey         string        `group:"Connections" help:"PEM private key." placeholder:"FILE"`
	TrustedProxies []string      `group:"Connections" help:"Addresses or ranges whose X-Forwarded-* headers count." placeholder:"RANGE"`
	MaxConnections int           `group:"Connections" help:"Visitors' connections at once, if the open-file limit allows." default:"1000000"`
	MaxForwarded   int           `group:"Connections" help:"Connections to each room's origin at once, WebSockets included." default:"10000"`
	MaxBodyBytes   int64         `group:"Connections" help:"Largest request body." default:"1073741824"`
	HeaderTimeout  time.Duration `group:"Connections" help:"Time that a visitor has to send a request's headers." default:"10s"`
	StallTimeout   time.Duration `group:"Connections" help:"Longest pause in an upload or a download." default:"60s"`
	OriginTimeout  time.Duration `group:"Connections" help:"Time that the site has to start answering." default:"60s"`
	DrainDelay     time.Duration `group:"Connections" help:"After a signal, keep serving this long with readiness off." default:"1s"`
	DrainTimeout   time.Duration `group:"Connections" help:"Then wait this long for requests in flight." default:"25s"`

	// Rooms is the config file's [[rooms]]. Without any there is one room, main, over every path.
	Rooms []Room `kong:"-"`
	// Page is the look of every room that has none of its own.
	Page web.Config `kong:"-"`
	// Log defaults to slog.Default.
	Log *slog.Logger `kong:"-"`
}

// Defaults returns the config of a gateway that was given no flags.
func Defaults() Config {
	var config Config
	if err := kong.ApplyDefaults(&config); err != nil {
		panic(err) // The tags above are wrong.
	}
	return config
}

// Check reports the first bad setting or secret, and reads the files that settings name. It changes nothing and contacts nobody.
// It returns the rooms, with every setting filled in.
func (c Config) Check() ([]Room, error) {
	_, err := c.plan()
	return c.rooms(), cmp.Or(err, checkSecrets())
}

// plan is a Config that has been checked and parsed.
type plan struct {
	rooms       []roomPlan
	proxies     route.Ranges
	certificate *front.Certificate
	drandChain  *draw.Chain
}

func (c Config) plan() (p plan, err error) {
	err = cmp.Or(
		checkAddress("listen", c.Listen), checkAddress("admin_listen", c.AdminListen),
		atLeast("max_connections", c.MaxConnections, 1), atLeast("max_forwarded", c.MaxForwarded, 1), atLeast("max_body_bytes", c.MaxBodyBytes, 1),
		atLeast("header_timeout", c.HeaderTimeout, time.Millisecond), atLeast("stall_timeout", c.StallTimeout, time.Millisecond),
		atLeast("origin_timeout", c.OriginTimeout, time.Millisecond), atLeast("drain_delay", c.DrainDelay, 0), atLeast("drain_timeout", c.DrainTimeout, 0),
	)
	if err != nil {
		return p, err
	}
	if c.Data == "" {
		return p, setting.Errorf("data", `name a folder, such as "./data"`)
	}
	if c.Redis != "" {
		if err := redisurl.Check(c.Redis); err != nil {
			return p, &setting.Error{Key: "redis", Err: err}
		}
	}
	if p.proxies, err = parseEach("trusted_proxies", c.TrustedProxies, route.ParseRange); err != nil {
		return p, err
	}
	if p.certificate, err = c.loadCertificate(); err != nil {
		return p, err
	}
	if p.drandChain, err = c.loadDrandChain(); err != nil {
		return p, err
	}
	p.rooms, err = c.planRooms()
	return p, err
}

func (c Config) loadCertificate() (*front.Certificate, error) {
	switch {
	case c.TLSCert == "" && c.TLSKey == "":
		return nil, nil
	case c.TLSKey == "":
		return nil, setting.Errorf("tls_cert", "a certificate needs its key: set tls_key too")
	case c.TLSCert == "":
		return nil, setting.Errorf("tls_key", "a key needs its certificate: set tls_cert too")
	}
	certificate, err := front.LoadCertificate(c.TLSCert, c.TLSKey)
	if err != nil {
		return nil, setting.Errorf("tls_cert", "%w: name a PEM certificate chain, and in tls_key its private key", err)
	}
	return certificate, nil
}

func (c Config) loadDrandChain() (*draw.Chain, error) {
	switch relay, err := url.Parse(c.DrandURL); {
	case c.DrandURL != "" && (err != nil || relay.Host == "" || relay.Scheme != "http" && relay.Scheme != "https"):
		return nil, setting.Errorf("drand_url", "%q is not a relay's address: write a URL such as https://drand.example.com", c.DrandURL)
	case c.DrandChain == "":
		return nil, nil
	case c.DrandURL == "":
		return nil, setting.Errorf("drand_chain", "another chain needs its relay: set drand_url too")
	}
	chain, err := draw.ReadChain(c.DrandChain)
	if err != nil {
		return nil, &setting.Error{Key: "drand_chain", Err: err}
	}
	return chain, nil
}

var hostPart = regexp.MustCompile(`^[\w.:%-]*$`)

func checkAddress(key, address string) error {
	host, port, err := net.SplitHostPort(address)
	_, portErr := strconv.ParseUint(port, 10, 16)
	if errors.Join(err, portErr) != nil || !hostPart.MatchString(host) {
		return setting.Errorf(key, `%q is not an address to listen on: write a host and a port, such as "127.0.0.1:8080" or ":8080"`, address)
	}
	return nil
}

func atLeast[T int | int64 | time.Duration](key string, value, least T) error {
	if value < least {
		return setting.Errorf(key, "must be at least %v, not %v", least, value)
	}
	return nil
}

func parseEach[T any](key string, texts []string, parse func(string) (T, error)) ([]T, error) {
	values := make([]T, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = parse(text); err != nil {
			return nil, &setting.Error{Key: fmt.Sprintf("%s.%d", key, i), Err: err}
		}
	}
	return values, nil
}
