package cluster

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"sync"

	"github.com/stanchion/stanchion/booking/internal/route"
)

const (
	claimsFormat = version + " %d %s %d %t"
	// maxOvertaken is how many of its sender's later requests may reach the writer ahead of one that is still accepted.
	maxOvertaken = 1 << 16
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
	mutex sync.Mutex
	// highest has, for each sender, the highest count among those that share a remainder.
	highest map[string]*[maxOvertaken]uint64
}

// first notes a request, and reports whether it is certainly new.
func (r *received) first(sender string, count uint64) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.highest == nil {
		r.highest = map[string]*[maxOvertaken]uint64{}
	}
	if r.highest[sender] == nil {
		r.highest[sender] = new([maxOvertaken]uint64)
	}
	highest := &r.highest[sender][count%maxOvertaken]
	isNew := count > *highest
	*highest = max(*highest, count)
	return isNew
}
