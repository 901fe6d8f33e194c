package followup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/stanchion/stanchion/booking-adapter/backend"
	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

const (
	boardPause = time.Second
	// boardRefresh covers trains that leave or go on sale, and a gateway that has lost the board.
	boardRefresh = 30 * time.Second
	boardItems   = 12
	// longestRunDays is how far back a run that still has stops ahead is looked for.
	longestRunDays = 7
	maxLabelRunes  = 80
)

// board tells those waiting what is left.
type board struct {
	Config
	engine *engine.Engine
	seq    uint64
	sent   backend.Board
	sentAt time.Time
}

func (b *board) publish(ctx context.Context) error {
	seq, fresh := b.engine.Position().Seq, time.Since(b.sentAt) < boardRefresh
	if fresh && seq == b.seq {
		return nil
	}
	next := b.compose(b.Now())
	if !fresh || next.SoldOut != b.sent.SoldOut || !slices.Equal(next.Items, b.sent.Items) {
		if err := b.Gateway.SetBoard(ctx, b.Room, next); err != nil {
			return err
		}
		b.sent, b.sentAt = next, time.Now()
	}
	b.seq = seq
	return nil
}

// compose lists the fullest runs on sale, and among equals the next to leave.
func (b *board) compose(now time.Time) backend.Board {
	type line struct {
		run  timetable.Run
		left int
		free float64
	}
	var lines []line
	trains := b.Trains()
	terms, today := b.engine.Terms(), timetable.DateOf(now.In(trains.Timetable.Zone))
	for date := today - longestRunDays; date <= today+timetable.Date(terms.PresaleDays); date++ {
		for _, run := range trains.Timetable.Runs(date) {
			formation := trains.Fleet.For(run)
			opens, closes := terms.Period(run.Whole().Departs())
			_, lastCloses := terms.Period(run.Part(run.Legs()-1, run.Legs()).Departs())
			if formation == nil || now.Before(opens) || !now.Before(lastCloses) {
				continue
			}
			left, places := b.engine.PlacesLeft(run, formation)
			free := float64(left) / float64(places)
			if !now.Before(closes) { // It is under way, so it goes last.
				free += 2
			}
			lines = append(lines, line{run, left, free})
		}
	}
	board := backend.Board{
		Items:   []backend.BoardItem{},
		SoldOut: len(lines) > 0 && !slices.ContainsFunc(lines, func(l line) bool { return l.left > 0 }),
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.free, b.free) })
	for _, l := range lines[:min(len(lines), boardItems)] {
		ride := l.run.Whole()
		departs := ride.Departs().Format("01-02 15:04")
		from, to := bothNames(ride.Origin()), bothNames(ride.Destination())
		label := fmt.Sprintf("%s · %s · %s → %s", ride.Number(), departs, from, to)
		board.Items = append(board.Items, backend.BoardItem{
			Label: fmt.Sprintf("%.*s", maxLabelRunes, label), Remaining: l.left, SoldOut: l.left == 0,
		})
	}
	return board
}

// bothNames adds a station's Chinese name, if the feed has one: a board is the same in every visitor's language.
func bothNames(station *timetable.Station) string {
	if chinese := station.Names["zh-Hans"]; chinese != "" && chinese != station.Name {
		return station.Name + " " + chinese
	}
	return station.Name
}
