package main

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
)

type roomOverride struct {
	Mode    *string `help:"bypass lets everybody through, and paused admits nobody."`
	Message *string `help:"Text for those waiting, in place of the room's."`
	Off     bool    `help:"Lift the override."`
}

func (*roomOverride) Help() string {
	return `It holds only at the gateway that you call, until you lift it, and works while Redis is down.
What you leave out stays as it is, and an empty value removes that part.
Without flags, it prints that gateway's overrides.

Examples:

  stanchion room override --mode bypass
  stanchion room override --mode paused --message "We are mending a fault. Your place is kept."
  stanchion room override --off --gateway http://10.0.0.2:8081`
}

func (c *roomOverride) Run(ctx context.Context, api *operatorAPI) error {
	override := map[string]any{}
	given(override, "mode", c.Mode)
	given(override, "message", c.Message)
	switch {
	case c.Off && len(override) > 0:
		return errors.New("give either --off, or --mode and --message")
	case c.Off:
		return api.show(ctx, http.MethodDelete, api.path("override"), nil)
	case len(override) > 0:
		return changeOverride(ctx, api, override)
	}
	return api.show(ctx, http.MethodGet, "/v1/overrides", nil)
}

// changeOverride keeps the part that is not given, so that a new message does not end a bypass.
func changeOverride(ctx context.Context, api *operatorAPI, change map[string]any) error {
	answer, err := api.call(ctx, http.MethodGet, "/v1/overrides", nil)
	if err != nil {
		return err
	}
	var now struct {
		Rooms []struct {
			Name     string
			Override struct{ Mode, Message string }
		}
	}
	if err := json.Unmarshal(answer, &now); err != nil {
		return err
	}
	whole := map[string]any{}
	for _, room := range now.Rooms {
		if room.Name == api.Room {
			whole["mode"], whole["message"] = room.Override.Mode, room.Override.Message
		}
	}
	maps.Copy(whole, change)
	if whole["mode"] == "" && whole["message"] == "" {
		return api.show(ctx, http.MethodDelete, api.path("override"), nil)
	}
	return api.show(ctx, http.MethodPut, api.path("override"), whole)
}
