package knn

import (
	"slices"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/pane"
	"elbow/tui/report"
	"elbow/tui/sample"
)

const mistakesViewName = "mistakes"

// mistakesView shows each wrong prediction with its neighbors.
type mistakesView struct {
	*state
	// mistakes indexes Outcome.Predictions.
	mistakes []int
	// filterDescription is empty if mistakes is not filtered.
	filterDescription string
	columnOffset      int
}

func (*mistakesView) Name() string { return mistakesViewName }

func (*mistakesView) Description() string {
	return "Each wrong prediction beside the neighbours that voted for it, nearest first, with their labels and distances. " +
		"Press t to audit every row for wrong labels, duplicates and outliers."
}

func (v *mistakesView) Sync(executor *app.Executor) {
	v.syncSearch(executor)
	if v.outcome.Value == nil {
		return
	}
	search := v.curve.Value.Result
	v.filterMistakes(search.Task, v.outcome.Value)
	_, test := search.Datasets()
	v.mistakeIndex = pane.ClampIndex(v.mistakeIndex, len(v.mistakes))
	v.columnOffset = pane.ClampIndex(v.columnOffset, sample.ScrollWidth(test))
}

// filterMistakes applies confusionCell. A cell on the diagonal selects all mistakes of its class.
func (v *mistakesView) filterMistakes(task knn.Task, outcome *knn.Outcome) {
	v.mistakes, v.filterDescription = outcome.ErrorIndices, ""
	if !v.isFilteredByCell || task == knn.Regress {
		return
	}
	trueClass, predictedClass := v.confusionCell.Y, v.confusionCell.X
	v.filterDescription = " among the rows labelled " + outcome.Classes[trueClass].Name
	if predictedClass != trueClass {
		v.filterDescription += ", predicted as " + outcome.Classes[predictedClass].Name
	}
	v.mistakes = slices.DeleteFunc(slices.Clone(outcome.ErrorIndices), func(index int) bool {
		mistake := outcome.Predictions[index]
		return int(mistake.Truth) != trueClass || predictedClass != trueClass && int(mistake.Predicted) != predictedClass
	})
}

func (v *mistakesView) Page() pane.Page { return v.buildOutcomePage(v.buildPage) }

func (v *mistakesView) buildPage(curve *knn.Curve, outcome *knn.Outcome) pane.Page {
	search, mistakes := curve.Result, v.mistakes
	_, test := search.Datasets()
	page := pane.Page{
		Main:     chart.VStack{report.OutcomeHeadline(curve, outcome, v.curve.Value.PermutationTest)},
		Bindings: v.buildBindings(test),
		Content: &export.Content{Title: "Mistakes at k = " + strconv.Itoa(outcome.K), Table: func() export.Table {
			all := report.ExportPredictions(search, outcome)
			return export.Table{Columns: all.Columns, RowCount: len(mistakes), Row: func(i int) []any { return all.Row(mistakes[i]) }}
		}},
	}
	if len(mistakes) == 0 {
		page.Main = append(page.Main, chart.Text{}, chart.Text{chart.Plain("No mistakes" + v.filterDescription + ".")})
		return page
	}
	selected := outcome.Predictions[mistakes[v.mistakeIndex]]
	summary := chart.Text{chart.Strong(format.CountWithNoun(len(mistakes), "mistake")), chart.Plain(v.filterDescription)}
	if search.Task == knn.Regress {
		summary = chart.Text{chart.Plain("The largest errors come first")}
	}
	browser := rowBrowser{list: v.buildTable(search, outcome), description: describeMistake(search, selected), neighborhood: buildMistakeNeighborhood(search, selected)}
	browser.neighborhood.Offset = v.columnOffset
	page.Main = append(page.Main, summary, chart.Text{}, browser)
	return page
}

func (v *mistakesView) buildBindings(test *dataset.Dataset) []pane.Binding {
	bindings := []pane.Binding{v.bindK(), pane.BindVertical("mistake", pane.CursorMover(&v.mistakeIndex, len(v.mistakes)))}
	if v.filterDescription != "" {
		bindings = append(bindings,
			pane.BindKey("a", "all mistakes", func() { v.isFilteredByCell = false }),
			pane.BindKey("esc", "back", func() {
				v.isFilteredByCell = false
				v.views.Select(classesViewName)
			}))
	}
	return append(bindings, pane.BindColumnOffset(test, &v.columnOffset)...)
}

func (v *mistakesView) buildTable(search *knn.SearchResult, outcome *knn.Outcome) chart.Table {
	_, test := search.Datasets()
	getMember := func(i int) sample.Member {
		return sample.Member{Dataset: test, Row: int(outcome.Predictions[v.mistakes[i]].Row)}
	}
	columns := []chart.Column{{Title: "label", AlignLeft: true, Shrinkable: true}, {Title: "predicted", AlignLeft: true, Shrinkable: true}}
	table := sample.NewMemberTable(len(v.mistakes), getMember, columns, func(i int) []chart.Span {
		truth, predicted := report.FormatPrediction(search, outcome.Predictions[v.mistakes[i]])
		return []chart.Span{chart.Plain(truth), chart.Plain(predicted)}
	})
	table.Cursor = &v.mistakeIndex
	return table
}

// getScoredMember returns the row of prediction. It has a part only if that is not the training part.
func getScoredMember(search *knn.SearchResult, prediction knn.Prediction) sample.Member {
	train, test := search.Datasets()
	return sample.Member{Dataset: test, Row: int(prediction.Row), Part: format.SelectText(train == test, "", sample.TestPart)}
}

func describeMistake(search *knn.SearchResult, prediction knn.Prediction) chart.Text {
	truth, predicted := report.FormatPrediction(search, prediction)
	voters := format.SelectText(len(prediction.Neighbors) == 1, "nearest neighbour predicts ", format.Count(len(prediction.Neighbors))+" neighbours predict ")
	return chart.Text{
		chart.Plain(getScoredMember(search, prediction).Describe() + " is labelled "), chart.Strong(truth),
		chart.Plain(", but its " + voters), chart.Warn(predicted),
	}
}

func buildMistakeNeighborhood(search *knn.SearchResult, prediction knn.Prediction) sample.Neighborhood {
	train, test := search.Datasets()
	neighborhood := sample.Neighborhood{Subject: getScoredMember(search, prediction), HighlightsOtherLabels: search.Task != knn.Regress}
	for i, row := range prediction.Neighbors {
		neighborhood.Neighbors = append(neighborhood.Neighbors, sample.Member{
			Dataset: train, Row: int(row), Part: format.SelectText(train == test, "", sample.TrainingPart), Distance: prediction.Distances[i],
		})
	}
	return neighborhood
}
