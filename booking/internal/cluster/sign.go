package cluster

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"sync"

	"github.com/stanchion/stanchion/booking/internal/route"
)

const (
	claimsFormat = version + " %d %s %d %t"
	// maxOvertaken is how many of its sender's later requests may reach the writer ahead of one that is still accepted.
	maxOvertaken = 1 << 16
	// maxSenders bounds the memory of a writer that outlasts many restarts of the other nodes.
	maxSenders = 32
)

// claims make a forwarded request good for one writer's term, and only once in it.
type claims struct {
	epoch uint64
	// sender is random for each process, and count numbers its requests from 1.
	sender string
	count  uint64
}

func (n *Node) sign(c *call, claimed claims) string {
	text := fmt.Sprintf(claimsFormat, claimed.epoch, claimed.sender, claimed.count, c.tried)
	mac := hmac.New(sha256.New, n.config.Key)
	operator := c.Header.Get(route.OperatorHeader)
	fmt.Fprintf(mac, "%s\n%s\n%s\n%s\n%s", text, operator, c.Method, c.URL.RequestURI(), c.body)
	return text + " " + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// received is what a writer remembers of the requests of its term. It needs no clock.
type received struct {
	mutex   sync.Mutex
	senders map[string]*sender
	// recent has the senders with a table, the one that has been silent longest first.
	recent []*sender
}

type sender struct {
	// highest has the highest count among those that share a remainder. It is nil while the sender is not recent.
	highest *[maxOvertaken]uint64
	// No count up to floor is accepted, and none above top has been seen.
	floor, top uint64
}

// first notes a request, and reports whether it is certainly new.
func (r *received) first(name string, count uint64) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s := r.hear(name)
	highest := &s.highest[count%maxOvertaken]
	isNew := count > max(*highest, s.floor)
	*highest, s.top = max(*highest, count), max(s.top, count)
	return isNew
}

// hear makes a sender the most recent.
func (r *received) hear(name string) *sender {
	if r.senders == nil {
		r.senders = map[string]*sender{}
	}
	if r.senders[name] == nil {
		r.senders[name] = new(sender)
	}
	s := r.senders[name]
	r.recent = append(slices.DeleteFunc(r.recent, func(other *sender) bool { return other == s }), s)
	if s.highest == nil {
		s.highest = new([maxOvertaken]uint64)
	}
	if silent := r.recent[0]; len(r.recent) > maxSenders {
		silent.highest, silent.floor, r.recent = nil, silent.top, r.recent[1:]
	}
	return s
}
