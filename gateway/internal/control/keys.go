package control

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/stanchion/stanchion/internal/secret"
)

const (
	tellKeysEvery = 2 * time.Second
	warnEvery     = 10 * time.Minute
)

// KeysConfig is what one gateway of a cluster was given.
type KeysConfig struct {
	Gateway string            // How the others' logs name this one.
	Secrets []string          // The first signs, and all are accepted.
	Tokens  map[string]string // By variable. One that is not set is empty.
	Clock   func() time.Time
	Log     *slog.Logger
}

// Keys warns of running gateways whose secrets or tokens differ from this one's. It is a journal.Sharer.
//
// Nothing is stored. A token's fingerprint is keyed with STANCHION_SECRET, so one who listens cannot test a guess.
// During a rotation there are fingerprints under both secrets, and gateways compare those of one that they share.
type Keys struct {
	config KeysConfig
	ours   keysNews

	lock   sync.Mutex
	told   time.Time
	warned map[[2]string]time.Time // By gateway and variable.
}

type keysNews struct {
	Gateway  string         `json:"gateway"`
	BySecret []fingerprints `json:"by_secret"`
}

type fingerprints struct {
	Secret []byte            `json:"secret"`
	Tokens map[string][]byte `json:"tokens"`
}

// NewKeys returns the keys of one gateway.
func NewKeys(config KeysConfig) *Keys {
	k := &Keys{config: config, ours: keysNews{Gateway: config.Gateway}, warned: map[[2]string]time.Time{}}
	for _, key := range config.Secrets {
		under := fingerprints{Secret: secret.Fingerprint(key), Tokens: map[string][]byte{}}
		for name, token := range config.Tokens {
			under.Tokens[name] = secret.Derive(key, "fingerprint of "+name+" "+token)[:4]
		}
		k.ours.BySecret = append(k.ours.BySecret, under)
	}
	return k
}

// News is this gateway's fingerprints, now and then.
func (k *Keys) News() []byte {
	k.lock.Lock()
	defer k.lock.Unlock()
	if k.config.Clock().Sub(k.told) < tellKeysEvery {
		return nil
	}
	k.told = k.config.Clock()
	news, _ := json.Marshal(k.ours) // Its types always encode.
	return news
}

// Hear compares another gateway's fingerprints.
func (k *Keys) Hear(news []byte) {
	var theirs keysNews
	if json.Unmarshal(news, &theirs) != nil || len(theirs.BySecret) == 0 {
		return
	}
	if _, accepted := k.under(theirs.BySecret[0].Secret); !accepted {
		k.warn(theirs.Gateway, "STANCHION_SECRET", "another gateway signs with a secret that this one does not "+
			"accept, so its visitors are refused here: give that one to this gateway too, as current or previous")
	}
	for _, their := range theirs.BySecret {
		our, _ := k.under(their.Secret)
		for _, name := range slices.Sorted(maps.Keys(our.Tokens)) {
			if other, told := their.Tokens[name]; told && !bytes.Equal(other, our.Tokens[name]) {
				k.warn(theirs.Gateway, name, "a key or token differs from another gateway's, so what works at one "+
					"is refused at the other: unless you are replacing it, give every gateway the same")
			}
		}
	}
}

// Deaf does nothing, since the others will tell again.
func (*Keys) Deaf() {}

func (k *Keys) under(fingerprint []byte) (fingerprints, bool) {
	for _, our := range k.ours.BySecret {
		if bytes.Equal(our.Secret, fingerprint) {
			return our, true
		}
	}
	return fingerprints{}, false
}

func (k *Keys) warn(gateway, variable, message string) {
	k.lock.Lock()
	defer k.lock.Unlock()
	now, about := k.config.Clock(), [2]string{gateway, variable}
	maps.DeleteFunc(k.warned, func(_ [2]string, at time.Time) bool { return now.Sub(at) >= warnEvery })
	if _, lately := k.warned[about]; !lately {
		k.warned[about] = now
		k.config.Log.Warn(message, "variable", variable, "other_gateway", gateway)
	}
}
