package journal

import (
	"context"
	"strings"
	"time"
)

// gossipEvery is how often a gateway tells the others who has been in touch.
const gossipEvery = 100 * time.Millisecond

// gossip passes news through a channel, which Redis neither stores nor repeats.
func (r *Redis) gossip(ctx context.Context) {
	channel := "stanchion:{" + r.Room + "}:presence"
	subscription := r.Client.Subscribe(ctx, channel)
	defer subscription.Close()
	r.running.Go(func() {
		for message := range subscription.Channel() {
			if !strings.HasPrefix(message.Payload, r.id) && len(message.Payload) > len(r.id) {
				r.peer.Hear([]byte(message.Payload[len(r.id):]))
			}
		}
	})
	for ; ctx.Err() == nil; pause(ctx, gossipEvery) {
		if news := r.peer.News(); len(news) > 0 {
			call, cancel := context.WithTimeout(ctx, callTimeout)
			_ = r.Client.Publish(call, channel, r.id+string(news)).Err() // The visitors will poll again.
			cancel()
		}
	}
}
