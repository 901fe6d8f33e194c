package stripetest

import (
	"fmt"
	"maps"
)

// Record is what the account's own books say of one payment.
type Record struct{ Charged, Refunded int64 }

// Records lists the payments that were taken, by the id of their PaymentIntent.
func (s *Server) Records() map[string]Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	refunded := map[any]int64{}
	for _, refund := range s.refunds {
		if refund["status"] == "succeeded" {
			refunded[refund["payment_intent"]] += refund["amount"].(int64)
		}
	}
	records := map[string]Record{}
	for _, session := range s.sessions {
		if intent := session["payment_intent"]; session["payment_status"] == "paid" {
			records[intent.(string)] = Record{session["amount_total"].(int64), refunded[intent]}
		}
	}
	return records
}

// PayAgain is Pay on a second page for the same order, as when two were opened at once.
func (s *Server) PayAgain(pageURL string) []byte {
	s.mu.Lock()
	id := fmt.Sprint("cs_test_", len(s.sessions)+1)
	s.sessions[id] = maps.Clone(s.sessions[sessionID(pageURL)])
	s.sessions[id]["id"] = id
	s.mu.Unlock()
	return s.Pay(id)
}
