package draw

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/cloudflare/circl/sign/bls"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// QuicknetURL is a public relay of the quicknet chain.
const QuicknetURL = "https://api.drand.sh/52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971"

const (
	quicknetKey = "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d106451" +
		"0d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a"
	fetchTimeout   = 5 * time.Second
	maxBeaconBytes = 4096
	// maxPeriodSeconds keeps the round within the time that a sale leaves for its draw.
	maxPeriodSeconds = 5
)

// Chain is a drand network with unchained beacons signed on G1.
type Chain struct {
	PublicKey     Bytes `json:"public_key"`
	GenesisTime   int64 `json:"genesis_time"`
	PeriodSeconds int64 `json:"period"`
}

// Quicknet is the League of Entropy's chain with a beacon every 3 seconds.
func Quicknet() Chain {
	key, _ := hex.DecodeString(quicknetKey)
	return Chain{PublicKey: key, GenesisTime: 1692803367, PeriodSeconds: 3}
}

// ReadChain reads the description of a chain that a relay serves as /info.
func ReadChain(path string) (*Chain, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var chain Chain
	text := transform.NewReader(io.LimitReader(file, maxBeaconBytes), unicode.BOMOverride(transform.Nop))
	if err := json.NewDecoder(text).Decode(&chain); err != nil {
		return nil, fmt.Errorf("%s is not the JSON of a drand relay's /info: %w", path, err)
	}
	var key bls.PublicKey[bls.KeyG2SigG1]
	if key.UnmarshalBinary(chain.PublicKey) != nil {
		return nil, fmt.Errorf("%s: public_key is not that of a chain with unchained beacons signed on G1, "+
			"as quicknet has", path)
	}
	begun := chain.GenesisTime >= 1 && chain.GenesisTime <= time.Now().Unix()
	if chain.PeriodSeconds < 1 || chain.PeriodSeconds > maxPeriodSeconds || !begun {
		return nil, fmt.Errorf("%s: period must be 1 to %d seconds, and genesis_time in the past",
			path, maxPeriodSeconds)
	}
	return &chain, nil
}

// Round names one beacon of a chain.
type Round struct {
	Chain
	Number uint64 `json:"round"`
}

// RoundAfter returns the first round published later than t, which must not be before the chain began.
func (c Chain) RoundAfter(t time.Time) Round {
	return Round{c, uint64((t.Unix()-c.GenesisTime)/c.PeriodSeconds) + 2}
}

// Time is when the beacon is published.
func (r Round) Time() time.Time {
	return time.Unix(r.GenesisTime+int64(r.Number-1)*r.PeriodSeconds, 0).UTC()
}

// Fetch asks a relay for the round's beacon. The relay is not trusted: only the chain's own signature is returned.
func (r Round) Fetch(ctx context.Context, client *http.Client, relayURL string) (Bytes, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	address := fmt.Sprintf("%s/public/%d", strings.TrimRight(relayURL, "/"), r.Number)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the drand relay answered %s for round %d", response.Status, r.Number)
	}
	var beacon struct {
		Signature Bytes `json:"signature"`
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxBeaconBytes)).Decode(&beacon); err != nil {
		return nil, fmt.Errorf("cannot read drand round %d: %w", r.Number, err)
	}
	if err := r.verify(beacon.Signature); err != nil {
		return nil, err
	}
	return beacon.Signature, nil
}

// verify accepts only the compressed form, because the beacon's bytes go into the seed and a second
// spelling would be a second roll.
func (r Round) verify(beacon Bytes) error {
	const compressedBytes = 48
	var key bls.PublicKey[bls.KeyG2SigG1]
	message := sha256.Sum256(binary.BigEndian.AppendUint64(nil, r.Number))
	compressed := len(beacon) == compressedBytes && beacon[0]&0xc0 == 0x80
	if !compressed || key.UnmarshalBinary(r.PublicKey) != nil || !bls.Verify(&key, message[:], beacon) {
		return fmt.Errorf("the beacon is not drand's signature for round %d", r.Number)
	}
	return nil
}
