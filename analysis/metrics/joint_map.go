package metrics

import (
	"context"
	"errors"

	"elbow/analysis/dataset"
	umap "elbow/analysis/layout"
	"elbow/analysis/preprocess"
)

// The limits on the rows of each set in a JointMap, and on their cells.
const maxJointMapRows, maxJointMapCells = 1500, 1 << 22

// JointMap has equally many real and synthetic rows in one UMAP layout.
type JointMap struct {
	Real, Synthetic []umap.Point
	Recall          umap.Recall
}

// jointMapInput holds the rows of a JointMap, whose layout is computed only on request.
type jointMapInput struct{ real, synthetic *alignedDataset }

func (c *comparison) sampleJointMapInput(candidate *alignedDataset) jointMapInput {
	rowCount := min(maxJointMapRows, maxJointMapCells/c.training.x.Cols(), c.training.rowCount(), candidate.rowCount())
	return jointMapInput{real: c.training.sample(rowCount), synthetic: candidate.sample(rowCount)}
}

// computeMap returns nil if the rows are too few or identical.
func (input jointMapInput) computeMap(ctx context.Context) (*JointMap, error) {
	rowCount := input.real.rowCount()
	if 2*rowCount < umap.MinRowCount {
		return nil, nil
	}
	data := &dataset.Dataset{Kind: dataset.Table, X: concatMatrices(input.real.x, input.synthetic.x)}
	// The rows are already preprocessed.
	config := preprocess.Config{Transform: preprocess.TransformNone, Scale: preprocess.ScaleNone}
	space, err := umap.NewSpace(ctx, data, umap.SpaceOptions{Config: config, Seed: input.real.seed})
	if errors.Is(err, umap.ErrIdenticalRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	result, err := space.ComputeLayout(ctx, umap.Options{}, nil)
	if err != nil {
		return nil, err
	}
	return &JointMap{Real: result.Points[:rowCount], Synthetic: result.Points[rowCount:], Recall: result.Recall}, nil
}
