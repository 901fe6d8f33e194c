package journal

import (
	"context"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// gossipEvery is how often a gateway tells the others who has been in touch.
const gossipEvery = 100 * time.Millisecond

// gossip passes news through a channel, which Redis neither stores nor repeats. A message is an epoch, a gateway's id and its news.
// The epoch keeps out news of another line: from before a rewind, or from another database, since all share their channels.
func (r *Redis) gossip(ctx context.Context) {
	epoch := func() string {
		at, _ := r.position()
		return strconv.FormatInt(at.epoch, 10) + " "
	}
	subscription := r.Client.Subscribe(ctx, r.channel())
	defer subscription.Close()
	messages := subscription.Channel()
	for range runtime.GOMAXPROCS(0) { // The news of a very long line is more than one core can hear.
		r.running.Go(func() {
			for message := range messages {
				if rest, ours := strings.CutPrefix(message.Payload, epoch()); ours && len(rest) > len(r.id) && !strings.HasPrefix(rest, r.id) {
					r.peer.Hear([]byte(rest[len(r.id):]))
				}
			}
		})
	}
	for ; ctx.Err() == nil; pause(ctx, gossipEvery) {
		if news := r.peer.News(); len(news) > 0 {
			_ = r.publish(ctx, epoch()+r.id+string(news)) // The visitors will poll again.
		}
	}
}

func (r *Redis) channel() string { return "stanchion:{" + r.Room + "}:presence" }

func (r *Redis) publish(ctx context.Context, message string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return r.Client.Publish(ctx, r.channel(), message).Err()
}
