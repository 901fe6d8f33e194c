package queue

import (
	"slices"
	"testing"
)

// The values come from a separate implementation of docs/fairness.md. The long shuffle skips some words.
func TestShuffleMatchesItsSpecification(t *testing.T) {
	if got := Shuffle([32]byte{}, 12); !slices.Equal(got, []uint32{11, 0, 3, 4, 2, 10, 7, 9, 6, 5, 8, 1}) {
		t.Errorf("12 entries: %v", got)
	}
	if got := Shuffle([32]byte{}, 300_000)[:3]; !slices.Equal(got, []uint32{138065, 92239, 271595}) {
		t.Errorf("300,000 entries start with %v", got)
	}
	if got := Shuffle([32]byte{}, 0); len(got) != 0 {
		t.Errorf("no entries: %v", got)
	}
}

func TestShuffleMakesEveryOrderEquallyLikely(t *testing.T) {
	const orders, each = 24, 500
	seen := map[[4]uint32]int{}
	for i := range orders * each {
		seen[[4]uint32(Shuffle([32]byte{byte(i), byte(i >> 8)}, 4))]++
	}
	var chiSquare float64
	for _, count := range seen {
		chiSquare += float64((count-each)*(count-each)) / each
	}
	if len(seen) != orders || chiSquare > 49.7 { // The 99.9th percentile for 23 degrees of freedom.
		t.Errorf("%d orders, chi-square %.1f", len(seen), chiSquare)
	}
}
