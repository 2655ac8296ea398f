package neighbors

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// Shorter sketches and lower precision scan faster but produce more candidates to rerank. The
// optimum depends on the data, so each filterConfig is evaluated on a sample. The choice affects
// only the running time.
const (
	minAutotuneRows    = 4096
	minAutotuneCols    = 16
	maxSampleRows      = 1024
	autotuneQueryCount = 48
	// maxProjectedCols bounds the rounding error of a projection and the cost of autotuning.
	maxProjectedCols = 4096
	maxClusterCount  = 64
	// Sketch widths are multiples of minSketchWidth, the SIMD vector length.
	minSketchWidth = 16
	// expectedQueryCount is the number of queries over which the projection cost is amortized.
	expectedQueryCount = 8192
	typicalK           = 25
	// The distance to the sample's neighbor of rank earlyScanRank approximates the pruning
	// threshold early in a scan.
	earlyScanRank = 8
)

// filterConfig holds the parameters of a quantizedFilter and its estimated CPU cycles per query.
type filterConfig struct {
	sketcher
	precision kernel.Precision
	cycles    float64
}

// maxPrecision returns kernel.Int16, or kernel.Int8 if 16-bit quantization would exceed the size of
// the data by more than maxExtraBytes.
func (index *Index) maxPrecision() kernel.Precision {
	const maxExtraBytes = 48 << 20
	if 2*index.rows.rowCount*index.rows.cols > index.rows.matrix.SizeBytes()+maxExtraBytes {
		return kernel.Int8
	}
	return kernel.Int16
}

// buildFilter builds the filter for rowIndices. It runs the autotuner if the row and column counts
// are large enough to amortize it.
func (index *Index) buildFilter(ctx context.Context, rowIndices []int32) (clusteredFilter, error) {
	bestConfig := filterConfig{normalizer: index.fitNormalizer(rowIndices), precision: index.maxPrecision()}
	if len(rowIndices) >= minAutotuneRows && index.rows.cols >= minAutotuneCols {
		tuner, err := index.runAutotuner(work.WithoutProgress(ctx), bestConfig, rowIndices)
		if err != nil {
			return clusteredFilter{}, err
		}
		if tuner.centers != nil {
			return index.buildClusterFilters(ctx, tuner.centers, rowIndices)
		}
		bestConfig = tuner.bestConfig
	}
	filter, err := index.newQuantizedFilter(ctx, bestConfig.sketcher, bestConfig.precision, rowIndices)
	if err != nil {
		return clusteredFilter{}, err
	}
	if bestConfig.width() < index.rows.cols || bestConfig.precision != index.maxPrecision() {
		fallbackCyclesPerRow := kernel.EstimateScanCycles(ctx, index.maxPrecision(), index.rows.cols)
		filter.rerankBudget = fallbackCyclesPerRow * float64(len(rowIndices)) / index.estimateRerankCycles()
	}
	return clusteredFilter{filters: []*quantizedFilter{filter}}, nil
}

// autotuner selects a filterConfig. It estimates the reranking cost of each by counting the sample
// rows whose lower bound is within the true neighbor distances of a few queries.
type autotuner struct {
	*Index
	totalRows      int
	sample         []int32
	queries        rowSource
	exactNeighbors *Lists
	bestConfig     filterConfig
	centers        *clusterCenters // non-nil if one filter per cluster is preferable to bestConfig
}

// runAutotuner evaluates baseConfig and its cheaper variants on three disjoint samples of
// rowIndices: indexed rows, rows that fit the projection, and queries.
func (index *Index) runAutotuner(ctx context.Context, baseConfig filterConfig, rowIndices []int32) (*autotuner, error) {
	sampleSize := min(maxSampleRows, len(rowIndices)/8)
	fitRows := rowIndices[sampleSize : 2*sampleSize]
	queryRows := rowIndices[2*sampleSize:][:autotuneQueryCount]
	queries, err := newRowSource(Points{X: index.rows.matrix.Select(queryRows)}, index.options.Metric)
	if err != nil {
		return nil, err
	}
	tuner := &autotuner{
		Index:      index,
		totalRows:  len(rowIndices),
		sample:     rowIndices[:sampleSize],
		queries:    queries,
		bestConfig: filterConfig{cycles: math.Inf(1)},
	}
	for _, config := range []filterConfig{baseConfig, {sketcher: baseConfig.sketcher, precision: kernel.Int8}} {
		if err := tuner.evaluateConfig(ctx, config); err != nil {
			return nil, err
		}
	}
	if index.rows.cols > maxProjectedCols {
		return tuner, nil
	}
	normalized := baseConfig.normalizeRows(&scratch{routines: kernel.RoutinesOf(ctx)}, &index.rows, fitRows).vectors
	if err := tuner.evaluateProjections(ctx, baseConfig.normalizer, normalized); err != nil {
		return nil, err
	}
	// Clustering is attempted only if bestConfig costs much more than a full-width scan with no
	// reranking.
	minScanCycles := min(
		kernel.EstimateScanCycles(ctx, kernel.Int8, index.rows.cols),
		kernel.EstimateScanCycles(ctx, kernel.Int16, index.rows.cols),
	)
	const maxCostRatio = 1.5
	if tuner.bestConfig.cycles > maxCostRatio*minScanCycles*float64(tuner.totalRows) {
		halfSample := kernel.NewDense(sampleSize/2, normalized.Cols, normalized.Data)
		tuner.centers, err = findClusterCenters(ctx, baseConfig.normalizer, halfSample, min(maxClusterCount, tuner.totalRows/maxSampleRows))
	}
	return tuner, err
}

