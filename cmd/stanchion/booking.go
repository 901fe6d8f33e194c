package main

import (
	"context"
	"errors"
	"fmt"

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
    --listen :8090 --advertise http://10.0.0.5:8090`
}

func (c *bookingCommand) Run(ctx context.Context) error {
	backend, err := booking.Start(ctx, c.Config)
	if err != nil {
		return err
	}
	fmt.Println("booking listening on", backend.URL())
	fmt.Println("booking admin listening on", backend.AdminURL())
	select {
	case <-ctx.Done():
	case err = <-backend.Failed():
	}
	return errors.Join(err, backend.Shutdown())
}
