package data

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/pane"
	"elbow/tui/report"
	"elbow/tui/sample"
)

// samplesView shows every sample of the open data set and of its test part.
type samplesView struct {
	*state
	content       *export.Content
	showsTestPart bool
	// cursor is the selected row of a table, and the first sample shown of other kinds.
	cursor       int
	columnOffset int
}

func (*samplesView) Name() string { return "samples" }

func (*samplesView) Description() string {
	return "The samples as they were read, before any encoding, filling or scaling. Rows are counted from 0 in the file. " +
		"Columns that no analysis uses are dimmed."
}

func (v *samplesView) getDisplayed() *dataset.Dataset {
	if v.showsTestPart && v.input.Test != nil {
		return v.input.Test
	}
	return v.input.Dataset
}

func (v *samplesView) Sync(executor *app.Executor) {
	_, v.content = v.summarizeColumns(executor)
	if v.input != nil {
		v.cursor = pane.ClampIndex(v.cursor, v.getDisplayed().Len())
		v.columnOffset = pane.ClampIndex(v.columnOffset, sample.ScrollWidth(v.getDisplayed()))
	}
}

func (v *samplesView) Page() pane.Page {
	if v.input == nil {
		return v.buildPendingPage()
	}
	data := v.getDisplayed()
	headline := report.DatasetHeadline(data)
	bindings := []pane.Binding{pane.BindVertical("rows", pane.CursorMover(&v.cursor, data.Len()))}
	if scrollWidth := sample.ScrollWidth(data); scrollWidth > 1 {
		bindings = append(bindings, pane.BindHorizontal("columns", pane.CursorMover(&v.columnOffset, scrollWidth)))
	}
	if data.Kind == dataset.Table && v.columnOffset > 0 {
		headline = append(headline, chart.Text{chart.Muted("‹ " + format.CountWithNoun(v.columnOffset, "column"))})
	}
	bindings = append(bindings, pane.BindKey("g", "go to row", func() {
		v.session.Prompt = &pane.Prompt{Label: "row", OnSubmit: func(text string) error { return v.selectSourceRow(data, text) }}
	}))
	if v.input.Test != nil {
		bindings = append(bindings, pane.BindKey("t", format.SelectText(v.showsTestPart, "training part", "test part"), func() { v.showsTestPart = !v.showsTestPart }))
	}
	return pane.Page{Main: chart.VStack{headline, chart.Text{}, drawSamples(data, &v.cursor, v.columnOffset)}, Bindings: bindings, Content: v.content}
}

// selectSourceRow moves the cursor to the sample of data whose source row is text.
func (v *samplesView) selectSourceRow(data *dataset.Dataset, text string) error {
	sourceRow, err := strconv.Atoi(strings.NewReplacer("#", "", "row", "", ",", "", " ", "").Replace(text))
	if err != nil {
		return errors.New("expected a row number")
	}
	for i := range data.Len() {
		if data.SourceRow(i) == sourceRow {
			v.cursor = i
			return nil
		}
	}
	return fmt.Errorf("row %d is not in the data set", sourceRow)
}

// drawSamples shows a table of all samples of data, or for other kinds enough samples from
// *cursor to fill a screen. cursor is nil for a preview.
func drawSamples(data *dataset.Dataset, cursor *int, columnOffset int) chart.Widget {
	const maxImages, maxSeries = 70, 3
	formatCaption := newCaptionFormatter(data)
	getSample := func(row int) sample.Sample {
		return sample.Sample{Dataset: data, Row: row, Caption: chart.Muted(formatCaption(row))}
	}
	if data.Kind == dataset.Table && data.Len() > 0 {
		table := sample.NewTable(data.Len(), getSample, columnOffset)
		table.Cursor = cursor
		return table
	}
	start, count := 0, maxImages
	if cursor != nil {
		start = *cursor
	}
	if data.Kind == dataset.Series {
		count = maxSeries
	}
	var samples []sample.Sample
	for row := start; row < min(start+count, data.Len()); row++ {
		samples = append(samples, getSample(row))
	}
	return sample.NewWidget(samples, columnOffset)
}

// newCaptionFormatter captions a sample with its name and its label. A table row has its source
// row instead of its name, and its label only if that column may be off screen.
func newCaptionFormatter(data *dataset.Dataset) func(row int) string {
	const maxNameWidth, maxColumnsOnScreen = 20, 8
	formatName := func(row int) string { return sample.RowName(data, row) }
	labels := data.Labels
	switch {
	case data.Kind == dataset.Graphs:
		trimAffixes := format.NewAffixTrimmer(data.Len(), formatName)
		formatName = func(row int) string { return trimAffixes(sample.RowName(data, row)) }
	case data.Kind == dataset.Table && len(data.Schema.Names(dataset.RoleID)) > 0:
		formatName = func(row int) string { return sample.FormatRow(data.SourceRow(row)) }
	}
	if data.Kind == dataset.Table && data.Schema != nil {
		// A vector column spans many table columns.
		for _, column := range data.Schema.Columns[:min(len(data.Schema.Columns), maxColumnsOnScreen)] {
			if column.Type == dataset.TypeVector {
				break
			}
			if column.Role == dataset.RoleLabel {
				labels = nil
			}
		}
	}
	return func(row int) string {
		return format.Join(chart.TruncateMiddle(formatName(row), maxNameWidth), labels.Text(row))
	}
}
