package neighbors

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/internal/kernel"
)

// sparseCandidate is a position in the index that the upper bounds so far do not exclude.
type sparseCandidate struct {
	position   int32
	lowerBound float64
}

// postingList holds the entries of one column.
type postingList struct {
	positions []int32
	deltas    []float64
}

// sparseScan holds the state of one goroutine. Its bounds are squared distances under Euclidean.
type sparseScan struct {
	sparseSearch
	batch *queryBatch

	queryIndex int
	query      sparseVector
	queryNorms sparseNorms
	// isExact is set if the estimates for the query have no rounding error.
	isExact bool
	// postingLists has the postings of each entry of the query.
	postingLists []postingList
	// overlaps has for each position Σ min(|a|, |b|) over the deltas a and b of equal sign under
	// Manhattan, and otherwise the dot product of the deltas.
	overlaps    []float64
	upperBounds neighborHeap
	candidates  []sparseCandidate
	pair        alignedPair
}

func (s *sparseSearch) search(ctx context.Context, b *queryBatch) error {
	scan := sparseScan{
		sparseSearch: *s, batch: b, overlaps: make([]float64, len(s.rowIndices)),
		upperBounds: newLists(1, cap(b.heaps[0].rows)).newHeap(0),
	}
	for queryIndex := range b.heaps {
		scan.queryIndex = queryIndex
		scan.query = scan.queryReader.readRow(b.firstQuery + int32(queryIndex))
		scan.queryNorms = s.computeNorms(scan.query)
		scan.isExact = s.hasIntegerRows && scan.queryNorms.isInteger
		postingCount := scan.accumulateOverlaps()
		scan.collectCandidates()
		if !b.yielder.advance(ctx, postingCount+len(s.rowIndices)) || !scan.rerankCandidates(ctx) {
			return ctx.Err()
		}
	}
	return nil
}

// accumulateOverlaps sets s.overlaps, in the column order of Distance, and returns the number of
// postings that it read.
func (s *sparseScan) accumulateOverlaps() (postingCount int) {
	const prefetchDistance = 4 // in posting lists
	s.postingLists = s.postingLists[:0]
	for _, j := range s.query.indices {
		positions, deltas := s.postings.Row(int(j))
		s.postingLists = append(s.postingLists, postingList{positions, deltas})
		postingCount += len(positions)
	}
	clear(s.overlaps)
	for e, list := range s.postingLists {
		if ahead := e + prefetchDistance; ahead < len(s.postingLists) {
			s.batch.routines.Prefetch(s.postingLists[ahead].positions)
			s.batch.routines.Prefetch(s.postingLists[ahead].deltas)
		}
		queryDelta := s.query.values[e] - s.getFill(s.query.indices[e])
		if s.metric == Manhattan {
			list.addCommonParts(s.overlaps, queryDelta)
		} else {
			list.addProducts(s.overlaps, queryDelta)
		}
	}
	return postingCount
}

func (list postingList) addCommonParts(overlaps []float64, queryDelta float64) {
	deltas := list.deltas[:len(list.positions)]
	for p, position := range list.positions {
		overlaps[position] += (math.Abs(queryDelta) + math.Abs(deltas[p]) - math.Abs(queryDelta-deltas[p])) / 2
	}
}

func (list postingList) addProducts(overlaps []float64, queryDelta float64) {
	deltas := list.deltas[:len(list.positions)]
	for p, position := range list.positions {
		overlaps[position] += float64(queryDelta * deltas[p])
	}
}

// collectCandidates sets s.candidates to the positions that can be among the k nearest. A bound
// that is NaN excludes nothing.
func (s *sparseScan) collectCandidates() {
	s.candidates = s.candidates[:0]
	s.upperBounds.rows, s.upperBounds.distances = s.upperBounds.rows[:0], s.upperBounds.distances[:0]
	var threshold float64
	switch {
	case s.metric != Cosine:
		threshold = s.scanAdditiveDistances()
	case s.hasFill:
		threshold = s.scanFilledCosines()
	default:
		threshold = s.scanCosines()
	}
	s.candidates = slices.DeleteFunc(s.candidates, func(c sparseCandidate) bool { return c.lowerBound > threshold })
}

