package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

// The dump is of the release's data folder, as the release itself moved it to PostgreSQL and then ran on it.
func TestThePostgresDatabaseOfTheFirstReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	postgres, data := testenv.StartPostgres(t), releaseCopy(t, "0.1.0")
	url := postgres.NewDatabase(t)
	restore := exec.Command(postgres.Tool("psql"), "-Xv", "ON_ERROR_STOP=1", "-f", "testdata/postgres/0.1.0.sql", url)
	if output, err := restore.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if err := os.Remove(filepath.Join(data, "booking.db")); err != nil {
		t.Fatal(err)
	}
	var answers []releaseAnswer
	text, _ := os.ReadFile(filepath.Join(releaseFolder, "0.1.0", "answers.json"))
	if err := json.Unmarshal(text, &answers); err != nil {
		t.Fatal(err)
	}
	env := append(releaseEnv(), "STANCHION_DATA_KEY_FILE="+filepath.Join(data, "data_key"))
	node := startWithEnv(t, env, "booking", "--data", data, "--postgres", url, "--no-gateway", "--now", releaseReadAt)
	forTheGateway := func(a releaseAnswer) bool { return a.Listener != "booking" }
	releaseServers{t: t, gateway: &server{}, booking: node}.expect(slices.DeleteFunc(answers, forTheGateway))
}
