package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func requireRehearsalSays(t *testing.T, output string, code int, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if code != 0 || !regexp.MustCompile(pattern).MatchString(output) {
			t.Fatalf("exit code %d, and want %q in:\n%s", code, pattern, output)
		}
	}
}

func TestSimulatedRehearsalReadsTheConfigAndWritesCharts(t *testing.T) {
	t.Parallel()
	config, report := filepath.Join(t.TempDir(), "stanchion.toml"), filepath.Join(t.TempDir(), "report.html")
	const rooms = "windows = 3\n[[rooms]]\nname = \"shop\"\nwindows = 7\n"
	if err := os.WriteFile(config, []byte(rooms), 0o600); err != nil {
		t.Fatal(err)
	}
	output, code := runToEnd(t, nil, "rehearse", "--config", config,
		"--visitors", "100", "--burst", "1s", "--visit", "20s", "--report", report)
	requireRehearsalSays(t, output, code, `\b100 admitted`, `Peak sessions\s+7\b`, `Order violations\s+0\b`)
	if page, err := os.ReadFile(report); err != nil || strings.Count(string(page), "<svg") < 3 {
		t.Errorf("the report has no charts: %v", err)
	}
}

func TestLiveRehearsalTakesACrowdThroughAGateway(t *testing.T) {
	t.Parallel()
	gateway := start(t, "gateway", "--windows", "5")
	output, code := runToEnd(t, nil, "rehearse", "--live", gateway.URL,
		"--visitors", "20", "--burst", "0s", "--visit", "200ms", "--for", "50s")
	requireRehearsalSays(t, output, code,
		`\[#+ *\]`, `\b20 admitted`, `Peak sessions\s+[1-5]\b`, `with 0 errors`, `Latency`)
}
