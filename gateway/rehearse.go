package gateway

import (
	"context"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/rehearsal"
	"github.com/stanchion/stanchion/internal/crowd"
	"github.com/stanchion/stanchion/internal/setting"
)

// Rehearse sends a simulated crowd through one of the config's rooms, for at most limit on a virtual clock.
// It returns the room's windows with the result. It serves `stanchion rehearse`, and is not for other programs.
func (c Config) Rehearse(
	ctx context.Context, name string, visitors crowd.Config, limit time.Duration,
) (crowd.Result, int, error) {
	all, err := c.file().Check()
	if err != nil {
		return crowd.Result{}, 0, err
	}
	var names []string
	for _, rules := range all {
		if names = append(names, rules.Definition.Name); rules.Definition.Name == name || name == "" && len(all) == 1 {
			result, err := rehearsal.Run(ctx, rules.Limits(), visitors, limit)
			return result, rules.Limits().Windows, err
		}
	}
	return crowd.Result{}, 0, setting.Errorf("room", "name one of the rooms %q", names)
}
