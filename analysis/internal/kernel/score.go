package kernel

// BilinearScore is the function (ProductFactor × weight + ValueFactor) × value + WeightFactor × weight.
type BilinearScore struct{ ProductFactor, ValueFactor, WeightFactor float64 }

// Evaluate returns the score of value and weight.
func (s BilinearScore) Evaluate(value, weight float64) float64 {
	return (s.ProductFactor*weight+s.ValueFactor)*value + s.WeightFactor*weight
}

// FindScore returns the first index at which the score of values and weights is at least minScore,
// or either is NaN. It returns len(values) if there is none. Levels may round a score differently.
func (k Vectors) FindScore(values, weights []float64, score BilinearScore, minScore float64) (index int) {
	weights = weights[:len(values)]
	if vectorLength := roundDownToBlock(len(values)); k.useAVX2 && vectorLength > 0 {
		constants := [4]float64{score.ProductFactor, score.ValueFactor, score.WeightFactor, minScore}
		if index = findScoreAVX2(values[:vectorLength], weights, &constants); index < vectorLength {
			return index
		}
	}
	for index < len(values) && score.Evaluate(values[index], weights[index]) < minScore {
		index++
	}
	return index
}
