package operator

import (
	"encoding/json"

	"github.com/stanchion/stanchion/gateway/internal/desk"
)

func listSales(c *call) (any, error) { return map[string]any{"sales": c.desk.Sales()}, nil }

func getSale(c *call) (any, error) { return c.desk.Sale(c.PathValue("sale")) }

func scheduleSale(c *call) (any, error) {
	var plan desk.Plan
	if err := c.read(&plan); err != nil {
		return nil, err
	}
	if err := c.desk.Schedule(plan); err != nil {
		return nil, err
	}
	c.SetPathValue("sale", plan.ID)
	c.record("schedule_sale", plan)
	sale, err := c.desk.Sale(plan.ID)
	return created{sale}, err
}

func cancelSale(c *call) (any, error) {
	sale, err := c.desk.Sale(c.PathValue("sale"))
	if err != nil {
		return nil, err
	}
	if err := c.desk.Room().Cancel(sale.ID); err != nil {
		return nil, err
	}
	c.record("cancel_sale", "was "+sale.State)
	return nil, nil
}

func getDraw(c *call) (any, error) {
	record, err := c.desk.Draw(c.PathValue("sale"))
	return json.RawMessage(record), err
}

// voidInvite records only the keyed hash, however the person was named.
func voidInvite(c *call) (any, error) {
	var who desk.Invitee
	if err := c.read(&who); err != nil {
		return nil, err
	}
	identity, err := c.desk.Void(c.PathValue("sale"), who)
	if err == nil {
		c.record("void_invite", "identity "+identity)
	}
	return nil, err
}
