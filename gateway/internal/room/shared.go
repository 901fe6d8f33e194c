package room

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/internal/secret"
	"github.com/stanchion/stanchion/queue"
	"github.com/stanchion/stanchion/session"
)

// This file is what a room does only when other gateways share its journal.

const (
	fingerprintNote = "room/secret"
	// rehearMillis is how long admission holds after an outage of the journal, while news of the head of the line comes in again.
	rehearMillis = 2000
	// newsUnitMillis is the unit in which news states the next poll.
	newsUnitMillis = 125
)

// checkSecret refuses a gateway that could not read the others' tickets. The fingerprint on record is that of the secret
// which the last gateway to start signs with, so it follows a rotation.
func (r *Room) checkSecret() error {
	fingerprint := func(text string) []byte { return secret.Derive(text, "fingerprint")[:8] }
	ours := fingerprint(r.config.Secrets[0])
	if _, known := r.Note(fingerprintNote); !known {
		if err := ignore(r.Add(fingerprintNote, ours), ErrConflict); err != nil {
			return err
		}
	}
	theirs, _ := r.Note(fingerprintNote)
	if !slices.ContainsFunc(r.config.Secrets, func(text string) bool { return slices.Equal(fingerprint(text), theirs) }) {
		return errors.New("STANCHION_SECRET differs from that of the other gateways: give them all the same, " +
			"or during a rotation give theirs as STANCHION_SECRET_PREVIOUS")
	}
	if slices.Equal(ours, theirs) {
		return nil
	}
	return r.Put(fingerprintNote, ours)
}

// Serving reports whether visitors should be sent to this gateway: until it meets an entry that it cannot apply.
// A journal that is down does not count against it, since polls and sessions go on.
func (r *Room) Serving() bool { return r.opened.Load() }

func (m machine) Interrupted(cause error) {
	m.setDown(cause)
	if errors.Is(cause, journal.ErrUnreadable) {
		m.opened.Store(false)
	}
}

// Resumption holds admission for the life of a pass after a rewind, because a lost session's pass may still be in use.
func (m machine) Resumption(rewound bool) []byte {
	entry := binary.LittleEndian.AppendUint64(make([]byte, 8), uint64(m.now()))
	if rewound {
		entry = (&record{kind: kindHeld, value: session.PassLifetime.Milliseconds()}).append(entry)
	}
	return entry
}

// News is the line's id, then for each place the difference in rank, and its next poll doubled, plus one if it only joined.
func (m machine) News() (news []byte) {
	m.lock.RLock()
	defer m.lock.RUnlock()
	var last uint64
	m.state.line.News(m.now(), func(rank uint64, how queue.Contact) {
		if news == nil {
			news = binary.AppendUvarint(nil, uint64(m.state.Line))
		}
		packed := uint64(how.NextPoll+newsUnitMillis-1) / newsUnitMillis * 2
		if how.Joining {
			packed++
		}
		news, last = binary.AppendUvarint(binary.AppendUvarint(news, rank-last), packed), rank
	})
	return news
}

func (m machine) Hear(news []byte) {
	const maxNextPoll, perLock = 31_000, 1024
	next := func() uint64 {
		value, n := binary.Uvarint(news)
		if news = news[max(n, 0):]; n <= 0 {
			news = nil
		}
		return value
	}
	now, line := m.now(), next()
	m.lock.RLock()
	defer m.lock.RUnlock()
	for rank, heard := uint64(0), 1; len(news) > 0 && line == uint64(m.state.Line); heard++ {
		rank += next()
		packed := next()
		how := queue.Contact{NextPoll: int64(min(packed/2, maxNextPoll/newsUnitMillis)) * newsUnitMillis, Joining: packed%2 == 1, Hearsay: true}
		m.state.line.Touch(rank, now, how)
		if m.policy.silentSince != 0 && how.NextPoll > 0 && !how.Joining {
			m.policy.returned.Store(true)
		}
		if heard%perLock == 0 { // A waiting writer holds up polls, so never keep it waiting long.
			m.lock.RUnlock()
			m.lock.RLock()
		}
	}
}
