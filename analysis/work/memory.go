package work

import (
	"context"
	"runtime"
	"runtime/metrics"
)

type memoryCheckKey struct{}

// WithMemoryCheck returns a context in which CheckMemory calls check, which fails unless the
// process can obtain byteCount more bytes from the system.
func WithMemoryCheck(ctx context.Context, check func(byteCount float64) error) context.Context {
	return context.WithValue(ctx, memoryCheckKey{}, check)
}

// CheckMemory returns an error if an allocation of byteCount bytes would exhaust the memory, which
// Go cannot recover from. It always succeeds without WithMemoryCheck.
func CheckMemory(ctx context.Context, byteCount int) error {
	check, ok := ctx.Value(memoryCheckKey{}).(func(float64) error)
	if !ok || check(float64(byteCount)) == nil {
		return nil
	}
	// The allocation can also reuse the free pages of the heap.
	runtime.GC()
	free := []metrics.Sample{{Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(free)
	return check(float64(byteCount) - float64(free[0].Value.Uint64()+free[1].Value.Uint64()))
}
