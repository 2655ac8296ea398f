package pane

import (
	"context"
	"errors"

	"elbow/analysis/work"
	"elbow/loaders"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/option"
	"elbow/tui/report"
	"elbow/tui/theme"
)

// Page is the content of a view and the actions that apply to it.
type Page struct {
	// Main starts with the headline.
	Main chart.VStack
	// Side is drawn beside Main on a wide terminal.
	Side chart.Widget
	// NarrowMain, if set, replaces Main on a terminal that is too narrow for Side.
	NarrowMain chart.VStack
	// MainWidth, if positive, is the maximum width of Main when Side is drawn.
	MainWidth int
	// MinMainWidth is the width of Main below which Side is left out.
	MinMainWidth int
	Bindings     []Binding
	// ScrollOffset points to the offset of the page's chart.Viewport, if it has one. The explorer
	// binds the vertical keys to it.
	ScrollOffset *int
	// OnWheel, if set, handles the vertical mouse wheel instead of the arrow keys. delta is 1 for up and -1 for down.
	OnWheel func(delta int)

	// Command reproduces the page, and determines the options in the options dialog.
	Command option.Invocation
	// InitialOption is the name of the option that the options dialog selects when it opens.
	InitialOption string

	// Content is what the export dialog saves. It is nil until the result is complete.
	Content *export.Content
	// Attachment is an additional choice in the export dialog, or nil.
	Attachment *report.Attachment
}

// WithStatus returns p with the error of executor below it. While a step of executor is
// incomplete, the page has nothing to export.
func (p Page) WithStatus(executor *app.Executor) Page {
	p.Main = append(p.Main, ErrorMessage(executor.Err()))
	if !executor.IsComplete() {
		p.Content, p.Attachment = nil, nil
	}
	return p
}

// NewMessagePage returns a page that shows only text.
func NewMessagePage(text string) Page { return Page{Main: chart.VStack{chart.Text{chart.Plain(text)}}} }

// NewPendingPage returns the page of a step without a result. It shows activity if err is nil,
// and otherwise err.
func NewPendingPage(activity string, err error) Page {
	if err == nil {
		return Page{Main: chart.VStack{chart.Text{chart.Muted(activity + "…")}}}
	}
	return Page{Main: chart.VStack{ErrorMessage(err)}}
}

// ErrorMessage shows err and the keys that recover from it. It is empty if err is nil.
func ErrorMessage(err error) chart.VStack {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		return chart.VStack{chart.Text{chart.Warn("Cancelled."), chart.Plain(" Press r to start again.")}}
	}
	advice := "Press o to change an option, or r to try again."
	if errors.Is(err, loaders.ErrModified) || errors.Is(err, work.ErrMemoryFault) {
		advice = "Press R to read the files again."
	}
	return chart.VStack{chart.Text{{Text: "Error: ", Style: theme.Error}, chart.Plain(option.FormatError(err))}, chart.Text{chart.Muted(advice)}}
}
