package edge

import (
	"github.com/valyala/fasthttp"
)

func (d *door) receipt(r *request) {
	ticket, signed := d.Room.ReadTicket(d.cookies.read(r).ticket)
	if !signed {
		badTicket.send(r)
		return
	}
	receipt, err := d.Desk.Receipt(ticket)
	if err != nil {
		d.fail(r, err)
		return
	}
	sendJSON(r, receipt)
	r.ctx.Response.Header.Set(fasthttp.HeaderContentDisposition, `attachment; filename="receipt.json"`)
}

func (d *door) draw(r *request, sale string) {
	draw, err := d.Desk.Draw(sale)
	if err != nil {
		d.fail(r, err)
		return
	}
	sendJSON(r, draw)
}

// staff opens a session with a staff link, unless the visitor has one already.
func (d *door) staff(r *request) {
	destination, ok := d.destination(r)
	if !ok {
		badReturn.send(r)
		return
	}
	token, _ := r.query("token")
	session, why, err := d.Room.Use(d.cookies.read(r).session)
	if err == nil && (why != "" || session.Staff == "") {
		session, err = d.Desk.Staff(token)
	}
	if err != nil {
		d.fail(r, err)
		return
	}
	d.grant(r, &session)
	r.ctx.Response.Header.Set(fasthttp.HeaderReferrerPolicy, "no-referrer")
	redirect(r, fasthttp.StatusSeeOther, destination)
}
