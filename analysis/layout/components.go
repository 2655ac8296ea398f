package layout

import (
	"context"
	"errors"

	"elbow/analysis/dataset"
	"elbow/analysis/spectrum"
)

// ErrIdenticalRows is the error of NewSpace for rows that do not vary.
var ErrIdenticalRows = errors.New("all rows are identical, so there is nothing to map")

// fitComponents fits at least minCount principal components, and those that the neighbor search may use.
func (s *Space) fitComponents(ctx context.Context, minCount int) (err error) {
	x := s.allPoints.X
	if s.HasNodeRows {
		s.ComponentCount = x.Cols()
		if s.Dataset.Graphs[0].ComputeStats().EdgeCount == 0 {
			return errors.New("the graph has no edges, so there is nothing to map")
		}
		return nil
	}
	count := max(minCount, len(Point{}))
	for _, effort := range s.listSearchEfforts() {
		count = max(count, effort.dims)
	}
	if s.pca, err = spectrum.FitPCA(ctx, x, count); err != nil {
		return err
	}
	s.ComponentCount = min(x.Rows()-1, x.Cols())
	if s.pca.Values[0] == 0 {
		return ErrIdenticalRows
	}
	return nil
}

// project returns the rows of x on two principal components, counted from 1. The coordinate on a
// component that does not exist is 0.
func (s *Space) project(ctx context.Context, x dataset.Matrix, components [2]int) ([]Point, error) {
	if s.pca != nil {
		var err error
		if x, err = s.pca.Project(ctx, x, max(components[0], components[1])); err != nil {
			return nil, err
		}
	}
	points := make([]Point, x.Rows())
	for axis, component := range components {
		if component > x.Cols() {
			continue
		}
		for i := range points {
			x.RowSegment(i, component-1, points[i][axis:axis+1])
		}
	}
	return points, nil
}

func (s *Space) getVarianceShares(components [2]int) (shares [2]float64) {
	if s.pca == nil {
		return shares
	}
	variances := s.pca.AxisValues(spectrum.AxisVariance)
	for axis, component := range components {
		if component <= len(variances) {
			shares[axis] = variances[component-1]
		}
	}
	return shares
}
