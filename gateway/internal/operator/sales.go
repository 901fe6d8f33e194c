package operator

import "github.com/stanchion/stanchion/gateway/internal/sale"

func listSales(c *call) (any, error) { return map[string]any{"sales": c.room.Sales.List()}, nil }

func getSale(c *call) (any, error) { return c.room.Sales.Get(c.PathValue("sale")) }

func scheduleSale(c *call) (any, error) {
	var plan sale.Plan
	if err := c.read(&plan); err != nil {
		return nil, err
	}
	c.SetPathValue("sale", plan.ID)
	if err := c.record(c.room.Sales.Schedule(c.by, plan), "schedule_sale", plan); err != nil {
		return nil, err
	}
	scheduled, err := c.room.Sales.Get(plan.ID)
	return created{scheduled}, err
}

func cancelSale(c *call) (any, error) {
	was, err := c.room.Sales.Cancel(c.by, c.PathValue("sale"))
	return nil, c.record(err, "cancel_sale", "was "+was.State)
}

func getDraw(c *call) (any, error) { return c.room.Sales.Draws.Record(c.PathValue("sale")) }

// voidInvite records only the keyed hash, however the person was named.
func voidInvite(c *call) (any, error) {
	var who sale.Invitee
	if err := c.read(&who); err != nil {
		return nil, err
	}
	identity, err := c.room.Sales.Void(c.by, c.PathValue("sale"), who)
	return nil, c.record(err, "void_invite", "identity "+identity)
}
