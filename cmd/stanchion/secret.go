package main

import (
	"fmt"
	"os"

	"github.com/stanchion/stanchion/internal/secret"
)

// gatewaySecret finds a secret that a gateway already uses.
// It never generates one, because the gateway would not know it.
func gatewaySecret(name, dataDir string) (string, error) {
	if value, err := secret.Lookup(name); value != "" || err != nil {
		return value, err
	}
	if _, err := os.Stat(secret.Path(name, dataDir)); err != nil {
		return "", fmt.Errorf("set %s as the gateway has it, or point --data at the gateway's folder: %w", name, err)
	}
	return secret.Load(name, dataDir)
}
