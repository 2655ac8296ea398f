package chart

import (
	"fmt"
	"strings"

	"elbow/tui/theme"
)

// FormatBar returns a horizontal bar of fraction × width columns. It is empty if fraction is NaN.
func FormatBar(fraction float64, width int) string {
	if !(fraction > 0) {
		return ""
	}
	return strings.Repeat("▆", int(min(fraction, 1)*float64(width)+0.5))
}

// FormatProgress returns the name of stage, followed by fraction as a bar and as a percentage.
func FormatProgress(stage string, fraction float64) Text {
	const barWidth, maxStageWidth = 10, 24
	bar := FormatBar(fraction, barWidth)
	return Text{
		Plain(TruncateMiddle(stage, maxStageWidth) + " "),
		{bar, theme.Series(0)},
		Muted(strings.Repeat("·", barWidth-TextWidth(bar))),
		Plain(fmt.Sprintf(" %3.0f%%", 100*fraction)),
	}
}
