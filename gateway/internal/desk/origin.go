package desk

import (
	"cmp"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/adaptive"
	"github.com/stanchion/stanchion/gateway/internal/room"
)

const (
	adaptiveKey         = "adaptive/limits"
	adaptedAtKey        = "adaptive/changed"
	defaultErrorPercent = 5
	// maxGathering is how long answers are gathered for one decision before they are too old to mean anything.
	maxGathering = time.Minute
)

// ObserveOrigin counts a forwarded request: the time to its response header, and whether it was a 5xx or got no answer.
func (d *Desk) ObserveOrigin(latency time.Duration, failed bool) { d.meter.Observe(latency, failed) }

// Origin returns the origin's health over the last adaptive.Interval, as this gateway saw it.
func (d *Desk) Origin() adaptive.Health { return *d.health.Load() }

// OriginTotals returns all that this gateway has seen of the origin.
func (d *Desk) OriginTotals() adaptive.Reading { return d.meter.Read() }

// Adaptive returns the limits of adaptive windows, or nil if they are off.
func (d *Desk) Adaptive() *adaptive.Limits { return note[adaptive.Limits](d, adaptiveKey) }

// CheckAdaptive returns the error that SetAdaptive would refuse limits with.
func (d *Desk) CheckAdaptive(limits *adaptive.Limits) error {
	if limits == nil {
		return nil
	}
	highest := d.room.Settings().Limits
	highest.Windows = limits.Ceiling
	switch {
	case limits.Floor < 1:
		return invalid("adaptive.floor", "must be at least 1")
	case limits.Ceiling < limits.Floor || highest.Validate() != nil:
		return invalid("adaptive.ceiling", "must be a number of windows no lower than the floor")
	case limits.LatencyMS < 1:
		return invalid("adaptive.latency_ms", "must be at least 1")
	case limits.ErrorPercent < 0 || limits.ErrorPercent > 100:
		return invalid("adaptive.error_percent", "must be above 0 and at most 100")
	}
	return nil
}

// SetAdaptive turns adaptive windows on, or off if limits is nil.
func (d *Desk) SetAdaptive(limits *adaptive.Limits) error {
	if err := d.CheckAdaptive(limits); err != nil {
		return err
	}
	if limits == nil {
		return ignore(d.room.Delete(adaptiveKey), room.ErrNotFound)
	}
	stored := *limits
	stored.ErrorPercent = cmp.Or(stored.ErrorPercent, defaultErrorPercent)
	if err := d.room.Put(adaptiveKey, encode(stored)); err != nil {
		return err
	}
	return d.adapt(adaptive.Health{}, 0, d.room.Now()) // With no health to go by, it only keeps the windows in bounds.
}

func (d *Desk) watchOrigin(now time.Time) error {
	reading := d.meter.Read()
	d.health.Store(new(reading.Since(d.interval.reading)))
	d.interval = period{now, reading}
	gathered, busiest := reading.Since(d.decision.reading), d.busiest
	if gathered.Requests >= adaptive.MinRequests || now.Sub(d.decision.start) >= maxGathering {
		d.decision, d.busiest = d.interval, 0
	}
	return d.adapt(gathered, busiest, now)
}

// adapt lets any gateway cut the windows at any time, but raise them only if none has just changed them: otherwise growth
// would multiply by the number of gateways.
func (d *Desk) adapt(health adaptive.Health, busiest int, now time.Time) error {
	limits := d.Adaptive()
	if limits == nil {
		return nil
	}
	before := d.room.Settings().Windows
	windows := limits.Next(adaptive.Load{Windows: before, Active: busiest, Present: d.room.Counts().Present}, health)
	last := note[time.Time](d, adaptedAtKey)
	if windows == before || windows > before && before >= limits.Floor && last != nil && now.Sub(*last) < adaptive.Interval {
		return nil
	}
	if err := d.room.Put(adaptedAtKey, encode(now)); err != nil {
		return err
	}
	d.log.Info("adapting the windows", "from", before, "to", windows, "latency_ms", health.LatencyMS, "requests", health.Requests, "errors", health.Errors)
	return d.room.Update(room.Patch{Windows: &windows})
}
