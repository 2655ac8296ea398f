package hdf5

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// computeLookup3 returns Jenkins' lookup3 hash with seed 0, the checksum of metadata.
func computeLookup3(data []byte) uint32 {
	const blockBytes = 12
	seed := 0xdeadbeef + uint32(len(data))
	state := [3]uint32{seed, seed, seed}
	if len(data) == 0 {
		return seed
	}
	for {
		var block [blockBytes]byte
		data = data[copy(block[:], data):]
		for i := range state {
			state[i] += binary.LittleEndian.Uint32(block[4*i:])
		}
		if len(data) == 0 {
			break
		}
		for round, rotation := range [...]int{4, 6, 8, 16, 19, 4} {
			current, next, previous := round%3, (round+1)%3, (round+2)%3
			state[current] = (state[current] - state[previous]) ^ bits.RotateLeft32(state[previous], rotation)
			state[previous] += state[next]
		}
	}
	for round, rotation := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		current, previous := (round+2)%3, (round+1)%3
		state[current] = (state[current] ^ state[previous]) - bits.RotateLeft32(state[previous], rotation)
	}
	return state[2]
}

// hasFletcher32 reports whether data has the given Fletcher-32 checksum over big-endian words.
func hasFletcher32(data []byte, checksum uint32) bool {
	// The sums of one block cannot overflow.
	const modulus, blockBytes = 65535, 1 << 20
	var low, high uint64
	for block := range slices.Chunk(data, blockBytes) {
		for ; len(block) >= 2; block = block[2:] {
			low += uint64(binary.BigEndian.Uint16(block))
			high += low
		}
		if len(block) == 1 {
			low += uint64(block[0]) << 8
			high += low
		}
		low, high = low%modulus, high%modulus
	}
	return uint64(checksum&0xffff)%modulus == low && uint64(checksum>>16)%modulus == high
}
