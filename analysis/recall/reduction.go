package recall

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/neighbors"
	"elbow/analysis/spectrum"
	"elbow/analysis/work"
)

type matrix32 = kernel.Dense[float32]

// reduction maps full vectors to float32 vectors, whose prefixes are the reduced vectors of several
// dimension counts. It centers and scales them, which changes no ranking.
type reduction struct {
	method    Method
	dimCounts []int
	// metric compares the reduced vectors, unless they are binary. It is never cosine.
	metric        neighbors.Metric
	rows, queries dataset.Matrix
	// pca, unless it is nil, projects each row first.
	pca *spectrum.PCA
	// components, unless it is empty, projects each row after centering instead. It has one in each column.
	components matrix32
	// isNormalized scales the reduced vector to unit length, so its prefixes are of no use.
	isNormalized bool
	// origin is subtracted from each vector, and the difference is multiplied by scale. Unless
	// isNormalized is set, origin is the exact mean.
	origin []float64
	scale  float64
	// informativeCount is the number of leading columns that are more than rounding errors. The others become 0.
	informativeCount int
}

func (r *reduction) getWidth() int { return r.dimCounts[len(r.dimCounts)-1] }

// newPCAReduction returns the reduction of b.unitRows to dimCounts principal components.
func (b *tableBuilder) newPCAReduction(dimCounts []int, scale float64) *reduction {
	// A product in float32 is twice as fast. Its error is relative to the largest component.
	const maxFloat32Ratio = 1000
	r := &reduction{
		method: PCA, dimCounts: dimCounts, metric: neighbors.Euclidean, rows: b.unitRows, queries: b.unitQueries,
		scale: scale, informativeCount: b.pca.Rank(),
	}
	width := r.getWidth()
	if r.rows.IsSparse() || b.FeatureCount > maxEmbeddingCols || b.pca.Values[0] > maxFloat32Ratio*b.pca.Values[min(width, r.informativeCount)-1] {
		r.pca, r.origin = b.pca, make([]float64, width)
		return r
	}
	r.origin, r.components = b.pca.ComputeMean(), kernel.NewDense[float32](b.FeatureCount, width, nil)
	buffer := make([]float64, b.FeatureCount)
	for i := range width {
		for j, loading := range b.pca.GetComponents().Row(i, buffer) {
			r.components.Row(j)[i] = float32(loading)
		}
	}
	return r
}

// reduce sets dst to the reduced rows of x, reusing its storage.
func (r *reduction) reduce(ctx context.Context, x dataset.Matrix, dst *matrix32) (err error) {
	const rowsPerTask = 32 * kernel.TileRows
	width := r.getWidth()
	if r.pca != nil {
		if x, err = r.pca.Project(work.WithoutProgress(ctx), x, width); err != nil {
			return err
		}
	}
	*dst = kernel.NewDense(x.Rows(), width, kernel.Resize(dst.Data, x.Rows()*width))
	buffers := make([][]float32, work.ThreadCount(ctx))
	return work.ParallelForChunks(ctx, x.Rows(), rowsPerTask, func(ctx context.Context, worker, start, end int) (err error) {
		reduced := dst.SliceRows(start, end)
		if r.components.Data == nil {
			r.centerRows(ctx, reduced, x, start)
		} else {
			buffers[worker] = kernel.Resize(buffers[worker], reduced.Rows*x.Cols())
			centered := kernel.NewDense(reduced.Rows, x.Cols(), buffers[worker])
			r.centerRows(ctx, centered, x, start)
			err = kernel.Gemm(ctx, 1, centered, r.components, 0, reduced)
		}
		for i := range reduced.Rows {
			clear(reduced.Row(i)[min(r.informativeCount, width):])
		}
		return err
	})
}

