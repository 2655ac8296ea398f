package dataset

import (
	"context"
	"math"

	"elbow/analysis/work"
)

// ComputePooledMoments returns the mean and the population variance over all cells of x.
func ComputePooledMoments(ctx context.Context, x Matrix) (mean, variance float64, err error) {
	means, deviations, err := ComputeMoments(ctx, x)
	if err != nil || len(means) == 0 {
		return 0, 0, err
	}
	cols := float64(len(means))
	shift := 0.0
	for _, columnMean := range means {
		shift += (columnMean - means[0]) / cols
	}
	mean = means[0] + shift
	for j, columnMean := range means {
		variance += (deviations[j]*deviations[j] + (columnMean-mean)*(columnMean-mean)) / cols
	}
	return mean, variance, nil
}

// ComputeMoments returns the mean and the population standard deviation of each column of x, with
// missing cells imputed by the mean. The deviation of a constant column is exactly 0, and the
// result is independent of the thread count.
func ComputeMoments(ctx context.Context, x Matrix) (mean, deviation []float64, err error) {
	rows, cols := x.Rows(), x.Cols()
	mean, deviation = make([]float64, cols), make([]float64, cols)
	if rows == 0 {
		return mean, deviation, nil
	}
	origin := findFirstPresentValues(x)
	stats, err := ComputeColumnStats(work.WithoutProgress(ctx), x, origin)
	if err != nil {
		return nil, nil, err
	}
	for j, sum := range stats.Sum {
		presentCount := rows - stats.MissingCount[j]
		if presentCount == 0 {
			continue
		}
		shift := sum / float64(presentCount)
		mean[j] = origin[j] + shift
		deviation[j] = math.Sqrt(max(0, stats.SumSquares[j]-sum*shift) / float64(rows))
		const maxSquarable = 1e140
		if maxAbs := stats.MaxAbs[j]; maxAbs > maxSquarable || maxAbs > 0 && maxAbs < 1/maxSquarable {
			if err := ctx.Err(); err != nil {
				return nil, nil, err
			}
			deviation[j] = computeRescaledDeviation(x, j, mean[j], maxAbs)
		}
	}
	return mean, deviation, nil
}

// computeRescaledDeviation returns the standard deviation of column. It divides by scale before
// squaring, which avoids overflow and underflow.
func computeRescaledDeviation(x Matrix, column int, mean, scale float64) float64 {
	cell := make([]float64, 1)
	sumSquares := 0.0
	for i := range x.Rows() {
		if value := (x.RowSegment(i, column, cell)[0] - mean) / scale; !math.IsNaN(value) {
			sumSquares += value * value
		}
	}
	return scale * math.Sqrt(sumSquares/float64(x.Rows()))
}

// findFirstPresentValues returns the first non-missing value of each column of x. Sums relative to
// it avoid catastrophic cancellation in a column with a large offset.
func findFirstPresentValues(x Matrix) []float64 {
	first := x.Row(0, make([]float64, x.Cols()))
	for j := range first {
		for i := 1; i < x.Rows() && math.IsNaN(first[j]); i++ {
			x.RowSegment(i, j, first[j:j+1])
		}
	}
	return first
}
