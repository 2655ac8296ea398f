package neighbors

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"elbow/analysis/internal/kernel"
)

// candidateList holds the rows that passed a query's pruning threshold and await reranking.
type candidateList struct {
	queryIndex int
	candidates []sortKey
	// maxLength is the length above which the threshold is updated.
	maxLength int
	// pruneThreshold, which the scan also reads, admits every row within pruneDistance.
	pruneThreshold *float32
	pruneDistance  float64
	// rerankCount is the number of exact distances computed. A high count indicates ties and
	// activates tiePruner.
	rerankCount int
	tiePruner   tiePruner
}

// filterSearch is one scan of a quantizedFilter for some queries of a batch.
//
// Reranking is deferred, because most candidates found early in a scan are pruned later. Whenever a
// candidateList has doubled, the candidates with the smallest bounds are reranked to lower the
// threshold.
type filterSearch struct {
	*quantizedFilter
	batch *queryBatch
	// isSpeculative allows a threshold below the k-th distance so far. See computeSpeculativeRank.
	isSpeculative bool
	k, capacity   int
	lists         []candidateList
	rerankCount   int
}

// search inserts the filter's nearest rows into the heaps of queries, which are indices into
// b.queries. isSpeculative requires that the heaps have no rows of another filter.
func (f *quantizedFilter) search(ctx context.Context, b *queryBatch, queries []int32, isSpeculative bool) error {
	if len(queries) == 0 {
		return nil
	}
	s := f.newSearch(b, len(queries), isSpeculative)
	if err := f.scan(ctx, b, queries, s.addList, s.newHitVisitor(ctx)); err != nil {
		return err
	}
	failedQueries := s.finish(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	b.rerankExcess.Add(int64(s.computeRerankExcess(len(f.rowIndices))))
	return f.search(ctx, b, failedQueries, false)
}

// newSearch returns a search of at most queryCount queries of b, which has no lists yet.
func (f *quantizedFilter) newSearch(b *queryBatch, queryCount int, isSpeculative bool) *filterSearch {
	k := cap(b.heaps[0].rows)
	s := &filterSearch{
		quantizedFilter: f, batch: b, isSpeculative: isSpeculative,
		k: k, capacity: min(32*k+256, 2*k+2048, len(f.rowIndices)), lists: make([]candidateList, 0, queryCount),
	}
	b.keys = kernel.Resize(b.keys, queryCount*(s.capacity+kernel.HitMaskRows))
	return s
}

func (s *filterSearch) newHitVisitor(ctx context.Context) kernel.HitVisitor {
	return func(query, firstRow int, hits []uint64, bounds []float32) error {
		return s.addHits(ctx, &s.lists[query], firstRow, hits, bounds)
	}
}

// finish reranks the remaining candidates. It returns the queries whose speculation failed, which
// need another scan.
func (s *filterSearch) finish(ctx context.Context) (failedQueries []int32) {
	for i := 0; i < len(s.lists) && ctx.Err() == nil; i++ {
		list := &s.lists[i]
		s.rerankCandidates(ctx, list, s.k, 0)
		if heap := &s.batch.heaps[list.queryIndex]; heap.maxDistance() > list.pruneDistance {
			heap.resetToPlaceholders()
			failedQueries = append(failedQueries, s.batch.firstQuery+int32(list.queryIndex))
		}
	}
	return failedQueries
}

func (s *filterSearch) addList(queryIndex int, threshold *float32) {
	stride := s.capacity + kernel.HitMaskRows
	s.lists = append(s.lists, candidateList{
		queryIndex: queryIndex, candidates: s.batch.keys[len(s.lists)*stride:][:0:stride], maxLength: s.computeMaxLength(0),
		pruneThreshold: threshold, pruneDistance: s.batch.heaps[queryIndex].maxDistance(),
	})
}

// computeMaxLength returns the maxLength of a list that has length candidates after an update.
func (s *filterSearch) computeMaxLength(length int) int {
	const minGrowth = 48
	return min(2*length+2*s.k+minGrowth, s.capacity)
}

// addHits is the kernel.HitVisitor of list.
func (s *filterSearch) addHits(ctx context.Context, list *candidateList, firstRow int, hits []uint64, bounds []float32) error {
	for maskIndex, mask := range hits {
		if mask == 0 {
			continue
		}
		for ; mask != 0; mask &= mask - 1 {
			offset := maskIndex*kernel.HitMaskRows + bits.TrailingZeros64(mask)
			if bounds[offset] <= *list.pruneThreshold && !list.tiePruner.excludes(bounds[offset], s.rowIndices[firstRow+offset]) {
				list.candidates = append(list.candidates, newBoundKey(bounds[offset], int32(firstRow+offset)))
			}
		}
		if len(list.candidates) <= list.maxLength {
			continue
		}
		rank := s.k
		if s.isSpeculative {
			rank = computeSpeculativeRank(s.k, s.computeSampleFraction(firstRow+(maskIndex+1)*kernel.HitMaskRows))
		}
		s.rerankCandidates(ctx, list, rank, min(s.capacity*3/4, len(list.candidates)-1))
		list.maxLength = s.computeMaxLength(len(list.candidates))
		if s.exceedsBudget(firstRow) {
			return errRerankBudgetExceeded
		}
	}
	return nil
}

// computeRerankExcess returns s.rerankCount minus the budget of its queries, which is prorated by
// scannedRows and includes the 8k exact distances per query that any filter needs.
func (s *filterSearch) computeRerankExcess(scannedRows int) float64 {
	const initialFraction = 0.2
	budgetFraction := initialFraction + (1-initialFraction)*float64(scannedRows)/float64(len(s.rowIndices))
	return float64(s.rerankCount) - float64(len(s.lists))*(budgetFraction*s.rerankBudget+float64(8*s.k))
}

// exceedsBudget reports whether the excess of all batches so far justifies building another filter.
// Sorted queries make some batches much harder than others, so it tolerates the budget of a
// fraction of all queries, and at least that of minQueryCount.
func (s *filterSearch) exceedsBudget(scannedRows int) bool {
	const toleratedFraction, minQueryCount = 1.0 / 16, 16
	tolerance := s.rerankBudget * max(toleratedFraction*float64(s.batch.queries.rowCount), minQueryCount)
	return s.rerankBudget > 0 && s.computeRerankExcess(scannedRows)+float64(s.batch.rerankExcess.Load()) > tolerance
}

// rerankCandidates computes exact distances in order of increasing lower bound until list has at
// most maxRemaining candidates. It lowers the threshold to the distance of the given rank.
func (s *filterSearch) rerankCandidates(ctx context.Context, list *candidateList, rank, maxRemaining int) {
	b := s.batch
	heap := &b.heaps[list.queryIndex]
	const growthFactor = 3
	for selectCount := kernel.RoundUp(rank, distanceBatchSize); len(list.candidates) > maxRemaining; selectCount *= growthFactor {
		selectCount = min(selectCount, len(list.candidates))
		selectSmallest(list.candidates, selectCount)
		s.rerankSelected(ctx, list, list.candidates[:selectCount])
		list.pruneDistance = min(list.pruneDistance, heap.findDistanceAtRank(rank, &b.distances))
		*list.pruneThreshold = s.pruneThreshold(list.pruneDistance)
		if list.rerankCount > 2*s.k+16 && heap.hasTieAtMaxDistance() {
			list.tiePruner = s.newTiePruner(ctx, b, list.queryIndex)
		}
		remaining := list.candidates[selectCount:]
		retainedCount := partition(remaining, newBoundKey(*list.pruneThreshold, math.MaxInt32))
		list.candidates = append(list.candidates[:0], remaining[:retainedCount]...)
	}
}

// rerankSelected inserts candidates, which it overwrites, into the heap of list with their exact
// distances.
func (s *filterSearch) rerankSelected(ctx context.Context, list *candidateList, candidates []sortKey) {
	b := s.batch
	rows := candidates[:0]
	for _, candidate := range candidates {
		row := s.rowIndices[candidate.row()]
		if !b.isExcluded(list.queryIndex, row) && !list.tiePruner.excludes(candidate.bound(), row) {
			rows = append(rows, newSortKey(0, row))
		}
	}
	s.rerankCount += len(rows)
	list.rerankCount += len(rows)
	// A chunk takes at most about 1 ms.
	for chunk := range slices.Chunk(rows, max(1<<18/b.rows.cols, 1)*distanceBatchSize) {
		if b.yielder.advance(ctx, len(chunk)*b.rows.cols) {
			b.computeExactDistances(list.queryIndex, chunk)
		}
	}
}
