package queue

import (
	"crypto/sha256"
	"encoding/binary"
)

// Shuffle returns the rank of each of the numbers 0 to n-1 in the draw that seed decides.
//
// It is version 1 of the shuffle in docs/fairness.md.
// Journals replay it and receipts name it, so its output must never change.
func Shuffle(seed [32]byte, n int) []uint32 {
	ranks := make([]uint32, n)
	for number := range ranks {
		ranks[number] = uint32(number)
	}
	words := wordStream{seed: seed}
	for i := n - 1; i > 0; i-- {
		j := words.below(uint64(i) + 1)
		ranks[i], ranks[j] = ranks[j], ranks[i]
	}
	return ranks
}

// wordStream is SHA-256(seed, counter) for counter = 0, 1, 2…, read as big-endian 32-bit words.
type wordStream struct {
	seed  [32]byte
	block [sha256.Size]byte
	read  uint64
}

func (s *wordStream) next() uint64 {
	const blockWords = sha256.Size / 4
	at := s.read % blockWords
	if at == 0 {
		var input [40]byte
		copy(input[:], s.seed[:])
		binary.BigEndian.PutUint64(input[32:], s.read/blockWords)
		s.block = sha256.Sum256(input[:])
	}
	s.read++
	return uint64(binary.BigEndian.Uint32(s.block[4*at:]))
}

// below skips the words that would make small results likelier than large ones.
func (s *wordStream) below(bound uint64) uint64 {
	for {
		if word := s.next(); word-word%bound+bound <= 1<<32 {
			return word % bound
		}
	}
}
