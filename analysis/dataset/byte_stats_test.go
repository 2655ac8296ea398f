package dataset

import (
	"reflect"
	"testing"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

func TestByteColumnStatsEqualFloatStats(t *testing.T) {
	for _, shape := range []struct{ rows, cols int }{{1, 1}, {70, 37}, {3, 2100}, {5000, 16}} {
		random := work.NewRandom(1, "byte stats")
		bytes, floats := make([]uint8, shape.rows*shape.cols), make([]float64, shape.rows*shape.cols)
		for i := range bytes {
			bytes[i] = uint8(random.Uint32())
			floats[i] = float64(bytes[i])
		}
		fractionalOrigin := make([]float64, shape.cols)
		fractionalOrigin[0] = 0.5
		for _, level := range kernel.Levels() {
			for _, origin := range [][]float64{floats[:shape.cols], fractionalOrigin} {
				ctx := kernel.WithLevel(t.Context(), level)
				actual, actualErr := ComputeColumnStats(ctx, NewMatrix(shape.rows, shape.cols, bytes), origin)
				expected, expectedErr := ComputeColumnStats(ctx, NewMatrix(shape.rows, shape.cols, floats), origin)
				if actualErr != nil || expectedErr != nil || !reflect.DeepEqual(actual, expected) {
					t.Errorf("%s, shape %v: actual %v (error %v), expected %v (error %v)", level, shape, actual, actualErr, expected, expectedErr)
				}
			}
		}
	}
}
