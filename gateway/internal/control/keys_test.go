package control

import (
	"bytes"
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"time"
)

func keysOf(secrets, admin string, now *time.Time, log *bytes.Buffer) *Keys {
	return NewKeys(KeysConfig{
		Gateway: "north", Secrets: strings.Fields(secrets), Tokens: map[string]string{"ADMIN": admin, "INVITE": ""},
		Clock: func() time.Time { return *now }, Log: slog.New(slog.NewTextHandler(log, nil)),
	})
}

func warnedOf(log *bytes.Buffer) string {
	var names []string
	for _, match := range regexp.MustCompile(`variable=(\w+) other_gateway=north`).FindAllSubmatch(log.Bytes(), -1) {
		names = append(names, string(match[1]))
	}
	return strings.Join(names, " ")
}

func TestOnlyKeysThatDifferAreWarnedOf(t *testing.T) {
	for name, c := range map[string]struct{ ours, theirs, theirAdmin, want string }{
		"the same":                     {"old", "old", "admin", ""},
		"another token":                {"old", "old", "other", "ADMIN"},
		"the first step of a rotation": {"old", "old new", "admin", ""},
		"the second step":              {"old new", "new old", "admin", ""},
		"the last step":                {"new old", "new", "admin", ""},
		"another token in a rotation":  {"old new", "new old", "other", "ADMIN"},
		"a step left out":              {"old", "new old", "admin", "STANCHION_SECRET"},
	} {
		var log bytes.Buffer
		now := time.Unix(1e9, 0)
		keysOf(c.ours, "admin", &now, &log).Hear(keysOf(c.theirs, c.theirAdmin, &now, &log).News())
		if got := warnedOf(&log); got != c.want {
			t.Errorf("%s: warned of %q, want %q", name, got, c.want)
		}
	}
}

func TestAWarningIsRepeatedOnlyNowAndThen(t *testing.T) {
	var log bytes.Buffer
	now := time.Unix(1e9, 0)
	ours, theirs := keysOf("one", "admin", &now, &log), keysOf("one", "other", &now, &log)
	for range 15 {
		ours.Hear(theirs.News())
		now = now.Add(time.Minute)
	}
	if got := warnedOf(&log); got != "ADMIN ADMIN" {
		t.Errorf("in 15 minutes it warned of %q", got)
	}
}

func TestAGuessAtATokenCannotBeTestedWithoutTheSecret(t *testing.T) {
	of := func(secret string) []byte { return keysOf(secret, "weak", nil, nil).ours.BySecret[0].Tokens["ADMIN"] }
	if bytes.Equal(of("real"), of("guessed")) {
		t.Error("the fingerprint depends on the token alone")
	}
}
