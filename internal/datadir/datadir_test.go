package datadir_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/datadir"
)

func TestEachHalfHasOneOwnerAtATime(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "yet")
	lock := func(owner string) io.Closer {
		t.Helper()
		held, err := datadir.Lock(dir, owner)
		if err != nil {
			t.Fatal(err)
		}
		return held
	}
	gateway := lock("gateway")
	defer lock("booking").Close()
	if _, err := datadir.Lock(dir, "gateway"); err == nil ||
		!strings.Contains(err.Error(), dir+" is in use by another gateway") {
		t.Errorf("a second gateway got %v", err)
	}
	_ = gateway.Close()
	_ = lock("gateway").Close()
}

func TestAFileAppearsWholeOrNotAtAllAndIsNeverReplaced(t *testing.T) {
	dir := t.TempDir()
	path, diskFull := filepath.Join(dir, "key"), errors.New("disk full")
	for _, step := range []struct {
		text          string
		failure, want error
	}{{"part", diskFull, diskFull}, {"first", nil, nil}, {"second", nil, os.ErrExist}} {
		err := datadir.Create(path, func(w io.Writer) error {
			_, err := io.WriteString(w, step.text)
			if seen, _ := os.ReadFile(path); string(seen) == step.text {
				t.Errorf("%q was visible while being written", seen)
			}
			return errors.Join(err, step.failure)
		})
		if !errors.Is(err, step.want) {
			t.Errorf("writing %q gave %v, want %v", step.text, err, step.want)
		}
	}
	if text, _ := os.ReadFile(path); string(text) != "first" {
		t.Errorf("the file holds %q", text)
	}
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
		t.Errorf("got %v, %v; want mode 0600", info, err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}
