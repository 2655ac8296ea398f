package dataset

import (
	"math"
	"testing"

	"elbow/analysis/work"
)

func TestDistinctCountsOfLongColumns(t *testing.T) {
	const rowCount = 70_000
	random := work.NewRandom(0, "distinct values")
	for _, levelCount := range []int{1, 1000, 1 << 20} {
		numbers := []float64{0, math.Copysign(0, -1), math.NaN()}
		isSeen := map[float64]bool{0: true}
		for len(numbers) < rowCount {
			number := float64(random.IntN(levelCount)-levelCount/2) / 8
			numbers, isSeen[number] = append(numbers, number), true
		}
		expected := ColumnSummary{MissingCount: 1, DistinctCount: len(isSeen)}
		if actual := new(distinctCounter).summarize(numbers); actual != expected {
			t.Errorf("%d levels: summary is %+v, expected %+v", levelCount, actual, expected)
		}
		if actual, err := CountDistinctRows(t.Context(), NewMatrix(rowCount, 1, numbers)); err != nil || actual != len(isSeen)+1 {
			t.Errorf("%d levels: %d distinct rows and error %v, expected %d", levelCount, actual, err, len(isSeen)+1)
		}
	}
}
