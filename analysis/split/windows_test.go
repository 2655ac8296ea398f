package split

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
)

// drawLayout draws the windows of a few recordings, in random order.
func drawLayout(t *rapid.T) *dataset.WindowLayout {
	layout := &dataset.WindowLayout{Length: rapid.IntRange(1, 8).Draw(t, "length")}
	stride := rapid.Int32Range(1, 9).Draw(t, "stride")
	for recording, windowCount := range rapid.SliceOfN(rapid.Int32Range(1, 60), 3, 4).Draw(t, "window counts") {
		for window := range windowCount {
			layout.RecordingIDs = append(layout.RecordingIDs, int32(recording))
			layout.Starts = append(layout.Starts, window*stride)
		}
	}
	return layout.Select(rapid.Permutation(dataset.IndexRange(0, len(layout.Starts))).Draw(t, "order"))
}

func areOverlapping(layout *dataset.WindowLayout, a, b int32) bool {
	distance := int(layout.Starts[a] - layout.Starts[b])
	return layout.RecordingIDs[a] == layout.RecordingIDs[b] && max(distance, -distance) < layout.Length
}

func assertGroupsDoNotOverlap(t *rapid.T, layout *dataset.WindowLayout, groupIDs, rows []int32) {
	for _, a := range rows {
		for _, b := range rows {
			if groupIDs[a] != groupIDs[b] && areOverlapping(layout, a, b) {
				t.Fatalf("windows %d and %d overlap, in groups %d and %d", a, b, groupIDs[a], groupIDs[b])
			}
		}
	}
}

func TestWindowBlocksDoNotOverlap(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		layout := drawLayout(t)
		recordings := listRecordings(layout)
		blockIDs := divideRecordings(layout, recordings)
		purgeOverlaps(layout, recordings, blockIDs)
		retained := slices.DeleteFunc(dataset.IndexRange(0, len(blockIDs)), func(window int32) bool { return blockIDs[window] == Purged })
		if 2*len(retained) < len(blockIDs) {
			t.Errorf("%d of %d windows are retained, expected at least half", len(retained), len(blockIDs))
		}
		assertGroupsDoNotOverlap(t, layout, blockIDs, retained)
	})
}

func TestOverlappingWindowsAreNeverSeparated(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		layout := drawLayout(t)
		set := newSortedDataset(len(layout.Starts))
		set.Windows = layout
		if rapid.Bool().Draw(t, "has a group column") {
			// The group changes within a recording.
			set.Groups = newLabels("session", set.Len(), func(row int) int { return int(10*layout.RecordingIDs[row] + layout.Starts[row]/100) })
		}
		split, err := New(t.Context(), set, rapid.SampledFrom([]Options{{}, {CV: 2}, {TestSize: 0.3}}).Draw(t, "options"))
		if err != nil {
			t.Fatal(err)
		}
		assertSeparated(t, split, func(a, b int32) bool { return areOverlapping(layout, a, b) })
		assertGroupsDoNotOverlap(t, layout, split.GroupIDs, split.Train)
	})
}

func TestWindowCountsOfOneRecording(t *testing.T) {
	newRecording := func(windowCount, length int) *dataset.Dataset {
		set := newSortedDataset(windowCount)
		set.Windows = &dataset.WindowLayout{RecordingIDs: make([]int32, windowCount), Starts: dataset.IndexRange(0, windowCount), Length: length}
		return set
	}
	// 4,000 steps give 25 blocks of 8 window lengths, and each of the 24 boundaries purges 19 windows.
	expected := splitSizes{LeaveOneOut, 3981 - 24*19, 3981 - 24*19, 25}
	if actual := getSizes(mustSplit(t, newRecording(3981, 20), Options{CV: CVLeaveOneOut})); actual != expected {
		t.Errorf("sizes = %+v, expected %+v", actual, expected)
	}
	if _, err := New(t.Context(), newRecording(30, 20), Options{}); err == nil {
		t.Error("a recording of 49 steps was split into windows of 20, expected an error")
	}
}
