package data

import (
	"cmp"
	"path/filepath"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
	"elbow/tui/sample"
)

// maxPreviewBytes is the size of the largest file that is loaded when the cursor is on it.
const maxPreviewBytes = 32 << 20

// browserView lists the data sets, with a preview of the selected one.
type browserView struct {
	*state
	list    entryList
	scanErr error

	// preview is the selected data set, or nil if it is not loaded.
	preview          *app.Input
	isPreviewLoading bool
	previewErr       error
	// requestsArrays makes the next Sync, which creates the views of the opened entry, go to its arrays.
	requestsArrays bool
}

func (*browserView) Name() string { return "data sets" }

func (*browserView) Description() string {
	return "The data sets found under the directory, then the demos. Open one, then go to Scree, KNN or Metrics. " +
		"Marked sets are drawn beside it in Scree, and are its synthetic candidates in Metrics."
}

// syncList runs for every view, because the scan also finds the candidates of the open data set.
func (v *browserView) syncList(executor *app.Executor) {
	scan := executor.Detach()
	v.list.setScanned(app.Discover(scan, v.list.directory), v.session.Path())
	v.scanErr = scan.Err()
	if entry := v.list.getSelected(); entry != nil && entry.Path == v.session.Path() {
		v.session.DiscoveredCandidates = entry.Candidates
	}
}

func (v *browserView) Sync(executor *app.Executor) {
	loading := executor.Detach()
	v.preview = nil
	if entry := v.list.getSelected(); entry != nil && v.shouldPreview(entry) {
		v.preview = app.Load(loading, entry.Path, new(v.session.CopySettings(entry.Path)))
	}
	v.isPreviewLoading = !loading.IsComplete()
	v.previewErr = loading.Err()
}

func (v *browserView) shouldPreview(entry *loaders.Entry) bool {
	isOpen := entry.Path == v.session.Path() && !v.isSavedResult
	return !entry.Saved && entry.Advice == nil && (isOpen || entry.Format != "" && entry.Bytes <= maxPreviewBytes)
}

func (v *browserView) Page() pane.Page {
	// A shorter list leaves room below it, where the preview has the full width.
	const minSideBySideWidth, minSideBySideRows, minPreviewWidth, maxTableWidth = 160, 14, 100, 72
	table, preview := v.buildTable(), v.buildPreview()
	body := chart.Adaptive(func(width int) chart.Widget {
		if width >= minSideBySideWidth && table.RowCount >= minSideBySideRows {
			return chart.HSplit{Left: table, Right: preview, LeftWidth: min(maxTableWidth, width-minPreviewWidth)}
		}
		return chart.VSplit{Top: table, Bottom: preview}
	})
	entries := slices.Clone(v.list.visible)
	return pane.Page{
		Main:     chart.VStack{v.buildHeadline(), body},
		Bindings: v.buildBindings(),
		Content: &export.Content{Title: "Data sets under " + v.list.directory, Table: func() export.Table {
			return export.Table{Columns: []string{"path", "kind", "format", "shape", "bytes"}, RowCount: len(entries), Row: func(i int) []any {
				entry := entries[i]
				return []any{entry.Path, string(entry.Kind), entry.Format, formatEntryShape(entry), int(entry.Bytes)}
			}}
		}},
	}
}

func (v *browserView) buildHeadline() chart.TruncatedText {
	supportedCount := 0
	for i := range v.list.scanned {
		if v.list.scanned[i].Advice == nil {
			supportedCount++
		}
	}
	line := chart.TruncatedText{chart.Strong(format.CountWithNoun(supportedCount, "data set")), chart.Plain(" under " + v.list.directory)}
	if v.list.filter != "" {
		line = append(line, chart.Warn("   "+format.Count(len(v.list.visible))+" match "+v.list.filter))
	}
	if v.scanErr != nil {
		line = append(line, chart.Warn("   scan stopped: "+option.FormatError(v.scanErr)))
	}
	return line
}

func (v *browserView) buildTable() chart.Table {
	return chart.Table{
		Columns: []chart.Column{
			{Title: "name", AlignLeft: true, Shrinkable: true}, {Title: "kind", AlignLeft: true}, {Title: "shape", AlignLeft: true}, {Title: "size"}, {AlignLeft: true},
		},
		RowCount: len(v.list.visible), Cursor: &v.list.cursor,
		Row: func(i int) []chart.Span {
			entry := v.list.visible[i]
			return []chart.Span{
				chart.Plain(v.shortenPath(entry.Path)),
				chart.Muted(describeEntryKind(entry)),
				chart.Plain(formatEntryShape(entry)),
				chart.Muted(format.SelectText(entry.Bytes > 0, format.Bytes(entry.Bytes), "")),
				v.describeUsage(entry.Path),
			}
		},
	}
}

// shortenPath returns path relative to the scanned directory, if it is inside that directory.
func (v *browserView) shortenPath(path string) string {
	relative, err := filepath.Rel(v.list.directory, path)
	if err != nil || relative == "." || !filepath.IsLocal(relative) {
		return path
	}
	return relative
}

func describeEntryKind(entry *loaders.Entry) string {
	switch {
	case entry.Saved:
		return "results"
	case entry.Advice != nil:
		return entry.Format
	}
	return string(entry.Kind)
}

