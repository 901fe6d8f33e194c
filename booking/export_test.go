package booking

import "time"

// SetClock gives a backend a clock that its test moves.
func (c *Config) SetClock(now func() time.Time) { c.now = now }
