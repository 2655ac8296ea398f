// Package dataset defines the in-memory representation that loaders produce and analyses read.
// A Dataset is immutable after loading, so it is safe for concurrent use.
package dataset

import "strconv"

// Kind is the type of a sample.
type Kind string

// The kinds of sample.
const (
	Table  Kind = "table"
	Images Kind = "images"
	Series Kind = "series"
	Graphs Kind = "graphs"
)

// Shape holds the dimensions of the sample in one Matrix row. Images are [Height, Width, Channels]
// and series are [Steps, Channels], in row-major order.
type Shape struct {
	Height, Width int
	Steps         int
	Channels      int
}

// Dataset holds samples of one Kind, with their labels and metadata.
type Dataset struct {
	Name string
	Kind Kind

	// X has one row for each sample. It is empty if Kind is Graphs.
	X     Matrix
	Shape Shape
	// FeatureNames names the columns of X. It is nil if the file has no column names.
	FeatureNames []string
	// IsEmbedding marks a table of embeddings, whose columns share one unit.
	IsEmbedding bool
	// DeclaredMetric names the distance that the file declares for its vectors, or is empty.
	DeclaredMetric string
	// HasCommonUnit marks features that an analysis derived in one unit. No loader sets it.
	HasCommonUnit bool
	// IsSingleCell marks a cell × gene matrix from a single-cell container, such as h5ad or 10x.
	IsSingleCell bool
	// Ragged holds variable-length series at their original lengths, each as [step, channel].
	// X then holds them resampled to the maximum length.
	Ragged [][]float64
	Graphs []*Graph
	// IsSinglePopulation marks graphs that are not clustered by node count, such as molecules.
	IsSinglePopulation bool

	// AreImagesTransposed says that each image is stored column by column, which affects only drawing.
	AreImagesTransposed bool
	// Recording is set for series that were assembled from a table with a row for each time step.
	// It is that table, and its features are the channels.
	Recording *Dataset

	Labels   *Labels // nil without labels
	Groups   *Labels // nil without groups
	RowNames []string
	// Windows is set when the samples are windows cut from longer recordings.
	Windows *WindowLayout

	// Schema lists the source columns. It is nil for generated data that has none.
	Schema *Schema
	// SourceRows has each sample's data row in the file, from 0. Nil means 0, 1, 2 and so on.
	SourceRows []int32
	// storedRows has each sample's index in Column.Stored. Nil means 0, 1, 2 and so on.
	storedRows []int32

	// Test is the official test split, with the same columns and the same Labels.Classes.
	Test *Dataset

	LoadInfo LoadInfo
}

// Len returns the number of samples.
func (d *Dataset) Len() int {
	if d.Kind == Graphs {
		return len(d.Graphs)
	}
	return d.X.Rows()
}

// Select returns a view of the samples at rows, in that order, with a nil Test.
func (d *Dataset) Select(rows []int32) *Dataset {
	if rows == nil {
		rows = []int32{} // a nil index slice would mean all rows
	}
	view := *d
	if d.Kind != Graphs {
		view.X = d.X.Select(rows)
	}
	view.Ragged = Gather(d.Ragged, rows)
	view.Graphs = Gather(d.Graphs, rows)
	view.RowNames = Gather(d.RowNames, rows)
	view.Labels = d.Labels.Select(rows)
	view.Groups = d.Groups.Select(rows)
	view.Windows = d.Windows.Select(rows)
	view.SourceRows = composeIndices(d.SourceRows, rows)
	view.storedRows = composeIndices(d.storedRows, rows)
	view.Test = nil
	return &view
}

// SourceRow returns the data row of sample i in the source file, counted from 0.
func (d *Dataset) SourceRow(i int) int { return resolveIndex(d.SourceRows, i) }

// FeatureName returns the name of column j of X, or its position if it has no name.
func (d *Dataset) FeatureName(j int) string {
	if j < len(d.FeatureNames) && d.FeatureNames[j] != "" {
		return d.FeatureNames[j]
	}
	return "column " + strconv.Itoa(j)
}

// SizeBytes estimates the memory of the samples, including Test.
func (d *Dataset) SizeBytes() int {
	const bytesPerValue, bytesPerEdge, bytesPerNode = 8, 12, 24
	size := d.X.SizeBytes() + d.Schema.SizeBytes()
	for _, series := range d.Ragged {
		size += bytesPerValue * len(series)
	}
	for _, graph := range d.Graphs {
		size += bytesPerEdge*len(graph.Targets) + bytesPerNode*graph.NodeCount()
	}
	if d.Test != nil {
		size += d.Test.SizeBytes()
	}
	return size
}
