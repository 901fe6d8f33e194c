package order

// Refusal is a rule saying no. Its text is the problem code that clients see.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Why an order is rejected.
const (
	SoldOut           Refusal = "sold_out"
	SeatChangeNeeded  Refusal = "seat_change_needed"
	PassengerConflict Refusal = "passenger_conflict"
	TooManyUnpaid     Refusal = "too_many_unpaid"
	NotOnSale         Refusal = "not_on_sale"
	WaitlistFull      Refusal = "waitlist_full"
	PriceChanged      Refusal = "price_changed"
	ExchangePending   Refusal = "exchange_pending"
	ExchangeLimit     Refusal = "exchange_limit"
)

// Why an order or a ticket has ended.
const (
	RunCancelled  Refusal = "run_cancelled"
	Revoked       Refusal = "revoked"
	WaitlistEnded Refusal = "waitlist_ended"
	// ConnectionLost is for a ticket whose own train runs, after the cancelled one that was to lead to it.
	ConnectionLost Refusal = "connection_lost"
)

// Why a request about an order is refused.
const (
	KeyReused     Refusal = "key_reused"
	Unknown       Refusal = "unknown_order"
	WrongState    Refusal = "wrong_state"
	WrongAmount   Refusal = "wrong_amount"
	WrongCurrency Refusal = "wrong_currency"
	Departed      Refusal = "departed"
	FeeChanged    Refusal = "fee_changed"
	// CompanionNeeded also rejects an exchange.
	CompanionNeeded Refusal = "companion_needed"
)
