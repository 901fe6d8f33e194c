// Command fill gives the room "main" a long line, for benchmarks: through its real journal, but far faster than
// HTTP could. It prints up to a million tickets, evenly spaced, signed with STANCHION_SECRET.
package main

import (
	"bufio"
	"errors"
	"flag"
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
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
	journals := journal.Location{Folder: *data, Log: slog.Default()}
	var err error
	if *redisURL != "" {
		journals.Redis, err = redisurl.Open(*redisURL)
	} else {
		err = os.MkdirAll(*data, 0o700)
	}
	if err != nil {
		return err
	}
	const hour = time.Hour
	r, err := room.Open(room.Config{
		Name: "main", Secrets: []string{os.Getenv("STANCHION_SECRET")},
		Shared: *redisURL != "", OpenJournal: journals.Opener("main", ""),
		Limits: state.Limits{Windows: 1, Capacity: *places, SessionMax: hour, SessionIdle: hour, KeepPlace: hour},
	})
	if err != nil {
		return err
	}
	out, stride := bufio.NewWriter(os.Stdout), uint64(max(1, *places/maxTickets))
	for left := *places; left > 0; left -= batch {
		tickets, err := r.Line.JoinMany(min(left, batch))
		if err != nil {
			return err
		}
		for _, ticket := range tickets {
			if ticket.Number%stride == 0 {
				text := r.Line.AppendTicket(out.AvailableBuffer(), ticket)
				_, _ = out.Write(append(text, '\n')) // Flush reports a failure.
			}
		}
	}
	return errors.Join(out.Flush(), r.Close())
}
