package order

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// Genes is how many genes there are: six decimal digits.
	Genes = 1_000_000

	geneDigits = 6
	countBits  = 12
	epochBits  = 10
	// originMillis is 2000-01-01. The 42 bits left for time last until 2139.
	originMillis = 946_684_800_000
)

// Number names an order: a Snowflake id, which is unique by itself, and the buyer's gene.
type Number struct {
	ID   uint64
	Gene uint32
}

func (n Number) String() string { return string(n.Append(make([]byte, 0, 32))) }

// Time is when the order was placed.
func (n Number) Time() time.Time {
	return time.UnixMilli(int64(n.ID>>(epochBits+countBits)) + originMillis)
}

// Append appends the id and then the gene, padded with zeros.
func (n Number) Append(b []byte) []byte {
	b = strconv.AppendUint(b, n.ID, 10)
	for unit := uint32(Genes / 10); unit > 0; unit /= 10 {
		b = append(b, '0'+byte(n.Gene/unit%10))
	}
	return b
}

// ParseNumber reads exactly what String writes.
func ParseNumber(text string) (Number, bool) {
	cut := len(text) - geneDigits
	if cut < 1 || text[0] == '0' {
		return Number{}, false
	}
	id, idErr := strconv.ParseUint(text[:cut], 10, 64)
	gene, geneErr := strconv.ParseUint(text[cut:], 10, 32)
	if idErr != nil || geneErr != nil {
		return Number{}, false
	}
	return Number{ID: id, Gene: uint32(gene)}, true
}

// NextID returns an id above last whose worker bits are the writer's epoch, whatever the clock says.
// The epoch keeps it apart from ids that an earlier writer gave out but never stored.
func NextID(last, epoch uint64, now time.Time) uint64 {
	worker := epoch % (1 << epochBits)
	first := func(millis uint64) uint64 { return millis<<(epochBits+countBits) | worker<<countBits }
	if id := first(uint64(max(now.UnixMilli()-originMillis, 1))); id > last {
		return id
	}
	lastMillis := last >> (epochBits + countBits)
	if (last+1)>>countBits == first(lastMillis)>>countBits {
		return last + 1
	}
	return first(lastMillis + 1)
}

// TicketID is the order's number and the position of ticket i, counted from 1.
func (o *Order) TicketID(i int) string { return o.Number.String() + "-" + strconv.Itoa(i+1) }

// NameTickets names some tickets for people, as in "ticket 1, ticket 3".
func (o *Order) NameTickets(tickets []int) string {
	var names []string
	for _, i := range tickets {
		names = append(names, "ticket "+strconv.Itoa(i+1))
	}
	return strings.Join(names, ", ")
}

// ParseTickets turns the ids of one or more of the order's tickets into distinct positions.
func (o *Order) ParseTickets(ids []string) (tickets []int, ok bool) {
	for _, id := range ids {
		number, position, _ := strings.Cut(strings.TrimSpace(id), "-")
		counted, err := strconv.Atoi(position)
		if err != nil || number != o.Number.String() || counted < 1 || counted > len(o.Tickets) {
			return nil, false
		}
		tickets = append(tickets, counted-1)
	}
	slices.Sort(tickets)
	return slices.Compact(tickets), len(tickets) > 0
}
