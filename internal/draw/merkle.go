package draw

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
)

// blockEntries is the size of the smallest subtree whose hash is kept. A proof hashes one such block again,
// and the tree costs a quarter of a byte an entry.
const blockEntries = 256

// Tree is the RFC 6962 Merkle tree over the entries of a draw.
type Tree struct {
	tags   []uint32
	hashes map[[2]int]Hash // By range of entries. Only NewTree writes it.
}

// NewTree hashes the entries, given as the tag of each number. It keeps tags.
func NewTree(tags []uint32) *Tree {
	t := &Tree{tags: tags, hashes: map[[2]int]Hash{}}
	t.Root()
	return t
}

// Root is the hash of all entries.
func (t *Tree) Root() Hash {
	if len(t.tags) == 0 {
		return sha256.Sum256(nil)
	}
	return t.hash(0, len(t.tags))
}

// Proof returns the hashes that lead from an entry to the root, lowest first. The number must be that of an entry.
func (t *Tree) Proof(number int) []Hash { return t.proof(number, 0, len(t.tags)) }

func (t *Tree) proof(number, from, to int) []Hash {
	if to-from == 1 {
		return nil
	}
	middle := split(from, to)
	if number < middle {
		return append(t.proof(number, from, middle), t.hash(middle, to))
	}
	return append(t.proof(number, middle, to), t.hash(from, middle))
}

func (t *Tree) hash(from, to int) Hash {
	if to-from == 1 {
		return leafHash(from, t.tags[from])
	}
	kept := to-from >= blockEntries
	if kept {
		if hash, ok := t.hashes[[2]int{from, to}]; ok {
			return hash
		}
	}
	middle := split(from, to)
	hash := nodeHash(t.hash(from, middle), t.hash(middle, to))
	if kept {
		t.hashes[[2]int{from, to}] = hash
	}
	return hash
}

// impliedRoot returns the hash of the entries from..to that a proof implies, or false if the proof has the
// wrong length.
func impliedRoot(leaf Hash, number, from, to int, proof []Hash) (Hash, bool) {
	if to-from == 1 || len(proof) == 0 {
		return leaf, to-from == 1 && len(proof) == 0
	}
	middle, sibling, rest := split(from, to), proof[len(proof)-1], proof[:len(proof)-1]
	if number < middle {
		left, ok := impliedRoot(leaf, number, from, middle, rest)
		return nodeHash(left, sibling), ok
	}
	right, ok := impliedRoot(leaf, number, middle, to, rest)
	return nodeHash(sibling, right), ok
}

// split gives the left side the largest power of two that leaves something for the right.
func split(from, to int) int { return from + 1<<(bits.Len(uint(to-from-1))-1) }

func leafHash(number int, tag uint32) Hash {
	var input [13]byte
	binary.BigEndian.PutUint64(input[1:], uint64(number))
	binary.BigEndian.PutUint32(input[9:], tag)
	return sha256.Sum256(input[:])
}

func nodeHash(left, right Hash) Hash {
	input := [1 + 2*sha256.Size]byte{1}
	copy(input[1:], left[:])
	copy(input[1+sha256.Size:], right[:])
	return sha256.Sum256(input[:])
}
