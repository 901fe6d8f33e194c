package gateway

import (
	"log/slog"
	"path/filepath"

	"github.com/stanchion/stanchion/gateway/internal/desk"
	"github.com/stanchion/stanchion/gateway/internal/edge"
	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/internal/draw"
)

// openRoom replays a room's journal, and gives the room its desk.
func (g *Gateway) openRoom(plan roomPlan, keys secrets, chain *draw.Chain) (edge.RoomConfig, error) {
	log := g.config.Log.With("room", plan.name)
	opened, err := room.Open(room.Config{
		Name: plan.name, Secrets: keys.signing, Limits: plan.limits, Shared: g.config.Redis != "", Log: log,
		OpenJournal: func(machine journal.Peer) (room.Journal, error) { return g.openJournal(plan.name, machine, log) },
	})
	if err != nil {
		return edge.RoomConfig{}, err
	}
	g.closers = append(g.closers, opened.Close)
	served := plan.RoomConfig
	served.Room = opened
	served.Desk = desk.New(desk.Config{
		Room: opened, Secrets: keys.signing, InviteKey: keys.invite, DrandURL: g.config.DrandURL, DrandChain: chain, Log: g.config.Log,
	})
	return served, nil
}

func (g *Gateway) openJournal(name string, machine journal.Peer, log *slog.Logger) (room.Journal, error) {
	if g.redis != nil {
		return journal.OpenRedis(journal.RedisConfig{Client: g.redis, Room: name, Log: log}, machine)
	}
	return journal.OpenFile(filepath.Join(g.config.Data, name+".journal"), machine, log)
}
