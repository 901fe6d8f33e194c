package engine

import (
	"context"

	"github.com/stanchion/stanchion/booking/internal/ledger"
)

const replayBatch = 512

// replay fills a state that nobody reads yet. Reading and decoding take as long as applying, so they run alongside it.
func (e *Engine) replay(ctx context.Context) (err error) {
	batches := make(chan []ledger.Entry, 4)
	go func() {
		defer close(batches)
		batch, last := make([]ledger.Entry, 0, replayBatch), uint64(0)
		err = e.config.Ledger.Read(ctx, 0, func(row ledger.Row) error {
			entry, err := e.decoder.Decode(row)
			if err != nil {
				return err
			}
			if err := checkNext(last, row.Seq); err != nil {
				return err
			}
			if batch, last = append(batch, entry), row.Seq; len(batch) == replayBatch {
				batches <- batch
				batch = make([]ledger.Entry, 0, replayBatch)
			}
			return nil
		})
		batches <- batch
	}()
	for batch := range batches {
		for _, entry := range batch {
			_, _ = e.state.apply(e.state.seq+1, entry) // It fails only on a gap.
		}
	}
	e.state.deadlines.keep(func(id uint64) bool { return e.state.orders[id].HasDeadline() })
	return err
}
