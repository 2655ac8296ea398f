package tui

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"elbow/analysis/work"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
	"elbow/tui/theme"
)

// exportDialog saves the page as it was when the dialog opened.
type exportDialog struct {
	model       *Model
	datasetName string
	content     *export.Content
	// choices has an entry without a Write function for each format of content, then the
	// attachment of the page.
	choices  []report.Attachment
	cursor   int
	executor *app.Executor
}

func (m *Model) openExportDialog(page pane.Page) {
	if page.Content == nil {
		m.notice = chart.Text{chart.Warn("There is no finished result to export.")}
		return
	}
	path, _ := m.getSubject()
	datasetName, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(path), "demo:"), ".")
	d := &exportDialog{model: m, datasetName: datasetName, content: page.Content, executor: m.executor}
	descriptions := map[export.Format]string{
		export.CSV: "the numbers of this view", export.JSON: "the whole result", export.Markdown: "a Markdown table", export.SVG: "a figure",
	}
	for _, format := range export.ViewFormats() {
		d.choices = append(d.choices, report.Attachment{Name: m.getCurrentPane().Views().Current().Name(), Description: descriptions[format], Format: format})
	}
	if page.Attachment != nil {
		d.choices = append(d.choices, *page.Attachment)
	}
	m.dialog = d
}

func (d *exportDialog) suggestFileName(choice report.Attachment) string {
	words := strings.FieldsFunc(d.datasetName+" "+choice.Name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, "-") + "." + string(choice.Format)
}

func (d *exportDialog) buildPage(pane.Page) pane.Page {
	table := chart.Table{
		Columns:  []chart.Column{{Title: "file", AlignLeft: true, Shrinkable: true}, {AlignLeft: true}},
		RowCount: len(d.choices), Cursor: &d.cursor,
		Row: func(i int) []chart.Span {
			return []chart.Span{chart.Plain(d.suggestFileName(d.choices[i])), chart.Muted(d.choices[i].Description)}
		},
	}
	choice := d.choices[d.cursor]
	return pane.Page{
		Main: chart.VStack{chart.Heading("Export"), table},
		Bindings: []pane.Binding{
			pane.BindVertical("choose", pane.CursorMover(&d.cursor, len(d.choices))),
			pane.BindKey("enter", "name and save", func() {
				d.model.session.Prompt = &pane.Prompt{
					Label: "save as", InitialText: d.suggestFileName(choice),
					OnSubmit: func(path string) error { return d.saveChoice(choice, pane.ExpandHome(path)) },
				}
			}),
			d.model.bindCloseDialog("e"),
		},
	}
}

// saveChoice saves choice to path. For the content of the view, the extension of path selects the format.
func (d *exportDialog) saveChoice(choice report.Attachment, path string) error {
	allowedFormats := []export.Format{choice.Format}
	if choice.Write == nil {
		allowedFormats = export.ViewFormats()
	}
	format, err := export.DetectFormat(path, allowedFormats...)
	if err != nil {
		return err
	}
	request := saveRequest{file: export.File{Path: path, Inputs: d.model.session.ListInputPaths()}, write: choice.Write, executor: d.executor}
	if request.write == nil {
		request.write = func(_ context.Context, w io.Writer) error { return d.content.Write(w, format) }
	}
	d.model.startSave(request)
	return nil
}

type saveRequest struct {
	file  export.File
	write func(context.Context, io.Writer) error
	// executor has loaded the data that write reads.
	executor *app.Executor
}

// saveResultMsg reports that a save has ended.
type saveResultMsg struct {
	request saveRequest
	err     error
}

// startSave writes the file in a goroutine. Run waits for it, so that no temporary file remains.
func (m *Model) startSave(request saveRequest) {
	m.closeDialog()
	m.notice = chart.Text{chart.Muted("saving " + request.file.Path + "…")}
	result := make(chan tea.Msg, 1)
	m.pendingSaves.Go(func() {
		err := work.RecoverPanic(func() error {
			return request.file.Save(func(w io.Writer) error {
				return request.executor.ReadSamples(func() error { return request.write(m.ctx, w) })
			})
		})
		result <- saveResultMsg{request: request, err: err}
	})
	m.queueCommand(func() tea.Msg { return <-result })
}

func (m *Model) handleSaveResult(msg saveResultMsg) {
	switch {
	case errors.Is(msg.err, export.ErrExists):
		m.notice, m.session.Prompt = nil, nil
		m.dialog = overwriteDialog{model: m, request: msg.request}
	case msg.err != nil:
		m.notice = chart.Text{{Text: "Not saved: ", Style: theme.Error}, chart.Plain(option.FormatError(msg.err))}
	default:
		m.notice = chart.Text{{Text: "saved ", Style: theme.Success}, chart.Strong(msg.request.file.Path)}
	}
}

// overwriteDialog asks for confirmation before a file is replaced.
type overwriteDialog struct {
	model   *Model
	request saveRequest
}

func (d overwriteDialog) buildPage(pane.Page) pane.Page {
	return pane.Page{
		Main: chart.VStack{chart.Heading("Export"), chart.Text{chart.Strong(d.request.file.Path), chart.Warn(" exists. Overwrite it?")}},
		Bindings: []pane.Binding{
			pane.BindKey("y", "overwrite", func() {
				d.request.file.Overwrite = true
				d.model.startSave(d.request)
			}),
			d.model.bindCloseDialog("n"),
		},
	}
}
