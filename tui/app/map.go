package app

import (
	"context"
	"time"

	"elbow/analysis/layout"
	"elbow/tui/job"
	"elbow/tui/option"
)

const (
	// mapFrameInterval is the minimum time between the published states of a layout. Each redraws
	// most of the screen, so it bounds the bandwidth.
	mapFrameInterval = 330 * time.Millisecond
	// componentBatchSize is the number of components in one job, so that most key presses start none.
	componentBatchSize = 16
)

// MapSpace is a layout.Space with the job key that the keys of its results extend.
type MapSpace struct {
	*layout.Space
	Key job.Key
}

// PrepareMap preprocesses and samples the rows of input, without its test part.
func PrepareMap(e *Executor, input *Input, settings *option.Settings) *MapSpace {
	if input = EncodeForMetric(e, input, settings); input == nil {
		return nil
	}
	options := layout.SpaceOptions{Config: settings.Config, Adjacency: settings.Adjacency, Metric: settings.Search.Metric, Seed: settings.Seed}
	lastComponent := max(settings.Map.Components[0], settings.Map.Components[1], 1)
	options.MinComponentCount = (lastComponent + componentBatchSize - 1) / componentBatchSize * componentBatchSize
	key := job.NewKey(input.Key, "map space", options)
	return e.Run(job.Spec[*MapSpace]{
		Key: key, Stage: "preparing", SizeBytes: (*MapSpace).SizeBytes,
		Run: func(ctx context.Context, _ func(*MapSpace)) (*MapSpace, error) {
			space, err := layout.NewSpace(ctx, input.Dataset, options)
			if err != nil {
				return nil, input.wrapError(err)
			}
			return &MapSpace{Space: space, Key: key}, nil
		},
	}).Value
}

// ComputeLayout returns the latest state of the layout of space: first its principal components,
// then a few states a second.
func ComputeLayout(e *Executor, space *MapSpace, options layout.Options) *layout.Layout {
	if space == nil {
		return nil
	}
	return e.Run(job.Spec[*layout.Layout]{
		Key: job.NewKey(space.Key, "layout", options), Stage: "projecting", SizeBytes: (*layout.Layout).SizeBytes,
		Run: func(ctx context.Context, publish func(*layout.Layout)) (*layout.Layout, error) {
			var lastFrameTime time.Time
			return space.ComputeLayout(ctx, options, func(getSnapshot func() *layout.Layout) {
				if publish != nil && time.Since(lastFrameTime) >= mapFrameInterval {
					lastFrameTime = time.Now()
					publish(getSnapshot())
				}
			})
		},
	}).Value
}

// MapNeighborhood has the exact nearest neighbors of one point. All indices are those of points.
type MapNeighborhood struct {
	Index     int
	Neighbors []int32
	Distances []float64
}

// FindMapNeighbors returns the neighborhood of the point at index.
func FindMapNeighbors(e *Executor, space *MapSpace, index int) *MapNeighborhood {
	return e.Run(job.Spec[*MapNeighborhood]{
		Key: job.NewKey(space.Key, "neighbors", index), Stage: "finding neighbours",
		Run: func(ctx context.Context, _ func(*MapNeighborhood)) (*MapNeighborhood, error) {
			neighbors, distances, err := space.FindNeighbors(ctx, index)
			return &MapNeighborhood{Index: index, Neighbors: neighbors, Distances: distances}, err
		},
	}).Value
}
