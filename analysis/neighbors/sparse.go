package neighbors

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
)

// sparseSearch searches sparse rows through an inverted index. For each query it accumulates its
// overlap with every row over their shared columns, which bounds the distance from both sides.
// Only the rows whose lower bound is within the k-th smallest upper bound get an exact distance.
type sparseSearch struct {
	metric Metric
	// rowIndices maps each position in the index to a row.
	rowIndices []int32
	// fill has the value of each column's unstored cells. hasFill is set unless all are 0.
	fill            []float64
	hasFill         bool
	fillSquaredNorm float64
	// postings has a row for each column, with the position and the value minus fill of its entries.
	postings kernel.CSR[float64]
	norms    []sparseNorms
	// scanTerms repeats the field of norms that most scans need, so that they read less memory:
	// inverseLength under Cosine, and otherwise norm.
	scanTerms []float64
	// hasIntegerRows is set if every element of norms has isInteger.
	hasIntegerRows bool
	// relativeError bounds the rounding errors of an estimate and of Distance together.
	relativeError float64
	// rowReader and queryReader are copied by each batch. withQueries sets queryReader.
	rowReader, queryReader sparseReader
}

// Above maxCellsPerEntry cells for each entry, an inverted index needs no more memory than the
// quantized rows.
const maxCellsPerEntry = 16

// compactRows returns a sparse copy of the indexed rows if they are dense, and a sample shows that
// they have few nonzero stored values and rarely share them, as in a one-hot table. Otherwise it
// returns the rows.
func (index *Index) compactRows(ctx context.Context, rowIndices []int32) (dataset.Matrix, error) {
	const minRows, minCols, sampleSize = 1024, 64, 64
	// cellsPerPosting is the number of quantized cells that are scanned in the time of one posting.
	const cellsPerPosting = 128
	x := index.rows.matrix
	if x.IsSparse() || index.options.BruteForce || len(rowIndices) < minRows || x.Cols() < minCols {
		return x, nil
	}
	stored, buffer, columnCounts := x.Scaled(nil), make([]float64, x.Cols()), make([]int, x.Cols())
	// sharedCount sums, over all pairs of sample rows, the columns in which both are nonzero.
	var entryCount, sharedCount int
	for _, row := range rowIndices[:sampleSize] {
		for j, value := range stored.Row(int(row), buffer) {
			if value != 0 {
				entryCount++
				sharedCount += columnCounts[j]
				columnCounts[j]++
			}
		}
		const pairCount = sampleSize * (sampleSize - 1) / 2
		if entryCount*maxCellsPerEntry > sampleSize*x.Cols() || sharedCount*cellsPerPosting > pairCount*x.Cols() {
			return x, nil
		}
	}
	return dataset.ConvertToSparse(ctx, x)
}

// shouldUseInvertedIndex reports whether x is sparse, and either the dense methods would be slower
// or their quantized copy, of a byte for each cell, would need much more memory than x.
func shouldUseInvertedIndex(ctx context.Context, x dataset.Matrix, options Options) (bool, error) {
	const (
		// The costs are relative to reading one posting.
		scanCostPerRow, quantizedCellCost, floatCellCost = 2, 1.0 / 32, 1.0 / 4
		// rerankedRowCount is the typical number of rows that a dense method expands for a query.
		rerankedRowCount = 64
		maxFreeCells     = 1 << 25
	)
	if !x.IsSparse() || x.Rows() == 0 {
		return false, nil
	}
	entryCounts, err := dataset.CountColumnEntries(ctx, x)
	rows, cols := float64(x.Rows()), float64(x.Cols())
	sparseCost, entryCount := scanCostPerRow*rows, 0.0
	for _, count := range entryCounts {
		sparseCost += float64(count) * float64(count) / rows
		entryCount += float64(count)
	}
	if options.Metric == Manhattan || options.BruteForce {
		return sparseCost < floatCellCost*rows*cols, err
	}
	denseCost := (quantizedCellCost*rows + rerankedRowCount) * cols
	return sparseCost < denseCost || rows*cols > max(maxFreeCells, maxCellsPerEntry*entryCount), err
}

func newSparseSearch(ctx context.Context, x dataset.Matrix, rowIndices []int32, metric Metric) (*sparseSearch, error) {
	const epsilon, errorTermsPerColumn = 0x1p-52, 8
	fill := x.FillValues()
	s := &sparseSearch{
		metric: metric, rowIndices: rowIndices, fill: fill, hasFill: maxAbs(fill) > 0,
		norms:         make([]sparseNorms, len(rowIndices)),
		scanTerms:     make([]float64, len(rowIndices)),
		relativeError: epsilon * errorTermsPerColumn * float64(x.Cols()+errorTermsPerColumn),
		rowReader:     newSparseReader(x, fill),
	}
	_, s.fillSquaredNorm, _ = computeDotProducts(fill, fill, 1, 1)
	var err error
	if s.postings, err = dataset.BuildPostings(ctx, x.Select(rowIndices)); err != nil {
		return nil, err
	}
	const rowsPerTask = 1024
	err = forEachChunk(ctx, len(rowIndices), rowsPerTask, func(_ context.Context, _ *scratch, start, end int) error {
		reader := s.rowReader
		for position := start; position < end; position++ {
			norms := s.computeNorms(reader.readRow(rowIndices[position]))
			s.norms[position], s.scanTerms[position] = norms, norms.norm
			if metric == Cosine {
				s.scanTerms[position] = norms.inverseLength
			}
		}
		return nil
	})
	s.hasIntegerRows = !slices.ContainsFunc(s.norms, func(norms sparseNorms) bool { return !norms.isInteger })
	return s, err
}

// withQueries returns a copy of s that searches for the rows of queries.
func (s *sparseSearch) withQueries(queries dataset.Matrix) *sparseSearch {
	bound := *s
	bound.queryReader = newSparseReader(queries, s.fill)
	return &bound
}

func (*sparseSearch) batchSize() int { return 2 * defaultBatchSize }
