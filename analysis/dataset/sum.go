package dataset

// Sum adds values in index order. The rounding of gonum's floats.Sum depends on the alignment of
// the slice, so it is not reproducible between runs.
func Sum(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum
}
