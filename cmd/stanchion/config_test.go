package main

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/stanchion/stanchion/gateway"
)

// checked reads text as `stanchion check` does.
func checked(t *testing.T, text string, flags ...string) ([]gateway.Room, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "site.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var cli verbs
	_, file, err := parse(&cli, append([]string{"check", "--config", path}, flags...))
	if err != nil {
		return nil, err
	}
	config, err := withTables(cli.Check.Flags, file)
	if err != nil {
		return nil, file.locate(err)
	}
	rooms, err := config.Check()
	return rooms, file.locate(err)
}

func TestFlagsWinThenVariablesThenTheFile(t *testing.T) {
	t.Setenv("STANCHION_WINDOWS", "20")
	t.Setenv("STANCHION_RATE", "21")
	t.Setenv("STANCHION_KEEP_PLACE", "")
	const file = "windows = 10\nrate = 11\nkeep_place = '1h'\nhold = '5m'\n[[rooms]]\nname = 'a'\nsession_max = '2m'"
	rooms, err := checked(t, file, "--windows", "30")
	if err != nil {
		t.Fatal(err)
	}
	if r := rooms[0]; *r.Windows != 30 || *r.Rate != 21 || *r.KeepPlace != time.Hour ||
		*r.SessionMax != 2*time.Minute || *r.SessionIdle != 5*time.Minute {
		t.Errorf("got %d, %d, %v, %v, %v", *r.Windows, *r.Rate, *r.KeepPlace, *r.SessionMax, *r.SessionIdle)
	}
}

func TestAConfigSavedOnWindowsMeansTheSame(t *testing.T) {
	example, err := os.ReadFile("../../deploy/stanchion.example.toml")
	if err != nil {
		t.Fatal(err)
	}
	want, err := checked(t, string(example))
	if err != nil || len(want) != 2 || *want[1].Rate != 120 || want[1].Page.Name != "Example Shop" {
		t.Fatalf("the example gives %+v, %v", want, err)
	}
	crlf := strings.ReplaceAll(string(example), "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for _, text := range []string{crlf, "\ufeff" + crlf, wide} {
		if got, err := checked(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%.20q gives %+v, %v", text, got, err)
		}
	}
}

func TestFaultsNameTheFileLineAndRemedy(t *testing.T) {
	const rooms = "[[rooms]]\nname = 'a'\n\n[[rooms]]\nname = 'b'\nhosts = ['b.example']\n"
	for text, want := range map[string]string{
		"\r\nwindos = 5":                       `:2: windos: unknown key: did you mean "windows"?`,
		"session-max = '5m'":                   `:1: session-max: unknown key: did you mean "session_max"?`,
		"mode = 'paused'":                      ":1: mode: unknown key",
		"admin_token = 'x'":                    "set the variable STANCHION_ADMIN_TOKEN",
		"\n\nwindows = 'many'":                 `:3: windows: cannot use "many" here: write a whole number`,
		"\nwindows = 0\n" + rooms:              ":2: windows: must be from 1 to",
		"session_max = 30":                     `:1: session_max: cannot use "30" here: write a duration with its unit`,
		"\nsession_max = 30m":                  ":2: ",
		"\nrate =\u00a01":                      ":2: cannot use the character U+00A0",
		"origin = “http://a”":                  ":1: cannot use the character U+201C",
		"drand_url = 'relay'":                  ":1: drand_url: ",
		"drand_chain = 'info.json'":            ":1: drand_chain: another chain needs its relay",
		"origin_ca = 'config_test.go'":         ":1: origin_ca: config_test.go holds no certificate",
		rooms + "origin_name = 'https://a'":    ":7: rooms.origin_name: ",
		"rate = 1\nrate = 2":                   ":2: ",
		"log_format = 'xml'":                   ":1: log_format: \"xml\" is not known: write one of text, json",
		"log_level = 'loud'":                   ":1: log_level: ",
		"listen = '8080'":                      `:1: listen: "8080" is not an address`,
		"origin = 'shop.example'":              ":1: origin: the origin",
		"tls_cert = 'a.pem'":                   ":1: tls_cert: a certificate needs its key",
		"bypass = '/static/'":                  `:1: bypass: write a list, such as ["/static/"]`,
		"bypass = [\n'/a',\n'static',\n]":      `:3: bypass: cannot read "static"`,
		"trusted_proxies = ['10.0.0.0/33']":    ":1: trusted_proxies: ",
		"[rooms]\nname = 'a'":                  ":1: rooms: start each of these tables with double brackets",
		rooms + "windws = 1":                   `:7: rooms.windws: unknown key: did you mean "windows"?`,
		rooms + "listen = ':80'":               "Other keys go above the first table",
		rooms + "rate = -1":                    ":7: rooms.rate: must be from 0",
		rooms + "paths = ['/a*b']":             ":7: rooms.paths: cannot use the path",
		rooms + "cookie_domain = 'c.example'":  ":7: rooms.cookie_domain: browsers would refuse",
		rooms + "cors_origins = ['*']":         ":7: rooms.cors_origins: ",
		rooms + "[rooms.page]\ncolor = 'red'":  `:8: rooms.page.color: unknown key: did you mean "colour"?`,
		rooms + "[[rooms]]\nname = 'a'":        `:8: rooms.name: two rooms are named "a"`,
		rooms + "[[rooms]]\nname = 'c'":        `:7: rooms.paths: the room "a" already guards`,
		rooms + "[[rooms]]\nname = '../c'":     ":8: rooms.name: ",
		"rooms = [\n{name='a'},\n{hosts=[1]}]": ":3: rooms.hosts: ",
		"# caf\xe9":                            ": the file is not UTF-8",
		strings.Repeat("\n", maxConfigBytes+1): ": a config file may be 1 MiB at most",
	} {
		_, err := checked(t, text)
		if err == nil || !strings.Contains(err.Error(), "site.toml:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q\n got %v\nwant %s", text, err, want)
		}
	}
	_, err := checked(t, "windows = 5", "--windows", "0")
	if err == nil || !strings.HasPrefix(err.Error(), "--windows: must be") {
		t.Errorf("a bad flag was blamed on the file: %v", err)
	}
}

func TestCheckNamesABadVariable(t *testing.T) {
	for variable, want := range map[string]string{
		"STANCHION_WINDOWS": "STANCHION_WINDOWS: must be",
		"STANCHION_SECRET":  "STANCHION_SECRET has 1 characters",
	} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, "0")
			if _, err := checked(t, "windows = 5"); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}

func FuzzConfig(f *testing.F) {
	f.Add("windows = 1\n[[rooms]]\nname = 'a'\nhosts = ['a', [1]]\n[rooms.page]\nname.x = {y = 1}")
	f.Add("\xff\xfea\x00")
	f.Fuzz(func(t *testing.T, text string) {
		file := configFile{applied: map[string]bool{}}
		if file.read(strings.NewReader(text)) != nil {
			return
		}
		_, _ = withTables(gateway.Config{}, &file)
		for key := range file.values {
			if key != "" && !strings.Contains(key, ".") && file.lines[key] == 0 {
				t.Fatalf("the key %q has no line", key)
			}
		}
	})
}
