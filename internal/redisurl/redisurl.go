// Package redisurl turns the --redis flag into a client.
// The scheme names the mode, so nothing is guessed from the address count.
package redisurl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// Open returns a client that has not connected yet, and whose calls obey their context's deadline. It takes redis://,
// redis+sentinel:// and redis+cluster://, each also with rediss for TLS.
// Its errors never quote the URL, which may hold a password.
func Open(address string) (redis.UniversalClient, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(address), "://")
	transport, mode, _ := strings.Cut(scheme, "+")
	if transport != "redis" && transport != "rediss" {
		return nil, errScheme
	}
	address = transport + "://" + rest
	// An @ after the host means that a password ended early, and its start was taken for the host.
	parsed, err := url.Parse(address)
	if err != nil || strings.Contains(parsed.EscapedPath()+parsed.RawQuery, "@") || strings.Contains(rest, "#") {
		return nil, errors.New("it is not a URL: percent-encode any of / ? # % @ & + in a password")
	}
	return open(mode, address)
}

// poolSize bounds connections, which are made as needed.
// Every room keeps two in a blocking read, so the client's ten a core are too few.
const poolSize = 1024

// The client logs every failed dial. Its callers report an outage once.
func init() { redis.SetLogger(debugLog{}) }

type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, values ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, values...))
}

var errScheme = errors.New("it must start with redis://, redis+sentinel:// or redis+cluster://, " +
	"with rediss in place of redis for TLS")

func open(mode, address string) (redis.UniversalClient, error) {
	// Maintenance notices would let a server send the client to another address.
	noNotices := &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	switch mode {
	case "":
		options, err := redis.ParseURL(address)
		if err != nil {
			return nil, err
		}
		options.ContextTimeoutEnabled, options.DialerRetries, options.MaintNotificationsConfig = true, 1, noNotices
		options.PoolSize = cmp.Or(options.PoolSize, poolSize)
		return redis.NewClient(options), nil
	case "sentinel":
		options, err := redis.ParseFailoverURL(address)
		if err != nil {
			return nil, err
		}
		if options.MasterName == "" {
			return nil, errors.New("it must name what the Sentinels watch: add ?master_name=NAME")
		}
		options.ContextTimeoutEnabled, options.DialerRetries = true, 1
		options.PoolSize = cmp.Or(options.PoolSize, poolSize)
		return redis.NewFailoverClient(options), nil
	case "cluster":
		options, err := redis.ParseClusterURL(address)
		if err != nil {
			return nil, err
		}
		options.ContextTimeoutEnabled, options.DialerRetries, options.MaintNotificationsConfig = true, 1, noNotices
		options.PoolSize = cmp.Or(options.PoolSize, poolSize)
		return redis.NewClusterClient(options), nil
	}
	return nil, errScheme
}

// Check reports what Open would, and contacts nobody.
func Check(address string) error {
	client, err := Open(address)
	if err != nil {
		return err
	}
	return client.Close()
}
