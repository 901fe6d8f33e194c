package testenv_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	text, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, text)
	}
	return strings.TrimSpace(string(text))
}

func TestRedisRestartsEmptyOnItsPortAndSentinelFindsIt(t *testing.T) {
	t.Parallel()
	redis, cli := testenv.StartRedis(t), testenv.Program(t, "redis-cli")
	output(t, cli, "-u", redis.URL, "set", "key", "value")
	redis.Restart()
	if got := output(t, cli, "-u", redis.URL, "dbsize"); got != "0" {
		t.Errorf("%s keys after a restart, want 0", got)
	}
	sentinel := testenv.StartSentinel(t, "line", redis)
	got := output(t, cli, "-u", sentinel.URL, "sentinel", "get-master-addr-by-name", "line")
	if got = strings.ReplaceAll(got, "\n", ":"); got != redis.Address {
		t.Errorf("Sentinel names %s, want %s", got, redis.Address)
	}
}

func TestPostgresKeepsItsDataAcrossARestart(t *testing.T) {
	t.Parallel()
	postgres := testenv.StartPostgres(t)
	url := postgres.NewDatabase(t)
	output(t, postgres.Tool("psql"), url, "-c", "create table kept as select 42")
	postgres.Restart()
	if got := output(t, postgres.Tool("psql"), url, "-Atc", "select * from kept"); got != "42" {
		t.Errorf("read %q, want 42", got)
	}
}

type endings struct {
	testing.TB
	calls []string
}

func (e *endings) Fatalf(string, ...any) { e.calls = append(e.calls, "fail") }
func (e *endings) Skipf(string, ...any)  { e.calls = append(e.calls, "skip") }

func TestAMissingProgramSkipsUnlessStrict(t *testing.T) {
	for strict, want := range map[string]string{"": "skip", "1": "fail"} {
		t.Setenv("STANCHION_TEST_STRICT", strict)
		ended := &endings{TB: t}
		testenv.Program(ended, "stanchion-no-such-program")
		if len(ended.calls) == 0 || ended.calls[0] != want {
			t.Errorf("with STANCHION_TEST_STRICT=%q: %v, want %s", strict, ended.calls, want)
		}
	}
}
