package main

import (
	"context"
	"fmt"
	"os"

	"github.com/stanchion/stanchion/booking/upkeep"
	"github.com/stanchion/stanchion/internal/secret"
)

// storageFlags is upkeep.Storage on the command line.
type storageFlags struct {
	Data     string `help:"The booking backend's data folder." default:"./data" placeholder:"DIR"`
	Postgres string `help:"The booking backend's PostgreSQL database." placeholder:"URL"`
}

type migrateCommand struct {
	Storage storageFlags `embed:""`
}

func (*migrateCommand) Help() string {
	return `Stop the booking backend first. Orders, accounts and unsent messages all move, or nothing does.

Example:

  stanchion migrate --data ./data --postgres postgres://stanchion@db/booking`
}

func (c *migrateCommand) Run(ctx context.Context) error {
	rows, err := upkeep.Storage(c.Storage).Migrate(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("Moved %d rows to PostgreSQL. Start every booking node with --postgres.\n", rows)
	printKeyReminder("Every node needs the data key", c.Storage.Data)
	return nil
}

// printKeyReminder says where the data key is, since no copy of the data holds it.
func printKeyReminder(why, dataDir string) {
	const name = "STANCHION_DATA_KEY"
	if given, _ := secret.Lookup(name); given == "" {
		if _, err := os.Stat(secret.Path(name, dataDir)); err == nil {
			fmt.Printf("%s, which is in %s.\n", why, secret.Path(name, dataDir))
			return
		}
	}
	fmt.Printf("%s, as %s.\n", why, name)
}
