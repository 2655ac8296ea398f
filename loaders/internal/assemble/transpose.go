package assemble

import (
	"errors"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/infer"
)

// mayTranspose reports whether the options ask to transpose a two-dimensional input. For flat
// images, features-first means that the channels come first.
func (l Loader) mayTranspose() bool {
	isFeaturesFirst := l.Options.Layout == config.FeaturesFirst && l.Options.Kind != dataset.Images && (l.reference == nil || l.reference.Kind == dataset.Table)
	return l.Options.Transpose || isFeaturesFirst
}

// isTransposed reports whether the samples of parsed are in its columns.
func (l Loader) isTransposed(parsed *parsedFile) bool {
	hasMoreAxes := len(parsed.Arrays) > 0 && len(infer.Archive(parsed.Arrays).Largest().Shape) > 2
	return l.Options.Transpose || l.mayTranspose() && !parsed.UsesLayout && !hasMoreAxes
}

// transpose exchanges the rows and the columns of parsed.
func (l Loader) transpose(parsed *parsedFile) error {
	isTransposed := false
	switch {
	case len(parsed.paths) > 1:
		return errors.New("--transpose does not apply to shards; open one file")
	case parsed.Table != nil:
		samples, featureNames := infer.SelectSampleColumns(parsed.Table)
		if len(samples) == 0 || slices.ContainsFunc(samples, hasVectors) {
			return errors.New("--transpose does not apply: the table has no columns of single numbers")
		}
		parsed.Table, isTransposed = parsed.Table.Transpose(samples, featureNames), true
	case parsed.Sparse != nil:
		parsed.Sparse.Transpose()
		isTransposed = true
	}
	for i, a := range parsed.Arrays {
		switch {
		case a.Declared.IsSamples || a.Declared.ReadAnnotations != nil:
			return errors.New("--transpose does not apply: the format defines which axis holds the samples")
		case a.Declared.LastAxisFirst != nil:
			parsed.Arrays[i], isTransposed = infer.InvertOrientation(a), true
		case len(a.Shape) == 2 && a.IsNumeric() && (a.RowWidth() > 1 || len(parsed.Arrays) == 1):
			if reversed := a.ReverseAxes(); reversed != nil {
				parsed.Arrays[i], isTransposed = reversed, true
			}
		}
	}
	if !isTransposed {
		return errors.New("--transpose does not apply: the file is not a table or a matrix")
	}
	parsed.isTransposed = true
	return nil
}

// sampleFileRows applies Options.MaxRows to the rows of a file, unless they are time steps.
func (l Loader) sampleFileRows(rowCount int) frame.Selection {
	if l.Options.HasRecordings() {
		return frame.Selection{TotalCount: rowCount}
	}
	return frame.SampleRows(0, rowCount, l.Options)
}
