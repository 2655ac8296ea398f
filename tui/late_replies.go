package tui

import (
	"io"
	"os"
	"regexp"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/muesli/cancelreader"
)

const (
	// maxRoundTrip bounds the time from a query to its reply.
	maxRoundTrip = 2500 * time.Millisecond
	// firstReplyTimeout replaces maxRoundTrip for a terminal that has answered no query so far.
	firstReplyTimeout = time.Second
)

var (
	// queryReply matches the start of a reply to the queries that the explorer sends as it starts.
	queryReply = regexp.MustCompile(`\x1b(\[\?|\]11;)`)
	// cursorReport matches the reply to ansi.RequestCursorPositionReport.
	cursorReport = regexp.MustCompile(`\x1b\[\d+;\d+R`)
)

// discardLateReplies reads the replies to terminal queries that are still in transit, which the
// shell would otherwise take for typed text. Bubble Tea waits only 0.5 s for them. A terminal
// answers in order, so the reply to one more query marks the end.
func (t *terminalInput) discardLateReplies() {
	state, err := term.MakeRaw(t.Fd())
	if err != nil {
		return // the terminal is closed, so no reply can arrive
	}
	defer term.Restore(t.Fd(), state) //nolint:errcheck // it fails only if the terminal is closed
	reader, err := cancelreader.NewReader(t)
	if err != nil {
		return
	}
	defer reader.Close() //nolint:errcheck // nothing was written through it
	if _, err := io.WriteString(os.Stdout, ansi.RequestCursorPositionReport); err != nil {
		return
	}
	timer := time.AfterFunc(t.getReplyTimeout(), func() { reader.Cancel() })
	defer timer.Stop()
	deadline := time.Now().Add(maxRoundTrip)
	var received []byte
	buffer := make([]byte, 256)
	for !cursorReport.Match(received) {
		count, err := reader.Read(buffer)
		if err != nil {
			return
		}
		received = append(received, buffer[:count]...)
		timer.Reset(min(t.getReplyTimeout(), time.Until(deadline)))
	}
}

func (t *terminalInput) getReplyTimeout() time.Duration {
	if t.hasReplied.Load() {
		return maxRoundTrip
	}
	return firstReplyTimeout
}
