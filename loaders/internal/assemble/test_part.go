package assemble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
)

// trainProgressShare is the share of the progress that a training part gets.
const trainProgressShare = 0.85

// readDatasetFiles reads the shards of a data set and of its test part.
func (l Loader) readDatasetFiles(ctx context.Context, files infer.DatasetFiles) (*dataset.Dataset, error) {
	if len(files.Test) == 0 || l.reference != nil {
		return l.readShards(ctx, files.Train)
	}
	var train, test *dataset.Dataset
	var err, trainErr, testErr error
	trainCtx := work.WithProgressRange(ctx, "", 0, trainProgressShare)
	if infer.IsIDXName(filepath.Base(files.Train[0])) && l.Options.Labels == "" && l.Options.RequestedColumn() == "" {
		// IDX files have no columns whose roles could differ, so both parts are decompressed at once.
		err = work.ParallelFor(ctx, 2, func(partCtx context.Context, _, part int) error {
			if part == 0 {
				train, trainErr = l.readPart(trainCtx, files.Train)
			} else {
				test, testErr = l.readPart(partCtx, files.Test)
			}
			return nil
		})
	} else if train, trainErr = l.readPart(trainCtx, files.Train); trainErr == nil {
		test, testErr = l.WithSchema(train).readPart(work.WithProgressRange(ctx, "", trainProgressShare, 1), files.Test)
	}
	if missing, ok := errors.AsType[*infer.MissingColumnsError](testErr); ok && len(missing.Columns) == 1 && l.Options.Label == "" && !infer.HasCertainLabel(train) {
		return l.readWithWithheldLabel(ctx, files, missing.Columns[0])
	}
	if err := cmp.Or(err, trainErr, testErr); err != nil {
		return nil, err
	}
	return WithTest(train, test)
}

// readWithWithheldLabel takes the one column that the test part lacks as the label.
func (l Loader) readWithWithheldLabel(ctx context.Context, files infer.DatasetFiles, name string) (*dataset.Dataset, error) {
	l.Options.Label = name
	d, err := l.readDatasetFiles(ctx, files)
	if err != nil {
		return nil, err
	}
	for i, decision := range d.LoadInfo.Decisions {
		if decision.Outcome == string(dataset.RoleLabel) {
			decision.Rule, decision.Evidence, decision.IsSignificant = "withheld-label", "the only column that the test part lacks", true
			d.LoadInfo.Decisions[i] = decision
		}
	}
	return d, nil
}

func (l Loader) readPart(ctx context.Context, paths []string) (*dataset.Dataset, error) {
	d, err := l.readShards(ctx, paths)
	if err == nil {
		d.Name = filepath.Base(paths[0])
	}
	return d, err
}

// WithTest returns a copy of train with test as its official test part. Both share one list of
// classes and one of groups.
func WithTest(train, test *dataset.Dataset) (*dataset.Dataset, error) {
	part, err := AlignToSchema(test, train)
	if err != nil {
		return nil, err
	}
	combined := *train
	combined.Test, part.Test = part, nil
	if infer.AreLabelsWithheld(test.Labels, train.Labels) {
		part.Labels = nil
	}
	if infer.AreGroupsRenumbered(train, part) {
		names := make([]string, len(part.Groups.Classes))
		for group, name := range part.Groups.Classes {
			names[group] = "test " + name
		}
		part.Groups = dataset.NewLabels(part.Groups.Name, names).Select(part.Groups.ClassIndices)
	}
	labels, groups := dataset.UnifyClasses(train.Labels, part.Labels), dataset.UnifyClasses(train.Groups, part.Groups)
	combined.Labels, part.Labels = labels[0], labels[1]
	combined.Groups, part.Groups = groups[0], groups[1]
	if part.Ragged != nil {
		combined.Ragged = toRagged(train)
	}
	for _, decision := range test.LoadInfo.Decisions {
		if decision.IsSignificant && !slices.Contains(train.LoadInfo.Decisions, decision) {
			decision.Subject = "test part: " + decision.Subject
			addDecisions(&combined, decision)
		}
	}
	for _, d := range test.LoadInfo.Diagnostics {
		if !train.LoadInfo.Diagnostics.Contains(d) {
			combined.LoadInfo.Diagnostics.Addf("test part: %s", d.Message)
		}
	}
	return &combined, nil
}

// AlignToSchema returns a copy of d in the shape of reference, or an error that names both shapes.
func AlignToSchema(d, reference *dataset.Dataset) (_ *dataset.Dataset, err error) {
	aligned := *d
	areSeries := d.Kind == dataset.Series && reference.Kind == dataset.Series
	if areSeries && d.Shape.Channels == reference.Shape.Channels && (d.Ragged != nil || reference.Ragged != nil) {
		aligned.Ragged, aligned.Shape = toRagged(d), reference.Shape
		if aligned.X, err = resample(aligned.Ragged, reference.Shape.Steps, reference.Shape.Channels); err != nil {
			return nil, message.InFile(d.Name, err)
		}
		mergeFeatureColumns(&aligned)
	}
	if aligned.Kind != reference.Kind || aligned.Shape != reference.Shape || aligned.X.Cols() != reference.X.Cols() {
		hint := ""
		if areSeries && d.Shape.Steps == reference.Shape.Channels && d.Shape.Channels == reference.Shape.Steps {
			hint = "; save both with their axes in the same order"
		}
		return nil, fmt.Errorf("%s holds %s, but %s holds %s%s", d.Name, describeShape(d), reference.Name, describeShape(reference), hint)
	}
	aligned.FeatureNames, aligned.IsEmbedding = reference.FeatureNames, reference.IsEmbedding
	aligned.AreImagesTransposed = reference.AreImagesTransposed
	return &aligned, nil
}
