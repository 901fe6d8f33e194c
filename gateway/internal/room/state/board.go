package state

func init() { register(112, &BoardSet{}) }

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

// BoardSet replaces the board.
type BoardSet struct{ Board }

func (r *BoardSet) apply(s *Room) Result {
	s.Board, s.Changed = r.Board, true
	return Result{}
}
