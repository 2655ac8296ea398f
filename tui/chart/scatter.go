package chart

import (
	"slices"

	"elbow/tui/theme"
)

// Scatter is the data of a scatter plot, with an optional class for each point.
type Scatter struct {
	X, Y []float64
	// Class indexes Names, or is negative for an unlabeled point. It is nil without classes.
	Class []int32
	Names []string
}

const (
	maxLegendClasses   = 12
	maxLegendNameWidth = 16
)

// selectGlyph returns the symbol of class, which identifies it without color. If useNames is
// set, the symbol is the class name.
func (s *Scatter) selectGlyph(class int32, useNames bool) Span {
	const shapes = "●×+○▲■◆abcdefghijkmnpqrstuwyzABCDEFGHJKLMNPQRSTUWYZ"
	switch {
	case class < 0:
		return Span{"•", theme.Series(0)}
	case useNames:
		return Span{s.Names[class], theme.Series(int(class))}
	}
	symbols := []rune(shapes)
	return Span{string(symbols[int(class)%len(symbols)]), theme.Series(int(class))}
}

// hasSingleCharacterNames reports whether every class name is one visible ASCII character.
func (s *Scatter) hasSingleCharacterNames() bool {
	return !slices.ContainsFunc(s.Names, func(name string) bool { return len(name) != 1 || name[0] <= ' ' || name[0] > '~' })
}

// draw fills each cell of area with the glyph of the class that has the most points in it.
func (s *Scatter) draw(area plotArea) {
	type cellClass struct {
		cell  int
		class int32
	}
	counts := map[cellClass]int{}
	maxCounts := make([]int, area.Width()*area.Height())
	useNames := s.hasSingleCharacterNames()
	for i := range s.X {
		x, y, ok := area.locatePoint(s.X[i], s.Y[i])
		if !ok {
			continue
		}
		key := cellClass{cell: y*area.Width() + x, class: -1}
		if s.Class != nil {
			key.class = s.Class[i]
		}
		counts[key]++
		if counts[key] > maxCounts[key.cell] {
			maxCounts[key.cell] = counts[key]
			glyph := s.selectGlyph(key.class, useNames)
			area.Put(x, y, glyph.Text, glyph.Style)
		}
	}
}

func (s *Scatter) buildLegend() Flow {
	if s.hasSingleCharacterNames() {
		return nil
	}
	var legend Flow
	for class, name := range s.Names[:min(len(s.Names), maxLegendClasses)] {
		if name != "" {
			legend = append(legend, Text{s.selectGlyph(int32(class), false), Plain(" " + TruncateMiddle(name, maxLegendNameWidth))})
		}
	}
	if len(s.Names) > maxLegendClasses {
		legend = append(legend, Text{Muted("…")})
	}
	return legend
}
