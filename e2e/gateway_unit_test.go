package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

func TestTheUnitNeverGivesUpRestarting(t *testing.T) {
	unit, err := os.ReadFile(filepath.Join(testenv.Root(t), "deploy/systemd/stanchion.service"))
	if err != nil {
		t.Fatal(err)
	}
	if first, _, _ := strings.Cut(string(unit), "[Service]"); !strings.Contains(first, "\nStartLimitIntervalSec=0\n") {
		t.Error("systemd reads the start limit only from [Unit], which does not turn it off")
	}
}
