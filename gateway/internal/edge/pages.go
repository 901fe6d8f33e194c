package edge

import (
	"cmp"
	"net/url"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/web"
)

// wait is the waiting page at a URL of its own. A page without JavaScript refreshes to it, with "from".
func (d *door) wait(r *request) {
	destination, ok := d.destination(r)
	if !ok {
		badReturn.send(r)
		return
	}
	var s standing
	t := d.cookies.read(r)
	err := d.locate(&s, &t, visiting)
	_, refreshed := r.query("from")
	newcomer := err == nil && s.State == room.Gone
	switch {
	case newcomer && refreshed && len(t.ticket) == 0:
		d.show(r, &web.View{State: web.CookiesBlocked, Return: destination})
	case newcomer && refreshed && endPages[s.Reason] != "":
		d.show(r, &web.View{State: endPages[s.Reason], Return: destination})
	case newcomer && (s.forged(&t) || r.prefetch || r.is(fasthttp.MethodHead) || len(r.fetchMode) > 0 && !r.wantsPage()):
		d.waitingFor[""].send(r) // Only a page that is shown takes a place.
	case s.State == room.Admitted || newcomer && d.passThrough(r, &s):
		d.settle(r, &s, &t)
		redirect(r, fasthttp.StatusSeeOther, destination)
	default:
		d.showLine(r, &s, &t, err, destination, false)
	}
}

var endPages = map[room.Reason]web.State{
	room.ReasonVoid: web.Void, room.ReasonLeft: web.Left, room.ReasonExpired: web.Expired, room.ReasonFinished: web.Finished,
}

// destination is the request's return parameter, or else the site's front page.
func (d *door) destination(r *request) (string, bool) {
	text, _ := r.query("return")
	if text = cmp.Or(text, "/"); !d.returnURL(r, text) {
		return "/", false
	}
	return text, true
}

// showLine shows a visitor their place, which they take now if they have none, or why they cannot have one.
func (d *door) showLine(r *request, s *standing, t *tokens, err error, destination string, inPlace bool) {
	if err == nil && s.State == room.Gone {
		t.fromCookies = true // They are how the page will poll.
		err = d.takePlace(r, s, t, false)
	}
	view := web.View{Return: destination, InPlace: inPlace}
	if !d.returnURL(r, destination) { // A path such as //example.org, which a browser would take for a host.
		view.Return = "/"
		if whole := r.base() + destination; d.returnURL(r, whole) {
			view.Return = whole
		}
	}
	if err != nil {
		view.State = web.State(d.problemFor(err).Code)
		if view.State == web.State(errGone.Code) {
			view.State = cmp.Or(endPages[s.Reason], web.Expired)
		}
		d.show(r, &view)
		return
	}
	d.settle(r, s, t)
	view.State, view.Ahead, view.Stalled, view.OpensAt, view.Receipt = web.State(s.State), int64(s.Ahead), s.Stalled, s.OpensAt, s.Receipt
	if s.State == room.Admitted { // An invite has led back to its place, which has a window. The page's first poll enters.
		view.State = web.Called
	}
	view.Undrawn = s.Undrawn
	view.WaitLow, view.WaitHigh = time.Duration(s.Wait.Low)*time.Second, time.Duration(s.Wait.High)*time.Second
	view.PollAfter = time.Duration(s.PollAfterMillis) * time.Millisecond
	if from, given := r.query("from"); given && !inPlace {
		view.From, _ = strconv.ParseInt(from, 10, 64) // Zero, for a bad one, restarts the progress bar.
	}
	d.show(r, &view)
}

func (d *door) showLeft(r *request) {
	destination, _ := d.destination(r)
	d.show(r, &web.View{State: web.Left, Return: destination})
}

// showLateForm explains a form that came without a session. It does not poll or reload, since that would make it a GET.
func (d *door) showLateForm(r *request) {
	form := r.header(fasthttp.HeaderReferer)
	if _, err := url.Parse(form); err != nil || !d.returnURL(r, form) {
		form = "/"
	}
	d.show(r, &web.View{State: web.LateForm, Return: form})
}

func (d *door) show(r *request, view *web.View) {
	view.Room, view.Mode, view.Now, view.Notice = d.name, string(d.Room.Settings().Mode), d.Room.Now(), d.notice()
	view.AcceptLanguage, view.AcceptEncoding = r.header(fasthttp.HeaderAcceptLanguage), r.header(fasthttp.HeaderAcceptEncoding)
	page, err := d.Pages.Render(*view)
	if err != nil {
		d.log.Error("cannot render the waiting page", "error", err)
		d.waitingFor[""].send(r)
		return
	}
	sendResponse(r, page)
}

func (d *door) asset(r *request, path string) {
	if file, found := d.Pages.Asset(path, r.header(fasthttp.HeaderAcceptEncoding)); found {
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

func (d *door) notice() web.Notice {
	notices := d.Desk.Notices()
	notice := web.Notice{Message: notices.Message, SoldOut: notices.Board.SoldOut}
	if version := d.Desk.NoticeVersion(); version != 0 {
		notice.Version = strconv.FormatUint(uint64(version), 10)
	}
	if sale := notices.Sale; sale != nil {
		notice.Sale = web.Sale{Name: sale.Name, State: sale.State, EntriesOpenAt: sale.EntriesOpenAt}
	}
	for _, item := range notices.Board.Items {
		line := web.BoardItem{Label: item.Label, SoldOut: item.SoldOut}
		if item.Remaining != nil {
			line.Remaining = new(int64(*item.Remaining))
		}
		notice.Board = append(notice.Board, line)
	}
	return notice
}
