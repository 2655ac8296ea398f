package kernel

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/work"
)

// QuantizedMatrix holds rows quantized to 8-bit or 16-bit integers, each row with its own scale.
// Scanning it yields a lower bound on the squared distance between a query q and a row x. With q̂
// and x̂ the quantized vectors, and e the norm of the quantization error,
//
//	|q − x|² ≥ |q|² + |x|² − 2 (q̂·x̂ + e(q) |x̂| + |q| e(x))
//
// where q̂·x̂ is computed exactly in integers. The caller supplies |q|² and |x|², or lower bounds
// on them.
type QuantizedMatrix struct {
	*quantizationParams
	kernels    *kernelSet
	rows, cols int
	depth      int // int32 words per row
	words      []int32
	// rowTerms holds, for each group of HitMaskRows rows, four arrays: the squared norms, scales,
	// norms and quantization error norms.
	rowTerms []float32
}

// HitMaskRows is the number of rows that one uint64 hit mask covers.
const HitMaskRows = 64

// MaxSquaredNorm is the maximum squared norm of a vector to quantize.
const MaxSquaredNorm = 0x1p100

// roundingMargin is the fraction subtracted from each squared norm. It exceeds the total float32
// rounding error of a bound.
const roundingMargin = 0x1p-18

// NewQuantizedMatrix allocates a rows × cols matrix for the kernel level of ctx.
func NewQuantizedMatrix(ctx context.Context, precision Precision, rows, cols int) *QuantizedMatrix {
	kernels := selectKernels(ctx)
	matrix := &QuantizedMatrix{quantizationParams: kernels.selectParams(precision), kernels: kernels, rows: rows, cols: cols}
	matrix.depth = CeilDiv(cols, matrix.valuesPerWord())
	paddedRows := RoundUp(rows, HitMaskRows)
	matrix.words = make([]int32, paddedRows*matrix.depth)
	matrix.rowTerms = make([]float32, 4*paddedRows)
	for i := rows; i < paddedRows; i++ {
		matrix.setRowTerms(i, math.Inf(1), 0, 0, 0)
	}
	return matrix
}

// EstimateScanCycles returns the approximate CPU cycles to scan one row of cols values for one
// query.
func EstimateScanCycles(ctx context.Context, precision Precision, cols int) float64 {
	const boundCycles = 0.4
	return boundCycles + float64(cols)/selectKernels(ctx).selectParams(precision).throughput
}

// getWordOffset returns the index of the first word of row i. Its words are m.width apart.
func (m *QuantizedMatrix) getWordOffset(i int) int { return (i-i%m.width)*m.depth + i%m.width }

// getTermOffset returns the index of the first term of row i. Its terms are HitMaskRows apart.
func getTermOffset(i int) int { return 4*(i-i%HitMaskRows) + i%HitMaskRows }

// PermuteRows moves row order[i] to row i. order must be a permutation of the rows.
func (m *QuantizedMatrix) PermuteRows(ctx context.Context, order []int32) error {
	const wordsPerTask = 1 << 16
	words, rowTerms := make([]int32, len(m.words)), slices.Clone(m.rowTerms)
	rowsPerTask := RoundUp(CeilDiv(wordsPerTask, m.depth), HitMaskRows)
	err := work.ParallelForChunks(ctx, m.rows, rowsPerTask, func(_ context.Context, _, start, end int) error {
		for i := start; i < end; i++ {
			copyStrided(words[m.getWordOffset(i):], m.words[m.getWordOffset(int(order[i])):], m.depth, m.width)
			copyStrided(rowTerms[getTermOffset(i):], m.rowTerms[getTermOffset(int(order[i])):], 4, HitMaskRows)
		}
		return nil
	})
	m.words, m.rowTerms = words, rowTerms
	return err
}

func copyStrided[T any](dst, src []T, count, stride int) {
	for offset := 0; offset < count*stride; offset += stride {
		dst[offset] = src[offset]
	}
}

func (m *QuantizedMatrix) setRowTerms(i int, squaredNorm, scale, norm, errorNorm float64) {
	terms := m.rowTerms[getTermOffset(i):]
	terms[0] = float32(squaredNorm * (1 - roundingMargin))
	terms[HitMaskRows] = float32(scale)
	terms[2*HitMaskRows] = float32(norm)
	terms[3*HitMaskRows] = float32(errorNorm)
}

// segmentValueCount returns the number of values that one micro-kernel call processes.
func (m *QuantizedMatrix) segmentValueCount() int {
	if m.segmentLength > 0 {
		return m.segmentLength
	}
	return m.depth * m.valuesPerWord()
}

// Quantizer holds one goroutine's buffers for quantizing and scanning. The zero value is ready to
// use.
type Quantizer struct {
	values    []float32
	quantized []int16

	queries    []int32 // one row of packed words per query
	queryTerms [][4]float32
	// activeQueries lists the queries that scan the current block, and tile holds copies of their rows.
	activeQueries []int
	tile          []int32
	dots          []int32
	hits          []uint64
	bounds        []float32
}

func (q *Quantizer) quantizeVector(matrix *QuantizedMatrix, vector []float32, maxValue float64) (quantized []int16, scale, norm, errorNorm float64) {
	vector = vector[:matrix.cols]
	paddedCols := RoundUp(matrix.cols, blockLength)
	if paddedCols > matrix.cols {
		q.values = Resize(q.values, paddedCols)
		clear(q.values[copy(q.values, vector):])
		vector = q.values
	}
	q.quantized = Resize(q.quantized, paddedCols)
	scale, norm, errorNorm = matrix.quantize(matrix.kernels, q.quantized, vector, maxValue)
	return q.quantized[:matrix.depth*matrix.valuesPerWord()], scale, norm, errorNorm
}

// SetRow quantizes vector into row i of matrix. squaredNorm is a lower bound on its squared norm.
func (q *Quantizer) SetRow(matrix *QuantizedMatrix, i int, vector []float32, squaredNorm float64) {
	quantized, scale, norm, errorNorm := q.quantizeVector(matrix, vector, matrix.maxRowValue)
	matrix.packWords(matrix.words[matrix.getWordOffset(i):], matrix.width, quantized, matrix.bias)
	matrix.setRowTerms(i, squaredNorm, scale, norm, errorNorm)
}

// AddQuery quantizes vector as a query for the next Scan of matrix. squaredNorm is a lower bound on
// its squared norm.
func (q *Quantizer) AddQuery(matrix *QuantizedMatrix, vector []float32, squaredNorm float64) {
	quantized, scale, norm, errorNorm := q.quantizeVector(matrix, vector, matrix.maxQueryValue)
	for segment := range slices.Chunk(quantized, matrix.segmentValueCount()) {
		if matrix.biasWordCount() > 0 {
			q.queries = append(q.queries, matrix.computeBiasWord(segment))
		}
		offset := len(q.queries)
		q.queries = append(q.queries, make([]int32, len(segment)/matrix.valuesPerWord())...)
		matrix.packWords(q.queries[offset:], 1, segment, 0)
	}
	q.queryTerms = append(q.queryTerms, [4]float32{
		float32(squaredNorm * (1 - roundingMargin)), float32(2 * scale), float32(2 * errorNorm), float32(2 * norm),
	})
}
