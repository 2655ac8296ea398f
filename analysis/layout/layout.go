// Package layout assigns each row a point in the plane: by UMAP (McInnes, Healy and Melville 2018),
// or on two principal components. It also measures how many nearest neighbors a layout preserves.
package layout

import (
	"cmp"
	"context"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/work"
)

// Method identifies a layout algorithm.
type Method string

// The methods. The zero value means UMAP.
const (
	UMAP Method = "umap"
	PCA  Method = "pca"
)

// The defaults of Options, which are those of umap-learn.
const (
	DefaultNeighborCount = 15
	DefaultMinDistance   = 0.1
)

// Point is a position in the plane.
type Point = [2]float64

// OptionalFloat is a number whose zero value is distinct from an explicit 0.
type OptionalFloat struct {
	Value float64
	IsSet bool
}

// Options configures Space.ComputeLayout. The zero value selects the defaults.
type Options struct {
	Method Method
	// NeighborCount is the number of other rows that attract each row in UMAP.
	NeighborCount int
	// MinDistance is the distance, from 0 to 1, below which UMAP stops attracting neighbors.
	MinDistance OptionalFloat
	// Components are the principal components on the x and y axes of PCA, counted from 1.
	Components [2]int
}

// Validate returns an error if an option is set that does not apply to o.Method.
func (o Options) Validate() error {
	switch {
	case o.Method == PCA && o.NeighborCount > 0:
		return diagnostic.ForOption(diagnostic.Neighbors, "applies only to the umap method, not to pca")
	case o.Method == PCA && o.MinDistance.IsSet:
		return diagnostic.ForOption(diagnostic.MinDistance, "applies only to the umap method, not to pca")
	case o.Method != PCA && o.Components != [2]int{}:
		return diagnostic.ForOption(diagnostic.Components, "applies only to the pca method").WithFix(diagnostic.Method, string(PCA), "")
	}
	return nil
}

// WithoutInapplicable returns o without the options that Validate rejects.
func (o Options) WithoutInapplicable() Options {
	if o.Method == PCA {
		return Options{Method: PCA, Components: o.Components}
	}
	o.Components = [2]int{}
	return o
}

// GetComponents returns o.Components, or the first two if it is not set.
func (o Options) GetComponents() [2]int { return cmp.Or(o.Components, [2]int{1, 2}) }

// Stage is the state of a Layout that is published before it is final.
type Stage int

// The stages of UMAP, in order.
const (
	// Initialized has the first two principal components.
	Initialized Stage = iota
	Optimizing
	Final
)

// Layout has a point for each row of its Space.
type Layout struct {
	Space *Space
	// Options has no zero field among those that apply to its Method.
	Options Options
	Stage   Stage
	Points  []Point
	// VarianceShares has the share of the total variance on each axis. It is 0 unless the axes are
	// principal components of samples.
	VarianceShares [2]float64
	// Recall is set once Stage is Final.
	Recall Recall
}

// SizeBytes estimates the memory of l, without its Space.
func (l *Layout) SizeBytes() int {
	const bytesPerPoint = 16
	return bytesPerPoint * len(l.Points)
}

// Observer receives the intermediate states of a layout. It calls getSnapshot, before it returns,
// only for those that it needs.
type Observer func(getSnapshot func() *Layout)

// ComputeLayout lays out the rows of s. observe may be nil. The result is independent of the thread count.
func (s *Space) ComputeLayout(ctx context.Context, options Options, observe Observer) (*Layout, error) {
	options, err := s.resolveOptions(options)
	if err != nil {
		return nil, err
	}
	if observe == nil {
		observe = func(func() *Layout) {}
	}
	initial := Layout{Space: s, Options: options}
	if initial.Points, err = s.project(work.WithoutProgress(ctx), s.points.X, options.GetComponents()); err != nil {
		return nil, err
	}
	initial.VarianceShares = s.getVarianceShares(options.GetComponents())
	observe(func() *Layout { return new(initial) })

	result := initial
	var exactGraph *neighborGraph
	if options.Method == UMAP {
		if exactGraph, err = result.runUMAP(work.WithProgressRange(ctx, "", 0, 0.9), observe); err != nil {
			return nil, err
		}
	}
	result.Stage = Final
	result.Recall, err = s.measureRecall(work.WithProgressRange(ctx, "checking neighbours", 0.9, 1), result.Points, exactGraph)
	return &result, err
}

// resolveOptions validates options, and replaces its zero fields by their defaults.
func (s *Space) resolveOptions(options Options) (Options, error) {
	if err := options.Validate(); err != nil {
		return options, err
	}
	if last := max(options.Components[0], options.Components[1]); last > s.ComponentCount {
		return options, diagnostic.ForOption(diagnostic.Components, "must be at most %d for %s, not %d", s.ComponentCount, s.Dataset.Name, last)
	}
	if options.NeighborCount >= s.Len() {
		return options, diagnostic.ForOption(diagnostic.Neighbors, "must be less than the %d rows of the map, not %d", s.Len(), options.NeighborCount)
	}
	if options.Method == PCA {
		options.Components = options.GetComponents()
		return options, nil
	}
	options.Method = UMAP
	options.NeighborCount = cmp.Or(options.NeighborCount, limitNeighborCount(DefaultNeighborCount, s.Len()))
	options.MinDistance = cmp.Or(options.MinDistance, OptionalFloat{DefaultMinDistance, true})
	return options, nil
}

// limitNeighborCount limits neighborCount to half of the other rows, so that neighbors are nearer than most rows.
func limitNeighborCount(neighborCount, rowCount int) int { return min(neighborCount, (rowCount-1)/2) }

// runUMAP replaces the principal components in l.Points by their UMAP layout. It returns the
// neighbor graph if that is exact, and otherwise nil.
func (l *Layout) runUMAP(ctx context.Context, observe Observer) (*neighborGraph, error) {
	graph, err := l.Space.buildNeighborGraph(work.WithProgressRange(ctx, "finding neighbours", 0, 0.5), l.Options.NeighborCount)
	if err != nil {
		return nil, err
	}
	l.Stage, l.VarianceShares = Optimizing, [2]float64{}
	ctx = work.WithProgressRange(ctx, "laying out", 0.5, 1)
	weights, err := computeMemberships(ctx, graph)
	if err != nil {
		return nil, err
	}
	weights = symmetrize(weights)
	random := work.NewRandom(l.Space.Seed, "map layout")
	initial, err := initializePositions(ctx, weights, l.Points, random)
	if err != nil {
		return nil, err
	}
	optimizer := newOptimizer(weights, initial, l.Options.MinDistance.Value, random)
	err = optimizer.run(ctx, func() {
		observe(func() *Layout {
			snapshot := *l
			snapshot.Points = toPoints(optimizer.positions)
			return &snapshot
		})
	})
	l.Points = toPoints(optimizer.positions)
	if graph.isApproximate {
		return nil, err
	}
	return graph, err
}

// ToMatrix returns points as a matrix of two columns.
func ToMatrix(points []Point) dataset.Matrix {
	values := make([]float64, 0, 2*len(points))
	for _, point := range points {
		values = append(values, point[:]...)
	}
	return dataset.NewMatrix(len(points), 2, values)
}
