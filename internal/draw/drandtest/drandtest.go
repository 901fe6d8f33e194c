// Package drandtest is a drand chain and relay of its own, for tests.
package drandtest

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"net/http"
	"path"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/cloudflare/circl/sign/bls"

	"github.com/stanchion/stanchion/internal/draw"
)

// Relay serves /public/{round} for each round whose time has come.
type Relay struct {
	Chain draw.Chain
	Down  atomic.Bool // Answer 503.
	Lying atomic.Bool // Answer with the beacon of another round.

	key *bls.PrivateKey[bls.KeyG2SigG1]
}

// New starts a chain an hour ago, with a round every 3 seconds.
func New() *Relay {
	key, err := bls.KeyGen[bls.KeyG2SigG1](make([]byte, 32), nil, nil)
	if err != nil {
		panic(err)
	}
	public, _ := key.PublicKey().MarshalBinary()
	chain := draw.Chain{PublicKey: public, GenesisTime: time.Now().Unix() - 3600, PeriodSeconds: 3}
	return &Relay{Chain: chain, key: key}
}

// Beacon signs a round.
func (r *Relay) Beacon(round uint64) draw.Bytes {
	message := sha256.Sum256(binary.BigEndian.AppendUint64(nil, round))
	return bls.Sign(r.key, message[:])
}

func (r *Relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	round, err := strconv.ParseUint(path.Base(request.URL.Path), 10, 64)
	switch {
	case err != nil || path.Base(path.Dir(request.URL.Path)) != "public":
		w.WriteHeader(http.StatusNotFound)
	case r.Down.Load():
		w.WriteHeader(http.StatusServiceUnavailable)
	case draw.Round{Chain: r.Chain, Number: round}.Time().After(time.Now()):
		w.WriteHeader(http.StatusTooEarly)
	case r.Lying.Load():
		_ = json.NewEncoder(w).Encode(map[string]any{"round": round, "signature": r.Beacon(round - 1)})
	default:
		_ = json.NewEncoder(w).Encode(map[string]any{"round": round, "signature": r.Beacon(round)})
	}
}
