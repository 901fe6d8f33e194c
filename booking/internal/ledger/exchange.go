package ledger

import "github.com/stanchion/stanchion/booking/internal/order"

func (w *writer) exchange(exchange *order.Exchange) {
	if w.flag(exchange != nil); exchange == nil {
		return
	}
	w.number(exchange.From)
	w.count(len(exchange.Tickets))
	for _, ticket := range exchange.Tickets {
		w.count(ticket)
	}
	w.count(exchange.Count)
	w.int(exchange.Credit)
	w.int(exchange.Fee)
	w.count(len(exchange.Funds))
	for _, fund := range exchange.Funds {
		w.text(fund.Charge)
		w.int(fund.Amount)
	}
}

func (r *reader) exchange() *order.Exchange {
	if !r.flag() {
		return nil
	}
	exchange := &order.Exchange{From: r.number()}
	exchange.Tickets = list(r, nil, func(ticket *int) { *ticket = int(r.uint()) })
	exchange.Count, exchange.Credit, exchange.Fee = int(r.uint()), r.int(), r.int()
	exchange.Funds = list(r, nil, func(fund *order.Fund) { fund.Charge, fund.Amount = r.text(), r.int() })
	return exchange
}

func (w *writer) number(number order.Number) {
	w.uint(number.ID)
	w.uint(uint64(number.Gene))
}

func (r *reader) number() order.Number { return order.Number{ID: r.uint(), Gene: uint32(r.uint())} }
