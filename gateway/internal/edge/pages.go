package edge

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/stanchion/stanchion/gateway/internal/admit"
	"github.com/stanchion/stanchion/gateway/internal/notice"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/gateway/internal/rooms"
	"github.com/stanchion/stanchion/web"
)

var endPages = map[state.Reason]web.State{
	state.ReasonVoid: web.Void, state.ReasonLeft: web.Left,
	state.ReasonExpired: web.Expired, state.ReasonFinished: web.Finished,
}

// wait is the waiting page at a URL of its own. A page without JavaScript refreshes to it, with "from".
func wait(r *request, v *admit.Visitor) {
	next, ok := destination(r, v.Room)
	if !ok {
		badReturn.send(r)
		return
	}
	err := v.Locate(admit.Visiting)
	_, refreshed := r.Query("from")
	switch newcomer := err == nil && v.State == room.Gone; {
	case newcomer && refreshed && len(v.Ticket) == 0:
		show(r, v.Room, &web.View{State: web.CookiesBlocked, Return: next})
	case newcomer && refreshed && endPages[v.Reason] != "":
		show(r, v.Room, &web.View{State: endPages[v.Reason], Return: next})
	case newcomer && (v.Forged() || r.Unseen()):
		sendWaitingRoom(r, v.Room, "") // Only a page that is shown takes a place.
	case v.State == room.Admitted || newcomer && v.PassThrough(&r.Request):
		updateCookies(r, v)
		redirect(r, fasthttp.StatusSeeOther, next)
	case newcomer:
		showLine(r, v, v.JoinForPage(&r.Request), next, false)
	default:
		showLine(r, v, err, next, false)
	}
}

// showLine shows a visitor their place, or why they cannot have one.
func showLine(r *request, v *admit.Visitor, err error, next string, inPlace bool) {
	view := web.View{Return: next, InPlace: inPlace}
	if !mayReturnTo(r, v.Room, next) { // A path such as //example.org, which a browser would take for a host.
		view.Return = "/"
		if whole := r.Base() + next; mayReturnTo(r, v.Room, whole) {
			view.Return = whole
		}
	}
	switch {
	case errors.Is(err, admit.ErrGone):
		view.State = cmp.Or(endPages[v.Reason], web.Expired)
	case err != nil:
		view.State = web.State(problemOf(err).Code)
	default:
		updateCookies(r, v)
		describePlace(&view, &v.Status)
	}
	if from, given := r.Query("from"); given && !inPlace {
		view.From, _ = strconv.ParseInt(from, 10, 64) // Zero, for a bad one, restarts the progress bar.
	}
	show(r, v.Room, &view)
}

func describePlace(view *web.View, s *room.Status) {
	view.State, view.Ahead, view.OpensAt = web.State(s.State), int64(s.Ahead), s.OpensAt
	if s.State == room.Admitted { // An invite has led back to its place, which has a window. The first poll enters.
		view.State = web.Called
	}
	view.Stalled, view.Receipt, view.Undrawn = s.Stalled, s.Receipt, s.Undrawn
	view.WaitLow, view.WaitHigh = time.Duration(s.Wait.Low)*time.Second, time.Duration(s.Wait.High)*time.Second
	view.PollAfter = time.Duration(s.PollAfterMillis) * time.Millisecond
}

// showLateForm explains a form that came without a session. It does not poll or reload, which would make it a GET.
func showLateForm(r *request, in *rooms.Room) {
	form := r.header(fasthttp.HeaderReferer)
	if _, err := url.Parse(form); err != nil || !mayReturnTo(r, in, form) {
		form = "/"
	}
	show(r, in, &web.View{State: web.LateForm, Return: form})
}

func show(r *request, in *rooms.Room, view *web.View) {
	view.Room, view.Mode, view.Now = in.Name(), string(in.Mode()), in.Now()
	view.Notice = describeNotice(in.Notice())
	view.AcceptLanguage = r.header(fasthttp.HeaderAcceptLanguage)
	view.AcceptEncoding = r.header(fasthttp.HeaderAcceptEncoding)
	page, err := in.Pages.Render(*view)
	if err != nil {
		in.Log.Error("cannot render the waiting page", "error", err)
		sendWaitingRoom(r, in, "")
		return
	}
	sendResponse(r, page)
}

func asset(r *request, in *rooms.Room, path string) {
	if file, found := in.Pages.Asset(path, r.header(fasthttp.HeaderAcceptEncoding)); found {
		sendResponse(r, file)
	} else {
		notFound.send(r)
	}
}

func sendResponse(r *request, response web.Response) {
	for name, value := range response.Header {
		r.ctx.Response.Header.Set(name, value)
	}
	r.ctx.SetBody(response.Body)
}

func describeNotice(n *notice.Notice) web.Notice {
	shown := web.Notice{Message: n.Message, SoldOut: n.Board.SoldOut}
	if n.Version != 0 {
		shown.Version = strconv.FormatUint(uint64(n.Version), 10)
	}
	if n.Sale != nil {
		shown.Sale = web.Sale{Name: n.Sale.Name, State: n.Sale.State, EntriesOpenAt: n.Sale.EntriesOpenAt}
	}
	for _, item := range n.Board.Items {
		line := web.BoardItem{Label: item.Label, SoldOut: item.SoldOut}
		if item.Remaining != nil {
			line.Remaining = new(int64(*item.Remaining))
		}
		shown.Board = append(shown.Board, line)
	}
	return shown
}
