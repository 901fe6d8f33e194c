package api

import (
	"slices"
	"time"
)

// nearbyDays is how far to either side a sold-out search looks.
const nearbyDays = 3

// appendNearbyDays lists the days around that of a search on which one of its trains has a place on sale.
func (a *api) appendNearbyDays(b []byte, q query) []byte {
	now := a.Now()
	buyable := func(train listing) bool { return a.hasRoom(train, now, saleOpen) }
	b = append(b, `,"nearby_days":[`...)
	for date := q.date - nearbyDays; date <= q.date+nearbyDays; date++ {
		if date != q.date && slices.ContainsFunc(a.find(query{from: q.from, to: q.to, date: date}).trains, buyable) {
			b = appendText(separate(b), "", date.String())
		}
	}
	return append(b, ']')
}

// soldOut reports whether a page is the whole of a search, and has nothing to sell, now or once its sale opens.
func (a *api) soldOut(q query, found page) bool {
	now := a.Now()
	worthTrying := func(train listing) bool { return a.hasRoom(train, now, saleOpen, saleNotYet) }
	return q.after.Trip == nil && found.next == "" && !slices.ContainsFunc(found.trains, worthTrying)
}

func (a *api) hasRoom(train listing, now time.Time, sales ...string) bool {
	sale, _ := a.sale(train.ride.Run, train.departs, now)
	return slices.Contains(sales, sale) && slices.ContainsFunc(train.offers, func(offer offer) bool {
		_, withChange := a.Engine.Remaining(train.ride, offer.class)
		return withChange > 0
	})
}
