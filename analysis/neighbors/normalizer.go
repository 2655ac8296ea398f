package neighbors

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/internal/kernel"
)

// normalizer centers and scales rows so that float32 represents them accurately. Under Cosine it
// first scales each row to unit norm, so that the squared Euclidean distance between two rows is
// twice their cosine distance.
type normalizer struct {
	// A normalized row is (row × preScale − origin) × postScale, with preScale <= 1 <= postScale.
	// Scaling down before subtracting prevents overflow, except for extreme outliers.
	origin              []float64
	preScale, postScale float64
	zeros               []float64 // non-nil only under Cosine
}

// fitNormalizer estimates the origin as the mean of a prefix of rowIndices, iteratively discarding
// outliers, and the scale from the median distance to that mean.
func (index *Index) fitNormalizer(rowIndices []int32) normalizer {
	const maxIterations, outlierFactor = 4, 4
	n := normalizer{origin: make([]float64, index.rows.cols), preScale: 1, postScale: 1}
	if index.options.Metric == Cosine {
		n.zeros = make([]float64, index.rows.cols)
	}
	const minSampleSize, maxSampleSize, samplingRatio = 8, 64, 32
	sample := slices.Clone(rowIndices[:min(len(rowIndices), minSampleSize+len(rowIndices)/samplingRatio, maxSampleSize)])
	buffer := make([]float64, index.rows.cols)
	for iteration := 0; iteration < maxIterations && len(sample) > 0; iteration++ {
		clear(n.origin)
		for _, row := range sample {
			floats.AddScaled(n.origin, 1/float64(len(sample)), n.readRow(&index.rows, row, buffer))
		}
		distances := make([]float64, len(sample))
		for i, row := range sample {
			distances[i] = euclideanDistance(n.origin, n.readRow(&index.rows, row, buffer))
		}
		median := slices.Sorted(slices.Values(distances))[len(sample)/2]
		if n.zeros == nil {
			scale := kernel.UnitScale(median)
			n.preScale, n.postScale = min(scale, 1), max(scale, 1)
		}
		if slices.Max(distances) <= outlierFactor*median {
			break
		}
		inliers := sample[:0]
		for i, row := range sample {
			if distances[i] <= outlierFactor*median {
				inliers = append(inliers, row)
			}
		}
		sample = inliers
	}
	floats.Scale(n.preScale, n.origin)
	return n
}

// readRow copies row into buffer, scaled to unit norm under Cosine.
func (n *normalizer) readRow(source *rowSource, row int32, buffer []float64) []float64 {
	values := source.matrix.Row(int(row), buffer)
	if n.zeros == nil {
		return values
	}
	if maxMagnitude := maxAbs(values); maxMagnitude > 0 {
		floats.Scale(kernel.UnitScale(maxMagnitude), values)
		floats.Scale(1/math.Sqrt(floats.Dot(values, values)), values)
	}
	return values
}

// normalizeRow writes the normalized row to dst and returns its squared norm. If that exceeds
// kernel.MaxSquaredNorm, it zeroes dst and returns +Inf.
func (n *normalizer) normalizeRow(s *scratch, dst []float32, source *rowSource, row int32) float64 {
	var squaredNorm float64
	var ok bool
	switch {
	case source.byteRow != nil:
		squaredNorm, ok = n.normalizeValues(s.routines, dst, source.byteRow(int(row)))
	case source.float32Row != nil:
		squaredNorm, ok = n.normalizeValues(s.routines, dst, source.float32Row(int(row)))
	default:
		squaredNorm, ok = n.normalizeValues(s.routines, dst, source.row(row, &s.queryBuffer))
	}
	if !ok {
		s.queryBuffer = kernel.Resize(s.queryBuffer, source.cols)
		squaredNorm = s.routines.Recenter(dst, n.readRow(source, row, s.queryBuffer), n.origin, 1, 1)
	}
	if squaredNorm <= kernel.MaxSquaredNorm {
		return squaredNorm
	}
	clear(dst)
	return math.Inf(1)
}

// normalizeValues is the fast path of normalizeRow. ok is false under Cosine if the squared norm of
// values fails isWellScaled.
func (n *normalizer) normalizeValues[T kernel.Element](routines kernel.Routines, dst []float32, values []T) (squaredNorm float64, ok bool) {
	if n.zeros == nil {
		return routines.Recenter(dst, values, n.origin, n.preScale, n.postScale), true
	}
	squaredNorm = routines.Recenter(dst, values, n.zeros, 1, 1)
	if !isWellScaled(squaredNorm) {
		return 0, false
	}
	return routines.Recenter(dst, values, n.origin, 1/math.Sqrt(squaredNorm), 1), true
}

// pruneThreshold returns the squared distance between normalized rows above which Distance is
// guaranteed to exceed maxDistance.
func (n *normalizer) pruneThreshold(maxDistance float64) float32 {
	roundingError := float64(len(n.origin)+8) * 0x1p-48
	threshold := 2*maxDistance + roundingError
	if n.zeros == nil {
		maxDistance = (maxDistance + math.SmallestNonzeroFloat64) * n.preScale * n.postScale
		threshold = maxDistance * maxDistance * (1 + roundingError)
	}
	const underflowMargin = 0x1p-100
	return float32(min(threshold*(1+0x1p-20)+underflowMargin, math.MaxFloat32))
}
