package work

import (
	"crypto/sha256"
	"strconv"
	"testing"
	"time"
)

var (
	now        = time.Unix(1_800_000_000, 0)
	challenges = New("main", "friday", 8, []string{"secret"})
)

// attempts returns two proofs with eight zero bits, and one with exactly seven.
func attempts(challenge string) (good []string, short string) {
	for nonce := 0; len(good) < 2 || short == ""; nonce++ {
		proof := challenge + ":" + strconv.Itoa(nonce)
		switch sha256.Sum256([]byte(proof))[0] {
		case 0:
			good = append(good, proof)
		case 1:
			short = proof
		}
	}
	return good, short
}

func TestOneChallengeYieldsOneKey(t *testing.T) {
	good, _ := attempts(challenges.Issue(now))
	other, _ := attempts(challenges.Issue(now))
	first, expires, ok := challenges.Check(good[0], now)
	second, _, _ := challenges.Check(good[1], now)
	third, _, _ := challenges.Check(other[0], now)
	if !ok || !expires.Equal(now.Add(lifetime)) || first != second || first == third {
		t.Errorf("%v until %v: %x, %x, %x", ok, expires, first, second, third)
	}
}

func TestWeakStaleAndForeignProofsAreRefused(t *testing.T) {
	good, short := attempts(challenges.Issue(now))
	if _, _, ok := challenges.Check(good[0], now.Add(lifetime)); ok {
		t.Error("an expired proof was accepted")
	}
	otherSale, _ := attempts(New("main", "monday", 8, []string{"secret"}).Issue(now))
	otherRoom, _ := attempts(New("side", "friday", 8, []string{"secret"}).Issue(now))
	invented, _ := attempts("AAAA")
	for _, proof := range []string{"", short, otherSale[0], otherRoom[0], invented[0]} {
		if _, _, ok := challenges.Check(proof, now); ok {
			t.Errorf("%q was accepted", proof)
		}
	}
}

func FuzzCheck(f *testing.F) {
	good, short := attempts(challenges.Issue(now))
	f.Add(good[0])
	f.Add(short)
	f.Fuzz(func(t *testing.T, proof string) {
		if _, _, ok := challenges.Check(proof, now); ok && sha256.Sum256([]byte(proof))[0] != 0 {
			t.Fatal("accepted without the work")
		}
	})
}
