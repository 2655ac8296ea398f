// Package dependence describes which rows of a data set are not independent, such as the rows
// of one subject or overlapping windows of one recording, and corrects tests for that.
package dependence

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"elbow/analysis/dataset"
)

const (
	// minClusterCount is the smallest number of clusters. Fewer groups are strata, such as sites,
	// that a generator is expected to reproduce.
	minClusterCount = 5
	// A recording is cut into at most maxBlockCount blocks, of at least minBlockSpans windows
	// laid end to end.
	maxBlockCount, minBlockSpans = 25, 2
)

// Structure assigns each row to a cluster. Rows of different clusters are approximately
// independent. A nil Structure means that all rows are independent.
type Structure struct {
	// Clusters has each row's cluster, below ClusterCount: its group, or a contiguous block of
	// its recording.
	Clusters     []int32
	ClusterCount int
	// Windows locates the rows in their recordings. It is nil if the rows are not windows.
	Windows *dataset.WindowLayout
	// related has two rows overlap if they are related. A group is a recording whose rows all
	// start at 0.
	related *dataset.WindowLayout
	// positions has each row's start on a timeline whose blocks of blockLength are the clusters.
	// It is nil if the clusters are groups.
	positions   []int
	blockLength int
}

// Infer returns the structure of set from its groups, its declared windows, or the overlaps
// between its series. It returns nil if the rows are independent.
func Infer(ctx context.Context, set *dataset.Dataset) (*Structure, error) {
	windows := set.Windows
	if windows == nil && set.Kind == dataset.Series && set.Shape.Steps > 1 {
		var err error
		if windows, err = detectWindows(ctx, set.X, set.Shape.Steps); err != nil {
			return nil, err
		}
	}
	var structure *Structure
	if set.Groups != nil {
		structure = newGrouped(set.Groups.ClassIndices)
	}
	if windows == nil {
		return structure, nil
	}
	if structure == nil {
		structure = newGrouped(windows.RecordingIDs)
	}
	if structure == nil {
		structure = newBlocked(windows)
	}
	structure.Windows = windows
	return structure, nil
}

// Imitate returns the structure to assume for rowCount rows that declare none, but that may
// imitate the groups of s: nearby rows are related. It returns nil if s is nil or has windows.
func (s *Structure) Imitate(rowCount int) *Structure {
	if s == nil || s.Windows != nil {
		return nil
	}
	span := min(slices.Max(countRows(s.Clusters, s.ClusterCount)), rowCount/(minClusterCount*minBlockSpans))
	if span < 2 {
		return nil
	}
	return newBlocked(&dataset.WindowLayout{RecordingIDs: make([]int32, rowCount), Starts: dataset.IndexRange(0, rowCount), Length: span})
}

// newGrouped returns nil if no two rows share a group, or if the groups are strata. A row whose
// group is dataset.Unlabeled is a cluster of its own.
func newGrouped(groups []int32) *Structure {
	s := &Structure{Clusters: make([]int32, len(groups))}
	clusterByGroup := map[int32]int32{}
	for row, group := range groups {
		cluster, found := clusterByGroup[group]
		if !found || group == dataset.Unlabeled {
			cluster = int32(s.ClusterCount)
			clusterByGroup[group] = cluster
			s.ClusterCount++
		}
		s.Clusters[row] = cluster
	}
	largestSize := slices.Max(countRows(s.Clusters, s.ClusterCount))
	if largestSize == 1 || 2*largestSize >= len(groups) || s.ClusterCount < minClusterCount {
		return nil
	}
	s.related = &dataset.WindowLayout{RecordingIDs: s.Clusters, Starts: make([]int32, len(groups)), Length: 1}
	return s
}

// newBlocked cuts the windows, in time order, into blocks with equal numbers of rows.
// newBlocked lays the recordings end to end, and cuts that timeline into blocks of equal length.
// A window is in the block of its center.
func newBlocked(windows *dataset.WindowLayout) *Structure {
	recordingCount := slices.Max(windows.RecordingIDs) + 1
	firstStarts, ends := slices.Repeat([]int{math.MaxInt}, int(recordingCount)), make([]int, recordingCount)
	for row, recording := range windows.RecordingIDs {
		firstStarts[recording] = min(firstStarts[recording], int(windows.Starts[row]))
		ends[recording] = max(ends[recording], int(windows.Starts[row])+windows.Length)
	}
	offsets := make([]int, recordingCount)
	totalLength := 0
	for recording, end := range ends {
		offsets[recording] = totalLength - firstStarts[recording]
		totalLength += max(0, end-firstStarts[recording])
	}
	s := &Structure{related: windows, ClusterCount: min(max(totalLength/(minBlockSpans*windows.Length), minClusterCount), maxBlockCount)}
	s.blockLength = (totalLength + s.ClusterCount - 1) / s.ClusterCount
	for row, recording := range windows.RecordingIDs {
		position := offsets[recording] + int(windows.Starts[row])
		s.positions = append(s.positions, position)
		s.Clusters = append(s.Clusters, int32((position+windows.Length/2)/s.blockLength))
	}
	return s
}

func countRows(clusters []int32, clusterCount int) []int {
	counts := make([]int, clusterCount)
	for _, cluster := range clusters {
		counts[cluster]++
	}
	return counts
}

// Select returns the structure of the given rows. Cluster numbers do not change. s may be nil.
func (s *Structure) Select(rows []int32) *Structure {
	if s == nil {
		return nil
	}
	selected := *s
	selected.Clusters = dataset.Gather(s.Clusters, rows)
	selected.Windows = s.Windows.Select(rows)
	selected.positions = dataset.Gather(s.positions, rows)
	selected.related = s.related.Select(rows)
	return &selected
}

// AreRelated reports whether rows a and b are in one group or overlap in time. s may be nil.
func (s *Structure) AreRelated(a, b int32) bool {
	if s == nil || s.related.RecordingIDs[a] != s.related.RecordingIDs[b] {
		return a == b
	}
	offset := int(s.related.Starts[a] - s.related.Starts[b])
	return max(offset, -offset) < s.related.Length
}

// CountIndependentRows returns the number of groups, or of windows that fit in the recordings
// without overlap. It returns rowCount if s is nil.
func (s *Structure) CountIndependentRows(rowCount int) int {
	if s == nil {
		return rowCount
	}
	segments := map[[2]int32]bool{}
	for row, start := range s.related.Starts {
		segments[[2]int32{s.related.RecordingIDs[row], start / int32(s.related.Length)}] = true
	}
	return len(segments)
}

// AssignFolds returns a fold below foldCount for each of rowCount rows. A cluster is in one
// fold, and the blocks of a recording form contiguous folds. s may be nil.
func (s *Structure) AssignFolds(rowCount, foldCount int, random *rand.Rand) []int {
	clusters, clusterCount := dataset.IndexRange(0, rowCount), rowCount
	if s != nil {
		clusters, clusterCount = s.Clusters, s.ClusterCount
	}
	ranks := random.Perm(clusterCount)
	if s != nil && s.positions != nil {
		slices.Sort(ranks)
	}
	folds := make([]int, rowCount)
	for row, cluster := range clusters {
		folds[row] = ranks[cluster] * foldCount / clusterCount
	}
	return folds
}
