// Package kernel implements the tiled matrix products and vector routines that the analyses use,
// and contains all of the assembly.
//
// A Go driver handles packing, cache blocking, threading and cancellation. Micro-kernels are
// specific to an element type and an instruction set, and each has a portable Go implementation.
// Matrices are row-major. The thread count comes from the context and does not affect any result.
package kernel

import (
	"context"
	"os"
	"slices"
	"sync"
)

// Level identifies an instruction set that has micro-kernels.
type Level string

// The kernel levels. Their values are the accepted values of ELBOW_KERNEL.
const (
	Go     Level = "go"
	AVX2   Level = "avx2"
	AVX512 Level = "avx512"
	NEON   Level = "neon"
)

// Levels returns the levels that the CPU supports, slowest first, up to the level in the
// environment variable ELBOW_KERNEL.
func Levels() []Level { return slices.Clone(enabledLevels()) }

var enabledLevels = sync.OnceValue(func() []Level { return truncateLevels(detectCPULevels(), Level(os.Getenv("ELBOW_KERNEL"))) })

func truncateLevels(levels []Level, maxLevel Level) []Level {
	if last := slices.Index(levels, maxLevel); last >= 0 {
		return levels[:last+1]
	}
	return levels
}

type levelKey struct{}

// WithLevel returns a context that selects level. It returns ctx if level is not in Levels.
func WithLevel(ctx context.Context, level Level) context.Context {
	if !slices.Contains(enabledLevels(), level) {
		return ctx
	}
	return context.WithValue(ctx, levelKey{}, level)
}

// LevelOf returns the level that ctx selects, which defaults to the last of Levels.
func LevelOf(ctx context.Context) Level {
	if level, ok := ctx.Value(levelKey{}).(Level); ok {
		return level
	}
	levels := enabledLevels()
	return levels[len(levels)-1]
}
