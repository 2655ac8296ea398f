package metrics

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/metrics/internal/dependence"
)

// The squares of values outside these magnitudes overflow or underflow a float64.
const minMagnitude, maxMagnitude = 1e-100, 1e100

// alignDatasets applies the scaling and the class list of inputs[0], the real set, to all inputs.
func (c *comparison) alignDatasets(ctx context.Context, inputs []*dataset.Dataset) ([]*alignedDataset, error) {
	if err := c.opt.Validate(inputs[0].Kind); err != nil {
		return nil, err
	}
	sets, err := flattenDatasets(ctx, inputs, c.opt.Adjacency)
	if err != nil {
		return nil, err
	}
	labels := make([]*dataset.Labels, len(sets))
	for i, set := range sets {
		if err := checkMagnitude(ctx, set); err != nil {
			return nil, err
		}
		labels[i] = set.Labels
	}
	c.layout = newLayout(sets[0])
	scale, err := c.fitScaling(ctx, sets)
	if err != nil {
		return nil, err
	}
	aligned := make([]*alignedDataset, len(sets))
	for i, unifiedLabels := range dataset.UnifyClasses(labels...) {
		sets[i].Labels = unifiedLabels
		structure, err := dependence.Infer(ctx, sets[i])
		if err != nil {
			return nil, err
		}
		if structure == nil && i > 0 {
			structure = aligned[0].structure.Imitate(sets[i].Len())
		}
		x, err := scale(ctx, sets[i].X)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", sets[i].Name, err)
		}
		aligned[i] = &alignedDataset{
			flattened: sets[i],
			structure: structure,
			x:         x,
			labels:    unifiedLabels,
			source:    inputs[i],
			rows:      dataset.IndexRange(0, sets[i].Len()),
			seed:      c.opt.Seed,
		}
	}
	return aligned, nil
}

// flattenDatasets validates the shapes of inputs and returns shallow copies. Graphs are converted
// to rows of edge weights.
func flattenDatasets(ctx context.Context, inputs []*dataset.Dataset, adjacency dataset.AdjacencyOptions) ([]*dataset.Dataset, error) {
	var sets []*dataset.Dataset
	var graphs []*dataset.Graph
	for _, set := range inputs {
		switch {
		case set.Len() == 0 || set.Kind != dataset.Graphs && set.X.Cols() == 0:
			return nil, fmt.Errorf("%s has no values to compare", set.Name)
		case !haveSameShape(inputs[0], set):
			return nil, newShapeMismatchError(inputs[0], set)
		}
		graphs = append(graphs, set.Graphs...)
		copied := *set
		sets = append(sets, &copied)
	}
	if graphs == nil {
		return sets, nil
	}
	edges, err := dataset.BuildAdjacencyMatrix(ctx, graphs, adjacency)
	if errors.Is(err, dataset.ErrAdjacencyTooLarge) {
		err = diagnostic.New("%v", dataset.ErrAdjacencyTooLarge).WithCause(err).WithFix(diagnostic.MaxRows, "", "")
	}
	if err != nil {
		return nil, err
	}
	rows := dataset.IndexRange(0, len(graphs))
	for i, set := range sets {
		graphCount := len(set.Graphs)
		x := edges.Select(rows[:graphCount])
		sets[i] = &dataset.Dataset{Name: set.Name, Kind: dataset.Table, HasCommonUnit: true, X: x, Labels: set.Labels, Groups: set.Groups}
		rows = rows[graphCount:]
	}
	return sets, nil
}

func haveSameShape(a, b *dataset.Dataset) bool {
	return a.Kind == b.Kind && a.Shape == b.Shape && a.X.Cols() == b.X.Cols() && haveSameNodes(a, b)
}

// haveSameNodes reports whether the graphs of a and b use one atlas. Each may lack some node ids,
// because files often omit isolated nodes.
func haveSameNodes(a, b *dataset.Dataset) bool {
	const minSharedFraction = 0.9
	unionCount := len(collectNodeIDs(a, b))
	smallerCount := min(len(collectNodeIDs(a)), len(collectNodeIDs(b)))
	return float64(smallerCount) >= minSharedFraction*float64(unionCount)
}

func collectNodeIDs(sets ...*dataset.Dataset) map[string]bool {
	ids := map[string]bool{}
	for _, set := range sets {
		for _, graph := range set.Graphs {
			for _, id := range graph.IDs {
				ids[id] = true
			}
		}
	}
	return ids
}

func newShapeMismatchError(training, other *dataset.Dataset) error {
	return fmt.Errorf("shapes differ: %s has %s, but %s has %s", training.Name, describeShape(training), other.Name, describeShape(other))
}

func describeShape(set *dataset.Dataset) string {
	shape := set.Shape
	switch set.Kind {
	case dataset.Graphs:
		ids := append(slices.Clone(set.Graphs[0].IDs), "", "")
		return fmt.Sprintf("graphs on %d nodes (%s, %s, ...)", len(collectNodeIDs(set)), ids[0], ids[1])
	case dataset.Series:
		return fmt.Sprintf("series of %d steps × %d features", shape.Steps, shape.Channels)
	case dataset.Images:
		return fmt.Sprintf("images of %d × %d × %d", shape.Height, shape.Width, max(shape.Channels, 1))
	default:
		return fmt.Sprintf("rows of %d columns", set.X.Cols())
	}
}

func checkMagnitude(ctx context.Context, set *dataset.Dataset) error {
	row, isFloat64 := set.X.StoredRows[float64]()
	if sparseRow, isSparse := set.X.StoredSparseRows[float64](); isSparse {
		row = func(i int) []float64 {
			_, values := sparseRow(i)
			return values
		}
	} else if !isFloat64 {
		return nil
	}
	magnitude := 0.0
	for i := 0; i < set.Len() && ctx.Err() == nil; i++ {
		for _, v := range row(i) {
			if math.Abs(v) > magnitude {
				magnitude = math.Abs(v)
			}
		}
	}
	if magnitude > maxMagnitude || magnitude > 0 && magnitude < minMagnitude {
		return fmt.Errorf("%s has values of up to %.3g, whose squares do not fit in a float64: rescale them", set.Name, magnitude)
	}
	return ctx.Err()
}
