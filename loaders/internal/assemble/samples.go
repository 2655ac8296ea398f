package assemble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/infer"
)

// unshapedDataset is a data set whose samples are still flat rows with unchecked values.
type unshapedDataset struct {
	*dataset.Dataset
	selection frame.Selection
	// table is set if the samples come from one.
	table *infer.Table
	// axes is the shape of one row of an array with three or more axes.
	axes    []int
	isUint8 bool
}

// buildDataset turns the content of a file into a data set.
func (l Loader) buildDataset(ctx context.Context, parsed *parsedFile) (d *dataset.Dataset, err error) {
	if !parsed.IsGrid {
		l.labelFileHeader = l.Options.Header
	}
	var graph *dataset.Graph
	if l.isTransposed(parsed) {
		err = l.transpose(parsed)
	} else if !l.Options.HasRecordings() {
		l.moveGraphAxisFirst(ctx, parsed)
		graph, err = l.toGraph(ctx, parsed, false)
	}
	switch {
	case parsed.Graph != nil && graph == nil:
		err = cmp.Or(err, errors.New("--steps and --sequence do not apply: the file is a graph"))
	case err != nil:
	case graph != nil:
		d, err = l.buildSingleGraph(ctx, parsed, graph)
	case len(parsed.Arrays) > 1 || len(parsed.Arrays) == 1 && l.needsArrayRoles(parsed.Arrays[0]):
		d, err = l.buildFromArchive(ctx, parsed)
	default:
		d, err = l.buildSamples(ctx, parsed)
	}
	if err == nil {
		err = l.checkOptionsApply(parsed, d)
	}
	if err != nil {
		return nil, err
	}
	// The decisions of the format came first.
	later := frame.Log{Decisions: d.LoadInfo.Decisions, Diagnostics: d.LoadInfo.Diagnostics}
	d.LoadInfo.Format, d.LoadInfo.Decisions, d.LoadInfo.Diagnostics = parsed.Format, parsed.Decisions, parsed.Diagnostics
	addLog(d, later)
	return d, nil
}

// needsArrayRoles reports whether the only array of a file has a declaration or a flag to resolve.
func (l Loader) needsArrayRoles(a *array.Array) bool {
	isMisnamed := a.Name != "" && l.Options.Array != "" && l.reference == nil && infer.Archive{a}.FindPath(l.Options.Array) == nil && !a.IsRecord()
	return isMisnamed || a.Declared.IsSamples || a.Declared.ReadAnnotations != nil
}

// buildSamples builds a data set from a table, a sparse matrix or one array, with its label file.
func (l Loader) buildSamples(ctx context.Context, parsed *parsedFile) (*dataset.Dataset, error) {
	if len(parsed.Arrays) == 1 {
		parsed.Arrays = []*array.Array{infer.OrientArray(parsed.Arrays[0], 0, &parsed.Log)}
	}
	if l.reference != nil && l.reference.Recording != nil && (parsed.Table != nil || len(parsed.Arrays) > 0 && len(parsed.Arrays[0].Shape) < 3) {
		l.reference = l.reference.Recording // the rows of this file are time steps too
	}
	if err := l.convertArrayToTable(ctx, parsed); err != nil {
		return nil, err
	}
	labels, err := l.findLabelFile(ctx, parsed)
	if err != nil {
		return nil, err
	}
	d, err := l.readSamples(ctx, parsed, labels)
	if err != nil {
		return nil, err
	}
	if labels != nil {
		if err := labels.attach(d); err != nil {
			return nil, err
		}
	}
	if err := l.attachGroupFile(ctx, d, parsed.paths); err != nil {
		return nil, err
	}
	return l.finish(ctx, d, parsed)
}

// convertArrayToTable reads an array as a table if its columns have names, or if the options
// give them roles.
func (l Loader) convertArrayToTable(ctx context.Context, parsed *parsedFile) (err error) {
	if len(parsed.Arrays) == 0 {
		if parsed.Table == nil && parsed.Sparse == nil {
			return errors.New("the file has no arrays")
		}
		return nil
	}
	a := parsed.Arrays[0]
	_, positionErr := strconv.Atoi(l.Options.RequestedColumn())
	hasColumnOptions := positionErr == nil && l.Options.Labels == "" || len(l.Options.IgnoredNames()) > 0
	if l.reference != nil {
		hasColumnOptions = hasColumnOptions && l.reference.FeatureNames != nil && a.RowWidth() != l.reference.X.Cols()
	}
	if a.IsRecord() || len(a.Shape) == 2 && (hasColumnOptions || !a.IsNumeric()) {
		parsed.Table, err = a.ReadTable(ctx, l.Options)
		parsed.Arrays = nil
	}
	return err
}

