package neighbors

import (
	"math"
	"slices"

	"elbow/analysis/dataset"
)

// sparseVector is a row given by its entries. Its other columns have the fill values of the index.
type sparseVector struct {
	indices []int32
	values  []float64
}

// sparseReader reads the rows of any matrix as sparseVectors over the given fill values.
type sparseReader struct {
	matrix dataset.Matrix
	fill   []float64
	// readsEntries is set if the entries that matrix stores are relative to fill already.
	readsEntries bool
	indices      []int32
	values       []float64
}

func newSparseReader(matrix dataset.Matrix, fill []float64) sparseReader {
	return sparseReader{matrix: matrix, fill: fill, readsEntries: matrix.IsSparse() && slices.Equal(matrix.FillValues(), fill)}
}

// readRow returns row i, which is valid until the next call.
func (r *sparseReader) readRow(i int32) sparseVector {
	if r.readsEntries {
		indices, values := r.matrix.SparseRow(int(i), &r.values)
		return sparseVector{indices, values}
	}
	r.indices, r.values = r.indices[:0], slices.Grow(r.values[:0], len(r.fill))
	for j, value := range r.matrix.Row(int(i), r.values) {
		if value != r.fill[j] {
			r.indices, r.values = append(r.indices, int32(j)), append(r.values, value)
		}
	}
	return sparseVector{r.indices, r.values}
}

// alignedPair holds the values of two sparseVectors in the columns where either has an entry.
//
// The omitted columns are equal in both rows, so they add exactly 0 to each sum of the Euclidean
// and the Manhattan distance, and of the cosine distance if the fill values are 0. Distance on the
// pair is then bit-identical to Distance on the dense rows.
type alignedPair struct{ a, b []float64 }

func (p *alignedPair) align(a, b sparseVector, fill []float64) {
	p.a, p.b = p.a[:0], p.b[:0]
	for i, j := 0, 0; i < len(a.indices) || j < len(b.indices); {
		switch {
		case j == len(b.indices) || i < len(a.indices) && a.indices[i] < b.indices[j]:
			p.a, p.b = append(p.a, a.values[i]), append(p.b, fill[a.indices[i]])
			i++
		case i == len(a.indices) || b.indices[j] < a.indices[i]:
			p.a, p.b = append(p.a, fill[b.indices[j]]), append(p.b, b.values[j])
			j++
		default:
			p.a, p.b = append(p.a, a.values[i]), append(p.b, b.values[j])
			i++
			j++
		}
	}
}

// NewSparseEuclideanFunc returns a function that computes the Euclidean Distance between row i of
// a and row j of b from their entries. Both must be sparse, with fill as their FillValues. The
// function is not safe for concurrent use.
func NewSparseEuclideanFunc(a, b dataset.Matrix, fill []float64) func(i, j int) float64 {
	readerA, readerB := sparseReader{matrix: a, readsEntries: true}, sparseReader{matrix: b, readsEntries: true}
	var pair alignedPair
	return func(i, j int) float64 {
		pair.align(readerA.readRow(int32(i)), readerB.readRow(int32(j)), fill)
		return euclideanDistance(pair.a, pair.b)
	}
}

// sparseNorms holds the sums over one row that turn an overlap into a distance estimate. A row is
// fill + delta, where delta is 0 outside its entries.
type sparseNorms struct {
	// norm is Σ|delta| under Manhattan, Σ delta² under Euclidean, and Σ (fill + delta)² under Cosine.
	norm float64
	// fillDot is fill · delta, and errorScale is (‖fill‖ + ‖delta‖) / ‖fill + delta‖, by which
	// cancellation amplifies rounding errors. inverseLength is 1 / ‖fill + delta‖. They are set
	// only under Cosine, and are 0 for the zero vector.
	fillDot, errorScale, inverseLength float64
	// isInteger is set if the row has only integers, and a norm up to maxExactSquare. An estimate
	// between two such rows has no rounding error. It is not set under Cosine.
	isInteger bool
}

// getFill returns s.fill[column], without a cache miss if all fill values are 0.
func (s *sparseSearch) getFill(column int32) float64 {
	if !s.hasFill {
		return 0
	}
	return s.fill[column]
}

// computeNorms returns the sparseNorms of row. If a sum may have overflowed or underflowed, they
// are NaN, so that no estimate prunes the row.
func (s *sparseSearch) computeNorms(row sparseVector) sparseNorms {
	var absoluteSum, squaredSum, fillDot float64
	for e, j := range row.indices {
		fill := s.getFill(j)
		delta := row.values[e] - fill
		absoluteSum += math.Abs(delta)
		squaredSum += float64(delta * delta)
		fillDot += delta * fill
	}
	isInteger := s.metric != Cosine && !s.hasFill && squaredSum <= maxExactSquare && areAllIntegers(row.values)
	undefined := sparseNorms{norm: math.NaN(), fillDot: math.NaN(), errorScale: math.NaN(), inverseLength: math.NaN()}
	switch {
	case absoluteSum != 0 && !isWellScaled(squaredSum):
		return undefined
	case s.metric == Manhattan:
		return sparseNorms{norm: absoluteSum, isInteger: isInteger}
	case s.metric != Cosine:
		return sparseNorms{norm: squaredSum, isInteger: isInteger}
	case !s.hasFill && absoluteSum == 0:
		return sparseNorms{}
	}
	// Beyond this errorScale, the first-order error bound of an estimate would not hold.
	const maxErrorScale = 1 << 10
	norm := s.fillSquaredNorm + 2*fillDot + squaredSum
	inverseLength := 1 / math.Sqrt(norm)
	errorScale := (math.Sqrt(s.fillSquaredNorm) + math.Sqrt(squaredSum)) * inverseLength
	if !isWellScaled(norm) || errorScale > maxErrorScale {
		return undefined
	}
	return sparseNorms{norm: norm, fillDot: fillDot, errorScale: errorScale, inverseLength: inverseLength}
}
