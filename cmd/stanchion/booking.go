package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"github.com/stanchion/stanchion/booking"
)

type bookingCommand struct {
	booking.Config `embed:""`
}

func (*bookingCommand) Help() string {
	return `Examples:

  stanchion booking --no-gateway
  stanchion booking --timetable gtfs.zip --fleet fleet.toml --gateway http://127.0.0.1:8081
  stanchion booking --no-gateway --postgres postgres://stanchion@db/booking \
    --listen :8090 --advertise http://10.0.0.5:8090

SIGHUP reloads the timetable and the fleet.`
}

func (c *bookingCommand) Run(ctx context.Context) error {
	signals := hangUps()
	backend, err := booking.Start(ctx, c.Config)
	if err != nil {
		return err
	}
	fmt.Println("booking listening on", backend.URL())
	fmt.Println("booking admin listening on", backend.AdminURL())
	ctx, stop := context.WithCancel(ctx)
	var reloading sync.WaitGroup
	reloading.Go(func() { reloadTrains(ctx, backend, signals) })
	select {
	case <-ctx.Done():
	case err = <-backend.Failed():
	}
	stop()
	reloading.Wait()
	return errors.Join(err, backend.Shutdown())
}

// reloadTrains reloads at each signal, until ctx ends.
func reloadTrains(ctx context.Context, backend *booking.Backend, signals <-chan os.Signal) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
		}
		if err := backend.Reload(ctx); err != nil {
			slog.Error("the timetable and fleet were not reloaded, and nothing has changed", "error", err)
		} else {
			slog.Info("the timetable and fleet were reloaded")
		}
	}
}
