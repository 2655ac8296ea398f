// Package recall measures how many of the true nearest neighbors remain when rows are stored in
// fewer dimensions and fewer bits. It needs no labels.
//
// The rows are streamed: each chunk is reduced, encoded, compared with every query and discarded.
// One scan serves every dimension count of a method and a precision.
package recall

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/neighbors"
	"elbow/analysis/spectrum"
	"elbow/analysis/work"
)

const (
	elbowCount = 3
	// maxCandidateCount bounds the number of candidates that one search holds for all queries.
	maxCandidateCount = 1 << 26
	// The fractions of the progress at which the first two stages end.
	fitProgress, truthProgress = 0.1, 0.2
)

// tableBuilder fills in a Result.
type tableBuilder struct {
	groundTruth
	result     Result
	onSnapshot func(*Result)
	// unitRows and unitQueries are the input of pca. They have unit length under cosine.
	unitRows, unitQueries dataset.Matrix
	pca                   *spectrum.PCA
}

// Run computes the table of data. onSnapshot, which may be nil, is called whenever cells are added.
func Run(ctx context.Context, data *dataset.Dataset, options Options, onSnapshot func(*Result)) (*Result, error) {
	options = options.withDefaults()
	if err := options.validate(data.Kind); err != nil {
		return nil, err
	}
	problem, err := newSearchProblem(work.WithoutProgress(ctx), data, options)
	if err != nil {
		return nil, err
	}
	b := &tableBuilder{searchProblem: problem, result: Result{Setup: problem.Setup}, onSnapshot: onSnapshot}
	if err := b.fitPCA(work.WithProgressRange(ctx, "fitting PCA", 0, fitProgress), options); err != nil {
		return nil, err
	}
	b.addCells()
	if b.groundTruth, err = findGroundTruth(work.WithProgressRange(ctx, "finding the true neighbours", fitProgress, truthProgress), problem); err != nil {
		return nil, err
	}
	if err := b.measureReductions(work.WithProgressRange(ctx, "searching", truthProgress, 1)); err != nil {
		return nil, err
	}
	b.result.IsComplete = true
	return new(b.result), nil
}

// fitPCA sets b.pca, its input, and the dimension counts and the elbows of the result.
func (b *tableBuilder) fitPCA(ctx context.Context, options Options) error {
	maxDims, err := chooseMaxDims(b.rows.X, options.Dims)
	if err != nil {
		return err
	}
	b.unitRows, b.unitQueries = b.rows.X, b.queries.X
	if b.Metric == neighbors.Cosine {
		if b.unitRows, err = dataset.NormalizeRows(ctx, b.rows.X); err != nil {
			return err
		}
		if b.unitQueries, err = dataset.NormalizeRows(ctx, b.queries.X); err != nil {
			return err
		}
	}
	extraDims, componentCount := min(options.ExtraDims, b.FeatureCount), countComponents(b.rows.X)
	if b.pca, err = spectrum.FitPCA(ctx, b.unitRows, min(max(maxDims, extraDims), componentCount)); err != nil {
		return err
	}
	const roundingError = 1e-14 // of the elements of a unit vector
	if deviation := b.computeDeviation(); deviation == 0 || b.Metric == neighbors.Cosine && deviation < roundingError {
		return diagnostic.New("every row is at distance 0 from every other, so there are no nearest neighbours to keep")
	}
	if b.result.Elbows, err = spectrum.FindElbows(b.pca.Values, elbowCount); err != nil {
		return err
	}
	dimCounts := options.Dims
	if len(dimCounts) == 0 {
		dimCounts = listDefaultDims(maxDims, append([]int{componentCount}, b.result.Elbows...))
	} else if maxDims > componentCount {
		b.result.Diagnostics.Addf("PCA stops at %d dimensions, the most that %d rows have", componentCount, b.RowCount)
	}
	dimCounts = slices.DeleteFunc(append([]int{extraDims}, dimCounts...), func(dims int) bool { return dims == 0 })
	b.result.DimCounts = slices.Compact(slices.Sorted(slices.Values(dimCounts)))
	if len(b.result.DimCounts)*b.QueryCount > maxCandidateCount/b.countCandidates() {
		return diagnostic.New("%d candidates for each of %d queries need too much memory", b.countCandidates(), b.QueryCount).
			WithFix(diagnostic.K, "", "").WithFix(diagnostic.Rerank, "", "").WithFix(diagnostic.TestRows, "", "")
	}
	return nil
}

// computeDeviation returns the standard deviation of the rows along their first principal component.
func (b *tableBuilder) computeDeviation() float64 {
	return b.pca.Values[0] / math.Sqrt(float64(b.RowCount))
}

