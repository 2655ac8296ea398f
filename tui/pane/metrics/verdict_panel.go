package metrics

import (
	"slices"

	"elbow/tui/chart"
)

// verdictPanel shows the selected verdict with its whole reason. It adds as many other verdicts
// as fit, and then as many of their reasons.
type verdictPanel struct {
	// verdicts is from report.VerdictList: the first span of each value is the verdict.
	verdicts      chart.KeyValueList
	selectedIndex int
}

// omitOtherReasons returns p.verdicts with only the reason of the selected one.
func (p verdictPanel) omitOtherReasons() chart.KeyValueList {
	verdicts := slices.Clone(p.verdicts)
	for i := range verdicts {
		if i != p.selectedIndex {
			verdicts[i].Value = verdicts[i].Value[:1]
		}
	}
	return verdicts
}

// Extent implements chart.Widget.
func (p verdictPanel) Extent(width int) chart.Extent {
	const minOtherCount = 3
	otherCount := len(p.verdicts) - 1
	compactHeight := p.omitOtherReasons().Extent(width).PreferredHeight
	return chart.Extent{MinHeight: compactHeight - max(0, otherCount-minOtherCount), PreferredHeight: p.verdicts.Extent(width).PreferredHeight}
}

// Draw implements chart.Widget.
func (p verdictPanel) Draw(c chart.Canvas) {
	fits := func(verdicts chart.KeyValueList) bool {
		return verdicts.Extent(c.Width()).PreferredHeight <= c.Height()
	}
	verdicts := p.omitOtherReasons()
	start, end := p.selectedIndex, p.selectedIndex+1
	for start > 0 && fits(verdicts[start-1:end]) {
		start--
	}
	for end < len(verdicts) && fits(verdicts[start:end+1]) {
		end++
	}
	// The reasons of the others return from the top, while they fit.
	for i := start; i < end; i++ {
		compact := verdicts[i]
		verdicts[i] = p.verdicts[i]
		if !fits(verdicts[start:end]) {
			verdicts[i] = compact
		}
	}
	verdicts[start:end].Draw(c)
}
