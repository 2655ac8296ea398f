package chart

import (
	"math"
	"slices"

	"elbow/tui/colorscale"
	"elbow/tui/format"
	"elbow/tui/theme"
)

// MapLegend is a widget of one row that explains the colors of a PointMap.
type MapLegend struct {
	// Coloring is nil for the density scale.
	Coloring *colorscale.Scale
	// FocusedClass is that of the PointMap.
	FocusedClass *int
}

// Extent implements Widget.
func (MapLegend) Extent(int) Extent { return Extent{MinHeight: 1, PreferredHeight: 1} }

// Draw implements Widget.
func (l MapLegend) Draw(c Canvas) {
	const minLegendParts = 6
	var text Text
	switch coloring := l.Coloring; {
	case coloring == nil && !c.theme.HasColors():
		text = Text{Muted("a heavier mark stands for more points")}
	case coloring == nil:
		text = buildRampLegend(c.theme, colorscale.DescribeDensity())
	case coloring.IsRamp():
		text = buildRampLegend(c.theme, coloring)
	case l.FocusedClass != nil:
		memberCount := format.CountWithNoun(len(coloring.Members[*l.FocusedClass]), "point")
		text = slices.Concat(Text{Muted(coloring.Name)}, l.formatClass(*l.FocusedClass, c.Width()/2), Text{Muted("  " + memberCount + ", the others muted")})
	default:
		// The name of the column gives way to those of its classes.
		if text = l.listClasses(TruncateMiddle(coloring.Name, maxMapLabelWidth), math.MaxInt); text.Width() > c.Width() {
			text = l.listClasses(TruncateMiddle(coloring.Name, c.Width()/minLegendParts), c.Width())
		}
	}
	TruncatedText(text).Draw(c)
}

func buildRampLegend(t *theme.Theme, coloring *colorscale.Scale) Text {
	text := Text{Muted(TruncateMiddle(coloring.Name, maxMapLabelWidth) + "  "), Plain(coloring.LowLabel + " ")}
	for level := range theme.RampLevels {
		glyph := "█"
		if !t.HasColors() {
			glyph = formatRampDigit(level)
		}
		text = append(text, Span{glyph, theme.RampHue(level).Style(theme.Normal)})
	}
	text = append(text, Plain(" "+coloring.HighLabel))
	if len(coloring.Missing) > 0 {
		text = append(text, Muted("  ● missing"))
	}
	return text
}

// formatRampDigit returns the digit that stands for level on a terminal without colors.
func formatRampDigit(level int) string {
	const digits = "0123456789"
	return string(digits[level*len(digits)/theme.RampLevels])
}

func (l MapLegend) formatClass(class, maxWidth int) Text {
	return Text{{"  ●", theme.Series(class)}, Plain(" " + TruncateMiddle(l.Coloring.Classes[class], maxWidth))}
}

// listClasses lists the classes that have points and fit in width, and counts the others.
func (l MapLegend) listClasses(title string, width int) Text {
	const reservedWidth = len("  +1,000 more")
	text := Text{Muted(title)}
	omittedCount := 0
	for class, members := range l.Coloring.Members {
		if len(members) == 0 {
			continue
		}
		if omittedCount == 0 {
			entry := l.formatClass(class, maxMapLabelWidth)
			if isLast := class == len(l.Coloring.Members)-1; text.Width()+entry.Width() <= width-reservedWidth || isLast && text.Width()+entry.Width() <= width {
				text = append(text, entry...)
				continue
			}
		}
		omittedCount++
	}
	if omittedCount > 0 {
		return append(text, Muted("  +"+format.Count(omittedCount)+" more"))
	}
	if len(l.Coloring.Missing) > 0 {
		text = append(text, Muted("  ● missing"))
	}
	return text
}