func formatEntryShape(entry *loaders.Entry) string {
	switch {
	case entry.Advice != nil:
		return "not supported"
	case !slices.ContainsFunc(entry.Shape, func(length int) bool { return length > 0 }):
		return ""
	case entry.Kind == dataset.Graphs && entry.Shape[0] > 0:
		return format.CountWithNoun(entry.Shape[0], "graph")
	case entry.Kind == dataset.Table && len(entry.Shape) == 2 && entry.Shape[0] == 0:
		return format.CountWithNoun(entry.Shape[1], "column")
	}
	return sample.FormatAxes(entry.Shape...)
}

// describeUsage shows whether path is open, marked or the holdout. The texts are padded, so
// that the column keeps its width.
func (v *browserView) describeUsage(path string) chart.Span {
	switch {
	case path == v.session.Path():
		return chart.Accent("● open  ")
	case slices.Contains(v.session.MarkedPaths, path):
		return chart.Warn("+ marked")
	case v.session.Path() != "" && path == v.session.Settings().Holdout:
		return chart.Warn("t holdout")
	}
	return chart.Plain("        ")
}

func (v *browserView) buildPreview() chart.Widget {
	entry := v.list.getSelected()
	if entry == nil {
		return chart.Text{chart.Muted("Nothing matches. Press esc to clear the filter.")}
	}
	panel := chart.VStack{chart.Heading(v.shortenPath(entry.Path))}
	switch {
	case entry.Saved:
		return append(panel, chart.Text{chart.Muted("Saved results of elbow scree. Press enter to see them.")})
	case entry.Advice != nil:
		return append(panel, chart.Text{chart.Plain(option.FormatError(entry.Advice))})
	case v.previewErr != nil:
		return append(panel, pane.ErrorMessage(v.previewErr))
	case entry.Arrays != nil:
		summary := format.Join(entry.Format, format.CountWithNoun(len(entry.Arrays), "array"), "press enter to choose one")
		return append(panel, chart.TruncatedText{chart.Muted(summary)}, buildArrayTable(entry.Arrays, "default"))
	case v.preview != nil:
		data := v.preview.Dataset
		return append(panel,
			chart.TruncatedText{chart.Muted(cmp.Or(entry.Description, format.Join(sample.FormatShape(data), data.LoadInfo.Format)))},
			chart.TruncatedText{chart.Muted("label: " + report.DescribeLabel(data))},
			drawSamples(data, nil, 0))
	case v.isPreviewLoading:
		return append(panel, chart.Text{chart.Muted("Reading…")})
	}
	return append(panel, chart.Text{chart.Muted(format.Join(entry.Format, "press enter to read it"))})
}

func (v *browserView) buildBindings() []pane.Binding {
	bindings := []pane.Binding{pane.BindVertical("choose", pane.CursorMover(&v.list.cursor, len(v.list.visible)))}
	if entry := v.list.getSelected(); entry != nil {
		bindings = append(bindings,
			pane.BindKey("enter", "open", func() { v.showEntry(entry) }),
			pane.BindKey("space", "mark", func() { v.toggleMark(entry.Path) }))
		if v.session.Path() != "" && entry.Path != v.session.Path() {
			bindings = append(bindings, pane.BindKey("t", "holdout", func() { v.toggleHoldout(entry.Path) }))
		}
	}
	if v.list.filter != "" {
		bindings = append(bindings, pane.BindKey("esc", "clear filter", func() { v.list.setFilter("") }))
	}
	return append(bindings,
		pane.BindKey("/", "filter", func() {
			v.session.Prompt = &pane.Prompt{Label: "filter", InitialText: v.list.filter, OnChange: v.list.setFilter, OnSubmit: func(string) error { return nil }}
		}),
		pane.BindKey("g", "directory", func() {
			v.session.Prompt = &pane.Prompt{Label: "directory", OnSubmit: func(directory string) error {
				v.list.setDirectory(filepath.Clean(pane.ExpandHome(directory)))
				return nil
			}}
		}),
		pane.BindKey("backspace", "parent directory", func() { v.list.setDirectory(filepath.Join(v.list.directory, "..")) }).HideFromFooter(),
		pane.BindKey("u", "unmark all", func() { v.session.MarkedPaths = nil }).HideFromFooter(),
	)
}

// openSelected clears the filter first if it matches nothing.
func (v *browserView) openSelected() {
	if v.list.getSelected() == nil {
		v.list.setFilter("")
	}
	entry := v.list.getSelected()
	v.session.SetPath(entry.Path)
	v.session.DiscoveredCandidates = entry.Candidates
}

// showEntry opens the selected entry and goes to the first view of its content.
func (v *browserView) showEntry(entry *loaders.Entry) {
	v.openSelected()
	if entry.Saved {
		v.session.Tab = pane.Scree
	} else {
		v.views.Select(columnsViewName)
		v.requestsArrays = entry.Arrays != nil
	}
}

func (v *browserView) toggleMark(path string) {
	if index := slices.Index(v.session.MarkedPaths, path); index >= 0 {
		v.session.MarkedPaths = slices.Delete(v.session.MarkedPaths, index, index+1)
	} else {
		v.session.MarkedPaths = append(v.session.MarkedPaths, path)
	}
}

// toggleHoldout sets or clears path as the holdout in Metrics and the test set in KNN.
func (v *browserView) toggleHoldout(path string) {
	settings := v.session.Settings()
	if settings.Holdout == path {
		path = ""
	}
	settings.Holdout, settings.Test = path, path
}
