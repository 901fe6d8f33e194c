package journal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"syscall"

	"github.com/redis/go-redis/v9"

	"github.com/stanchion/stanchion/internal/redisurl"
)

// This file tells a Redis that will never do from one that is only out of service.

var errFailover = errors.New("it is failing over, and has no primary yet")

// passingReplies start the answers of a server that may well take the same command later.
var passingReplies = []string{
	"LOADING", "BUSY", "CLUSTERDOWN", "TRYAGAIN", "MASTERDOWN", "READONLY", "NOREPLICAS", "MISCONF", "OOM",
	"max number of clients",
}

// IsOutage reports whether a journal in Redis failed to open for a reason that can pass with no change of settings.
func IsOutage(err error) bool {
	if reply, answered := errors.AsType[redis.Error](err); answered {
		startsWith := func(start string) bool { return redis.HasErrorPrefix(reply, start) }
		return slices.ContainsFunc(passingReplies, startsWith)
	}
	if failed, is := errors.AsType[*net.OpError](err); is && failed.Op == "remote error" { // A refusal by TLS.
		return false
	}
	_, unreached := errors.AsType[net.Error](err)
	passing := []error{io.EOF, io.ErrUnexpectedEOF, errFailover, ErrUnavailable, redis.ErrClusterTopologyUnhealthy}
	return unreached || slices.ContainsFunc(passing, func(kind error) bool { return errors.Is(err, kind) })
}

func (r *Redis) checkServer(ctx context.Context) error {
	info, err := r.run(ctx, infoScript).Text()
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) // So does a proxy whose Redis is down.
	switch {
	case hungUp && redisurl.WantsTLS(ctx, r.Client):
		return errors.New("it wants TLS: start the URL with rediss")
	case redis.HasErrorPrefix(err, "MOVED"):
		return fmt.Errorf("%w: it is a Redis Cluster, so add +cluster to the URL's scheme", err)
	case err != nil:
		return err
	}
	if err := checkInfo(info, redisurl.FollowsFailover(r.Client)); err != nil {
		return err
	}
	if err := r.publish(ctx, ""); err != nil {
		return fmt.Errorf("cannot share presence on the channel %s: %w", r.key(channel), err)
	}
	return nil
}

var infoField = regexp.MustCompile(`(?m)^(\w+):(\S*)`)

// checkInfo judges a server by its answer to INFO.
func checkInfo(info string, followsFailover bool) error {
	fields := map[string]string{}
	for _, match := range infoField.FindAllStringSubmatch(info, -1) {
		fields[match[1]] = match[2]
	}
	version, policy, isReplica := fields["redis_version"], fields["maxmemory_policy"], fields["role"] == "slave"
	var major, minor int
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	switch {
	case err == nil && (major < 6 || major == 6 && minor < 2): // XTRIM MINID came with 6.2.
		return fmt.Errorf("its version is %s, which cannot trim the stream: upgrade it to 6.2 or later", version)
	case isReplica && followsFailover:
		return errFailover
	case isReplica:
		return errors.New("it is a read only replica: name its primary, or its Sentinels with redis+sentinel://")
	case policy != "noeviction":
		return fmt.Errorf("its maxmemory-policy is %s, so it may drop the line: set it to noeviction", policy)
	}
	return nil
}
