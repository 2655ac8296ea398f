package knn

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/work"
)

// Under leave-one-out each fold's scaling differs only slightly from that of all rows. One search
// under the latter therefore gives candidates, which are reranked under the fold's own scaling. The
// result is exact if a bound on the change of distances excludes every other row. Queries for which
// it does not are searched again with more candidates, and finally get a fit of their own.
const (
	// Below minRerankRows training rows or minRerankFolds folds, a fit for each fold is as fast.
	minRerankRows  = 1000
	minRerankFolds = 100
	// extraCandidateCount is added to the neighbor count in the first round. Each further round
	// multiplies the candidate count by candidateGrowthFactor.
	extraCandidateCount   = 8
	candidateGrowthFactor = 4
	// maxCandidateEntries bounds the candidates that are held at once.
	maxCandidateEntries = 1 << 20
	// roundingMargin is the relative error allowed for in a distance.
	roundingMargin = 1e-7
)

// foldReranker finds the neighbors of scored rows under the scaling of their folds.
type foldReranker struct {
	*searcher
	downdater *preprocess.Downdater
	// baseScaling is fitted on all training rows, and base and index are under it.
	baseScaling *dataset.Scaling
	base        foldData
	index       *neighbors.Index
	// minNorm is the smallest Euclidean norm of a training point of base.
	minNorm      float64
	pointsByFold [][]int32
	table        *neighborTable
}

// searchByReranking stores neighbors in table, and reports for each of its queries whether it did.
func (s *searcher) searchByReranking(ctx context.Context, table *neighborTable) ([]bool, error) {
	isStored := make([]bool, len(table.queries))
	r, err := s.newFoldReranker(ctx, table)
	if r == nil {
		return isStored, err
	}
	pending := dataset.IndexRange(0, len(table.queries))
	for count := s.neighborCount + extraCandidateCount; count*candidateGrowthFactor <= len(s.trainRows); count *= candidateGrowthFactor {
		needsFit := make([]bool, len(isStored))
		for batch := range slices.Chunk(pending, max(1, maxCandidateEntries/count)) {
			candidates, err := r.index.Search(ctx, r.base.test.Select(batch), count)
			if err != nil {
				return nil, err
			}
			err = work.ParallelFor(ctx, len(batch), func(_ context.Context, _, i int) error {
				points, distances := candidates.Neighbors(i)
				isStored[batch[i]], needsFit[batch[i]] = r.rerank(int(batch[i]), points, distances)
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
		pending = slices.DeleteFunc(pending, func(query int32) bool { return isStored[query] || needsFit[query] })
	}
	return isStored, nil
}

// newFoldReranker returns nil if reranking does not apply.
func (s *searcher) newFoldReranker(ctx context.Context, table *neighborTable) (*foldReranker, error) {
	isBounded := slices.Contains([]neighbors.Metric{neighbors.Euclidean, neighbors.Manhattan, neighbors.Cosine}, s.setup.Metric)
	if !isBounded || len(s.trainRows) < minRerankRows || s.split.FoldCount < minRerankFolds || len(table.queries) == 0 {
		return nil, nil
	}
	downdater, err := preprocess.NewDowndater(ctx, s.features.train.Select(s.trainRows), s.options.Config)
	if downdater == nil || err != nil {
		return nil, err
	}
	r := &foldReranker{
		searcher: s, downdater: downdater, baseScaling: downdater.FitWithout(nil), minNorm: math.Inf(1),
		pointsByFold: make([][]int32, s.split.FoldCount), table: table,
	}
	x := s.features.train.X.Scaled(r.baseScaling)
	r.base = foldData{
		trainRows: s.trainRows,
		train:     neighbors.Points{X: x.Select(s.trainRows)},
		test:      neighbors.Points{X: x.Select(table.queries), Groups: dataset.Gather(s.split.FoldIndices, table.queries)},
	}
	values := make([]float64, x.Cols())
	for point, row := range s.trainRows {
		fold := s.split.FoldIndices[row]
		r.pointsByFold[fold] = append(r.pointsByFold[fold], int32(point))
		r.minNorm = min(r.minNorm, floats.Norm(x.Row(int(row), values), 2))
	}
	r.index, err = s.buildIndex(ctx, &r.base, s.split.FoldIndices, false)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// rerank stores the nearest of points as the neighbors of query, if no other row can be nearer.
// baseDistances are those of points under baseScaling. needsFit reports that more candidates would not help.
func (r *foldReranker) rerank(query int, points []int32, baseDistances []float64) (isStored, needsFit bool) {
	queryRow := r.table.queries[query]
	scaling := r.downdater.FitWithout(r.pointsByFold[r.split.FoldIndices[queryRow]])
	if scaling == nil || (scaling.Factor == nil) != (r.baseScaling.Factor == nil) || len(points) < r.neighborCount {
		return false, true
	}
	type neighbor struct {
		point    int32
		distance float64
	}
	x := r.features.train.X.Scaled(scaling)
	queryValues, values := x.Row(int(queryRow), make([]float64, x.Cols())), make([]float64, x.Cols())
	ranked := make([]neighbor, len(points))
	for i, point := range points {
		ranked[i] = neighbor{point, neighbors.Distance(queryValues, x.Row(int(r.trainRows[point]), values), 0, neighbors.Options{Metric: r.setup.Metric})}
	}
	slices.SortFunc(ranked, func(a, b neighbor) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.point, b.point))
	})
	if !(r.computeLowerBound(scaling, baseDistances[len(points)-1]) > ranked[r.neighborCount-1].distance) {
		return false, false
	}
	r.table.lengths[query] = int32(r.neighborCount)
	rows, distances := r.table.getNeighbors(query)
	for rank := range rows {
		rows[rank], distances[rank] = r.trainRows[ranked[rank].point], ranked[rank].distance
	}
	return true, false
}

// computeLowerBound returns a lower bound, under scaling, on the distance between two rows that are
// at least baseDistance apart under baseScaling.
func (r *foldReranker) computeLowerBound(scaling *dataset.Scaling, baseDistance float64) float64 {
	// Each scaled value is multiplied by a ratio, and may move by the shift of its column's mean.
	minRatio, maxRatio := 1.0, 1.0
	shifts := floats.SubTo(make([]float64, len(scaling.Mean)), scaling.Mean, r.baseScaling.Mean)
	for column, factor := range scaling.Factor {
		ratio := factor / r.baseScaling.Factor[column]
		minRatio, maxRatio = min(minRatio, ratio), max(maxRatio, ratio)
		shifts[column] *= factor
	}
	switch r.setup.Metric {
	case neighbors.Cosine:
		// The chord between two unit vectors is sqrt(2 × distance). Each of them moves by at most
		// twice the relative change of its row.
		relativeChange := max(maxRatio-1, 1-minRatio) + floats.Norm(shifts, 2)/r.minNorm + roundingMargin
		chord := max(0, math.Sqrt(2*baseDistance)-4*relativeChange)
		return chord * chord / 2
	case neighbors.Manhattan:
		return baseDistance*minRatio*(1-roundingMargin) - floats.Norm(shifts, 1)
	default:
		return baseDistance*minRatio*(1-roundingMargin) - floats.Norm(shifts, 2)
	}
}
