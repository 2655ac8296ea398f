package columns

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics/internal/dependence"
	"elbow/analysis/work"
)

// Reader converts data sets to tables with the columns of the real set.
type Reader struct {
	sources []source
	steps   int
}

// source says where to find one column.
type source struct {
	name string
	kind Kind
	// categories are those of the real set.
	categories []string
	// feature is the index within a step of Dataset.X that has the values, or noFeature.
	feature int
	// schemaColumn is set for a column that is matched by name.
	schemaColumn *dataset.Column
	isLabel      bool
}

const noFeature = -1

// MaxColumns limits the memory of the results. A wider data set contributes evenly spaced columns.
const MaxColumns = 1 << 15

// NewReader lists the columns of training that have a distribution to compare: its features or
// channels, its label, and the dates, numbers and categories that are not features. The labels
// of all sets must have the same classes. hasContinuousLabel makes the label Numeric.
func NewReader(training *dataset.Dataset, hasContinuousLabel bool) *Reader {
	r := &Reader{steps: 1}
	switch {
	case training.Kind == dataset.Series && training.Shape.Steps > 0:
		r.steps = training.Shape.Steps
		for channel, name := range training.ListChannelNames() {
			r.sources = append(r.sources, source{name: name, kind: Numeric, feature: channel})
		}
	case training.Schema == nil || training.Kind != dataset.Table:
		r.addFeatures(training, 0, training.X.Cols())
	default:
		for i := range training.Schema.Columns {
			r.addSchemaColumn(training, i)
		}
	}
	if labels := training.Labels; labels != nil {
		label := source{name: labels.Name, kind: Categorical, categories: labels.Classes, feature: noFeature, isLabel: true}
		if label.name == "" {
			label.name = "label"
		}
		if hasContinuousLabel {
			label.kind = Numeric
		}
		r.sources = append(r.sources, label)
	}
	r.sources = selectEvenlySpaced(r.sources, MaxColumns)
	return r
}

// ColumnCount returns the number of columns in each table.
func (r *Reader) ColumnCount() int { return len(r.sources) }

func (r *Reader) addFeatures(training *dataset.Dataset, first, count int) {
	for feature := first; feature < first+count; feature++ {
		r.sources = append(r.sources, source{name: training.FeatureName(feature), kind: Numeric, feature: feature})
	}
}

func (r *Reader) addSchemaColumn(training *dataset.Dataset, index int) {
	column := &training.Schema.Columns[index]
	if column.Role != dataset.RoleFeature && (column.Role != dataset.RoleIgnored || isIgnoredByRule(training, column.Name, userRule, metadataRule)) {
		return
	}
	s := source{name: column.Name, kind: Numeric, feature: noFeature, schemaColumn: column}
	switch column.Type {
	case dataset.TypeVector:
		r.addFeatures(training, column.FirstFeature, column.FeatureCount)
		return
	case dataset.TypeNumeric:
		if column.FeatureCount == 1 {
			s.feature = column.FirstFeature
		}
	case dataset.TypeDatetime:
		s.kind = Datetime
	case dataset.TypeBoolean, dataset.TypeCategorical:
		s.kind = Categorical
		s.categories = readCategorical(training.ColumnValues(index), column.Type, nil).Categories
	default:
		return
	}
	r.sources = append(r.sources, s)
}

// IsExcluded reports whether the user excluded the named column of set from all analyses.
// The names of the loader's rules that keep a column out of the comparison.
const userRule, metadataRule = "flag", "metadata-name"

// IsIgnoredByUser reports whether the user excluded the named column of set from all analyses.
func IsIgnoredByUser(set *dataset.Dataset, name string) bool {
	return isIgnoredByRule(set, name, userRule)
}

func isIgnoredByRule(set *dataset.Dataset, name string, rules ...string) bool {
	return slices.ContainsFunc(set.LoadInfo.Decisions, func(decision dataset.Decision) bool {
		return decision.Subject == name && decision.Outcome == string(dataset.RoleIgnored) && slices.Contains(rules, decision.Rule)
	})
}

