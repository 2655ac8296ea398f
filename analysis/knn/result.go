package knn

import (
	"context"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
)

// SearchResult holds the neighbors of a complete search, or a snapshot of a running one. It is immutable.
type SearchResult struct {
	Setup
	// DuplicateCount is the number of scored rows that equal one of their training rows.
	DuplicateCount int

	plan   *evaluationPlan
	scored neighborTable
	// tuning is nil until the training-side search is complete.
	tuning *tuningLists
}

// Search finds the neighbors of every scored row, in a seeded random order and in batches of
// increasing size. onSnapshot, which may be nil, is called after each batch.
func Search(ctx context.Context, set *dataset.Dataset, options Options, onSnapshot func(*SearchResult)) (*SearchResult, error) {
	evaluator, err := NewEvaluator(ctx, set, options)
	if err != nil {
		return nil, err
	}
	if err := evaluator.ValidateDims(options.Dims); err != nil {
		return nil, err
	}
	request := searchRequest{Evaluator: evaluator, shouldScore: true, shouldTune: !options.NoSuggest, maxQueries: maxTuningQueries}
	if onSnapshot != nil {
		request.onSnapshot = func(_ int, result *SearchResult) { onSnapshot(result) }
	}
	results, err := request.searchEach(ctx, []int{options.Dims})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// SuggestK adds the training-side search to a complete result of Options.NoSuggest, without
// repeating the search for its scored rows.
func (r *SearchResult) SuggestK(ctx context.Context) (*SearchResult, error) {
	if r.tuning != nil {
		return r, nil
	}
	evaluator, err := newEvaluatorFromPlan(ctx, *r.plan)
	if err != nil {
		return nil, err
	}
	request := searchRequest{Evaluator: evaluator, shouldTune: true, maxQueries: maxTuningQueries}
	results, err := request.searchEach(ctx, []int{r.plan.options.Dims})
	if err != nil {
		return nil, err
	}
	completed := *r
	completed.tuning = results[0].tuning
	return &completed, nil
}

// ScoredRowCount returns the number of the TestRows whose neighbors are known.
func (r *SearchResult) ScoredRowCount() int { return len(r.scored.queries) }

// NeighborCount returns the largest k that r can evaluate: MaxK, or Options.K if that is larger.
func (r *SearchResult) NeighborCount() int { return r.plan.neighborCount }

// Datasets returns the data sets that Prediction.Neighbors and Prediction.Row index.
func (r *SearchResult) Datasets() (train, test *dataset.Dataset) {
	return r.plan.set, r.plan.split.TestSet
}

// SizeBytes estimates the memory of r, excluding its data set.
func (r *SearchResult) SizeBytes() int {
	const entryBytes = 12
	entryCount := len(r.scored.rows)
	if r.tuning != nil {
		entryCount += len(r.tuning.allRows.rows)
		for _, table := range r.tuning.refitted {
			entryCount += len(table.rows)
		}
	}
	return entryBytes * (entryCount + r.plan.set.Len())
}

// neighborTable holds a list of at most stride neighbors for each query. Queries and neighbors
// are rows of their data sets.
type neighborTable struct {
	queries   []int32
	stride    int
	lengths   []int32
	rows      []int32
	distances []float64
}

func newNeighborTable(queries []int32, stride int) neighborTable {
	return neighborTable{
		queries:   queries,
		stride:    stride,
		lengths:   make([]int32, len(queries)),
		rows:      make([]int32, len(queries)*stride),
		distances: make([]float64, len(queries)*stride),
	}
}

// getNeighbors returns the list of queries[i].
func (t *neighborTable) getNeighbors(i int) (rows []int32, distances []float64) {
	start := i * t.stride
	end := start + int(t.lengths[i])
	return t.rows[start:end:end], t.distances[start:end:end]
}

// storeLists stores lists for queries[firstQuery:]. indexedRows has the row of each indexed point.
func (t *neighborTable) storeLists(firstQuery int, lists *neighbors.Lists, indexedRows []int32) {
	for i := range lists.Len() {
		points, distances := lists.Neighbors(i)
		start := (firstQuery + i) * t.stride
		for rank, point := range points {
			t.rows[start+rank] = indexedRows[point]
		}
		copy(t.distances[start:], distances)
		t.lengths[firstQuery+i] = int32(len(points))
	}
}

// getPrefix returns a view of the first queryCount queries.
func (t *neighborTable) getPrefix(queryCount int) neighborTable {
	prefix := *t
	prefix.queries = t.queries[:queryCount]
	return prefix
}

// WithFixedK returns a copy of r whose curves suggest k, which must be at most MaxK. A k of 0
// lets the training rows select. The training-side search must be complete.
func (r *SearchResult) WithFixedK(k int) *SearchResult {
	fixed := *r
	fixed.tuning = new(*r.tuning)
	fixed.tuning.fixedK = k
	return &fixed
}
