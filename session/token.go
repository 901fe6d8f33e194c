package session

import (
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/internal/seal"
)

// Tokens signs and checks the session tokens of one room. A token only names a session: the table says if it is live.
type Tokens struct{ keys seal.Keys }

// NewTokens signs with the first secret and accepts all of them.
func NewTokens(room string, secrets []string) Tokens {
	return Tokens{seal.New("session of room "+room, secrets)}
}

// Append adds the token of the session that was opened at the given time to dst.
func (t Tokens) Append(dst []byte, id uuid.UUID, opened int64) []byte {
	var p seal.Payload
	p.Put48(copy(p[:], id[:]), uint64(opened))
	return t.keys.Append(dst, p)
}

// Read checks a token, without allocating.
func (t Tokens) Read(text []byte) (id uuid.UUID, opened int64, ok bool) {
	p, ok := t.keys.Open(text)
	return uuid.UUID(p[:len(id)]), int64(p.Get48(len(id))), ok
}

type cachedPass struct {
	text   string
	signed time.Time
}

// Pass returns a pass for the session with at least half its lifetime left. It may be called at any time.
func (s *Session) Pass(signer *PassSigner, room string, now time.Time) string {
	cached := s.pass.Load()
	if cached == nil || now.Before(cached.signed) || now.Sub(cached.signed) >= PassLifetime/2 {
		pass := Pass{Room: room, SessionID: s.ID.String(), Identity: s.Identity, IdentityKind: s.IdentityKind}
		cached = &cachedPass{signer.Sign(pass, now), time.Unix(now.Unix(), 0)}
		s.pass.Store(cached)
	}
	return cached.text
}
