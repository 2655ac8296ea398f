package layout

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/spectrum"
	"elbow/analysis/work"
)

const (
	// MinRowCount is the smallest row count at which a layout can fail to preserve distances.
	MinRowCount = 4
	// maxSampleRows limits the rows of a layout. maxDTWSampleRows applies to DTW, which has no index.
	maxSampleRows, maxDTWSampleRows = 100_000, 2000
	// nodeDims is the number of dimensions of the spectral embedding that represents the nodes of one graph.
	nodeDims = 16
)

// SpaceOptions configures NewSpace. The zero value selects the defaults.
type SpaceOptions struct {
	preprocess.Config
	Adjacency dataset.AdjacencyOptions
	Metric    neighbors.Metric
	Seed      uint64
	// MinComponentCount is the number of principal components that layouts will need, if it exceeds 2.
	MinComponentCount int
	// MaxRows replaces the default limit on the rows of a layout if it is positive.
	MaxRows int
}

// Space holds the preprocessed rows that are laid out, and their distance. It is safe for concurrent use.
type Space struct {
	// Dataset is the input. Its test part is not laid out.
	Dataset *dataset.Dataset
	// HasNodeRows reports that Dataset is one graph, and that the rows are its nodes.
	HasNodeRows bool
	// Rows has the index in Dataset of each row of the layout, in ascending order. It is a seeded
	// sample if it is shorter than TotalRowCount.
	Rows          []int32
	TotalRowCount int
	// ComponentCount is the largest valid value in Options.Components, if MinComponentCount is at least that.
	ComponentCount int
	Metric         neighbors.Metric
	Preprocessing  preprocess.Summary
	Seed           uint64

	// allPoints has TotalRowCount rows, and points those of Rows.
	allPoints, points neighbors.Points
	// pca is nil if HasNodeRows is set: the columns of a spectral embedding are its components.
	pca *spectrum.PCA

	indexMutex sync.Mutex
	index      *neighbors.Index
}

// NewSpace preprocesses the rows of data, fits their principal components, and samples them if they
// are too many. A graph of a population is represented by its adjacency matrix.
func NewSpace(ctx context.Context, data *dataset.Dataset, options SpaceOptions) (*Space, error) {
	s := &Space{Dataset: data, HasNodeRows: len(data.Graphs) == 1, TotalRowCount: data.Len(), Seed: options.Seed}
	if s.HasNodeRows {
		s.TotalRowCount = data.Graphs[0].NodeCount()
	}
	if s.TotalRowCount < MinRowCount {
		return nil, diagnostic.New("a map needs at least %d rows, but there are %d", MinRowCount, s.TotalRowCount)
	}
	if err := options.Validate(data.Kind); err != nil {
		return nil, err
	}
	if err := s.selectMetric(options); err != nil {
		return nil, err
	}
	if err := s.buildFeatures(work.WithProgressRange(ctx, "preparing", 0, 0.2), options); err != nil {
		return nil, err
	}
	maxRows := maxSampleRows
	if s.Metric == neighbors.DTW {
		maxRows = maxDTWSampleRows
		s.allPoints.Channels, s.allPoints.Ragged = data.Shape.Channels, data.Ragged
	}
	s.Rows = s.sampleRows(s.TotalRowCount, cmp.Or(options.MaxRows, maxRows), "map rows")
	s.points = s.allPoints
	if s.IsSampled() {
		s.points = s.allPoints.Select(s.Rows)
	}
	return s, s.fitComponents(work.WithProgressRange(ctx, "decomposing", 0.2, 1), options.MinComponentCount)
}

// Len returns the number of rows of a layout.
func (s *Space) Len() int { return len(s.Rows) }

// IsSampled reports whether a layout omits some rows.
func (s *Space) IsSampled() bool { return s.Len() < s.TotalRowCount }

// SizeBytes estimates the memory of s, with that of its search index.
func (s *Space) SizeBytes() int { return s.allPoints.X.SizeBytes() }

func (s *Space) selectMetric(options SpaceOptions) error {
	isRagged := s.Dataset.Ragged != nil
	changesColumns := options.TopFeatures > 0 || isRagged && (options.Transform.IsExplicit() || options.Scale == preprocess.ScaleStandard)
	s.Metric = cmp.Or(options.Metric, knn.SelectDefaultMetric(s.Dataset))
	if options.Metric == "" && isRagged && !changesColumns {
		s.Metric = neighbors.DTW
	}
	switch {
	case s.Metric != neighbors.DTW:
		return nil
	case s.Dataset.Kind != dataset.Series:
		return diagnostic.ForOption(diagnostic.Metric, "dtw applies only to series").WithFix(diagnostic.Kind, "series", "reads each row as one")
	case changesColumns:
		return diagnostic.ForOption(diagnostic.Metric, "dtw compares whole series, which cannot be preprocessed by column").WithFix(diagnostic.Metric, "euclidean", "")
	}
	return nil
}

func (s *Space) buildFeatures(ctx context.Context, options SpaceOptions) (err error) {
	data := s.Dataset
	switch {
	case s.HasNodeRows:
		s.allPoints.X, err = spectrum.EmbedGraph(ctx, data.Graphs[0].Transform(options.Adjacency), max(nodeDims, options.MinComponentCount))
	case data.Kind == dataset.Graphs:
		if err := checkSingleAtlas(data); err != nil {
			return err
		}
		s.allPoints.X, err = dataset.BuildAdjacencyMatrix(ctx, data.Graphs, options.Adjacency)
	default:
		var pipeline *preprocess.Pipeline
		if pipeline, s.Preprocessing, err = preprocess.Fit(ctx, data, options.Config); err != nil {
			return err
		}
		s.allPoints.X, err = pipeline.Apply(ctx, data.X)
	}
	return err
}

// checkSingleAtlas returns an error if the nodes of the graphs of data denote different things.
func checkSingleAtlas(data *dataset.Dataset) error {
	nodeCounts := dataset.ListNodeCounts(data.Graphs)
	if atlasCount := len(dataset.ClusterByNodeCount(nodeCounts)); atlasCount > 1 && !data.IsSinglePopulation {
		return diagnostic.New("the graphs come from %d atlases, of %d to %d nodes, and a map shows one",
			atlasCount, slices.Min(nodeCounts), slices.Max(nodeCounts)).WithFix(diagnostic.Nodes, "N", "")
	}
	return nil
}

// sampleRows returns a seeded sample of at most maxCount of the indices [0, rowCount), in ascending order.
func (s *Space) sampleRows(rowCount, maxCount int, purpose string) []int32 {
	return work.SampleIndices(work.NewRandom(s.Seed, purpose), rowCount, maxCount)
}
