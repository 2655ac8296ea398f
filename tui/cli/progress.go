package cli

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"elbow/analysis/work"
	"elbow/tui/chart"
)

// withProgressBar returns a context whose progress is drawn on standard error, if that is a
// terminal, and a function that erases the bar.
func (p *program) withProgressBar(ctx context.Context) (progressCtx context.Context, erase func()) {
	const initialDelay, redrawInterval = 300 * time.Millisecond, 100 * time.Millisecond
	if _, isTerminal := getTerminalWidth(p.stderr); !isTerminal || isDumbTerminal() {
		return ctx, func() {}
	}
	theme := p.detectTheme(p.stderr)
	drawLine := func(line string) { _, _ = io.WriteString(p.stderr, "\r"+line+ansi.EraseLineRight) } // the bar is optional

	var mutex sync.Mutex
	var isDrawn bool
	nextDrawTime := time.Now().Add(initialDelay)
	progressCtx = work.WithProgress(ctx, func(progress work.Progress) {
		mutex.Lock()
		defer mutex.Unlock()
		if now := time.Now(); now.After(nextDrawTime) {
			nextDrawTime = now.Add(redrawInterval)
			isDrawn = true
			drawLine(chart.FormatLine(theme, chart.FormatProgress(progress.Stage, progress.Fraction)))
		}
	})
	return progressCtx, func() {
		if isDrawn {
			drawLine("")
		}
	}
}
