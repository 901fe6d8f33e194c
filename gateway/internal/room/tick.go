package room

import (
	"encoding/binary"

	"github.com/stanchion/stanchion/queue"
	"github.com/stanchion/stanchion/session"
)

const (
	// holdMillis is how long nobody is admitted after presence was lost, while the head of the line gets back in touch.
	holdMillis = 15_000
	// outageMillis is how long the line's silence is taken for an outage. After it, the visitors are taken to have gone.
	outageMillis = 5 * 60_000
	// maxTickMillis is the longest gap between ticks that counts as time in which the room was running.
	maxTickMillis = 5000
)

var timeouts = [...]Reason{session.Unused: ReasonUnused, session.Idle: ReasonIdle, session.TimeUp: ReasonExpired}

// Tick does all that depends on time: it lapses presence, moves the called mark and the sales, ends sessions and places
// whose time is up, and tries a journal that is down. Call it from one goroutine, about every TickEvery.
func (r *Room) Tick() {
	r.recordUses(r.now())
	if records := r.sweep(r.now()); !r.Ready() {
		r.write(record{})
	} else if len(records) > 0 {
		r.propose(records...)
	}
}

func (r *Room) recordUses(now int64) {
	r.lock.RLock()
	records := r.uses(now)
	r.lock.RUnlock()
	if len(records) > 0 {
		r.propose(records...)
	}
}

func (r *Room) uses(now int64) (records []record) {
	for _, live := range r.state.sessions.Unrecorded(now) {
		records = append(records, record{kind: kindTouched, id: live.ID, value: live.LastUse()})
	}
	return records
}

func (r *Room) sweep(now int64) (records []record) {
	r.lock.Lock()
	defer r.lock.Unlock()
	s, p := r.state, &r.policy
	elapsed := max(0, now-p.lastTick)
	p.lastTick = max(p.lastTick, now)
	r.skew.Add(-min(r.skew.Load(), elapsed/100)) // The room's time drifts back to the clock's without running backwards.
	if elapsed > maxTickMillis {                 // The process was frozen, or the clock jumped.
		elapsed = 0
		r.presenceLost(now)
	}
	if !r.Ready() {
		p.sparedUntil = now + r.spareMillis()
		if r.config.Shared {
			p.hold(now + rehearMillis)
		}
	}
	moving := r.admitting(now) && now >= p.markStillUntil
	if moving {
		p.keepCarry += elapsed
	}
	found := s.line.Sweep(queue.SweepConfig{
		Now: now, Free: min(s.free(now), s.Settings.Windows),
		KeepSeconds: int(s.Settings.KeepPlace.Seconds()), Counted: int(p.keepCarry / 1000),
	})
	p.keepCarry %= 1000
	p.swept(found, float64(elapsed)/1000)
	r.watchSilence(found.Silent, now)
	if !r.admitting(now) || s.line.Counts().Present == 0 && s.free(now) > 0 {
		p.movedAt = now
	}
	if moving && now >= p.markStillUntil {
		records = r.moveLine(found.Overdue, now)
	}
	for _, live := range s.sessions.Due(now) {
		if _, cause := live.Deadline(); now >= live.Expires() {
			records = append(records, record{kind: kindEnded, id: live.ID, data: []byte(ReasonExpired)})
		} else if now >= p.sparedUntil {
			records = append(records, record{kind: kindEnded, id: live.ID, value: live.LastUse(), data: []byte(timeouts[cause])})
		}
	}
	if s.nextSale != 0 && now >= s.nextSale {
		records = append(records, record{})
	}
	return records
}

func (r *Room) moveLine(overdue []uint64, now int64) (records []record) {
	s := r.state
	if s.Settings.Mode == ModeOpen {
		if reach := s.line.Reach(s.free(now)); reach > s.line.Counts().Mark {
			records = append(records, record{kind: kindCalled, line: s.Line, number: reach})
		}
	}
	if len(overdue) > 0 {
		expired, last := record{kind: kindExpired, line: s.Line}, uint64(0)
		for _, rank := range overdue {
			expired.data, last = binary.AppendVarint(expired.data, int64(rank-last)), rank
		}
		records = append(records, expired)
	}
	return records
}

// presenceLost follows a start or a reload: the room does not know who is present, nor which sessions were just used.
func (r *Room) presenceLost(now int64) {
	p := &r.policy
	p.movedAt, p.sparedUntil = now, now+r.spareMillis()
	if r.state.line.Counts().Waiting > 0 {
		p.hold(now + holdMillis)
	}
}

func (r *Room) spareMillis() int64 {
	return min(holdMillis, r.state.Settings.SessionIdle.Milliseconds())
}

func (p *policy) hold(until int64) {
	p.heldUntil, p.markStillUntil = max(p.heldUntil, until), max(p.markStillUntil, until)
}

// watchSilence holds admission when the line falls silent, and again when it comes back: an outage can outlast the first hold,
// and the first to return are not the most senior.
func (r *Room) watchSilence(silent bool, now int64) {
	switch p := &r.policy; {
	case p.silentSince == 0 && silent:
		p.silentSince = now
		p.returned.Store(false)
		p.hold(now + holdMillis)
		p.markStillUntil = now + outageMillis
		r.config.Log.Warn("many polls fell due and none came: holding admission")
	case p.silentSince != 0 && p.returned.Load():
		p.silentSince, p.markStillUntil = 0, p.heldUntil
		p.hold(now + holdMillis)
	case p.silentSince != 0 && now >= p.markStillUntil:
		p.silentSince = 0
	}
}
