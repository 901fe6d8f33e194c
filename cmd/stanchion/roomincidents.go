package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

type roomSessions struct {
	Limit  int `help:"Most sessions to list." default:"100"`
	Offset int `help:"Sessions to skip."`
}

func (c *roomSessions) Run(ctx context.Context, api *operatorAPI) error {
	path := fmt.Sprintf("%s?limit=%d&offset=%d", api.path("sessions"), c.Limit, c.Offset)
	return api.show(ctx, http.MethodGet, path, nil)
}

type roomEnd struct {
	Session string `arg:"" optional:"" help:"Id of the session."`
	All     bool   `help:"End every session of the room."`
}

func (c *roomEnd) Run(ctx context.Context, api *operatorAPI) error {
	switch {
	case c.All == (c.Session != ""):
		return errors.New("give either the id of a session or --all")
	case c.All:
		return api.show(ctx, http.MethodDelete, api.path("sessions"), nil)
	}
	return api.show(ctx, http.MethodDelete, "/v1/sessions/"+url.PathEscape(c.Session), nil)
}

type roomClear struct {
	Yes bool `help:"Confirm it: the places cannot be brought back."`
}

func (c *roomClear) Run(ctx context.Context, api *operatorAPI) error {
	if !c.Yes {
		return errors.New("everyone waiting would lose their place for good: add --yes to go ahead")
	}
	return api.show(ctx, http.MethodDelete, api.path("line"), nil)
}

type roomStaff struct {
	List   staffList   `cmd:"" default:"1" help:"List the links that still work."`
	Add    staffAdd    `cmd:"" help:"Make a link that gets a session in any mode."`
	Revoke staffRevoke `cmd:"" help:"Revoke a link and end its sessions."`
}

type staffList struct{}

func (*staffList) Run(ctx context.Context, api *operatorAPI) error {
	return api.show(ctx, http.MethodGet, api.path("staff-links"), nil)
}

type staffAdd struct {
	Label      string        `arg:"" help:"Who it is for."`
	For        time.Duration `help:"How long it works." default:"8h"`
	LandsOn    *string       `help:"The page that it opens. Default: /." placeholder:"PATH"`
	OneBrowser *bool         `help:"Only the first browser to open it can use it."`
}

func (c *staffAdd) Run(ctx context.Context, api *operatorAPI) error {
	link := map[string]any{"label": c.Label, "expires_at": time.Now().Add(c.For)}
	given(link, "lands_on", c.LandsOn)
	given(link, "one_browser", c.OneBrowser)
	return api.show(ctx, http.MethodPost, api.path("staff-links"), link)
}

type staffRevoke struct {
	ID string `arg:"" help:"Id of the link."`
}

func (c *staffRevoke) Run(ctx context.Context, api *operatorAPI) error {
	return api.show(ctx, http.MethodDelete, api.path("staff-links", c.ID), nil)
}