// Read returns the columns of set, whose features are those of the real set. structure may be nil.
func (r *Reader) Read(ctx context.Context, set *dataset.Dataset, structure *dependence.Structure) (*Table, error) {
	table := &Table{Columns: make([]Column, len(r.sources)), RowCount: set.Len(), Steps: r.steps, Structure: structure}
	numbersByFeature := make([][]float64, set.X.Cols()/r.steps)
	for i, s := range r.sources {
		column := &table.Columns[i]
		switch {
		case s.isLabel:
			*column = r.readLabel(set.Labels, s.kind)
		case s.feature != noFeature:
			column.Numbers = make([]float64, set.Len()*r.steps)
			numbersByFeature[s.feature] = column.Numbers
		default:
			*column = s.readSchemaColumn(set)
		}
		column.Name, column.Kind = s.name, s.kind
	}
	x := set.X.Scaled(nil)
	values := make([]float64, x.Cols())
	return table, work.SerialFor(ctx, set.Len(), func(row int) {
		x.Row(row, values)
		for feature, numbers := range numbersByFeature {
			for step := 0; step < r.steps && numbers != nil; step++ {
				numbers[row*r.steps+step] = values[step*len(numbersByFeature)+feature]
			}
		}
	})
}

func (r *Reader) readLabel(labels *dataset.Labels, kind Kind) Column {
	column := Column{IsLabel: true}
	hasLabel := func(class int32) bool { return class != dataset.Unlabeled }
	if labels == nil || kind == Numeric && labels.Values == nil || !slices.ContainsFunc(labels.ClassIndices, hasLabel) {
		return column
	}
	for _, class := range labels.ClassIndices {
		for range r.steps {
			switch {
			case kind == Categorical:
				column.Codes = append(column.Codes, class)
			case hasLabel(class):
				column.Numbers = append(column.Numbers, labels.Values[class])
			default:
				column.Numbers = append(column.Numbers, math.NaN())
			}
		}
	}
	column.Categories = labels.Classes
	return column
}

// readSchemaColumn returns an empty Column if set has no column that matches s.
func (s source) readSchemaColumn(set *dataset.Dataset) Column {
	index := set.Schema.Find(s.name)
	if index < 0 {
		return Column{}
	}
	values := set.ColumnValues(index)
	switch {
	case values.Len() != set.Len():
		return Column{}
	case s.kind == Categorical:
		return readCategorical(values, s.schemaColumn.Type, s.categories)
	case values.Numbers == nil:
		return Column{Numbers: slices.Repeat([]float64{math.NaN()}, set.Len())}
	}
	numbers := slices.Clone(values.Numbers)
	for i, number := range numbers {
		if math.IsInf(number, 0) {
			numbers[i] = math.NaN()
		}
	}
	return Column{Numbers: numbers}
}

// readCategorical encodes values with knownCategories, extended by the categories that it lacks.
func readCategorical(values dataset.Values, columnType dataset.ColumnType, knownCategories []string) Column {
	column := Column{Codes: make([]int32, values.Len()), Categories: slices.Clip(knownCategories)}
	codeByCategory := make(map[string]int32, len(knownCategories))
	for code, category := range knownCategories {
		codeByCategory[category] = int32(code)
	}
	if columnType == dataset.TypeBoolean && values.Numbers != nil {
		values.Codes = nil // "yes" and "True" are one category
	}
	for row := range column.Codes {
		if values.IsMissing(row) {
			column.Codes[row] = dataset.MissingCode
			continue
		}
		category := values.Format(row, columnType)
		code, found := codeByCategory[category]
		if !found {
			code = int32(len(column.Categories))
			codeByCategory[category] = code
			column.Categories = append(column.Categories, category)
		}
		column.Codes[row] = code
	}
	return column
}
