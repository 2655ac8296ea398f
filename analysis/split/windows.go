package split

import (
	"cmp"
	"slices"

	"elbow/analysis/dataset"
)

// Purged is the group or block of a row that is excluded because it would connect two groups.
const Purged int32 = -1

// Each boundary between blocks purges the windows of one window length, so blocks are long:
// preferredBlockWindows window lengths. They are shorter, down to minBlockWindows, to give
// minBlockCount blocks, and longer where there would be more than maxBlockCount.
const (
	minBlockWindows       = 2
	preferredBlockWindows = 8
	minBlockCount         = 16
	maxBlockCount         = 100
)

// listRecordings returns the windows of each recording, ordered by start.
func listRecordings(layout *dataset.WindowLayout) [][]int32 {
	windows := dataset.IndexRange(0, len(layout.Starts))
	slices.SortFunc(windows, func(a, b int32) int {
		return cmp.Or(cmp.Compare(layout.RecordingIDs[a], layout.RecordingIDs[b]), cmp.Compare(layout.Starts[a], layout.Starts[b]))
	})
	var recordings [][]int32
	start := 0
	for i, window := range windows {
		if i+1 == len(windows) || layout.RecordingIDs[windows[i+1]] != layout.RecordingIDs[window] {
			recordings = append(recordings, windows[start:i+1])
			start = i + 1
		}
	}
	return recordings
}

// divideRecordings returns the block of each window. Adjacent blocks still overlap.
func divideRecordings(layout *dataset.WindowLayout, recordings [][]int32) []int32 {
	getOffset := func(windows []int32, i int) int { return int(layout.Starts[windows[i]] - layout.Starts[windows[0]]) }
	countSteps := func(windows []int32) int { return getOffset(windows, len(windows)-1) + layout.Length }
	totalSteps := 0
	for _, windows := range recordings {
		totalSteps += countSteps(windows)
	}
	blockSteps := max(preferredBlockWindows*layout.Length, totalSteps/maxBlockCount)
	blockSteps = min(blockSteps, totalSteps/minBlockCount)
	blockSteps = max(blockSteps, minBlockWindows*layout.Length)

	blockIDs := make([]int32, len(layout.Starts))
	firstID := 0
	for _, windows := range recordings {
		stepCount := countSteps(windows)
		blockCount := max(1, stepCount/blockSteps)
		for i, window := range windows {
			// A window is in the block of its last step, so purging leaves blocks of equal size.
			lastStep := getOffset(windows, i) + layout.Length - 1
			blockIDs[window] = int32(firstID + lastStep*blockCount/stepCount)
		}
		firstID += blockCount
	}
	return blockIDs
}

// purgeOverlaps sets groupIDs to Purged for each window that overlaps an earlier, retained
// window of another group.
func purgeOverlaps(layout *dataset.WindowLayout, recordings [][]int32, groupIDs []int32) {
	for _, windows := range recordings {
		previous := windows[0]
		for _, window := range windows[1:] {
			overlaps := int(layout.Starts[window]-layout.Starts[previous]) < layout.Length
			if overlaps && groupIDs[window] != groupIDs[previous] {
				groupIDs[window] = Purged
			} else {
				previous = window
			}
		}
	}
}
