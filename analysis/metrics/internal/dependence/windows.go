package dependence

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

const (
	// minOverlapValues is the number of distinct values that two series must share, in order,
	// for the match not to be a coincidence.
	minOverlapValues = 6
	hashMultiplier   = 0x9e3779b97f4a7c15
)

// link says that row starts offset steps after the row that holds the link.
type link struct{ row, offset int32 }

// detectWindows recovers the layout of series that were cut from longer recordings, in any
// order if they overlap and in file order if they are adjacent. It returns nil for other series.
func detectWindows(ctx context.Context, x dataset.Matrix, steps int) (*dataset.WindowLayout, error) {
	x = x.Scaled(nil)
	links, err := findOverlaps(ctx, x, steps)
	if err != nil {
		return nil, err
	}
	if links != nil {
		return layOutLinks(links, steps), nil
	}
	if !areConsecutive(x, steps) {
		return nil, nil
	}
	layout := &dataset.WindowLayout{RecordingIDs: make([]int32, x.Rows()), Starts: make([]int32, x.Rows()), Length: steps}
	for row := range layout.Starts {
		layout.Starts[row] = int32(row * steps)
	}
	return layout, nil
}

// findOverlaps links each row to the row whose start equals the longest part of its end. It
// returns nil if no rows overlap.
func findOverlaps(ctx context.Context, x dataset.Matrix, steps int) ([][]link, error) {
	channels := x.Cols() / steps
	row, other := make([]float64, x.Cols()), make([]float64, x.Cols())
	rowByPrefix := make(map[uint64]int32, x.Rows())
	keyLength := min(x.Cols(), minOverlapValues)
	if err := work.SerialFor(ctx, x.Rows(), func(i int) {
		rowByPrefix[hashValues(x.RowSegment(i, 0, row[:keyLength]))] = int32(i)
	}); err != nil {
		return nil, err
	}
	links := make([][]link, x.Rows())
	hasOverlap := false
	err := work.SerialFor(ctx, x.Rows(), func(i int) {
		x.Row(i, row)
		for offset := 0; len(row)-offset*channels >= minOverlapValues; offset++ {
			suffix := row[offset*channels:]
			j, found := rowByPrefix[hashValues(suffix[:keyLength])]
			if !found || int(j) == i || !hasDistinctValues(suffix) || !equalBits(suffix, x.RowSegment(int(j), 0, other[:len(suffix)])) {
				continue
			}
			links[i] = append(links[i], link{j, int32(offset)})
			links[j] = append(links[j], link{int32(i), int32(-offset)})
			hasOverlap = hasOverlap || offset > 0
			return
		}
	})
	if !hasOverlap {
		return nil, err
	}
	return links, err
}

func hashValues(values []float64) (hash uint64) {
	for _, value := range values {
		hash = (hash ^ hash>>32 ^ math.Float64bits(value)) * hashMultiplier
	}
	return hash
}

// equalBits treats NaN as equal to NaN.
func equalBits(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) })
}

// hasDistinctValues reports whether values has at least minOverlapValues distinct numbers.
func hasDistinctValues(values []float64) bool {
	distinct := make([]float64, 0, minOverlapValues)
	for _, value := range values {
		if !math.IsNaN(value) && !slices.Contains(distinct, value) {
			distinct = append(distinct, value)
		}
		if len(distinct) == minOverlapValues {
			return true
		}
	}
	return false
}

// layOutLinks makes each connected component of links a recording.
func layOutLinks(links [][]link, steps int) *dataset.WindowLayout {
	const unvisited = -1
	layout := &dataset.WindowLayout{
		RecordingIDs: slices.Repeat([]int32{unvisited}, len(links)),
		Starts:       make([]int32, len(links)),
		Length:       steps,
	}
	var recording int32
	for root := range links {
		if layout.RecordingIDs[root] != unvisited {
			continue
		}
		layout.RecordingIDs[root] = recording
		component := []int32{int32(root)}
		var firstStart int32
		for i := 0; i < len(component); i++ {
			for _, next := range links[component[i]] {
				if layout.RecordingIDs[next.row] == unvisited {
					layout.RecordingIDs[next.row] = recording
					layout.Starts[next.row] = layout.Starts[component[i]] + next.offset
					firstStart = min(firstStart, layout.Starts[next.row])
					component = append(component, next.row)
				}
			}
		}
		for _, row := range component {
			layout.Starts[row] -= firstStart
		}
		recording++
	}
	return layout
}

// areConsecutive is a sign test of whether each row continues the previous one: its first step
// is then nearer to the previous row's last step than its last step is to that row's first.
func areConsecutive(x dataset.Matrix, steps int) bool {
	const maxRows, minZScore = 1000, 4
	channels := x.Cols() / steps
	lastStep := x.Cols() - channels
	previous, current := x.Row(0, make([]float64, x.Cols())), make([]float64, x.Cols())
	var signSum, signCount float64
	for i := 1; i < min(x.Rows(), maxRows); i++ {
		x.Row(i, current)
		votes := 0.0
		for channel := range channels {
			forward := math.Abs(current[channel] - previous[lastStep+channel])
			backward := math.Abs(current[lastStep+channel] - previous[channel])
			if forward < backward {
				votes++
			} else if forward > backward {
				votes--
			}
		}
		signSum += votes
		signCount += votes * votes
		previous, current = current, previous
	}
	return signSum > minZScore*math.Sqrt(signCount)
}
