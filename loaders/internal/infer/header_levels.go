package infer

import (
	"slices"
	"strings"

	"elbow/loaders/internal/frame"
)

// countHeaderLevels counts the leading records that have no number in the first column, if that
// column then counts the rows from 0 or 1. pandas writes one for each level of a MultiIndex.
func (g *grid) countHeaderLevels() int {
	const minBodyRows = 5
	count := slices.IndexFunc(g.records, func(record frame.Record) bool { return record.Cell(0).IsNumber() || len(record.Cells) != g.Width })
	if count <= 0 || len(g.records)-count < minBodyRows {
		return 0
	}
	start := g.records[count].Cell(0).Number()
	for i := range minBodyRows {
		if g.records[count+i].Cell(0).Number() != start+float64(i) || start != 0 && start != 1 {
			return 0
		}
	}
	return count
}

// hasLevelNames reports whether the header repeats a name, so that only all levels together
// identify a column.
func (g *grid) hasLevelNames() bool {
	if g.levelCount < 2 || g.HeaderIndex < 0 || !g.isFull(&g.records[0]) {
		return false
	}
	header := &g.records[g.HeaderIndex]
	isSeen := map[string]bool{}
	for j := 1; j < g.Width; j++ {
		isSeen[header.Format(j)] = true
	}
	return len(isSeen) < g.Width-1
}

// joinLevelNames names each column by all of its levels. The index has no name.
func (g *grid) joinLevelNames() []string {
	names := make([]string, g.Width)
	for j := 1; j < g.Width; j++ {
		for level := range g.levelCount {
			names[j] = strings.TrimSpace(names[j] + " " + g.records[level].Format(j))
		}
	}
	return names
}
