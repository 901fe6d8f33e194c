package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

// unitCommands returns the words of each of the systemd unit's lines for a key, after replacing.
// It knows only the part of systemd's syntax that the unit needs: single quotes around a word, and ${NAME}.
func unitCommands(t *testing.T, key string, replacer *strings.Replacer) (commands [][]string) {
	t.Helper()
	unit, err := os.ReadFile(filepath.Join(testenv.Root(t), "deploy/systemd/stanchion.service"))
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range regexp.MustCompile(`(?m)^`+key+`=(.*)$`).FindAllStringSubmatch(string(unit), -1) {
		if strings.ContainsAny(strings.ReplaceAll(line[1], "${MAINPID}", ""), `$%\";`) {
			t.Fatalf("systemd may read this line differently than the test does: %s", line[0])
		}
		var words []string
		for _, word := range regexp.MustCompile(`'[^']*'|\S+`).FindAllString(line[1], -1) {
			words = append(words, replacer.Replace(strings.Trim(word, "'")))
		}
		commands = append(commands, words)
	}
	if len(commands) == 0 {
		t.Fatalf("the unit has no %s", key)
	}
	return commands
}

func TestTheUnitReloadsASoundFileAndFailsOnABrokenOne(t *testing.T) {
	t.Parallel()
	const oneRoom = "origin = \"http://127.0.0.1:3000\"\n[[rooms]]\nname = \"main\"\n"
	folder := t.TempDir()
	paths := []string{
		"/usr/bin/stanchion", binary(t),
		"/etc/stanchion/stanchion.toml", writeFile(t, folder, "stanchion.toml", oneRoom),
		"/var/lib/stanchion", t.TempDir(),
	}
	execStart := unitCommands(t, "ExecStart", strings.NewReplacer(paths...))[0]
	// As after a fresh install, the secrets are generated into the data folder.
	generated := []string{"STANCHION_SECRET=", "STANCHION_ADAPTER_TOKEN=", "STANCHION_INVITE_KEY="}
	v := &venue{server: startWithEnv(t, generated, execStart[1], execStart[2:]...)}
	v.joinAsApp()

	withPID := strings.NewReplacer(append(paths, "${MAINPID}", strconv.Itoa(v.PID()))...)
	execReload := unitCommands(t, "ExecReload", withPID)
	if !slices.Equal(execReload[0][2:], execStart[2:]) {
		t.Errorf("the reload checks %q, but the gateway runs with %q", execReload[0][2:], execStart[2:])
	}
	// Like systemd, it stops at the first command that fails. The empty PATH hides any program named kill.
	reload := func() (output string, err error) {
		for _, words := range execReload {
			step := exec.Command(words[0], words[1:]...)
			step.Dir, step.Env = "/", []string{"PATH=" + t.TempDir()}
			if printed, err := step.CombinedOutput(); err != nil {
				return string(printed), err
			}
		}
		return "", nil
	}

	writeFile(t, folder, "stanchion.toml", oneRoom+"windows = 0\n")
	if output, err := reload(); err == nil || !strings.Contains(output, "windows") {
		t.Errorf("the reload of a broken file ended with %v and said %q", err, output)
	}

	writeFile(t, folder, "stanchion.toml", oneRoom+"[[rooms]]\nname = \"gala\"\npaths = [\"/gala\"]\n")
	if output, err := reload(); err != nil {
		t.Fatalf("the reload failed: %v\n%s", err, output)
	}
	v.AwaitOutput("the configuration was reloaded")
	v.send("GET", v.AdminURL+"/v1/rooms/gala", "Authorization", "Bearer "+adminToken, "")
	v.expect("active", 1)
	if strings.Contains(v.Output(), "was not reloaded") {
		t.Error("the gateway was told to read the broken file")
	}
}
