package rooms

import (
	"time"

	"github.com/stanchion/stanchion/gateway/internal/adaptive"
	"github.com/stanchion/stanchion/gateway/internal/history"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
)

// Past answers a query of the history, up to this moment.
func (r *Running) Past(query history.Query) history.Report {
	end := r.Now().Truncate(time.Minute).Add(time.Minute)
	return r.History.Report(query, r.minuteUntil(end, r.Origin.Read()))
}

// endMinute returns the row of a minute that has just ended, unless it was idle.
func (r *Running) endMinute() []history.History {
	now := r.Now()
	end := now.Truncate(time.Minute)
	if end.Equal(r.minute.Load().Start.Truncate(time.Minute)) { // It is earlier if the room's time was set back.
		return nil
	}
	reading := r.Origin.Read()
	row := r.minuteUntil(end, reading)
	r.minute.Store(&adaptive.Period{Start: now, Reading: reading})
	counted := row.Totals.Room == r.History.Counted().Room
	if counted && row.Sale == "" && row.Waiting+row.Active == 0 && row.Origin.Requests == 0 {
		return nil
	}
	return []history.History{{Minutes: []history.Minute{row}}}
}

// minuteUntil returns the room as it is now, as the row of the minute that has the given end.
func (r *Running) minuteUntil(end time.Time, reading adaptive.Reading) history.Minute {
	settings, counts, counted := r.Settings(), r.Counts(), r.History.Counted()
	row := history.Minute{
		At: end, Mode: string(settings.Mode), Windows: settings.Windows,
		Waiting: counts.Waiting, Present: counts.Present, Active: counts.Active, Wait: WaitOf(counts),
		Origin: history.Origin(reading.Since(r.minute.Load().Reading)),
	}
	row.Totals = room.Read(r.Room, func(s *state.Room) *history.Totals {
		sales := map[string]history.Flow{}
		for i := range s.Sales {
			sale := &s.Sales[i]
			flow := history.Flow{Joined: sale.Joined, Admitted: sale.Admitted}
			running := sale == s.Sale && sale.EntriesOpen.Before(end)
			justOver := sale.Over() && sale.Ends.After(counted.AsOf) && flow != counted.Sales[sale.ID]
			if running || justOver {
				row.Sale, sales[sale.ID] = sale.ID, flow
			}
		}
		whole := history.Flow{Joined: s.JoinedTotal, Admitted: s.AdmittedTotal}
		return &history.Totals{AsOf: state.TimeOf(s.Now), Room: whole, Sales: sales}
	})
	return row
}

// WaitOf returns a newcomer's wait, or nil if it is not known.
func WaitOf(counts room.Counts) *history.Wait {
	if !counts.Wait.Known {
		return nil
	}
	return &history.Wait{Low: counts.Wait.Low, High: counts.Wait.High}
}
