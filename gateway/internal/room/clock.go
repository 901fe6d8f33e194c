package room

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/room/state"
)

const (
	// trustedStep is how far ahead the wall clock may be found, and still be followed at once.
	trustedStep = 5 * time.Second
	// tolerance is how far apart the clocks of a cluster may be. A room that is ahead by less drifts back.
	tolerance = time.Minute
	// probation is how long a jump of the wall clock must last to be believed.
	probation = 5 * time.Minute
)

// witness is a journal with a clock of its own.
type witness interface{ Now() (time.Time, error) }

// clock is the room's time. It runs on the time elapsed, which no setting of the wall clock changes, so a jump reaches
// it only if followClock believes it. It is never behind the journal.
type clock struct {
	wall    func() time.Time
	elapsed func() time.Duration
	origin  atomic.Int64 // The room's time when none had elapsed, in nanoseconds.

	// These belong to followClock.
	followedAt time.Duration
	disputed   time.Duration // For how long the wall clock has been far off.
}

func (c *clock) start(wall func() time.Time, elapsed func() time.Duration) {
	started := wall()
	if c.wall, c.elapsed = wall, elapsed; elapsed == nil {
		c.elapsed = func() time.Duration { return wall().Sub(started) }
	}
	c.followedAt = c.elapsed()
	c.origin.Store(started.UnixNano() - int64(c.followedAt))
}

func (c *clock) nanos() int64 { return c.origin.Load() + int64(c.elapsed()) }

func (c *clock) millis() int64 { return c.nanos() / int64(time.Millisecond) }

// behind returns how far the wall clock is ahead of the room.
func (c *clock) behind() time.Duration { return time.Duration(c.wall().UnixNano() - c.nanos()) }

// keepUp keeps the room's time from falling behind the journal's, when a clock is set back or another is fast.
func (c *clock) keepUp(journalMillis int64) {
	if behind := journalMillis - c.millis(); behind > 0 {
		c.origin.Add(behind * int64(time.Millisecond))
	}
}

// reset makes the room's time that of the wall clock.
func (c *clock) reset() { c.origin.Add(int64(c.behind())) }

// followClock moves the room's time towards the wall clock's.
func (r *Room) followClock() {
	c := &r.clock
	elapsed, behind := c.elapsed(), c.behind()
	step := max(0, elapsed-c.followedAt)
	c.followedAt = elapsed
	if behind <= trustedStep {
		c.origin.Add(int64(max(behind, -step/100))) // Slowly enough that it never runs backwards.
	}
	if behind <= trustedStep && behind > -tolerance {
		c.disputed = 0
		return
	}
	if c.disputed == 0 {
		r.config.Log.Warn("the clock is far from the room's time: it is not believed unless that lasts",
			"clock", c.wall().UTC(), "room_time", r.Now(), "for", probation)
	}
	if c.disputed += max(step, 1); c.disputed >= probation {
		c.disputed = 0
		r.believeClock(behind)
	}
}

// believeClock takes the wall clock's time. A cluster never goes back, because another gateway's write could be on its
// way with the old time. It guards against getting ahead instead: see checkClock.
func (r *Room) believeClock(behind time.Duration) {
	var err error
	switch {
	case behind > 0:
		if err = r.checkClock(); err == nil {
			r.clock.reset()
		}
	case r.config.Shared:
		return
	default:
		err = r.Propose("clock", &state.SetBack{To: r.clock.wall().UnixMilli()})
	}
	if err != nil {
		r.config.Log.Error("the room still keeps its own time", "error", err)
	} else {
		r.config.Log.Warn("the room has taken the clock's time", "moved_by", behind.Round(time.Second))
	}
}

// checkClock refuses a wall clock that is ahead of a shared journal's, because one write would move every gateway's
// time. One that is behind does no harm.
func (r *Room) checkClock() error {
	journal, has := r.writer.journal.(witness)
	if !has {
		return nil
	}
	ours := r.clock.wall() // Read first, so that a slow answer cannot count against it.
	theirs, err := journal.Now()
	if ahead := ours.Sub(theirs); err == nil && ahead > tolerance {
		return fmt.Errorf("this machine's clock is %s ahead of the clock of Redis, and would move every sale's times: "+
			"correct the one that is wrong", ahead.Round(time.Second))
	}
	return err
}
