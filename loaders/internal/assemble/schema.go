package assemble

import (
	"cmp"
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/notation"
)

// newVectorSchema returns the schema of an array whose columns have no names.
func newVectorSchema(name string, width int) *dataset.Schema {
	return &dataset.Schema{Columns: []dataset.Column{{Name: cmp.Or(name, "values"), Type: dataset.TypeVector, Role: dataset.RoleFeature, FeatureCount: width}}}
}

// newNumericSchema returns the schema of an array with a name for each column.
func newNumericSchema(names []string) *dataset.Schema {
	schema := &dataset.Schema{}
	for j, name := range names {
		schema.Columns = append(schema.Columns, dataset.Column{Name: name, Type: dataset.TypeNumeric, Role: dataset.RoleFeature, FirstFeature: j, FeatureCount: 1})
	}
	return schema
}

// mergeFeatureColumns replaces the feature columns of d with one vector column, after X has been
// resampled or reordered and no longer has a column for each of them.
func mergeFeatureColumns(d *dataset.Dataset) {
	if d.Schema == nil {
		return
	}
	isFeature := func(column dataset.Column) bool { return column.Role == dataset.RoleFeature }
	name := ""
	if names := d.Schema.Names(dataset.RoleFeature); len(names) == 1 {
		name = names[0]
	}
	others := slices.DeleteFunc(slices.Clone(d.Schema.Columns), isFeature)
	d.Schema = &dataset.Schema{Columns: append(newVectorSchema(name, d.X.Cols()).Columns, others...)}
	d.FeatureNames = nil
}

// describeTable gives d the labels, the groups, the schema and the log of table. The feature
// ranges of the schema are left to the caller.
func describeTable(ctx context.Context, d *dataset.Dataset, table *infer.Table) (err error) {
	if d.Labels, err = table.ReadLabels(ctx, table.Label); err != nil {
		return err
	}
	if d.Groups, err = table.ReadLabels(ctx, table.Group); err != nil {
		return err
	}
	d.Schema = &dataset.Schema{Columns: make([]dataset.Column, len(table.Columns))}
	err = work.ParallelFor(ctx, len(table.Columns), func(ctx context.Context, _, j int) (err error) {
		c, column := table.Columns[j], &d.Schema.Columns[j]
		*column = dataset.Column{Name: c.Key, Type: c.Type, Role: cmp.Or(c.Role, dataset.RoleIgnored), Sentinels: c.Sentinels}
		switch {
		case c == table.Label:
			column.Stored = storeLabels(d.Labels, c.Type)
		case c == table.Group:
			column.Stored = storeLabels(d.Groups, c.Type)
		case c.Role != dataset.RoleFeature || c.Type == dataset.TypeCategorical:
			column.Stored, err = c.ReadValues(ctx)
		}
		return err
	})
	for j, c := range table.Columns {
		if (c.Role == dataset.RoleID || c.Role == dataset.RoleIgnored) && !c.IsPadding() {
			d.LoadInfo.Ignored = append(d.LoadInfo.Ignored, table.Key(j))
		}
	}
	d.LoadInfo.LabelChoices = table.LabelChoiceKeys()
	if columns := table.RowNameColumns(); columns != nil {
		d.RowNames = make([]string, table.RowCount())
		err = cmp.Or(err, forEachRowBlock(ctx, 0, len(d.RowNames), 1, func(from, to int) {
			for row := from; row < to; row++ {
				d.RowNames[row] = columns[0].Text(row)
			}
		}))
	}
	d.LoadInfo.FieldNames = table.Keys()
	addLog(d, table.Log)
	return err
}

// storeLabels returns labels as the stored values of a column of the given type.
func storeLabels(labels *dataset.Labels, columnType dataset.ColumnType) dataset.Values {
	values := dataset.Values{Codes: labels.ClassIndices, Dictionary: labels.Classes}
	if columnType != dataset.TypeNumeric && columnType != dataset.TypeBoolean {
		return values
	}
	classValues := make([]float64, len(labels.Classes))
	for class, text := range labels.Classes {
		classValues[class], _ = notation.ParseBool(text)
	}
	copy(classValues, labels.Values)
	values.Numbers = make([]float64, len(values.Codes))
	for row, code := range values.Codes {
		values.Numbers[row] = math.NaN()
		if code != dataset.MissingCode {
			values.Numbers[row] = classValues[code]
		}
	}
	return values
}

// attachColumn makes labels, which come from outside the samples, the label or the group of d.
// It does nothing if labels is nil. d must not be a view made by Select.
func attachColumn(d *dataset.Dataset, role dataset.Role, labels *dataset.Labels) {
	if labels == nil {
		return
	}
	if role == dataset.RoleLabel {
		d.Labels = labels
	} else {
		d.Groups = labels
	}
	d.Schema = cmp.Or(d.Schema, &dataset.Schema{})
	for j := range d.Schema.Columns {
		if d.Schema.Columns[j].Role == role {
			d.Schema.Columns[j].Role = dataset.RoleIgnored
		}
	}
	columnType := dataset.TypeCategorical
	if labels.IsContinuous() {
		columnType = dataset.TypeNumeric
	}
	d.Schema.Columns = append(d.Schema.Columns, dataset.Column{Name: labels.Name, Type: columnType, Role: role, Stored: storeLabels(labels, columnType)})
}
