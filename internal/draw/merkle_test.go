package draw

import (
	"math/rand/v2"
	"testing"
)

// naiveRoot pairs hashes level by level and carries an odd one up, which gives the same tree as RFC 6962.
func naiveRoot(tags []uint32) Hash {
	var level []Hash
	for number, tag := range tags {
		level = append(level, leafHash(number, tag))
	}
	for len(level) > 1 {
		var next []Hash
		for ; len(level) > 1; level = level[2:] {
			next = append(next, nodeHash(level[0], level[1]))
		}
		level = append(next, level...)
	}
	return level[0]
}

func TestTreeAgreesWithANaiveOneAndProvesOnlyItsEntries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 2, 3, 7, 255, 256, 257, 1000, 1025} {
		tags := make([]uint32, n)
		for i := range tags {
			tags[i] = random.Uint32()
		}
		tree := NewTree(tags)
		if tree.Root() != naiveRoot(tags) {
			t.Fatalf("%d entries: wrong root", n)
		}
		for _, number := range []int{0, random.IntN(n), n - 1} {
			proves := func(tag uint32, proof []Hash) bool {
				root, ok := impliedRoot(leafHash(number, tag), number, 0, n, proof)
				return ok && root == tree.Root()
			}
			proof := tree.Proof(number)
			tooLong := append([]Hash{{}}, proof...)
			if !proves(tags[number], proof) || proves(tags[number]+1, proof) || proves(tags[number], tooLong) {
				t.Errorf("entry %d of %d", number, n)
			}
		}
	}
}
