package frame

import (
	"math"
	"testing"

	"elbow/loaders/internal/config"
)

func TestSampleRowsIsUniform(t *testing.T) {
	const rowCount, sampleSize, drawCount = 20, 5, 4000
	const expected = drawCount * sampleSize / rowCount
	var counts [rowCount]int
	for seed := range uint64(drawCount) {
		for _, row := range SampleRows(0, rowCount, config.Options{MaxRows: sampleSize, Seed: seed}).SourceRows {
			counts[row]++
		}
	}
	for row, actual := range counts {
		if math.Abs(float64(actual-expected)) > 4*math.Sqrt(expected) {
			t.Errorf("row %d is drawn %d times, expected about %d", row, actual, expected)
		}
	}
}
