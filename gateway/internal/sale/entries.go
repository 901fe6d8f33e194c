package sale

import (
	"sync"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/internal/draw"
)

// tagsPerRead keeps each read of the line short.
const tagsPerRead = 1 << 16

// entries holds the hashed entries of the latest draw.
type entries struct {
	lock sync.Mutex
	root draw.Hash
	tags []uint32
	tree *draw.Tree
}

// of returns the tree of a sealed sale's entries, and their tags by number. It hashes them again unless they have the
// signed root, because a shared journal that lost its last writes can seal a sale twice.
func (e *entries) of(r *room.Room, sale state.Sale) (*draw.Tree, []uint32, error) {
	e.lock.Lock()
	defer e.lock.Unlock()
	if sale.Closing != nil && sale.Closing.Root == e.root {
		return e.tree, e.tags, nil
	}
	tags := make([]uint32, 0, sale.Entries)
	for len(tags) < sale.Entries {
		current := room.Read(r, func(s *state.Room) bool {
			for end := min(len(tags)+tagsPerRead, sale.Entries); s.LineID == sale.Line && len(tags) < end; {
				tags = append(tags, s.Line.Tag(uint64(len(tags))))
			}
			return s.LineID == sale.Line
		})
		if !current {
			return nil, nil, state.ErrConflict
		}
	}
	e.tags, e.tree = tags, draw.NewTree(tags)
	e.root = e.tree.Root()
	return e.tree, e.tags, nil
}
