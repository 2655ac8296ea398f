package app

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/layout"
	"elbow/loaders"
	"elbow/tui/colorscale"
	"elbow/tui/format"
	"elbow/tui/job"
)

// MapColors has the column that colors a map.
type MapColors struct {
	// Coloring is nil if there is no such column.
	Coloring *colorscale.Scale
	// FormatCell returns the value of the column for the point at index. It is nil if Coloring is.
	FormatCell func(index int) string
}

// ColorMap colors the points of space by the source column with that name. "" selects the label, or else the group.
func ColorMap(e *Executor, space *MapSpace, name string) *MapColors {
	if space == nil {
		return nil
	}
	return e.Run(job.Spec[*MapColors]{
		Key: job.NewKey(space.Key, "colors", name), Stage: "colouring",
		Run: func(context.Context, func(*MapColors)) (*MapColors, error) { return selectColors(space.Space, name) },
	}).Value
}

// ListColorColumns returns the label, the group, and the source columns that have one value in each row.
func ListColorColumns(space *layout.Space) (names []string) {
	if space.HasNodeRows {
		return nil
	}
	data := space.Dataset
	for _, labels := range []*dataset.Labels{data.Labels, data.Groups} {
		if labels != nil {
			names = append(names, labels.Name)
		}
	}
	roleNames := slices.Clone(names)
	if data.Schema != nil {
		for _, column := range data.Schema.Columns {
			if column.Type != dataset.TypeVector && column.Type != dataset.TypeEmpty && !slices.Contains(roleNames, column.Name) {
				names = append(names, column.Name)
			}
		}
	}
	return names
}

func selectColors(space *layout.Space, name string) (*MapColors, error) {
	isDefault := name == ""
	if space.HasNodeRows {
		if isDefault || name == loaders.None {
			return &MapColors{}, nil
		}
		return nil, diagnostic.ForOption(diagnostic.Color, "does not apply to the nodes of one graph, which have no columns")
	}
	data := space.Dataset.Select(space.Rows)
	for _, labels := range []*dataset.Labels{data.Labels, data.Groups} {
		if labels != nil && (isDefault || labels.Name == name) {
			return colorByLabels(labels, labels == data.Labels && space.Dataset.Labels.IsContinuous()), nil
		}
	}
	if index := data.Schema.Find(name); !isDefault && index >= 0 {
		if values := data.ColumnValues(index); values.Len() > 0 {
			return colorByValues(name, values, data.Schema.Columns[index].Type), nil
		}
	}
	if feature := slices.Index(data.FeatureNames, name); !isDefault && feature >= 0 && feature < data.X.Cols() {
		numbers := make([]float64, data.Len())
		for i := range numbers {
			data.X.RowSegment(i, feature, numbers[i:i+1])
		}
		return colorByValues(name, dataset.Values{Numbers: numbers}, dataset.TypeNumeric), nil
	}
	if isDefault || name == loaders.None {
		return &MapColors{}, nil
	}
	const maxListedNames = 8
	choices := append([]string{loaders.None}, ListColorColumns(space)...)
	if len(choices) == 1 && len(data.FeatureNames) == 0 {
		return nil, diagnostic.ForOption(diagnostic.Color, "%q is no column: %s has no named columns", name, data.Name).WithFix(diagnostic.LabelsFile, "FILE", "supplies one")
	}
	if len(choices) > maxListedNames {
		choices = append(choices[:maxListedNames], "…")
	}
	return nil, diagnostic.ForOption(diagnostic.Color, "must name a column with one value in each row, not %q: choose from %s", name, strings.Join(choices, ", "))
}

func colorByLabels(labels *dataset.Labels, isContinuous bool) *MapColors {
	if !isContinuous {
		return &MapColors{Coloring: colorscale.NewClasses(labels.Name, labels.Classes, labels.ClassIndices), FormatCell: labels.Text}
	}
	numbers := make([]float64, len(labels.ClassIndices))
	for i, class := range labels.ClassIndices {
		numbers[i] = math.NaN()
		if class != dataset.Unlabeled {
			numbers[i] = labels.Values[class]
		}
	}
	return &MapColors{Coloring: colorscale.NewRamp(labels.Name, numbers, formatRampLimit), FormatCell: labels.Text}
}

func colorByValues(name string, values dataset.Values, columnType dataset.ColumnType) *MapColors {
	formatCell := func(index int) string { return values.Format(index, columnType) }
	hasNumbers := slices.ContainsFunc(values.Numbers, func(number float64) bool { return !math.IsNaN(number) })
	switch {
	case columnType == dataset.TypeDatetime && hasNumbers:
		return &MapColors{Coloring: colorscale.NewRamp(name, values.Numbers, dataset.FormatDatetime), FormatCell: formatCell}
	case columnType == dataset.TypeNumeric && hasNumbers:
		return &MapColors{Coloring: colorscale.NewRamp(name, values.Numbers, formatRampLimit), FormatCell: formatCell}
	}
	texts := make([]string, values.Len())
	for i := range texts {
		texts[i] = formatCell(i)
	}
	return colorByLabels(dataset.NewDeclaredLabels(name, texts, dataset.TypeCategorical), false)
}

func formatRampLimit(value float64) string {
	const significantDigits, maxYear = 4, 9999
	if value == math.Trunc(value) && math.Abs(value) <= maxYear { // a year takes no thousands separator
		return strconv.Itoa(int(value))
	}
	return format.Number(value, significantDigits)
}
