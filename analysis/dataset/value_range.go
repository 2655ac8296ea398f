package dataset

import (
	"context"
	"math"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// ValueRange summarizes the values of a matrix that are not missing.
type ValueRange struct {
	Min, Max float64
	// HasFraction reports that some value is not an integer.
	HasFraction bool
}

// IsBinary reports whether every value is 0 or 1.
func (r ValueRange) IsBinary() bool { return r.IsWithin(0, 1) && !r.HasFraction }

// IsWithin reports whether every value is in [low, high].
func (r ValueRange) IsWithin(low, high float64) bool { return r.Min >= low && r.Max <= high }

func (r *ValueRange) include(values ...float64) {
	for _, value := range values {
		if value < r.Min {
			r.Min = value
		}
		if value > r.Max {
			r.Max = value
		}
		r.HasFraction = r.HasFraction || math.Floor(value) < value
	}
}

// ComputeValueRange returns the range of all cells of x. Without a value, Min is +Inf and Max is −Inf.
func ComputeValueRange(ctx context.Context, x Matrix) (ValueRange, error) {
	const rowsPerTask = 256
	total := ValueRange{Min: math.Inf(1), Max: math.Inf(-1)}
	partials := make([]ValueRange, kernel.CeilDiv(x.Rows(), rowsPerTask))
	err := work.ParallelForChunks(ctx, x.Rows(), rowsPerTask, func(_ context.Context, _, start, end int) error {
		partial := total
		var buffer []float64
		for i := start; i < end; i++ {
			partial.include(x.ReadStoredValues(i, &buffer)...)
		}
		partials[start/rowsPerTask] = partial
		return nil
	})
	for _, partial := range partials {
		total.Min, total.Max = min(total.Min, partial.Min), max(total.Max, partial.Max)
		total.HasFraction = total.HasFraction || partial.HasFraction
	}
	if x.IsSparse() {
		total.include(x.FillValues()...)
	}
	return total, err
}
