package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/control"
	"github.com/stanchion/stanchion/internal/secret"
)

type secrets struct {
	signing                []string // The first signs. The second, during a rotation, is only accepted.
	admin, adapter, invite string   // A cluster may have no invite key.
}

// toCompare returns the keys as the gateways of a cluster compare them.
func (s secrets) toCompare(config Config) *control.Keys {
	host, _ := os.Hostname() // Without it, the address is still a hint.
	return control.NewKeys(control.KeysConfig{
		Gateway: host + " " + config.Listen, Secrets: s.signing, Clock: time.Now, Log: config.Log,
		Tokens: map[string]string{
			"STANCHION_ADMIN_TOKEN": s.admin, "STANCHION_ADAPTER_TOKEN": s.adapter, "STANCHION_INVITE_KEY": s.invite,
		},
	})
}

// checkSecrets looks only at those that are set, since a service manager may hold the others.
func checkSecrets() (err error) {
	for _, name := range []string{"SECRET", "SECRET_PREVIOUS", "ADMIN_TOKEN", "ADAPTER_TOKEN", "INVITE_KEY"} {
		_, bad := secret.Lookup("STANCHION_" + name)
		err = cmp.Or(err, bad)
	}
	return err
}

// checkGenerated refuses to generate again a secret whose loss would void what visitors hold.
func checkGenerated(folder string) error {
	if folder == "" {
		return nil
	}
	for _, kept := range []struct{ name, signOfUse, voids string }{
		{"STANCHION_SECRET", "*journal*", "ticket, session and staff link"}, // A journal, or its mark.
		{"STANCHION_INVITE_KEY", "_gateway.journal", "invite"},
	} {
		path := secret.Path(kept.name, folder)
		given, bad := secret.Lookup(kept.name)
		_, err := os.Stat(path)
		used, _ := fs.Glob(os.DirFS(folder), kept.signOfUse) // The pattern is sound.
		if given == "" && bad == nil && errors.Is(err, os.ErrNotExist) && len(used) > 0 {
			const text = "%[1]s is missing and %[2]s is not set, but a gateway has used this folder, so a new one " +
				"would void every %[3]s: put the file back, or set the variable as it was; " +
				"to go on without them, or to start afresh, run `(umask 077; openssl rand -hex 32 > %[1]s)`"
			return fmt.Errorf(text, path, kept.name, kept.voids)
		}
	}
	return nil
}

// loadSecrets generates those that are not set, unless gateways must share them.
func loadSecrets(config Config) (secrets, error) {
	shared := config.Data
	if config.Redis != "" {
		shared = ""
	}
	if err := checkGenerated(shared); err != nil {
		return secrets{}, err
	}
	var s secrets
	var current, previous string
	var errs [5]error
	current, errs[0] = secret.Load("STANCHION_SECRET", shared)
	previous, errs[1] = secret.Lookup("STANCHION_SECRET_PREVIOUS")
	s.admin, errs[2] = secret.Load("STANCHION_ADMIN_TOKEN", config.Data)
	s.adapter, errs[3] = secret.Load("STANCHION_ADAPTER_TOKEN", config.Data)
	if config.Redis == "" {
		s.invite, errs[4] = secret.Load("STANCHION_INVITE_KEY", shared)
	} else {
		s.invite, errs[4] = secret.Lookup("STANCHION_INVITE_KEY")
	}
	if s.signing = []string{current}; previous != "" && previous != current {
		s.signing = append(s.signing, previous)
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return s, err
	}
	if s.admin == s.adapter {
		return s, errors.New("STANCHION_ADMIN_TOKEN and STANCHION_ADAPTER_TOKEN are the same, " +
			"which would make every backend an operator: change one")
	}
	return s, nil
}
