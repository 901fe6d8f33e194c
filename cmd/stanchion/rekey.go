package main

import (
	"context"
	"fmt"

	"github.com/stanchion/stanchion/booking/upkeep"
)

type rekeyCommand struct {
	Storage storageFlags `embed:""`
}

func (*rekeyCommand) Help() string {
	return `First restart the booking backend with the new key as STANCHION_DATA_KEY and the old one as
STANCHION_DATA_KEY_PREVIOUS. Then run this with the same variables. The backend keeps selling meanwhile.

Example, for a key that was generated into --data:

  mv data/data_key data/data_key_previous
  (restart the backend)
  stanchion rekey --data ./data`
}

func (c *rekeyCommand) Run(ctx context.Context) error {
	rows, err := upkeep.Storage(c.Storage).Rekey(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("Encrypted %d rows with the new key. The backend no longer needs the previous one; "+
		"backups made before now do.\n", rows)
	return nil
}
