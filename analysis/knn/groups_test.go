package knn

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
)

// assertAtChance fails if a score at k = 1 shows that related rows voted for each other.
func assertAtChance(t *testing.T, set *dataset.Dataset) {
	t.Helper()
	for name, options := range map[string]Options{"holdout": {}, "folds": {CV: 4}, "leave-one-out": {CV: LeaveOneOut}, "refitted": {CV: 3, Dims: 3}} {
		point := mustSearch(t, set, options).Score(Vote{}).Points[0]
		if point.Accuracy > 0.62 || point.TrainingScore > 0.62 {
			t.Errorf("%s: accuracy %.2f (%.2f on training rows), expected about 0.5", name, point.Accuracy, point.TrainingScore)
		}
	}
}

func TestCopiesNeverVoteForEachOther(t *testing.T) {
	random := newRandom(1)
	const rowCount = 400
	original := newTable(rowCount, 4, func(int, int) float64 { return random.NormFloat64() }, func(int) int { return random.IntN(2) })
	bootstrap := make([]int32, 2*rowCount)
	for i := range bootstrap {
		bootstrap[i] = random.Int32N(rowCount)
	}
	set := original.Select(bootstrap)
	assertAtChance(t, set)
	if point := mustSearch(t, set, Options{AllowCopies: true}).Score(Vote{}).Points[0]; point.Accuracy < 0.8 {
		t.Errorf("accuracy with AllowCopies = %.2f, expected the copies to raise it above 0.8", point.Accuracy)
	}
}

// The features of a window encode its start, and its label is the sign of the sum of the noise
// that it covers. Only an overlapping window predicts that.
func TestOverlappingWindowsNeverVoteForEachOther(t *testing.T) {
	const windowCount, length = 4000, 12
	random := newRandom(2)
	noise := make([]float64, windowCount+length)
	for step := range noise {
		noise[step] = random.NormFloat64()
	}
	set := newTable(windowCount, 4, func(row, _ int) float64 { return float64(row) + random.Float64() }, func(row int) int {
		if floats.Sum(noise[row:][:length]) > 0 {
			return 1
		}
		return 0
	})
	if point := mustSearch(t, set, Options{}).Score(Vote{}).Points[0]; point.Accuracy < 0.8 {
		t.Fatalf("accuracy without a layout = %.2f, expected the overlap to raise it above 0.8", point.Accuracy)
	}
	set.Windows = &dataset.WindowLayout{RecordingIDs: make([]int32, windowCount), Starts: dataset.IndexRange(0, windowCount), Length: length}
	assertAtChance(t, set)
}
