package redisurl

import (
	"strings"
	"testing"
)

func TestBadURLNamesTheCauseAndHidesThePassword(t *testing.T) {
	for address, want := range map[string]string{
		"localhost:6379":                      "must start with redis://",
		"redis+ring://:hunter2@localhost":     "must start with redis://",
		"redis://:hunter2/x@localhost":        "percent-encode",
		"redis://:12/hunter2@localhost":       "percent-encode",
		"redis://:12?hunter2@localhost":       "percent-encode",
		"redis://:12#hunter2@localhost":       "percent-encode",
		"redis://:hunter2%zz@localhost":       "percent-encode",
		"redis+sentinel://:hunter2@localhost": "master_name",
		"rediss://:hunter2@localhost?colour=": "colour",
	} {
		err := Check(address)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
