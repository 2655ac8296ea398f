package scree

import (
	"math"
	"strings"

	"elbow/analysis/dataset"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// loadingBatchSize is the number of components in one job. It is the length of a partial spectrum,
// so one decomposition covers that.
const loadingBatchSize = 50

// componentsView shows the loadings of the component at the cursor.
type componentsView struct {
	*state
	// featureCursor is the selected row of the feature table.
	featureCursor int
	components    *app.Components
	err           error
}

func (*componentsView) Name() string { return "components" }

func (*componentsView) Description() string {
	return "The features that load most on one principal component. Features of equal sign rise and fall together along it; " +
		"the sign of a whole component is arbitrary. A feature's share is its squared loading, and the shares sum to 100%. " +
		"A component of images is drawn as an image, and one of series as a curve for each channel."
}

func (v *componentsView) Sync(executor *app.Executor) {
	dimension := v.getCursorDimension()
	decomposition := executor.Detach()
	v.components = app.ComputeComponents(decomposition, v.getFocused(), (dimension+loadingBatchSize-1)/loadingBatchSize*loadingBatchSize)
	v.err = decomposition.Err()
	if v.components != nil && dimension <= len(v.components.Ranked) {
		v.featureCursor = pane.ClampIndex(v.featureCursor, len(v.components.Ranked[dimension-1]))
	}
}

func (v *componentsView) Page() pane.Page {
	focused, dimension := v.getFocused(), v.getCursorDimension()
	var page pane.Page
	switch {
	case v.components == nil:
		page = pane.NewPendingPage("Decomposing "+focused.Name, v.err)
	case dimension > min(focused.Rank(), len(v.components.Ranked)):
		page = pane.NewMessagePage("The samples do not vary along component " + format.Count(dimension) + ", so it has no loadings.")
	default:
		page = v.buildComponentPage(focused, dimension)
	}
	moveCursor := pane.BindHorizontal("component", func(delta int) {
		v.cursor, v.featureCursor = max(1, min(dimension+delta, focused.DisplayedCount())), 0
	})
	page.Bindings = append([]pane.Binding{moveCursor}, page.Bindings...)
	return page
}

func (v *componentsView) buildComponentPage(focused *app.Spectrum, dimension int) pane.Page {
	loadings, ranked := v.components.GetComponent(dimension-1), v.components.Ranked[dimension-1]
	getName := newFeatureNamer(focused.Dataset)
	title := "component " + format.Count(dimension)
	content := &export.Content{Title: focused.Name + ": " + title, Table: func() export.Table {
		return export.Table{Columns: []string{"feature", "loading"}, RowCount: len(loadings), Row: func(i int) []any { return []any{getName(i), loadings[i]} }}
	}}
	main := chart.VStack{buildComponentHeadline(title, ranked, getName), buildReadout(focused, dimension)}
	switch focused.Dataset.Kind {
	case dataset.Images:
		main = append(main, drawComponentImage(focused.Dataset.Shape, loadings))
		content.Figure = buildComponentHeatMap(focused.Dataset.Shape, loadings)
	case dataset.Series:
		content.Figure = buildComponentCurves(focused.Dataset, loadings)
		main = append(main, content.Figure)
	}
	return pane.Page{
		Main:     append(main, v.buildFeatureTable(ranked, getName), report.ScreeSettingsLine(focused, "")),
		Bindings: []pane.Binding{pane.BindVertical("feature", pane.CursorMover(&v.featureCursor, len(ranked)))},
		Content:  content,
	}
}

// buildComponentHeadline names the first features of ranked.
func buildComponentHeadline(title string, ranked []app.FeatureLoading, getName func(feature int) string) chart.Widget {
	const maxNames = 3
	var names []string
	for _, entry := range ranked[:min(len(ranked), maxNames)] {
		names = append(names, getName(entry.Feature))
	}
	return chart.TruncatedText{chart.Accent(title), chart.Plain(" loads most on "), chart.Strong(strings.Join(names, ", "))}
}

func (v *componentsView) buildFeatureTable(ranked []app.FeatureLoading, getName func(feature int) string) chart.Table {
	const barWidth = 24
	columns := []chart.Column{{Title: "feature", AlignLeft: true, Shrinkable: true}, {Title: "loading"}, {Title: "share"}, {AlignLeft: true}}
	return chart.Table{Columns: columns, RowCount: len(ranked), Cursor: &v.featureCursor, Row: func(i int) []chart.Span {
		loading := ranked[i].Loading
		bar := chart.Accent(chart.FormatBar(math.Abs(loading/ranked[0].Loading), barWidth))
		if loading < 0 {
			bar = chart.Muted(bar.Text)
		}
		signed := format.SelectText(loading < 0, "-", "+") + format.Fixed(math.Abs(loading), 3)
		return []chart.Span{chart.Plain(getName(ranked[i].Feature)), chart.Plain(signed), chart.Muted(format.Percent(loading*loading, 1)), bar}
	}}
}
