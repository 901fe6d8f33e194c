package rooms

import "github.com/stanchion/stanchion/gateway/internal/journal"

// StandIn returns the file's rooms with their rules, pages and overrides, for a gateway that cannot reach its journals
// yet. Their lines are empty and mean nothing, so nobody may be told of them. It is not to be started.
func StandIn(config Config, file File) (*Registry, error) {
	config.Opener = func(_, _ string) journal.Opener { return journal.OpenMemory }
	config.Shared, config.standIn = false, true
	return Open(config, file)
}

// IsStandIn reports whether the registry came from StandIn.
func (g *Registry) IsStandIn() bool { return g.config.standIn }
