package pane

import (
	"elbow/analysis/dataset"
	"elbow/tui/format"
	"elbow/tui/sample"
)

// BindColumnOffset returns the binding that advances *offset, a sample.Neighborhood.Offset, if data has
// anything to scroll.
func BindColumnOffset(data *dataset.Dataset, offset *int) []Binding {
	if sample.AdvanceOffset(data, 0) == 0 {
		return nil
	}
	description := format.SelectText(data.Kind == dataset.Series, "next channel", "more columns")
	return []Binding{BindKey("f", description, func() { *offset = sample.AdvanceOffset(data, *offset) })}
}
