package neighbors

import (
	"fmt"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// generateOneHot encodes two categorical columns of 60 levels, so most pairs of rows are at one of
// two distances. The nonzero value is seventhRowValue in every seventh row, and 1 in the others.
func generateOneHot[T dataset.Element](seed uint64, rows int, seventhRowValue T) dataset.Matrix {
	const levels = 60
	values := make([]T, rows*2*levels)
	random := work.NewRandom(seed, "one-hot")
	for offset := 0; offset < len(values); offset += levels {
		nonzeroValue := T(1)
		if offset/(2*levels)%7 == 6 {
			nonzeroValue = seventhRowValue
		}
		values[offset+random.IntN(levels)] = nonzeroValue
	}
	return dataset.NewMatrix(rows, 2*levels, values)
}

func TestTiesAreOrderedByRowIndex(t *testing.T) {
	// Only the larger row count selects the inverted index.
	for _, rowCount := range []int{1000, 1500} {
		testTieOrder(t, rowCount)
	}
}

func testTieOrder(t *testing.T, rowCount int) {
	const queryCount = 14
	for _, testCase := range []struct {
		name          string
		rows, queries dataset.Matrix
	}{
		{"bytes", generateOneHot[uint8](1, rowCount, 1), generateOneHot[uint8](2, queryCount, 2)},
		{"integer-valued floats", generateOneHot[float32](1, rowCount, 2), generateOneHot[float32](1, queryCount, 2)},
		{"non-integer rows", generateOneHot(1, rowCount, 0.9), generateOneHot(2, queryCount, 1.0)},
		{"non-integer queries", generateOneHot(1, rowCount, 1.0), generateOneHot(2, queryCount, 0.1)},
	} {
		t.Run(fmt.Sprintf("%d rows, %s", rowCount, testCase.name), func(t *testing.T) {
			for _, k := range []int{1, 5, 60} {
				rows := Points{X: testCase.rows, Groups: makeIndexRange(rowCount)}
				queries := Points{X: testCase.queries, Groups: makeIndexRange(queryCount)}
				for _, metric := range listVectorMetrics() {
					requireExactSearch(t, rows, queries, k, Options{Metric: metric})
				}
			}
		})
	}
}

func TestOneHotRowsUseTheInvertedIndex(t *testing.T) {
	const rowCount = 1500
	rows := generateOneHot(1, rowCount, 0.9)
	standardized := rows.Scaled(fitStandardization(t, rows))
	for name, x := range map[string]dataset.Matrix{"bytes": generateOneHot[uint8](1, rowCount, 1), "standardized": standardized} {
		t.Run(name, func(t *testing.T) {
			for _, metric := range listVectorMetrics() {
				index, err := NewIndex(t.Context(), Points{X: x}, Options{Metric: metric})
				requireNoError(t, err)
				if _, isSparse := index.method.(*sparseSearch); !isSparse {
					t.Errorf("%s uses %T, expected the inverted index", metric, index.method)
				}
				requireExactSearch(t, Points{X: x}, Points{X: x.Select(makeIndexRange(9))}, 30, Options{Metric: metric})
			}
		})
	}
}