// centerRows fills dst with the leading columns of the rows of x from firstRow, centered and scaled.
func (r *reduction) centerRows(ctx context.Context, dst matrix32, x dataset.Matrix, firstRow int) {
	routines, vectors, buffer := kernel.RoutinesOf(ctx), kernel.VectorsOf(ctx), make([]float64, dst.Cols)
	readFloat32s, isFloat32 := x.StoredRows[float32]()
	for i := range dst.Rows {
		switch {
		case r.isNormalized:
			values := x.RowSegment(firstRow+i, 0, buffer)
			routines.Recenter(dst.Row(i), values, r.origin, dataset.ComputeInverseNorm(vectors, values), r.scale)
		case isFloat32:
			routines.Recenter(dst.Row(i), readFloat32s(firstRow + i)[:dst.Cols], r.origin, 1, r.scale)
		default:
			routines.Recenter(dst.Row(i), x.RowSegment(firstRow+i, 0, buffer), r.origin, 1, r.scale)
		}
	}
}

// columnRanges accumulates the statistics of the reduced rows that Int8 and Binary need.
type columnRanges struct {
	minima, maxima []float32
	sums           []float64
	rowCount       int
}

func newColumnRanges(width int) *columnRanges {
	infinity := float32(math.Inf(1))
	return &columnRanges{minima: slices.Repeat([]float32{infinity}, width), maxima: slices.Repeat([]float32{-infinity}, width), sums: make([]float64, width)}
}

func (c *columnRanges) addRows(ctx context.Context, rows matrix32) error {
	const colsPerTask = 64
	c.rowCount += rows.Rows
	return work.ParallelForChunks(ctx, rows.Cols, colsPerTask, func(_ context.Context, _, start, end int) error {
		minima, maxima, sums := c.minima[start:end], c.maxima[start:end], c.sums[start:end]
		for i := range rows.Rows {
			for j, value := range rows.Row(i)[start:end] {
				if value < minima[j] {
					minima[j] = value
				}
				if value > maxima[j] {
					maxima[j] = value
				}
				sums[j] += float64(value)
			}
		}
		return nil
	})
}

// rowEncoder sets dst to the values that the codes of src represent.
type rowEncoder func(dst, src []float32)

// newEncoder returns the encoder of precision, or nil for Float32, which changes no value.
func (r *reduction) newEncoder(precision Precision, ranges *columnRanges) rowEncoder {
	switch precision {
	case Int8:
		return newInt8Encoder(ranges)
	case Binary:
		means := make([]float32, len(ranges.sums))
		for j := 0; j < len(means) && r.isNormalized; j++ {
			means[j] = float32(ranges.sums[j] / float64(ranges.rowCount))
		}
		return newBinaryEncoder(means)
	}
	return nil
}

func newInt8Encoder(ranges *columnRanges) rowEncoder {
	const (
		maxCode = math.MaxUint8
		// Adding and subtracting roundingOffset rounds a float32 to the nearest integer.
		roundingOffset = 3 << 22
	)
	steps, inverseSteps := make([]float32, len(ranges.minima)), make([]float32, len(ranges.minima))
	for j, minimum := range ranges.minima {
		steps[j] = (ranges.maxima[j] - minimum) / maxCode
		inverseSteps[j] = min(1/steps[j], math.MaxFloat32)
	}
	return func(dst, src []float32) {
		dst, minima, steps, inverseSteps := dst[:len(src)], ranges.minima[:len(src)], steps[:len(src)], inverseSteps[:len(src)]
		for j, value := range src {
			code := float32(float32((value-minima[j])*inverseSteps[j])+roundingOffset) - roundingOffset
			if code < 0 {
				code = 0
			} else if code > maxCode {
				code = maxCode
			}
			dst[j] = minima[j] + code*steps[j]
		}
	}
}

// newBinaryEncoder encodes to 0 and 1, whose squared Euclidean distance is the Hamming distance.
func newBinaryEncoder(means []float32) rowEncoder {
	return func(dst, src []float32) {
		dst, means := dst[:len(src)], means[:len(src)]
		for j, value := range src {
			// The sign bit selects 1 without a branch, which would be mispredicted half of the time.
			dst[j] = math.Float32frombits(math.Float32bits(means[j]-value) >> 31 * math.Float32bits(1))
		}
	}
}
