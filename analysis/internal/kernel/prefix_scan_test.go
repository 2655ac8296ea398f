package kernel

import (
	"math"
	"slices"
	"testing"

	"elbow/analysis/work"
)

func TestPrefixScanReportsScoresBelowTheThreshold(t *testing.T) {
	const rowCount, cols = 130, 75
	lengths := []int{1, 7, 8, 70}
	random := work.NewRandom(1, "prefix scan")
	rows, queries := NewDense[float32](rowCount, cols, nil), NewDense[float32](TileRows, cols, nil)
	for _, values := range [][]float32{rows.Data, queries.Data} {
		for i := range values {
			values[i] = float32(random.IntN(2))
		}
	}
	countDifferences := func(a, b []float32) (count int) {
		for j := range a {
			count += int(math.Abs(float64(a[j] - b[j])))
		}
		return count
	}
	type hit struct{ prefix, query, row, distance int }
	var expected []hit
	for prefix, length := range lengths {
		for i := range TileRows * rowCount {
			if distance := countDifferences(queries.Row(i / rowCount)[:length], rows.Row(i%rowCount)); distance <= length/2 {
				expected = append(expected, hit{prefix, i / rowCount, i % rowCount, distance})
			}
		}
	}
	getNorm := func(query, prefix int) float32 { return sumSquares(queries.Row(query)[:lengths[prefix]]) }
	for _, level := range Levels() {
		var floats PrefixBlock
		var bits BitBlock
		floats.Pack(WithLevel(t.Context(), level), rows, lengths)
		bits.Pack(WithLevel(t.Context(), level), rows, lengths)
		floatThresholds, bitThresholds := make([][]float32, len(lengths)), make([][]float32, len(lengths))
		for prefix, length := range lengths {
			for query := range TileRows {
				floatThresholds[prefix] = append(floatThresholds[prefix], float32(length/2+1)-getNorm(query, prefix))
				bitThresholds[prefix] = append(bitThresholds[prefix], math.Float32frombits(uint32(length/2+1)))
			}
		}
		var actual []hit
		collect := func(getDistance func(score, norm float32) int) PrefixVisitor {
			return func(query, prefix, firstRow int, hits uint64, scores *[HitMaskRows]float32) {
				for lane, score := range scores[:max(0, min(HitMaskRows, rowCount-firstRow))] {
					if hits>>lane&1 != 0 {
						actual = append(actual, hit{prefix, query, firstRow + lane, getDistance(score, getNorm(query, prefix))})
					}
				}
			}
		}
		floats.Scan(new(PrefixScratch), NewPrefixQueries(queries, lengths), 0, floatThresholds, collect(func(score, norm float32) int { return int(score + norm) }))
		bits.Scan(new(PrefixScratch), NewBitQueries(queries, lengths), 0, bitThresholds, collect(func(score, _ float32) int { return int(math.Float32bits(score)) }))
		if !slices.Equal(actual, slices.Concat(expected, expected)) {
			t.Errorf("%s: got %d hits, expected these %d from each block: %v", level, len(actual), len(expected), expected[:TileRows])
		}
	}
}
