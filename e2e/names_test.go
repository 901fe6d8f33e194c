package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// namesFolder has a file for each release, with a line for each name that programs may rely on: its kind,
// then the name.
const namesFolder = "testdata/names"

// nameKinds say how each kind of name is found from outside.
// A kind that cannot be listed is asked about each of the wanted names, and returns those that exist.
var nameKinds = []struct {
	kind string
	find func(t *testing.T, wanted []string) []string
	// candidates are the wanted names when a release's file is written.
	candidates func(t *testing.T) []string
	// madeUp must be reported as missing.
	madeUp []string
}{
	{"command", commandLineNames, nil, []string{"stanchion gateway --no-such-flag", "stanchion no-such-verb"}},
	{"key", knownKeys, candidateKeys, []string{"no_such_key", "rooms.no_such_key", "rooms.page.no_such_key"}},
	{"route", servedRoutes, documentedRoutes, []string{
		"visitor GET /_stanchion/no-such-route", "visitor POST /_stanchion/rooms/{room}/no-such-route",
		"operator GET /v1/rooms/{room}/no-such-route", "operator PUT /v1/keys",
		"booking GET /api/no-such-route", "booking DELETE /api/config", "booking GET /no-such-page",
		"railway GET /v1/no-such-route", "railway DELETE /v1/runs",
	}},
	{"metric", metricNames, nil, []string{"stanchion_no_such_metric gauge", "stanchion_waiting counter room"}},
	{"go", goNames, nil, []string{"gateway.Config.NoSuchField string", "gateway.Start func()"}},
}

func TestTheNamesOfEveryReleaseStillExist(t *testing.T) {
	if *releaseToWrite != "" {
		writeNames(t, filepath.Join(namesFolder, *releaseToWrite+".txt"))
	}
	t.Parallel()
	for _, k := range nameKinds {
		t.Run(k.kind, func(t *testing.T) {
			t.Parallel()
			released := releasedNames(t, k.kind)
			wanted := slices.Concat(released, k.madeUp)
			found := k.find(t, wanted)
			for _, name := range wanted {
				switch exists, should := slices.Contains(found, name), slices.Contains(released, name); {
				case should && !exists:
					t.Errorf("a release had %q, which is gone or changed", name)
				case exists && !should:
					t.Errorf("the made-up %q was found, so this test cannot tell what is gone", name)
				}
			}
		})
	}
}

func releasedNames(t *testing.T, kind string) (names []string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(namesFolder, "*.txt"))
	for _, line := range regexp.MustCompile(`(?m)^`+kind+` (.+)$`).FindAllStringSubmatch(readFiles(t, files...), -1) {
		names = append(names, line[1])
	}
	if len(names) == 0 {
		t.Fatalf("%s lists no %s", namesFolder, kind)
	}
	return sortedSet(names)
}

func writeNames(t *testing.T, path string) {
	t.Helper()
	var text strings.Builder
	for _, k := range nameKinds {
		var candidates []string
		if k.candidates != nil {
			candidates = k.candidates(t)
		}
		for _, name := range sortedSet(k.find(t, candidates)) {
			text.WriteString(k.kind + " " + name + "\n")
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteString(text.String()); err != nil {
		t.Fatal(err)
	}
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func readFiles(t *testing.T, paths ...string) string {
	t.Helper()
	var all []byte
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, text...)
	}
	return string(all)
}

// outputOf is runToEnd without the log, which would bury a failure under hundreds of runs.
func outputOf(t *testing.T, args ...string) string {
	output, _ := command(t, nil, args...).CombinedOutput()
	return string(output)
}

// commandLineNames lists what --help shows: each verb alone, with each of its flags, and with each of its variables.
func commandLineNames(t *testing.T, _ []string) []string { return namesInHelp(t, "stanchion") }

var (
	helpVerb     = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*(?: [a-z][a-z-]*)*)(?: [-<\[].*)?$`)
	helpFlag     = regexp.MustCompile(`(?m)^ {2}(?:-\w, | {4})?--(\[no-\])?([a-z0-9-]+)`)
	helpVariable = regexp.MustCompile(`\$STANCHION_\w+`)
)

func namesInHelp(t *testing.T, verb string) []string {
	t.Helper()
	args := strings.Fields(strings.TrimPrefix(verb, "stanchion"))
	_, help, _ := strings.Cut(outputOf(t, append(args, "--help")...), "\nFlags:\n")
	flags, verbs, _ := strings.Cut(help, "\nCommands:\n")
	names := []string{verb}
	for _, flag := range helpFlag.FindAllStringSubmatch(flags, -1) {
		names = append(names, verb+" --"+flag[2])
		if flag[1] != "" {
			names = append(names, verb+" --no-"+flag[2])
		}
	}
	for _, variable := range helpVariable.FindAllString(flags, -1) {
		names = append(names, verb+" "+variable)
	}
	for _, below := range helpVerb.FindAllStringSubmatch(verbs, -1) {
		names = append(names, namesInHelp(t, "stanchion "+below[1])...)
	}
	return names
}

// knownKeys gives `stanchion check` a file with each key alone. Only a complaint about the key itself counts.
func knownKeys(t *testing.T, wanted []string) (known []string) {
	path := filepath.Join(t.TempDir(), "stanchion.toml")
	for _, key := range wanted {
		text := strings.Replace(key, "rooms.", "[[rooms]]\n", 1) + " = []\n"
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(outputOf(t, "check", "--config", path), "unknown key") {
			known = append(known, key)
		}
	}
	return known
}

// candidateKeys tries the name of every flag, and every TOML tag in the source, in each of the file's tables.
func candidateKeys(t *testing.T) (keys []string) {
	var words []string
	for _, name := range commandLineNames(t, nil) {
		if _, flag, ok := strings.Cut(name, " --"); ok {
			words = append(words, strings.ReplaceAll(flag, "-", "_"))
		}
	}
	tag := regexp.MustCompile(`toml:"(\w+)`)
	for _, listed := range listPackages(t, "./...") {
		for _, name := range listed.GoFiles {
			for _, match := range tag.FindAllStringSubmatch(readFiles(t, filepath.Join(listed.Dir, name)), -1) {
				words = append(words, match[1])
			}
		}
	}
	for _, word := range sortedSet(words) {
		keys = append(keys, word, "page."+word, "rooms."+word, "rooms.page."+word)
	}
	return keys
}
