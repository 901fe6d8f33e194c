// Command fill gives the room "main" a long line, for benchmarks: through its real journal, but far faster than HTTP could.
// It prints up to a million tickets, evenly spaced, signed with STANCHION_SECRET.
package main

import (
	"bufio"
	"errors"
	"flag"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/internal/redisurl"
)

const (
	maxTickets = 1_000_000
	batch      = 20_000
)

var (
	places   = flag.Int("places", maxTickets, "how many join")
	data     = flag.String("data", "", "the gateway's data folder")
	redisURL = flag.String("redis", "", "or its Redis")
)

func main() {
	flag.Parse()
	if err := fill(); err != nil {
		log.Fatal(err)
	}
}

func fill() error {
	r, err := room.Open(room.Config{
		Name: "main", Secrets: []string{os.Getenv("STANCHION_SECRET")}, Shared: *redisURL != "", OpenJournal: openJournal,
		Limits: room.Limits{Windows: 1, Capacity: *places, SessionMax: time.Hour, SessionIdle: time.Hour, KeepPlace: time.Hour},
	})
	if err != nil {
		return err
	}
	out, stride := bufio.NewWriter(os.Stdout), uint64(max(1, *places/maxTickets))
	for left := *places; left > 0; left -= batch {
		tickets, err := r.JoinMany(min(left, batch))
		if err != nil {
			return err
		}
		for _, ticket := range tickets {
			if ticket.Number%stride == 0 {
				_, _ = out.Write(append(r.AppendTicket(out.AvailableBuffer(), ticket), '\n')) // Flush reports a failure.
			}
		}
	}
	return errors.Join(out.Flush(), r.Close())
}

func openJournal(machine journal.Peer) (room.Journal, error) {
	if *redisURL != "" {
		client, err := redisurl.Open(*redisURL)
		if err != nil {
			return nil, err
		}
		return journal.OpenRedis(journal.RedisConfig{Client: client, Room: "main", Log: slog.Default()}, machine)
	}
	if err := os.MkdirAll(*data, 0o700); err != nil {
		return nil, err
	}
	return journal.OpenFile(filepath.Join(*data, "main.journal"), machine, slog.Default())
}
