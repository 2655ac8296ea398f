package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/term"
)

var errTerminalClosed = errors.New("the terminal was closed")

// terminalInput calls cancel when the terminal reaches EOF. Bubble Tea keeps running after EOF,
// which would leave an orphan process if SIGHUP is ignored or not forwarded.
type terminalInput struct {
	*os.File
	cancel context.CancelCauseFunc
	// hasReplied reports that the terminal has answered a query.
	hasReplied atomic.Bool
}

// openTerminalInput uses standard input if it is a terminal, and otherwise the controlling terminal.
func openTerminalInput(cancel context.CancelCauseFunc) (*terminalInput, error) {
	if term.IsTerminal(os.Stdin.Fd()) {
		return &terminalInput{File: os.Stdin, cancel: cancel}, nil
	}
	file, _, err := tea.OpenTTY()
	if err != nil {
		return nil, fmt.Errorf("the explorer needs a terminal to read keys from: %w", err)
	}
	return &terminalInput{File: file, cancel: cancel}, nil
}

func (t *terminalInput) Read(buffer []byte) (int, error) {
	n, err := t.File.Read(buffer)
	if errors.Is(err, io.EOF) {
		t.cancel(errTerminalClosed)
	}
	if queryReply.Match(buffer[:n]) {
		t.hasReplied.Store(true)
	}
	return n, err
}
