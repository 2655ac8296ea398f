package assemble

import (
	"context"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/infer"
)

// buildFromArchive builds a data set, and its test part, from the arrays of a container.
func (l Loader) buildFromArchive(ctx context.Context, parsed *parsedFile) (*dataset.Dataset, error) {
	archive, opt := infer.Archive(parsed.Arrays), l.Options
	// The options name arrays of the reference, which this file need not have.
	for _, name := range []*string{&opt.Array, &opt.Label, &opt.Group} {
		if l.reference != nil && *name != config.None && archive.FindPath(*name) == nil {
			*name = ""
		}
	}
	roles, err := infer.AssignArrayRoles(archive, opt)
	if err != nil {
		return nil, err
	}
	var train *dataset.Dataset
	if roles.Samples.IsRecord() {
		parsed.Arrays, parsed.UsesArray = []*array.Array{roles.Samples}, true
		l.Options.Array = ""
		train, err = l.buildSamples(ctx, parsed)
	} else {
		train, err = l.buildArchivePart(work.WithProgressRange(ctx, "", 0, trainProgressShare), parsed, roles)
	}
	if err != nil {
		return nil, err
	}
	describeArchive(train, archive, roles)
	if roles.TestSamples == nil {
		return train, nil
	}
	testRoles := &infer.ArrayRoles{Samples: roles.TestSamples, Labels: roles.TestLabels, FeatureNames: roles.FeatureNames}
	test, err := l.WithSchema(train).buildArchivePart(work.WithProgressRange(ctx, "", trainProgressShare, 1), parsed, testRoles)
	if err != nil {
		return nil, err
	}
	train.Name, test.Name = roles.Samples.Name, roles.TestSamples.Name
	return WithTest(train, test)
}

// describeArchive records the arrays and their roles in the LoadInfo of d.
func describeArchive(d *dataset.Dataset, archive infer.Archive, roles *infer.ArrayRoles) {
	addLog(d, roles.Log)
	d.LoadInfo.Arrays = archive.List(roles.Samples)
	if roles.Samples.IsRecord() || roles.Samples.Declared.ReadAnnotations != nil {
		return // the fields are columns
	}
	d.LoadInfo.FieldNames, d.LoadInfo.LabelChoices = archive.Names(), roles.LabelChoices
	used := []*array.Array{roles.Samples, roles.Labels, roles.Groups, roles.TestSamples, roles.TestLabels}
	for _, a := range archive {
		if !slices.ContainsFunc(used, func(other *array.Array) bool { return other != nil && other.Name == a.Name }) {
			d.LoadInfo.Ignored = append(d.LoadInfo.Ignored, a.Name)
		}
	}
}

func (l Loader) buildArchivePart(ctx context.Context, parsed *parsedFile, roles *infer.ArrayRoles) (*dataset.Dataset, error) {
	d, err := l.readArraySamples(ctx, parsed, roles.Samples)
	if err != nil {
		return nil, fmt.Errorf("array %s: %w", roles.Samples.Name, err)
	}
	if err := l.applyDeclaration(ctx, d, roles.Samples.Declared); err != nil {
		return nil, err
	}
	if names := roles.FeatureNames; names != nil && names.RowCount() == d.X.Cols() && d.axes == nil {
		if d.FeatureNames, err = names.ReadTexts(ctx); err == nil { // unreadable names are omitted
			d.Schema = newNumericSchema(d.FeatureNames)
		}
	}
	labels := &labelFile{}
	if l.Options.Labels != "" {
		labels, err = l.readLabelFiles(ctx, []string{l.Options.Labels}, roles.Samples.RowCount())
	} else if labels.labels, err = readLabelArray(ctx, roles.Labels); err == nil {
		labels.groups, err = readLabelArray(ctx, roles.Groups)
	}
	if err == nil {
		err = labels.attach(d)
	}
	if err != nil {
		return nil, err
	}
	return l.finish(ctx, d, parsed)
}

func readLabelArray(ctx context.Context, a *array.Array) (*dataset.Labels, error) {
	if a == nil {
		return nil, nil
	}
	labels, err := a.ReadLabels(work.WithoutProgress(ctx), a.Name)
	if err != nil {
		return nil, fmt.Errorf("array %s: %w", a.Name, err)
	}
	return labels, nil
}
