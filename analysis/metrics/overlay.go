package metrics

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/spectrum"
	"elbow/analysis/work"
)

// maxOverlayRows limits the rows that the components are fitted on, and the points of each set.
const maxOverlayRows = 500

// Overlay has samples of the real and the synthetic rows on the first two principal components
// of the real rows.
type Overlay struct {
	// VarianceShares has each component's share of the real variance.
	VarianceShares [2]float64
	// Real and Synthetic have at most maxOverlayRows points each.
	Real, Synthetic [][2]float64
	// ComputeJointMap lays out larger samples by UMAP, which takes about a second. Its result is nil if they have no layout.
	ComputeJointMap func(context.Context) (*JointMap, error)
}

// computeOverlays sets the Overlay of each candidate, unless the real rows have no two components.
func (c *comparison) computeOverlays(ctx context.Context) error {
	const dims = 2
	ctx = work.WithoutProgress(ctx)
	x := c.training.sample(maxOverlayRows).x
	_, deviations, err := dataset.ComputeMoments(ctx, x)
	totalVariance := floats.Dot(deviations, deviations)
	if err != nil || totalVariance == 0 || min(x.Rows()-1, x.Cols()) < dims {
		return err
	}
	pca, err := spectrum.FitPCA(ctx, x, dims)
	if err != nil || pca.Dims() < dims {
		return err
	}
	project := func(x dataset.Matrix) ([][dims]float64, error) {
		coordinates, err := pca.Project(ctx, x, dims)
		if err != nil {
			return nil, err
		}
		points := make([][dims]float64, x.Rows())
		for i := range points {
			coordinates.Row(i, points[i][:])
		}
		return points, nil
	}
	var overlay Overlay
	if overlay.Real, err = project(x); err != nil {
		return err
	}
	for _, point := range overlay.Real {
		for axis, coordinate := range point {
			overlay.VarianceShares[axis] += coordinate * coordinate / (float64(x.Rows()) * totalVariance)
		}
	}
	for i, candidate := range c.candidates {
		if overlay.Synthetic, err = project(candidate.sample(maxOverlayRows).x); err != nil {
			return err
		}
		overlay.ComputeJointMap = c.sampleJointMapInput(candidate).computeMap
		c.table.Candidates[i].Overlay = new(overlay)
	}
	return nil
}
