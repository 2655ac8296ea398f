package data

import (
	"slices"

	"elbow/analysis/dataset"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/pane"
	"elbow/tui/report"
	"elbow/tui/sample"
)

const arraysViewName = "arrays"

// arraysView lists the arrays of a container and opens one as the samples.
type arraysView struct {
	*state
	cursor int
	// isCursorSet reports that the cursor has been moved to the selected array.
	isCursorSet bool
	content     *export.Content
}

func (*arraysView) Name() string { return arraysViewName }

func (*arraysView) Description() string {
	return "The arrays of the file that can be the samples, with their shapes. Opening one sets --array, so y copies it."
}

func (v *arraysView) Sync(executor *app.Executor) {
	_, v.content = v.summarizeColumns(executor)
	if !v.isCursorSet {
		v.isCursorSet = true
		v.cursor = slices.IndexFunc(v.arrays, func(array dataset.ArrayInfo) bool { return array.IsSelected })
	}
	v.cursor = pane.ClampIndex(v.cursor, len(v.arrays))
}

func (v *arraysView) Page() pane.Page {
	table := buildArrayTable(v.arrays, format.SelectText(v.input != nil, "● open", ""))
	table.Cursor = &v.cursor
	main := chart.VStack{chart.TruncatedText{chart.Strong(format.CountWithNoun(len(v.arrays), "array")), chart.Plain(" in " + v.session.Path())}}
	switch {
	case v.loadErr != nil:
		main = append(main, pane.ErrorMessage(v.loadErr), table)
	case v.input == nil:
		main = append(main, chart.Text{chart.Muted("Reading…")}, table)
	default:
		data := v.input.Dataset
		preview := chart.VStack{chart.Text{}, chart.Heading("Samples"), drawSamples(data, nil, 0)}
		summary := chart.TruncatedText{chart.Muted(format.Join(sample.FormatShape(data), "label: "+report.DescribeLabel(data)))}
		main = append(main, summary, table, chart.Filler(preview))
	}
	return pane.Page{Main: main, Content: v.content, Bindings: []pane.Binding{
		pane.BindVertical("choose", pane.CursorMover(&v.cursor, len(v.arrays))),
		pane.BindKey("enter", "open", v.openSelected),
	}}
}

// openSelected leaves the options unchanged if the array under the cursor is already the samples.
func (v *arraysView) openSelected() {
	options, array := &v.session.Settings().Read, v.arrays[v.cursor]
	if !array.IsSelected || v.input == nil && options.Array != "" {
		options.Array = array.Name
	}
	v.views.Select(columnsViewName)
}

// buildArrayTable shows selectedText beside the array that holds the samples.
func buildArrayTable(arrays []dataset.ArrayInfo, selectedText string) chart.Table {
	return chart.Table{
		Columns:  []chart.Column{{Title: "array", AlignLeft: true, Shrinkable: true}, {Title: "shape", AlignLeft: true}, {AlignLeft: true}},
		RowCount: len(arrays),
		Row: func(i int) []chart.Span {
			array := arrays[i]
			return []chart.Span{chart.Plain(array.Name), chart.Plain(sample.FormatAxes(array.Shape...)), chart.Accent(format.SelectText(array.IsSelected, selectedText, ""))}
		},
	}
}
