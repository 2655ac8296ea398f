// Package subsequence matches parts of series with the real series at any offset in time.
package subsequence

import (
	"context"
	"math"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics/internal/dependence"
	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

const (
	// MinSteps is the length of the shortest series that can be searched.
	MinSteps = 8
	// A subsequence has about targetValues values, but at least minLength steps, and at most
	// half of the steps of a series.
	targetValues, minLength = 32, 6
	// maxIndexedValues limits the memory of an Index.
	maxIndexedValues = 1 << 23
	// neighborCount is the number of subsequences among which a second match is sought.
	neighborCount = 12
)

// Index holds every subsequence of one length of the real series.
type Index struct {
	index            *neighbors.Index
	structure        *dependence.Structure
	locations        []location
	channels, length int
	origin           []float64
}

// location is the real row and the step at which a subsequence starts.
type location struct{ row, step int32 }

// Match is the best match of the start or the end of a series.
type Match struct {
	RealRow int
	// Shift is the real step minus the step of the query.
	Shift    int
	Distance float64
	// Ratio is Distance divided by the distance to the nearest unrelated real series. It is near
	// 0 for a copy.
	Ratio float64
}

// NewIndex indexes the rows of x, which are series of at least MinSteps steps. If they exceed
// maxIndexedValues, it indexes evenly spaced rows. structure may be nil.
func NewIndex(ctx context.Context, x dataset.Matrix, steps int, structure *dependence.Structure) (*Index, error) {
	channels := x.Cols() / steps
	length := min(max(targetValues/channels, minLength), steps/2)
	index := &Index{structure: structure, channels: channels, length: length}
	index.locations = listLocations(x.Rows(), steps-length+1, maxIndexedValues/(length*channels), structure)
	// Subtracting the first step keeps the precision of a float32 for series with a large offset.
	index.origin = x.RowSegment(0, 0, make([]float64, channels))
	groups := make([]int32, len(index.locations))
	for i, l := range index.locations {
		groups[i] = index.groupOf(l.row)
	}
	subsequences, err := index.copySubsequences(ctx, x, index.locations)
	if err != nil {
		return nil, err
	}
	index.index, err = neighbors.NewIndex(ctx, neighbors.Points{X: subsequences, Groups: groups}, neighbors.Options{})
	return index, err
}

// listLocations returns about maxCount locations at most. A subsequence that overlapping windows
// share is listed once.
func listLocations(rowCount, startCount, maxCount int, structure *dependence.Structure) (locations []location) {
	seen := map[[2]int32]bool{}
	for row := range int32(rowCount) {
		for step := range int32(startCount) {
			if structure != nil && structure.Windows != nil {
				position := [2]int32{structure.Windows.RecordingIDs[row], structure.Windows.Starts[row] + step}
				if seen[position] {
					continue
				}
				seen[position] = true
			}
			locations = append(locations, location{row, step})
		}
	}
	rowStride := int32(len(locations)/max(1, maxCount) + 1)
	kept := locations[:0]
	for _, l := range locations {
		if l.row%rowStride == 0 && len(kept) <= maxCount {
			kept = append(kept, l)
		}
	}
	return kept
}

// CountValues returns the number of values in all indexed subsequences.
func (x *Index) CountValues() int { return len(x.locations) * x.length * x.channels }

// groupOf returns an id that real rows share if they may contain the same subsequence.
func (x *Index) groupOf(row int32) int32 {
	if x.structure != nil && x.structure.Windows != nil {
		return x.structure.Clusters[row]
	}
	return row
}

func (x *Index) copySubsequences(ctx context.Context, series dataset.Matrix, locations []location) (dataset.Matrix, error) {
	width := x.length * x.channels
	values, buffer := make([]float32, len(locations)*width), make([]float64, width)
	err := work.SerialFor(ctx, len(locations), func(i int) {
		series.RowSegment(int(locations[i].row), int(locations[i].step)*x.channels, buffer)
		for step := 0; step < width; step += x.channels {
			for channel, offset := range x.origin {
				values[i*width+step+channel] = float32(min(max(buffer[step+channel]-offset, -math.MaxFloat32), math.MaxFloat32))
			}
		}
	})
	return dataset.NewMatrix(len(locations), width, values), err
}

// Search returns the match with the lower ratio of the first and the last subsequence of each
// row of series. A window that spans two real windows has one of those inside a real window.
//
// If the queries are real rows, realRows has their indices, and they do not match themselves.
func (x *Index) Search(ctx context.Context, series dataset.Matrix, realRows []int32) ([]Match, error) {
	lastStart := int32(series.Cols()/x.channels - x.length)
	var queries []location
	var groups []int32
	for row := range int32(series.Rows()) {
		queries = append(queries, location{row, 0}, location{row, lastStart})
		if realRows != nil {
			groups = append(groups, x.groupOf(realRows[row]), x.groupOf(realRows[row]))
		}
	}
	subsequences, err := x.copySubsequences(ctx, series, queries)
	if err != nil {
		return nil, err
	}
	lists, err := x.index.Search(ctx, neighbors.Points{X: subsequences, Groups: groups}, neighborCount)
	if err != nil {
		return nil, err
	}
	matches := make([]Match, series.Rows())
	for i, query := range queries {
		indices, distances := lists.Neighbors(i)
		match := x.newMatch(query, indices, distances)
		if query.step == 0 || match.Ratio < matches[query.row].Ratio {
			matches[query.row] = match
		}
	}
	return matches, nil
}

func (x *Index) newMatch(query location, indices []int32, distances []float64) Match {
	if len(indices) == 0 {
		return Match{Ratio: 1}
	}
	nearest := x.locations[indices[0]]
	match := Match{RealRow: int(nearest.row), Shift: int(nearest.step - query.step), Distance: distances[0], Ratio: 1}
	// If all neighbors are shifts of the nearest, the last one bounds the distance from below.
	second := 0
	for second < len(indices)-1 && x.structure.AreRelated(nearest.row, x.locations[indices[second]].row) {
		second++
	}
	if distances[second] > 0 {
		match.Ratio = distances[0] / distances[second]
	}
	return match
}
