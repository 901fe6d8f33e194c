package desk

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/work"
)

const (
	boardKey      = "board"
	maxBoardItems = 200
	maxLabelRunes = 120
)

// Board says what is left to buy.
type Board struct {
	Items   []BoardItem `json:"items"`
	SoldOut bool        `json:"sold_out"`
}

// BoardItem is one line of a board.
type BoardItem struct {
	Label     string `json:"label"`
	Remaining *int   `json:"remaining,omitempty"`
	SoldOut   bool   `json:"sold_out"`
}

// Notices are what everyone who waits is told. Readers must not change them.
type Notices struct {
	Message string        `json:"message"`
	Board   Board         `json:"board"`
	Sale    *Announcement `json:"sale,omitempty"` // The one in progress, or else the next.
}

// view is what requests need from the room, made once for each change to it.
type view struct {
	changes    uint64
	notices    Notices
	encoded    []byte
	version    uint32
	sale       *Sale // In progress.
	bypass     bool
	challenges work.Challenges
}

func (d *Desk) current() *view {
	if v := d.view.Load(); v != nil && v.changes == d.room.Changes() {
		return v
	}
	d.viewLock.Lock()
	defer d.viewLock.Unlock()
	v, changes := d.view.Load(), d.room.Changes()
	if v == nil || v.changes != changes {
		v = d.newView(changes)
		d.view.Store(v)
	}
	return v
}

func (d *Desk) newView(changes uint64) *view {
	settings := d.room.Settings()
	v := &view{changes: changes, bypass: settings.Mode == room.ModeBypass}
	v.notices = Notices{Message: settings.Message, Board: Board{Items: []BoardItem{}}}
	if board := note[Board](d, boardKey); board != nil {
		v.notices.Board = *board
	}
	for _, stored := range d.room.Sales() {
		if stored.Phase == room.PhaseEnded || stored.Phase == room.PhaseCancelled {
			continue
		}
		sale := d.describe(stored)
		v.notices.Sale = &sale.Announcement
		if stored.Phase != room.PhaseScheduled {
			v.sale, v.challenges = &sale, work.New(d.room.Name(), sale.ID, sale.WorkBits, d.config.Secrets)
		}
		break
	}
	v.encoded = encode(v.notices)
	if n := v.notices; n.Message != "" || len(n.Board.Items) > 0 || n.Board.SoldOut || n.Sale != nil {
		v.version = max(1, crc32.ChecksumIEEE(v.encoded))
	}
	return v
}

// NoticeVersion differs whenever the notices do, is the same on every gateway, and is zero when there are none.
// Between changes to the room it costs two atomic loads.
func (d *Desk) NoticeVersion() uint32 { return d.current().version }

// Notices returns the message, the board and the sale.
func (d *Desk) Notices() Notices { return d.current().notices }

// Notice returns Notices as JSON. The caller must not change it.
func (d *Desk) Notice() []byte { return d.current().encoded }

// SetBoard replaces the board, and reports whether it differed. An item with none remaining is sold out.
func (d *Desk) SetBoard(board Board) (bool, error) {
	if len(board.Items) > maxBoardItems {
		return false, invalid("items", fmt.Sprintf("must be at most %d, not %d", maxBoardItems, len(board.Items)))
	}
	for i, item := range board.Items {
		if err := checkLabel(fmt.Sprintf("items[%d].label", i), item.Label); err != nil {
			return false, err
		}
		if item.Remaining != nil && *item.Remaining < 0 {
			return false, invalid(fmt.Sprintf("items[%d].remaining", i), "must not be negative")
		}
		board.Items[i].SoldOut = item.SoldOut || item.Remaining != nil && *item.Remaining == 0
	}
	if board.Items == nil {
		board.Items = []BoardItem{}
	}
	encoded := encode(board)
	if stored, _ := d.room.Note(boardKey); bytes.Equal(stored, encoded) {
		return false, nil
	}
	return true, d.room.Put(boardKey, encoded)
}

func checkLabel(field, label string) error {
	if strings.TrimSpace(label) == "" || utf8.RuneCountInString(label) > maxLabelRunes {
		return invalid(field, fmt.Sprintf("must have 1 to %d characters", maxLabelRunes))
	}
	return nil
}
