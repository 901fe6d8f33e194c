package journal

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// timeScript is a script so that it goes to the server that has the stream.
var timeScript = redis.NewScript(`return tonumber(redis.call('TIME')[1])`)

// Now returns the time by the clock of Redis, to the second.
func (r *Redis) Now() (time.Time, error) {
	seconds, err := r.run(context.Background(), timeScript).Int64()
	return time.Unix(seconds, 0), err
}
