package redisurl

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"

	"github.com/redis/go-redis/v9"
)

// sentinelAddress is what go-redis has in place of an address, in a client that asks Sentinels for one.
const sentinelAddress = "FailoverClient"

// FollowsFailover reports whether a client finds a new primary by itself, through Sentinel or Cluster.
func FollowsFailover(client redis.UniversalClient) bool {
	single, is := client.(*redis.Client)
	return !is || single.Options().Addr == sentinelAddress
}

// WantsTLS reports whether a client without TLS names one server, which shows a certificate when asked.
func WantsTLS(ctx context.Context, client redis.UniversalClient) bool {
	single, _ := client.(*redis.Client)
	if FollowsFailover(client) || single.Options().TLSConfig != nil {
		return false
	}
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: 2 * time.Second}}
	connection, err := dialer.DialContext(ctx, "tcp", single.Options().Addr)
	if err == nil {
		_ = connection.Close() // Nothing was sent.
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return err == nil || untrusted
}
