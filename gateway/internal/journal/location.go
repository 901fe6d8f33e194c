package journal

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/redis/go-redis/v9"
)

// Location is where a gateway keeps its journals: in Redis if it has one, and otherwise in the folder.
type Location struct {
	Folder string
	Redis  redis.UniversalClient
	Log    *slog.Logger
}

// Reach asks Redis, if there is one, whether it could keep a room's journal. It answers within a few seconds.
func (l Location) Reach(room string) error {
	if l.Redis == nil {
		return nil
	}
	if err := newRedis(RedisConfig{Client: l.Redis, Room: room}, nil).checkServer(context.Background()); err != nil {
		return fmt.Errorf("cannot use Redis: %w", err)
	}
	return nil
}

// Opener returns the opener of a room's own journal, or of the one that it keeps for a part such as "history".
func (l Location) Opener(room, part string) Opener {
	return func(machine Peer) (Journal, error) {
		log := l.Log.With("room", room)
		if l.Redis != nil {
			return OpenRedis(RedisConfig{Client: l.Redis, Room: room, Part: part, Log: log}, machine)
		}
		return OpenFile(filepath.Join(l.Folder, room+"."+cmp.Or(part, "journal")), machine, log)
	}
}
