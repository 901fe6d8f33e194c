package admit

import (
	"github.com/stanchion/stanchion/gateway/internal/rooms"
	"github.com/stanchion/stanchion/gateway/internal/route"
)

// Room returns the room that Decide would put a request in, or nil. It changes nothing in that room.
func (r *Request) Room() *rooms.Room {
	if index, match := r.match(); match == route.Exempt || match == route.Guarded {
		return r.Rooms.Rooms[index]
	}
	return nil
}