// scanAdditiveDistances adds the candidates under Euclidean or Manhattan. Like the other scans, it
// returns the k-th smallest upper bound.
func (s *sparseScan) scanAdditiveDistances() float64 {
	threshold, queryNorm, relativeError := math.Inf(1), s.queryNorms.norm, s.relativeError
	if s.isExact {
		relativeError = 0
	}
	// The lower bound is (1 - relativeError) × (queryNorm + norm) - 2 × overlap.
	score := kernel.BilinearScore{WeightFactor: relativeError - 1, ValueFactor: 2}
	for position := 0; ; position++ {
		position += s.batch.vectors.FindScore(s.overlaps[position:], s.scanTerms[position:], score, (1-relativeError)*queryNorm-threshold)
		if position == len(s.overlaps) {
			return threshold
		}
		normSum := queryNorm + s.scanTerms[position]
		threshold = s.addCandidate(position, normSum-2*s.overlaps[position], relativeError*normSum)
	}
}

// scanCosines adds the candidates under Cosine if all fill values are 0.
func (s *sparseScan) scanCosines() float64 {
	threshold := math.Inf(1)
	similarity := kernel.BilinearScore{ProductFactor: s.queryNorms.inverseLength}
	for position := 0; ; position++ {
		position += s.batch.vectors.FindScore(s.overlaps[position:], s.scanTerms[position:], similarity, 1-threshold-s.relativeError)
		if position == len(s.overlaps) {
			return threshold
		}
		threshold = s.addCandidate(position, 1-similarity.Evaluate(s.overlaps[position], s.scanTerms[position]), s.relativeError)
	}
}

// scanFilledCosines adds the candidates under Cosine for any fill values.
func (s *sparseScan) scanFilledCosines() float64 {
	threshold := math.Inf(1)
	query := s.queryNorms
	fillTerms := s.fillSquaredNorm + query.fillDot
	for position, overlap := range s.overlaps {
		row := &s.norms[position]
		estimate := 1 - (fillTerms+row.fillDot+overlap)*query.inverseLength*row.inverseLength
		errorScale := query.errorScale + row.errorScale
		if margin := s.relativeError * errorScale * errorScale; !(estimate-margin > threshold) {
			threshold = s.addCandidate(position, estimate, margin)
		}
	}
	return threshold
}

// addCandidate records the bounds estimate ± margin of position, and returns the k-th smallest
// upper bound so far.
func (s *sparseScan) addCandidate(position int, estimate, margin float64) float64 {
	row := s.rowIndices[position]
	isEligible := !math.IsNaN(estimate+margin) && !s.batch.isSameGroup(s.queryIndex, row)
	isRejected := isEligible && !s.upperBounds.insert(row, estimate+margin)
	// Exact estimates also decide ties, so a rejected row and its duplicates are not neighbors.
	if !isRejected || !s.isExact {
		s.candidates = append(s.candidates, sparseCandidate{int32(position), estimate - margin})
	}
	return s.upperBounds.maxDistance()
}

// rerankCandidates inserts the candidates with their exact distances into the heap of the query. It
// reports whether ctx is still active.
func (s *sparseScan) rerankCandidates(ctx context.Context) bool {
	b := s.batch
	if s.metric == Cosine && s.hasFill {
		// Every column contributes to the dot product, so only the dense rows reproduce Distance.
		b.keys = b.keys[:0]
		for _, candidate := range s.candidates {
			b.keys = append(b.keys, newSortKey(0, s.rowIndices[candidate.position]))
		}
		for keys := range slices.Chunk(b.keys, 8*distanceBatchSize) {
			b.computeExactDistances(s.queryIndex, keys)
			if !b.yielder.advance(ctx, len(keys)*len(s.fill)) {
				return false
			}
		}
		return true
	}
	for _, candidate := range s.candidates {
		row := s.rowIndices[candidate.position]
		switch {
		case b.isExcluded(s.queryIndex, row):
		case s.isExact && s.metric == Manhattan:
			b.insert(s.queryIndex, row, candidate.lowerBound)
		case s.isExact:
			b.insert(s.queryIndex, row, math.Sqrt(candidate.lowerBound))
		case s.metric == Cosine && !math.IsNaN(candidate.lowerBound):
			b.insert(s.queryIndex, row, cosineFromDotProducts(s.overlaps[candidate.position], s.queryNorms.norm, s.norms[candidate.position].norm))
		default:
			s.pair.align(s.query, s.rowReader.readRow(row), s.fill)
			b.insert(s.queryIndex, row, Distance(s.pair.a, s.pair.b, 0, b.options))
		}
	}
	return b.yielder.advance(ctx, len(s.candidates)*len(s.query.indices))
}
