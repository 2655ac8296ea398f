package assemble

import (
	"context"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
)

// applyDeclaration gives d what the container declares about the array of its samples.
func (l Loader) applyDeclaration(ctx context.Context, d *unshapedDataset, declared array.Declaration) error {
	ctx = work.WithoutProgress(ctx)
	d.IsSingleCell, d.DeclaredMetric = declared.IsSingleCell, declared.Metric
	if declared.Metric != "" {
		addDecisions(d.Dataset, dataset.Decision{Subject: "metric", Outcome: declared.Metric, Rule: "declared", Evidence: "the file declares it", Flag: "--metric"})
	}
	if declared.FeatureNames != nil {
		if err := l.readFeatureNames(ctx, d, declared.FeatureNames); err != nil {
			return fmt.Errorf("feature names: %w", err)
		}
	}
	if declared.ReadAnnotations == nil {
		return nil
	}
	annotations, err := declared.ReadAnnotations(ctx, d.selection)
	if err != nil {
		return err
	}
	return l.attachAnnotations(ctx, d, annotations)
}

// readFeatureNames fails if the reference has other names, since columns are matched by position.
func (l Loader) readFeatureNames(ctx context.Context, d *unshapedDataset, names *array.Array) (err error) {
	if names.RowCount() != d.X.Cols() {
		return fmt.Errorf("found %d for %d columns", names.RowCount(), d.X.Cols())
	}
	if d.FeatureNames, err = names.ReadTexts(ctx); err != nil || l.reference == nil || len(l.reference.FeatureNames) != len(d.FeatureNames) {
		return err
	}
	for j, expected := range l.reference.FeatureNames {
		if d.FeatureNames[j] != expected {
			return fmt.Errorf("column %d is %s here and %s in %s; save both with the same features in the same order",
				j, message.Quote(d.FeatureNames[j]), message.Quote(expected), l.reference.Name)
		}
	}
	return nil
}

// attachAnnotations adds the columns of annotations to the schema of d, and infers the label and
// the group among them.
func (l Loader) attachAnnotations(ctx context.Context, d *unshapedDataset, annotations *frame.Table) (err error) {
	opt := l.alignLabelOption(annotations)
	opt.Array = ""
	if opt.Labels != "" {
		opt.Label = config.None // it names a column of the label file
	}
	if (opt.Labels != "" || l.reference != nil) && opt.Group != "" && config.FindName(annotations.Names(), opt.Group) < 0 {
		opt.Group = config.None
	}
	if d.table, err = infer.NewTable(ctx, annotations, opt); err != nil {
		return err
	}
	if err := d.table.InferAnnotationRoles(ctx); err != nil {
		return err
	}
	features := d.Schema.Columns
	if err := describeTable(ctx, d.Dataset, d.table); err != nil {
		return err
	}
	d.LoadInfo.Ignored = d.Schema.Names(dataset.RoleID, dataset.RoleIgnored)
	d.Schema.Columns = slices.Concat(features, d.Schema.Columns)
	return nil
}