func (l Loader) readSamples(ctx context.Context, parsed *parsedFile, labels *labelFile) (d *unshapedDataset, err error) {
	if parsed.Table != nil {
		return l.readTableSamples(ctx, parsed, labels)
	}
	if name := l.Options.RequestedColumn(); name != "" && labels == nil && l.reference == nil {
		return nil, fmt.Errorf("it has no column or array %s; specify a label file with --labels", name)
	}
	if parsed.Sparse == nil {
		return l.readArraySamples(ctx, parsed, parsed.Arrays[0])
	}
	d = &unshapedDataset{Dataset: &dataset.Dataset{}, selection: l.sampleFileRows(parsed.Sparse.Rows)}
	d.X, err = parsed.Sparse.ToMatrix(d.selection.SourceRows)
	d.Schema = newVectorSchema("", d.X.Cols())
	return d, err
}

func (l Loader) readArraySamples(ctx context.Context, parsed *parsedFile, a *array.Array) (d *unshapedDataset, err error) {
	d = &unshapedDataset{Dataset: &dataset.Dataset{}, selection: l.sampleFileRows(a.RowCount()), isUint8: a.IsUint8()}
	if len(a.Shape) > 2 {
		d.axes = a.Shape[1:]
	}
	d.IsEmbedding = parsed.IsEmbedding || a.Declared.IsEmbedding || infer.IsEmbeddingName(parsed.name) || infer.IsEmbeddingName(a.Name)
	d.Schema = newVectorSchema(a.Name, a.RowWidth())
	readMatrix := a.MapMatrix
	if l.onBatch != nil {
		readMatrix = a.ReadMatrix // the pages of a mapping would stay resident after their batch
	}
	d.X, err = readMatrix(ctx, d.selection.SourceRows)
	d.selection = l.offsetSelection(d.selection)
	if err == nil && a.IsReversed && len(a.Shape) > 2 {
		d.X, err = transposeSamples(ctx, d.X, a.Shape[1]) // reversing the axes has transposed each matrix
	}
	return d, err
}

func (l Loader) readTableSamples(ctx context.Context, parsed *parsedFile, labels *labelFile) (*unshapedDataset, error) {
	opt := l.Options
	// A table that might be transposed has been read whole.
	if rowCount := parsed.Table.RowCount(); opt.MaxRows > 0 && rowCount > opt.MaxRows && !opt.HasRecordings() {
		parsed.Table.KeepRows(l.sampleFileRows(rowCount).SourceRows)
	}
	if column := l.selectImageColumn(parsed); column != nil {
		return l.readImageSamples(ctx, parsed, column)
	}
	if decision, found := infer.FindLeadingTotal(parsed.Table); found {
		parsed.Decide(decision)
		parsed.Table.KeepRows(dataset.IndexRange(1, parsed.Table.RowCount()))
	}
	if labels != nil && (labels.hasRequestedLabel || opt.Label == "" && !infer.HasNamedLabel(parsed.Table)) {
		opt.Label = config.None
	}
	if labels != nil && labels.hasRequestedGroup {
		opt.Group = config.None
	}
	isUCRTable := opt.Label == "" && (opt.Kind == "" || opt.Kind == dataset.Series) && infer.IsUCRTable(parsed.name, parsed.Table)
	if isUCRTable {
		parsed.Table.Columns[0].Declared.Role = dataset.RoleLabel
		opt.Ignore = cmp.Or(opt.Ignore, config.None)
	}
	table, err := infer.NewTable(ctx, parsed.Table, opt)
	if err != nil {
		return nil, err
	}
	d, err := l.buildFromTable(ctx, table)
	if err != nil {
		return nil, err
	}
	if isUCRTable || opt.Kind == "" && infer.IsUCRARFF(parsed.name, parsed.Table, d.FeatureNames) {
		d.Kind, d.FeatureNames = dataset.Series, nil
	}
	return &unshapedDataset{Dataset: d, selection: table.Selection, table: table}, nil
}
