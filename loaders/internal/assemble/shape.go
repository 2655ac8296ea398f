package assemble

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
)

// finish determines the kind and the shape of the samples, and checks their values.
func (l Loader) finish(ctx context.Context, d *unshapedDataset, parsed *parsedFile) (*dataset.Dataset, error) {
	d.SourceRows = d.selection.SourceRows
	d.AreImagesTransposed = infer.IsEMNISTName(parsed.name)
	l.attachShardGroups(d, parsed)
	if l.Options.HasRecordings() && d.axes == nil && d.Ragged == nil {
		return l.buildSeries(ctx, d)
	}
	if maxRows := l.Options.MaxRows; maxRows > 0 && maxRows < d.selection.TotalCount {
		reportSample(d.Dataset, d.selection.RowCount(), d.selection.TotalCount)
	}
	if d.Ragged != nil {
		if kind := l.Options.Kind; kind == dataset.Images || kind == dataset.Graphs {
			return nil, newKindError(kind, "series")
		}
		if err := l.resampleSeries(d.Dataset); err != nil {
			return nil, err
		}
		d.axes, l.Options.Layout = []int{d.Shape.Steps, d.Shape.Channels}, config.StepsFirst
	}
	if parsed.hasImages && cmp.Or(l.Options.Kind, dataset.Images) == dataset.Images {
		return d.Dataset, nil // the decoder has set the shape, and every value is finite
	}
	if l.Options.Kind != "" {
		d.Kind = l.Options.Kind
	} else {
		var decisions []dataset.Decision
		d.Kind, decisions = infer.DetectKind(d.describeSamples())
		addDecisions(d.Dataset, decisions...)
	}
	var err error
	switch d.Kind {
	case dataset.Graphs:
		return l.buildGraphStack(ctx, d)
	case dataset.Series:
		err = l.shapeSeries(ctx, d)
	case dataset.Images:
		err = l.shapeImages(ctx, d)
	default:
		d.Shape, d.Ragged = dataset.Shape{}, nil
	}
	if err != nil {
		return nil, err
	}
	d.IsEmbedding = d.IsEmbedding && d.Kind == dataset.Table
	return checkValues(ctx, d.Dataset, l.Options.Missing)
}

func (d *unshapedDataset) describeSamples() infer.Samples {
	return infer.Samples{X: d.X, FeatureNames: d.FeatureNames, Axes: d.axes, IsUint8: d.isUint8, IsEmbedding: d.IsEmbedding, IsSeries: d.Kind == dataset.Series}
}

func newKindError(requested dataset.Kind, content string) error {
	return fmt.Errorf("--kind %s does not apply: the file holds %s", requested, content)
}

func reportSample(d *dataset.Dataset, keptCount, totalCount int) {
	d.LoadInfo.Diagnostics.Addf("%d of the %d samples are used (--max-rows)", keptCount, totalCount)
}

// hasReferenceShape reports whether the flat rows of d can take the shape of the reference.
func (l Loader) hasReferenceShape(d *unshapedDataset) bool {
	return d.axes == nil && l.reference != nil && l.reference.X.Cols() == d.X.Cols()
}

func (l Loader) shapeSeries(ctx context.Context, d *unshapedDataset) error {
	width := d.X.Cols()
	switch {
	case l.hasReferenceShape(d):
		d.Shape = l.reference.Shape
	case d.axes == nil && !infer.AreTimeSteps(d.FeatureNames):
		return fmt.Errorf("--kind series does not apply: the columns %s are not time steps; if each row is one, use --steps N or --sequence COLUMN", message.List(d.FeatureNames))
	case d.axes == nil:
		d.Shape = dataset.Shape{Steps: width, Channels: 1}
	case l.Options.Layout == config.FeaturesFirst:
		d.Shape = dataset.Shape{Steps: width / d.axes[0], Channels: d.axes[0]}
		if err := moveChannelsLast(ctx, d.Dataset); err != nil {
			return err
		}
	default:
		d.Shape = dataset.Shape{Steps: d.axes[0], Channels: width / d.axes[0]}
		if l.Options.Layout == "" && d.Shape.Channels > d.Shape.Steps {
			addDecisions(d.Dataset, dataset.Decision{
				Subject: "layout", Outcome: describeShape(d.Dataset), Rule: "steps-first", Evidence: "the usual order of axes", Flag: "--layout features-first", IsSignificant: true,
			})
		}
	}
	return l.trimPadding(d.Dataset)
}

func (l Loader) shapeImages(ctx context.Context, d *unshapedDataset) error {
	if l.hasReferenceShape(d) {
		d.Shape = l.reference.Shape
		return nil
	}
	shape, isChannelsFirst, err := infer.DetectImageShape(d.describeSamples(), l.Options.Layout)
	if err != nil && l.reference != nil {
		d.Kind = dataset.Table // AlignToSchema then reports both shapes
		return nil
	}
	d.Shape = shape
	if err == nil && isChannelsFirst {
		return moveChannelsLast(ctx, d.Dataset)
	}
	return err
}

// moveChannelsLast transposes each row of a newly read X, from [channel, position].
func moveChannelsLast(ctx context.Context, d *dataset.Dataset) (err error) {
	channelCount := d.Shape.Channels
	if channelCount == 1 {
		return nil
	}
	if d.X.IsSparse() {
		if d.X, err = convertToDense[float64](ctx, d.X); err != nil {
			return err
		}
	}
	mergeFeatureColumns(d)
	d.X, err = transposeSamples(ctx, d.X, channelCount)
	return err
}

// transposeSamples transposes each row of a dense x, as a matrix of height rows. It modifies x
// unless x is mapped.
func transposeSamples(ctx context.Context, x dataset.Matrix, height int) (dataset.Matrix, error) {
	if _, isUint8 := x.StoredRows[uint8](); isUint8 {
		return transposeRows[uint8](ctx, x, height)
	}
	if _, isFloat32 := x.StoredRows[float32](); isFloat32 {
		return transposeRows[float32](ctx, x, height)
	}
	return transposeRows[float64](ctx, x, height)
}

func transposeRows[T dataset.Element](ctx context.Context, x dataset.Matrix, height int) (dataset.Matrix, error) {
	transposed := x
	if x.IsMapped() {
		cells, err := allocateMatrix[T](x.Rows(), x.Cols())
		if err != nil {
			return x, err
		}
		transposed = dataset.NewMatrix(x.Rows(), x.Cols(), cells)
	}
	getDestination, isDense := transposed.StoredRows[T]()
	if !isDense {
		return x, nil
	}
	length := x.Cols() / height
	return transposed, forEachRowBlock(ctx, 0, x.Rows(), x.Cols(), func(from, to int) {
		original := make([]float64, x.Cols())
		for i := from; i < to; i++ {
			row := getDestination(i)
			for k, value := range x.Row(i, original) {
				row[k%length*height+k/length] = T(value)
			}
		}
	})
}

// describeShape describes the samples of d for a message.
func describeShape(d *dataset.Dataset) string {
	switch d.Kind {
	case dataset.Series:
		return fmt.Sprintf("series of %d steps × %s", d.Shape.Steps, message.Count(d.Shape.Channels, "feature"))
	case dataset.Images:
		return "images of " + strings.TrimSuffix(fmt.Sprintf("%d × %d × %d", d.Shape.Height, d.Shape.Width, d.Shape.Channels), " × 1")
	case dataset.Graphs:
		return "graphs"
	}
	return "rows of " + message.Count(d.X.Cols(), "feature")
}
