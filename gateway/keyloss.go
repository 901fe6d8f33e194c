package gateway

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"github.com/stanchion/stanchion/internal/datadir"
	"github.com/stanchion/stanchion/internal/secret"
)

// This file keeps a single gateway from voiding in silence what visitors hold. A cluster's compare their keys instead.

// vitalKey is a secret whose loss voids something.
type vitalKey struct {
	variable, voids string
	signOfUse       string // Files which show that a folder has had the key.
}

var (
	signingKey = vitalKey{"STANCHION_SECRET", "ticket, session and staff link", "*.journal"}
	inviteKey  = vitalKey{"STANCHION_INVITE_KEY", "invite", "_gateway.journal"}
)

// checkKept refuses to generate the key again.
func (k vitalKey) checkKept(folder string) error {
	path := secret.Path(k.variable, folder)
	given, bad := secret.Lookup(k.variable)
	_, err := os.Stat(path)
	used, _ := fs.Glob(os.DirFS(folder), k.signOfUse) // The pattern is sound.
	if given != "" || bad != nil || !errors.Is(err, os.ErrNotExist) || len(used) == 0 {
		return nil
	}
	const text = "%[1]s is missing and %[2]s is not set, but a gateway has used this folder, so a new one " +
		"would void every %[3]s: put the file back, or set the variable as it was; " +
		"to go on without them, or to start afresh, run `(umask 077; openssl rand -hex 32 > %[1]s)`"
	return fmt.Errorf(text, path, k.variable, k.voids)
}

// note warns if the key of the last start is not among those accepted, and keeps the fingerprint of the first of them.
// It does not refuse, because that is how a key that has leaked is replaced.
func (k vitalKey) note(folder string, accepted []string, log *slog.Logger) {
	path := secret.Path(k.variable, folder) + ".fingerprint"
	fingerprint := func(key string) string { return fmt.Sprintf("%x\n", secret.Fingerprint(key)) }
	last, readErr := os.ReadFile(path)
	found := slices.IndexFunc(accepted, func(key string) bool { return fingerprint(key) == string(last) })
	if found == 0 {
		return
	}
	if found < 0 && readErr == nil {
		log.Warn("a key has been replaced since the last start, which voids every "+k.voids+
			": if you did not mean that, restart at once with the old one", "variable", k.variable)
	}
	err := datadir.Replace(path, func(w io.Writer) error {
		_, err := io.WriteString(w, fingerprint(accepted[0]))
		return err
	})
	if err != nil { // A room must be able to start on a full disk.
		log.Warn("cannot note which key is in use, so its replacement could go unnoticed", "error", err)
	}
}