// evaluateProjections evaluates sketches of decreasing width until the cost stops improving.
func (t *autotuner) evaluateProjections(ctx context.Context, rowNormalizer normalizer, normalized matrix32) error {
	const minWidthLimit, maxWidthLimit = 96, 256
	maxWidth := min(t.rows.cols/2, max(t.rows.cols/8, minWidthLimit), maxWidthLimit) / minSketchWidth * minSketchWidth
	if maxWidth == 0 {
		return nil
	}
	directions, err := findPrincipalDirections(ctx, normalized, maxWidth)
	for width := maxWidth; width > 0 && err == nil; width = width / 2 / minSketchWidth * minSketchWidth {
		previousCycles := t.bestConfig.cycles
		candidate := sketcher{rowNormalizer, newProjectionMatrix(directions, width)}
		for _, precision := range []kernel.Precision{kernel.Int8, kernel.Int16} {
			if err == nil {
				err = t.evaluateConfig(ctx, filterConfig{sketcher: candidate, precision: precision})
			}
		}
		if t.bestConfig.cycles == previousCycles {
			break
		}
	}
	return err
}

// evaluateConfig stores config in t.bestConfig if its estimated cost is the lowest so far. The
// first call also computes t.exactNeighbors.
func (t *autotuner) evaluateConfig(ctx context.Context, config filterConfig) error {
	const projectionThroughput = 12 // multiply-adds per cycle
	projectionCycles := float64(len(config.projection.Data)) / projectionThroughput / expectedQueryCount
	cyclesPerRow := kernel.EstimateScanCycles(ctx, config.precision, config.width()) + projectionCycles
	config.cycles = cyclesPerRow * float64(t.totalRows)
	if config.cycles >= t.bestConfig.cycles {
		return nil
	}
	filter, err := t.newQuantizedFilter(ctx, config.sketcher, config.precision, t.sample)
	if err == nil && t.exactNeighbors == nil {
		t.exactNeighbors, err = t.searchInBatches(ctx, clusteredFilter{filters: []*quantizedFilter{filter}}, &t.queries, nil, earlyScanRank)
	}
	if err != nil {
		return err
	}
	lateCandidates, lateErr := t.countCandidates(ctx, filter, 1)
	earlyCandidates, earlyErr := t.countCandidates(ctx, filter, earlyScanRank)
	// The nearest sample row is usually farther than the k-th nearest of all rows, so its candidate
	// count is an overestimate.
	const overestimateCorrection = 0.5
	rerankCount := max(
		lateCandidates*overestimateCorrection*float64(t.totalRows)/float64(len(t.sample)),
		earlyCandidates*typicalK/earlyScanRank,
	)
	config.cycles += rerankCount * t.estimateRerankCycles()
	if config.cycles < t.bestConfig.cycles {
		t.bestConfig = config
	}
	return cmp.Or(lateErr, earlyErr)
}

// countCandidates returns the mean number of rows per query whose lower bound is within the
// distance to the query's neighbor of the given 1-based rank.
func (t *autotuner) countCandidates(ctx context.Context, filter *quantizedFilter, rank int) (float64, error) {
	lists := newLists(autotuneQueryCount, 1)
	b := t.newBatch(ctx, &t.queries, nil, lists, 0, autotuneQueryCount)
	defer b.release()
	queries := make([]int32, autotuneQueryCount)
	for queryIndex := range queries {
		_, distances := t.exactNeighbors.Neighbors(queryIndex)
		queries[queryIndex] = int32(queryIndex)
		b.heaps[queryIndex].insert(0, distances[rank-1])
	}
	candidateCount := 0
	err := filter.scan(ctx, b, queries, func(int, *float32) {}, func(_, _ int, hits []uint64, _ []float32) error {
		for _, mask := range hits {
			candidateCount += bits.OnesCount64(mask)
		}
		return nil
	})
	return float64(candidateCount) / autotuneQueryCount, err
}

// estimateRerankCycles returns the approximate cost of reranking one candidate, including the
// amortized cost of the candidates that are pruned before reranking.
func (index *Index) estimateRerankCycles() float64 {
	const cyclesPerCandidate, cyclesPerFloat, cyclesPerByte = 300, 2.0, 0.3
	cyclesPerValue := cyclesPerFloat
	if index.rows.byteRow != nil {
		cyclesPerValue = cyclesPerByte
	}
	return cyclesPerCandidate + cyclesPerValue*float64(index.rows.cols)
}

// errRerankBudgetExceeded aborts a search whose filter produces too many candidates. The autotuner
// cannot predict this for a large k or for out-of-distribution queries.
var errRerankBudgetExceeded = errors.New("candidate count exceeds the rerank budget")

// loadFallbackFilter returns the full-width, maximum-precision filter that replaces failed after
// errRerankBudgetExceeded. It builds the filter on the first call.
func (index *Index) loadFallbackFilter(ctx context.Context, failed *quantizedFilter) (clusteredFilter, error) {
	filter := index.fallbackFilter.Load()
	if filter == nil {
		rowIndices := slices.Clone(failed.rowIndices)
		err := work.Shuffle(ctx, work.NewRandom(0, "scan order"), rowIndices)
		if err == nil {
			filter, err = index.newQuantizedFilter(ctx, sketcher{normalizer: failed.normalizer}, index.maxPrecision(), rowIndices)
		}
		if err != nil {
			return clusteredFilter{}, err
		}
		index.fallbackFilter.Store(filter)
	}
	return clusteredFilter{filters: []*quantizedFilter{filter}}, nil
}
