package journal

import (
	"context"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const (
	// newsEvery is how often a gateway tells the others who has been in touch.
	newsEvery = 100 * time.Millisecond
	channel   = "presence"
)

// Sharer is a Peer with soft state for the other gateways. Its methods may be called at any time, and news may be lost.
type Sharer interface {
	News() []byte // Or nothing.
	Hear(news []byte)
}

// share passes news through a channel, which Redis neither stores nor repeats. A message is an epoch, a gateway's id
// and its news. The epoch keeps out news of another line: from before a rewind, or from another database, since all
// share their channels.
func (r *Redis) share(ctx context.Context, sharer Sharer) {
	epoch := func() string {
		at, _ := r.position()
		return strconv.FormatInt(at.epoch, 10) + " "
	}
	subscription := r.Client.Subscribe(ctx, r.key(channel))
	defer subscription.Close()
	messages := subscription.Channel()
	for range runtime.GOMAXPROCS(0) { // The news of a very long line is more than one core can hear.
		r.running.Go(func() {
			for message := range messages {
				rest, sameLine := strings.CutPrefix(message.Payload, epoch())
				if sameLine && len(rest) > len(r.id) && !strings.HasPrefix(rest, r.id) {
					sharer.Hear([]byte(rest[len(r.id):]))
				}
			}
		})
	}
	for ; ctx.Err() == nil; pause(ctx, newsEvery) {
		if news := sharer.News(); len(news) > 0 {
			_ = r.publish(ctx, epoch()+r.id+string(news)) // The visitors will poll again.
		}
	}
}

func (r *Redis) publish(ctx context.Context, message string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return r.Client.Publish(ctx, r.key(channel), message).Err()
}
