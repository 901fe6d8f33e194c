package operator

import (
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/adaptive"
	"github.com/stanchion/stanchion/gateway/internal/desk"
	"github.com/stanchion/stanchion/gateway/internal/history"
	"github.com/stanchion/stanchion/gateway/internal/room"
)

type roomAnswer struct {
	Name          string           `json:"name"`
	Mode          room.Mode        `json:"mode"`
	Windows       int              `json:"windows"`
	Rate          int              `json:"rate"`
	SessionMax    int              `json:"session_max_seconds"`
	SessionIdle   int              `json:"session_idle_seconds"`
	KeepPlace     int              `json:"keep_place_seconds"`
	Capacity      int              `json:"capacity"`
	Message       string           `json:"message"`
	Adaptive      *adaptive.Limits `json:"adaptive"`
	Sale          string           `json:"sale,omitempty"`
	Waiting       int              `json:"waiting"`
	Present       int              `json:"present"`
	Active        int              `json:"active"`
	Staff         int              `json:"staff"`
	JoinedTotal   uint64           `json:"joined_total"`
	AdmittedTotal uint64           `json:"admitted_total"`
	Wait          *history.Wait    `json:"wait_seconds"`
	Origin        adaptive.Health  `json:"origin"`
}

func describeRoom(d *desk.Desk) roomAnswer {
	r := d.Room()
	s, n := r.Settings(), r.Counts()
	sale, _ := r.Sale()
	return roomAnswer{
		Name: r.Name(), Mode: s.Mode, Windows: s.Windows, Rate: s.Rate, Capacity: s.Capacity, Message: s.Message,
		SessionMax: int(s.SessionMax.Seconds()), SessionIdle: int(s.SessionIdle.Seconds()), KeepPlace: int(s.KeepPlace.Seconds()),
		Waiting: n.Waiting, Present: n.Present, Active: n.Active, Staff: n.Staff, JoinedTotal: n.JoinedTotal, AdmittedTotal: n.AdmittedTotal,
		Adaptive: d.Adaptive(), Sale: sale.ID, Wait: history.WaitOf(n.Wait), Origin: d.Origin(),
	}
}

func (o *Operator) listRooms(*call) (any, error) {
	var rooms []roomAnswer
	for _, d := range o.config.Desks {
		rooms = append(rooms, describeRoom(d))
	}
	return map[string]any{"rooms": rooms}, nil
}

func getRoom(c *call) (any, error) { return describeRoom(c.desk), nil }

type roomChange struct {
	Mode        *room.Mode      `json:"mode,omitempty"`
	Windows     *int            `json:"windows,omitempty"`
	Rate        *int            `json:"rate,omitempty"`
	SessionMax  *int32          `json:"session_max_seconds,omitempty"` // Any int32 of seconds fits a Duration.
	SessionIdle *int32          `json:"session_idle_seconds,omitempty"`
	KeepPlace   *int32          `json:"keep_place_seconds,omitempty"`
	Capacity    *int            `json:"capacity,omitempty"`
	Message     *string         `json:"message,omitempty"`
	Adaptive    json.RawMessage `json:"adaptive,omitempty"` // Raw, because null differs from leaving it out.
}

func duration(seconds *int32) *time.Duration {
	if seconds == nil {
		return nil
	}
	return new(time.Duration(*seconds) * time.Second)
}

// changeRoom checks the whole change before it makes any of it.
func changeRoom(c *call) (any, error) {
	var change roomChange
	if err := c.read(&change); err != nil {
		return nil, err
	}
	limits := c.desk.Adaptive()
	if change.Adaptive != nil {
		limits = nil
		if err := decodeStrictly(change.Adaptive, &limits); err != nil {
			return nil, fieldProblem("adaptive", err)
		}
	}
	if err := c.desk.CheckAdaptive(limits); err != nil {
		return nil, err
	}
	if w := change.Windows; w != nil && change.Adaptive == nil && limits != nil && (*w < limits.Floor || *w > limits.Ceiling) {
		return nil, invalid("windows", fmt.Sprintf("must be from %d to %d while the windows are adaptive", limits.Floor, limits.Ceiling))
	}
	if change.Message != nil {
		change.Message = new(strings.TrimSpace(*change.Message))
	}
	err := c.desk.Room().Update(room.Patch{
		Mode: change.Mode, Windows: change.Windows, Rate: change.Rate, Capacity: change.Capacity, Message: change.Message,
		SessionMax: duration(change.SessionMax), SessionIdle: duration(change.SessionIdle), KeepPlace: duration(change.KeepPlace),
	})
	if err == nil && change.Adaptive != nil {
		err = c.desk.SetAdaptive(limits)
	}
	if err != nil {
		return nil, err
	}
	c.record("set", change)
	return describeRoom(c.desk), nil
}

func clearLine(c *call) (any, error) {
	waiting := c.desk.Room().Counts().Waiting
	if err := c.desk.Room().Clear(); errors.Is(err, room.ErrConflict) {
		return nil, fmt.Errorf("%w: the line holds the entries of a draw; cancel the sale instead", err)
	} else if err != nil {
		return nil, err
	}
	c.record("clear_line", fmt.Sprintf("%d waiting", waiting))
	return nil, nil
}

func getBoard(c *call) (any, error) { return c.desk.Notices().Board, nil }

func putBoard(c *call) (any, error) {
	var board desk.Board
	if err := c.read(&board); err != nil {
		return nil, err
	}
	changed, err := c.desk.SetBoard(board)
	if changed && err == nil {
		c.record("set_board", fmt.Sprintf("%d items", len(board.Items)))
	}
	return nil, err
}

func getHistory(c *call) (any, error) {
	since, err := c.moment("since")
	if err != nil {
		return nil, err
	}
	sale, format := c.URL.Query().Get("sale"), c.URL.Query().Get("format")
	if format != "" && format != "json" && format != "csv" {
		return nil, invalid("format", "must be json or csv")
	}
	name := c.desk.Room().Name()
	if sale != "" {
		if _, err := c.desk.Sale(sale); err != nil {
			return nil, err
		}
		name += "-" + sale
	}
	past, err := history.Read(c.desk.Room(), sale, since)
	if err != nil || format != "csv" {
		return past, err
	}
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + ".csv"}))
		_ = past.WriteCSV(w) // It fails only when the client has gone.
	}), nil
}
