package report

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/loaders"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/sample"
)

// Predictions is a model with the rows that it labels.
type Predictions struct {
	Model  *app.Model
	Source *app.PredictionSource
}

func (p Predictions) isRegression() bool { return p.Model.Tuning.GetSetup().Task == knn.Regress }

// describeSource names rowCount rows of the source.
func (p Predictions) describeSource(rowCount int) string {
	rows := format.CountWithNoun(rowCount, "row")
	switch {
	case p.Source.Kind == app.SourceTestPart:
		return rows + " of the test part"
	case p.Source.Kind == app.SourceBlankLabels:
		return rows + " with a blank label"
	case p.Source.Path == loaders.Stdin:
		return rows + " of standard input"
	}
	return rows + " of " + filepath.Base(p.Source.Path)
}

// Headline says which rows were labeled, with which settings, and how well those scored.
func (p Predictions) Headline(summary *app.PredictionSummary) chart.VStack {
	line := chart.Flow{
		{chart.Accent("Predicted " + p.describeSource(summary.RowCount))},
		{chart.Plain("from " + format.CountWithNoun(p.Model.TrainRowCount(), "labelled row"))},
	}
	if summary.NoMajorityCount > 0 {
		line = append(line, chart.Text{chart.Warn(format.Count(summary.NoMajorityCount) + " without a majority")})
	}
	headline := slices.Concat(chart.VStack{line}, TuneHeadline(p.Model.Tuning), DiagnosticList(summary.ListDiagnostics()))
	if line := DecisionLine([]*dataset.Dataset{{LoadInfo: dataset.LoadInfo{Decisions: summary.Decisions}}}); line != nil {
		headline = append(headline, line)
	}
	return headline
}

// PreviewTable has the rows of the first batch.
func (p Predictions) PreviewTable(summary *app.PredictionSummary) chart.Table {
	const significantDigits = 4
	batch, labels, isRegression := summary.FirstBatch, p.Model.Tuning.Input.Labels, p.isRegression()
	hasNames := sample.GetName(batch.Rows, 0) != ""
	columns := []chart.Column{{Title: "row"}}
	if hasNames {
		columns = append(columns, chart.Column{Title: "name", AlignLeft: true, Shrinkable: true})
	}
	columns = append(columns, chart.Column{Title: "prediction", AlignLeft: !isRegression, Shrinkable: true})
	if !isRegression {
		columns = append(columns, chart.Column{Title: "vote share"})
	}
	return chart.Table{Columns: append(columns, chart.Column{Title: "nearest distance"}), RowCount: len(batch.Estimates), Row: func(i int) []chart.Span {
		estimate := batch.Estimates[i]
		cells := []chart.Span{chart.Muted(strconv.Itoa(batch.Rows.SourceRow(i)))}
		if hasNames {
			cells = append(cells, chart.Plain(sample.GetName(batch.Rows, i)))
		}
		if isRegression {
			cells = append(cells, chart.Strong(format.Number(estimate.Value, significantDigits)))
		} else {
			share := chart.Plain(format.Percent(estimate.VoteShare, 0))
			if estimate.VoteShare <= app.MajorityShare {
				share = chart.Warn(share.Text)
			}
			cells = append(cells, chart.Strong(labels.Classes[estimate.Class]), share)
		}
		return append(cells, chart.Plain(format.Number(estimate.NearestDistance, significantDigits)))
	}}
}

// exportDistribution counts the predictions of each class, most frequent first, or has the range of a regression.
func (p Predictions) exportDistribution(summary *app.PredictionSummary) export.Table {
	if p.isRegression() {
		return export.NewTable([]string{"prediction", "value"}, [][]any{{"lowest", summary.MinValue}, {"mean", summary.MeanValue}, {"highest", summary.MaxValue}})
	}
	var rows [][]any
	for _, class := range sortPredictedClasses(summary) {
		rows = append(rows, []any{p.Model.Tuning.Input.Labels.Classes[class], summary.ClassCounts[class]})
	}
	return export.NewTable([]string{"prediction", "rows"}, rows)
}

// sortPredictedClasses returns the classes that have a prediction, most frequent first.
func sortPredictedClasses(summary *app.PredictionSummary) []int32 {
	counts := summary.ClassCounts
	classes := slices.DeleteFunc(dataset.IndexRange(0, len(counts)), func(class int32) bool { return counts[class] == 0 })
	slices.SortStableFunc(classes, func(a, b int32) int { return cmp.Compare(counts[b], counts[a]) })
	return classes
}

// DistributionTable shows how often each class is predicted, or the range of a regression.
func (p Predictions) DistributionTable(summary *app.PredictionSummary) chart.Table {
	const barWidth, significantDigits = 12, 4
	title := chart.Column{Title: "predicted", AlignLeft: true, Shrinkable: true}
	if p.isRegression() {
		names, values := []string{"lowest", "mean", "highest"}, []float64{summary.MinValue, summary.MeanValue, summary.MaxValue}
		return chart.Table{Columns: []chart.Column{title, {Title: "value"}}, RowCount: len(names), Row: func(i int) []chart.Span {
			return []chart.Span{chart.Plain(names[i]), chart.Plain(format.Number(values[i], significantDigits))}
		}}
	}
	classes := sortPredictedClasses(summary)
	return chart.Table{Columns: []chart.Column{title, {Title: "rows"}, {Title: "share"}, {AlignLeft: true}}, RowCount: len(classes), Row: func(i int) []chart.Span {
		count := summary.ClassCounts[classes[i]]
		return []chart.Span{
			chart.Plain(p.Model.Tuning.Input.Labels.Classes[classes[i]]), chart.Plain(format.Count(count)),
			chart.Plain(format.Percent(float64(count)/float64(summary.RowCount), 1)),
			chart.Accent(chart.FormatBar(float64(count)/float64(summary.ClassCounts[classes[0]]), barWidth)),
		}
	}}
}

// NewReport returns the text of elbow predict. Its Content is the distribution of the predictions.
func (p Predictions) NewReport(summary *app.PredictionSummary) Report {
	const maxRowCount = 10
	text := p.Headline(summary)
	distribution, preview := p.DistributionTable(summary), p.PreviewTable(summary)
	for _, part := range []struct {
		table      chart.Table
		totalCount int
	}{{distribution, distribution.RowCount}, {preview, summary.RowCount}} {
		part.table.RowCount = min(part.table.RowCount, maxRowCount)
		text = append(text, chart.Text{}, part.table)
		if omittedCount := part.totalCount - part.table.RowCount; omittedCount > 0 {
			text = append(text, omittedCountLine(omittedCount))
		}
	}
	return Report{Text: text, Content: p.DistributionContent(summary)}
}

// DistributionContent exports the numbers of DistributionTable.
func (p Predictions) DistributionContent(summary *app.PredictionSummary) *export.Content {
	return &export.Content{
		Title: "Predictions for " + p.describeSource(summary.RowCount),
		Table: func() export.Table { return p.exportDistribution(summary) },
	}
}
