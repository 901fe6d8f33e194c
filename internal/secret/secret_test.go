package secret_test

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stanchion/stanchion/internal/secret"
)

const (
	name  = "STANCHION_SAMPLE_TOKEN"
	value = "0123456789abcdef0123456789abcdef"
)

func fileOf(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestASecretFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	for _, text := range []string{value, value + "\n", "\ufeff" + value + "\r\n", "  " + value + " \n\n"} {
		t.Setenv(name+"_FILE", fileOf(t, text))
		if got, err := secret.Lookup(name); got != value || err != nil {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

func TestABadSettingIsExplainedWithoutShowingTheSecret(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(value, ""), "\x00") + "\x00"
	for _, c := range []struct{ variable, file, want string }{
		{value[:31], "", name + " has 31 characters"},
		{"", fileOf(t, "\n"), "token has 0 characters"},
		{"", fileOf(t, utf16), "token is not UTF-8"},
		{"", filepath.Join(t.TempDir(), "absent"), "absent"},
		{value, fileOf(t, value), "unset one"},
		{"", "", "give every machine the same value"},
	} {
		t.Setenv(name, c.variable)
		t.Setenv(name+"_FILE", c.file)
		_, err := secret.Load(name, "")
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), value[:16]) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestProcessesThatStartTogetherGenerateOneSecret(t *testing.T) {
	dir, loaded := filepath.Join(t.TempDir(), "data"), make([]string, 8)
	var starting sync.WaitGroup
	for i := range loaded {
		starting.Go(func() {
			var err error
			if loaded[i], err = secret.Load(name, dir); err != nil {
				t.Error(err)
			}
		})
	}
	starting.Wait()
	stored, _ := os.ReadFile(filepath.Join(dir, "sample_token"))
	if loaded = slices.Compact(loaded); len(loaded) != 1 || len(loaded[0]) < 32 || string(stored) != loaded[0]+"\n" {
		t.Errorf("loaded %q and stored %q", loaded, stored)
	}
	t.Setenv(name, value)
	if got, _ := secret.Load(name, dir); got != value {
		t.Errorf("the generated secret %q won over the variable", got)
	}
}

// Every stored ticket and ledger row depends on this. The expected value is from openssl dgst -sha256 -hmac.
func TestDerivedKeysNeverChange(t *testing.T) {
	got := hex.EncodeToString(secret.Derive(value, "pass"))
	if got != "4a144666bf8b4fc4370a78479f903b0abd8ed0a47acb206c23c2ad638f4f7b62" {
		t.Errorf("got %s", got)
	}
}
