package layout

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// ExtendToAllRows returns a point for each of the TotalRowCount rows of l.Space, in row order. The
// rows of the sample keep their points. PCA projects the others, and UMAP interpolates them.
func (l *Layout) ExtendToAllRows(ctx context.Context) ([]Point, error) {
	s := l.Space
	switch {
	case !s.IsSampled():
		return l.Points, nil
	case l.Options.Method == PCA:
		return s.project(ctx, s.allPoints.X, l.Options.Components)
	}
	index, err := s.loadIndex(ctx)
	if err != nil {
		return nil, err
	}
	points := make([]Point, s.TotalRowCount)
	isSampled := make([]bool, s.TotalRowCount)
	for i, row := range s.Rows {
		points[row], isSampled[row] = l.Points[i], true
	}
	otherRows := slices.DeleteFunc(dataset.IndexRange(0, s.TotalRowCount), func(row int32) bool { return isSampled[row] })
	const batchSize, anchorCount = 1 << 14, 5
	for start := 0; start < len(otherRows); start += batchSize {
		batch := otherRows[start:min(start+batchSize, len(otherRows))]
		batchCtx := work.WithItemRange(ctx, "placing the other rows", start, start+len(batch), len(otherRows))
		lists, err := index.Search(batchCtx, s.allPoints.Select(batch), anchorCount)
		if err != nil {
			return nil, err
		}
		for query, row := range batch {
			anchors, _ := lists.Neighbors(query)
			points[row] = interpolatePoint(dataset.Gather(l.Points, anchors))
		}
	}
	return points, nil
}

// interpolatePoint returns the mean of those anchors that are near the first. The mean of anchors
// in different clusters would be in neither.
func interpolatePoint(anchors []Point) Point {
	const maxDistance = 1 // the scale at which the similarity of UMAP decays
	var sum Point
	count := 0.0
	for _, anchor := range anchors {
		if math.Hypot(anchor[0]-anchors[0][0], anchor[1]-anchors[0][1]) <= maxDistance {
			sum = Point{sum[0] + anchor[0], sum[1] + anchor[1]}
			count++
		}
	}
	return Point{sum[0] / count, sum[1] / count}
}
