package booking

import (
	"database/sql"
	"time"
)

// SetClock gives a backend a clock that its test moves.
func (c *Config) SetClock(now func() time.Time) { c.now = now }

// Database is the connection on which the backend writes.
func (b *Backend) Database() *sql.DB { return b.parts.db.DB }
