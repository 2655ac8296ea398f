package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"elbow/analysis/dataset"
)

// isGCCheckPending reports that lowerGCPercent will run again after the next cycle.
var isGCCheckPending atomic.Bool

// estimateLiveBytes returns the heap memory that data occupies during an analysis. The analysis of a
// sparse matrix holds float64 copies of it by row and by column.
func estimateLiveBytes(data *dataset.Dataset) int {
	const sparseCopyFactor = 3
	if data.X.IsSparse() {
		return data.SizeBytes() + sparseCopyFactor*data.X.SizeBytes()
	}
	liveBytes := data.SizeBytes()
	for _, x := range data.ListMappedMatrices() {
		liveBytes -= x.SizeBytes()
	}
	return liveBytes
}

// lowerGCPercent makes the garbage collector run sooner if liveBytes is large. At the default
// of 100 percent the heap grows to twice the live data. Data sets contain few pointers, so
// extra cycles are cheap. The GOGC environment variable takes precedence. If liveBytes is small, as
// for mapped data, it checks the live heap again after each cycle.
func lowerGCPercent(liveBytes int) {
	const (
		minLiveBytes = 32 << 20
		gcPercent    = 10
	)
	switch {
	case os.Getenv("GOGC") != "":
	case liveBytes >= minLiveBytes:
		debug.SetGCPercent(gcPercent)
	case isGCCheckPending.CompareAndSwap(false, true):
		// The cleanup of an unreachable object runs after the next cycle.
		runtime.AddCleanup(new(*int), func(struct{}) {
			isGCCheckPending.Store(false)
			samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			metrics.Read(samples)
			lowerGCPercent(int(samples[0].Value.Uint64()))
		}, struct{}{})
	}
}