// listReductions returns reductions that have each method and dimension count once.
func (b *tableBuilder) listReductions(ctx context.Context) ([]*reduction, error) {
	var reductions []*reduction
	scale, mean := kernel.UnitScale(b.computeDeviation()), b.pca.ComputeMean()
	if dimCounts := slices.DeleteFunc(slices.Clone(b.result.DimCounts), func(dims int) bool { return dims > b.pca.Dims() }); len(dimCounts) > 0 {
		reductions = append(reductions, b.newPCAReduction(dimCounts, scale))
	}
	truncation := reduction{
		method: Truncate, dimCounts: b.result.DimCounts, metric: neighbors.Euclidean, rows: b.rows.X, queries: b.queries.X,
		origin: mean, scale: scale, informativeCount: b.FeatureCount,
	}
	switch b.Metric {
	case neighbors.Cosine:
		for _, dimCount := range b.result.DimCounts {
			prefix := truncation
			prefix.dimCounts, prefix.isNormalized, prefix.scale = []int{dimCount}, true, 1
			prefix.origin = slices.Clone(mean[:dimCount])
			floats.Scale(dataset.ComputeInverseNorm(kernel.VectorsOf(ctx), prefix.origin), prefix.origin)
			reductions = append(reductions, &prefix)
		}
		return reductions, nil
	case neighbors.Manhattan, neighbors.Hamming:
		// On 0 and 1, these metrics are the square of the Euclidean distance.
		values, err := dataset.ComputeValueRange(ctx, b.rows.X)
		if err != nil {
			return nil, err
		}
		if !values.IsBinary() {
			truncation.metric = b.Metric
			if b.Metric == neighbors.Hamming {
				truncation.scale = 1
			}
		}
	}
	return append(reductions, &truncation), nil
}

// measureReductions adds every cell. Each reduction takes two passes over the rows: the first
// searches in Float32 and fits the other precisions, and the second searches in those.
func (b *tableBuilder) measureReductions(ctx context.Context) error {
	reductions, err := b.listReductions(ctx)
	if err != nil {
		return err
	}
	const overheadDims = 32 // the fixed cost of a search
	var totalCost, completedCost int
	for _, r := range reductions {
		totalCost += r.getWidth() + overheadDims
	}
	for _, r := range reductions {
		cost := r.getWidth() + overheadDims
		ctx := work.WithItemRange(ctx, "", completedCost, completedCost+cost, totalCost)
		completedCost += cost
		var queries matrix32
		if err := r.reduce(ctx, r.queries, &queries); err != nil {
			return err
		}
		ranges, precisionCount := newColumnRanges(r.getWidth()), len(ListPrecisions())
		if err := b.measureFloat32(work.WithItemRange(ctx, "", 0, 1, precisionCount), r, queries, ranges); err != nil {
			return err
		}
		var searches []*reducedSearch
		for _, precision := range []Precision{Int8, Binary} {
			searches = append(searches, newReducedSearch(b.searchProblem, r, precision, r.newEncoder(precision, ranges), queries))
		}
		if err := b.runPass(work.WithItemRange(ctx, "", 1, precisionCount, precisionCount), r, searches, nil); err != nil {
			return err
		}
		if r.method == PCA {
			b.result.projection = b.newProjection(r, ranges)
		}
	}
	return nil
}

// measureFloat32 is the first pass. It does not search vectors that preserve every true distance.
func (b *tableBuilder) measureFloat32(ctx context.Context, r *reduction, queries matrix32, ranges *columnRanges) error {
	lossy := *r
	if r.getWidth() == b.FeatureCount && (r.method == Truncate || b.Metric == neighbors.Euclidean) {
		lossy.dimCounts = r.dimCounts[:len(r.dimCounts)-1]
		b.addCells(Cell{Method: r.method, Dims: b.FeatureCount, Precision: Float32, Bytes: Float32.CountBytes(b.FeatureCount), Recall: 1, RerankedRecall: 1})
	}
	var searches []*reducedSearch
	if len(lossy.dimCounts) > 0 {
		searches = append(searches, newReducedSearch(b.searchProblem, &lossy, Float32, nil, queries))
	}
	return b.runPass(ctx, r, searches, ranges)
}

// runPass streams the reduced rows to searches and to ranges, which may be nil, and adds the cells of searches.
func (b *tableBuilder) runPass(ctx context.Context, r *reduction, searches []*reducedSearch, ranges *columnRanges) error {
	// A dense chunk stays in the L3 cache. A sparse one amortizes the setup of its projection.
	const denseChunkValues, sparseChunkValues, maxChunkRows = 1 << 20, 1 << 23, 1 << 14
	chunkValues := denseChunkValues
	if r.rows.IsSparse() {
		chunkValues = sparseChunkValues
	}
	chunkRows := kernel.RoundUp(min(chunkValues/r.getWidth()+1, maxChunkRows), kernel.ChoosePrefixBlockRows(r.getWidth()))
	var reduced matrix32
	for start := 0; start < b.RowCount; start += chunkRows {
		work.ReportProgress(ctx, float64(start)/float64(b.RowCount))
		err := r.reduce(ctx, r.rows.Select(dataset.IndexRange(start, min(start+chunkRows, b.RowCount))), &reduced)
		if err == nil && ranges != nil {
			err = ranges.addRows(ctx, reduced)
		}
		for i := 0; i < len(searches) && err == nil; i++ {
			err = searches[i].searchChunk(ctx, reduced, start)
		}
		if err != nil {
			return err
		}
	}
	cells, err := b.measureCells(ctx, searches)
	if err != nil {
		return err
	}
	for i := range cells {
		cells[i].Method = r.method
	}
	b.addCells(cells...)
	return nil
}

// addCells adds cells to the result and publishes it.
func (b *tableBuilder) addCells(cells ...Cell) {
	b.result.Cells = slices.SortedFunc(slices.Values(slices.Concat(b.result.Cells, cells)), compareCells)
	if b.onSnapshot != nil {
		b.onSnapshot(new(b.result))
	}
}
