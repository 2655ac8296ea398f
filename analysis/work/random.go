package work

import (
	"context"
	"hash/fnv"
	"math/rand/v2"
)

// NewRandom returns a generator determined by seed and purpose. Each purpose has an independent
// stream, so the draws of one step never affect those of another.
func NewRandom(seed uint64, purpose string) *rand.Rand {
	stream := fnv.New64a()
	_, _ = stream.Write([]byte(purpose)) // hash.Hash.Write never returns an error
	return rand.New(rand.NewPCG(seed, stream.Sum64()))
}

// Shuffle is equivalent to random.Shuffle on values, but stops if ctx is canceled.
func Shuffle[T any](ctx context.Context, random *rand.Rand, values []T) error {
	return SerialFor(ctx, len(values)-1, func(iteration int) {
		i := len(values) - 1 - iteration
		j := random.IntN(i + 1)
		values[i], values[j] = values[j], values[i]
	})
}
