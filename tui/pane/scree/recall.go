package scree

import (
	"cmp"
	"slices"
	"strconv"

	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
)

const recallViewName = "recall"

// recallView shows how many true neighbors each size and precision keeps, for the focused data set.
type recallView struct {
	*state
	result   *app.Recall
	executor *app.Executor
	// extraDims is the dimension count that the spectrum view asked for, or 0.
	extraDims int
	// dimCount and column are the cursor. Until hasCursor is set, it follows the suggested cell.
	dimCount, column      int
	hasCursor             bool
	isReranked, showsDims bool
	// showsTables replaces the plot by the tables, for which a short screen has no other room.
	showsTables bool
}

func (*recallView) Name() string { return recallViewName }

func (*recallView) Description() string {
	return "How small the rows can be stored. Recall is the share of each query's true nearest neighbours that a search of the smaller rows still finds. " +
		"PCA keeps the leading principal components, and truncation the first columns. Each value then takes 4 bytes (float32), 1 byte (int8) or 1 bit (binary). " +
		"Reranking fetches several times as many candidates and orders them by the full vectors, so those must still be stored. No labels are needed."
}

// hasRecall reports whether the focused data set has different rows to search. A saved result and a single graph have none.
func (s *state) hasRecall() bool {
	focused := s.getFocused()
	return focused.Dataset != nil && !focused.IsSingleGraph() && focused.Rank() > 0
}

// bindEnter binds the test of dimCount dimensions of focused: by accuracy, or without labels by recall.
func (v *spectrumView) bindEnter(focused *app.Spectrum, dimCount int) pane.Binding {
	if data := focused.Dataset; v.hasRecall() && data.Labels == nil && len(data.LoadInfo.LabelChoices) == 0 {
		return pane.BindKey("enter", "measure recall", func() { v.openRecall(dimCount) })
	}
	return pane.BindKey("enter", "try in KNN", func() { v.openInKNN(focused, dimCount) })
}

// openRecall shows the recall in dimCount dimensions.
func (s *state) openRecall(dimCount int) {
	s.recall.extraDims = dimCount
	s.recall.dimCount, s.recall.column, s.recall.hasCursor = dimCount, 0, true
	s.views.Select(recallViewName)
}

func (v *recallView) Sync(executor *app.Executor) {
	settings := v.session.Settings()
	options := settings.RecallOptions()
	options.ExtraDims = v.extraDims
	v.executor = executor
	v.result = app.MeasureRecall(executor, app.LoadWithTest(executor, v.getFocused().Path, settings), options, settings.TargetRecall)
	if v.result != nil && v.result.IsComplete && !v.hasCursor {
		cell, _ := v.result.SuggestCell(v.isReranked)
		v.dimCount, v.column = cell.Dims, slices.Index(report.ListRecallColumns(), report.RecallColumn{Method: cell.Method, Precision: cell.Precision})
	}
}

// getCursorRow returns the index of the cursor in the dimension counts of the result.
func (v *recallView) getCursorRow() int {
	index, _ := slices.BinarySearch(v.result.DimCounts, v.dimCount)
	return pane.ClampIndex(index, len(v.result.DimCounts))
}

func (v *recallView) moveCursor(row, column int) {
	v.dimCount = v.result.DimCounts[pane.ClampIndex(row, len(v.result.DimCounts))]
	v.column, v.hasCursor = pane.ClampIndex(column, len(report.ListRecallColumns())), true
}

func (v *recallView) Page() pane.Page {
	page := pane.Page{Main: chart.VStack{}}
	if v.result != nil {
		page = v.buildResultPage()
	} else if v.executor.Err() == nil {
		page = pane.NewPendingPage("Fitting the principal components of "+v.getFocused().Path, nil)
	}
	page.Command = v.session.NewInvocation(option.Recall)
	page.Command.Paths = []string{v.getFocused().Path}
	if v.result != nil && v.extraDims != 0 {
		page.Command.Settings.Recall.Dims = v.result.DimCounts
	}
	return page
}

func (v *recallView) buildResultPage() pane.Page {
	r, row, column := v.result, v.getCursorRow(), report.ListRecallColumns()[v.column]
	plotter := report.RecallPlotter{Recall: r, Method: column.Method, TopPrecision: column.Precision, IsReranked: v.isReranked, ShowsDims: v.showsDims}
	plot := plotter.Plot()
	readout := chart.Flow{{chart.Muted(format.SelectText(r.IsComplete, "PCA has fewer dimensions than this.", "…"))}}
	if cell, isKnown := r.FindCell(column.Method, r.DimCounts[row], column.Precision); isKnown {
		plot.Cursor, readout = new(plotter.Locate(cell)), report.RecallReadout(cell)
	}
	headline := report.RecallHeadline(r)
	if len(v.spectra) > 1 {
		headline = slices.Insert(headline, 0, chart.Strong(r.Input.Name+": "))
	}
	return pane.Page{
		Main: chart.VStack{
			headline, chart.Optional{Widget: report.RecallAdvice(r)}, report.RecallWarnings(r), v.buildUnusedOptionWarnings(),
			recallBody{view: v, plot: plot}, readout,
			chart.Optional{Widget: report.DiagnosticList(r.Diagnostics)},
		},
		Bindings:   v.buildBindings(row),
		Content:    report.RecallContent(r, plot),
		Attachment: report.RecallProjectionAttachment(r, r.DimCounts[row]),
	}
}

func (v *recallView) buildBindings(row int) []pane.Binding {
	return []pane.Binding{
		pane.BindVertical("dimensions", func(delta int) { v.moveCursor(row+delta, v.column) }),
		pane.BindKey("t", format.SelectText(v.showsTables, "plot", "table"), func() { v.showsTables = !v.showsTables }),
		pane.BindHorizontal("precision", func(delta int) { v.moveCursor(row, v.column+delta) }),
		pane.BindKey("a", format.SelectText(v.showsDims, "by bytes", "by dimensions"), func() { v.showsDims = !v.showsDims }),
		pane.BindKey("x", format.SelectText(v.isReranked, "no reranking", "rerank"), func() { v.isReranked = !v.isReranked }),
		pane.BindPlusMinus("target", v.stepTarget),
		v.session.BindOptionCycle("m", "metric", option.Recall, "metric"),
	}
}

// stepTarget selects the nearest suggested value of the target above the current one, or for a negative delta below it.
func (v *recallView) stepTarget(delta int) {
	choices := slices.Clone(option.Lookup(option.Recall, "target").Choices)
	if delta < 0 {
		slices.Reverse(choices)
	}
	for _, choice := range choices {
		if target, err := strconv.ParseFloat(choice, 64); err == nil && cmp.Compare(target, v.result.Target) == delta {
			v.session.Settings().TargetRecall, v.hasCursor = target, false
			return
		}
	}
}
