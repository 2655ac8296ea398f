package knn

import (
	"math"
	"slices"

	"elbow/analysis/neighbors"
)

// noClass is the predicted class of a query without neighbors, and of every regression query.
const noClass = -1

// Predict returns the class that the k nearest rows of each query vote for, or -1 for a query
// without neighbors. labels has the non-negative class of each indexed row.
func Predict(lists *neighbors.Lists, labels []int32, k int, vote Vote) []int32 {
	classCount := 0
	if len(labels) > 0 {
		classCount = int(slices.Max(labels)) + 1
	}
	v := newVoter(target{classIndices: labels, classCount: classCount}, vote, k)
	predicted := make([]int32, lists.Len())
	for query := range predicted {
		predicted[query] = noClass
		if rows, distances := lists.Neighbors(query); len(rows) > 0 {
			predicted[query] = int32(v.predictEachK(rows, distances)[k-1])
		}
	}
	return predicted
}

// voter predicts for every k in one pass over a neighbor list. It is not safe for concurrent use.
type voter struct {
	target
	Vote
	// predictions has the prediction of k neighbors at index k-1.
	predictions []float64
	// classWeights has the sum of the vote weights of each class.
	classWeights []float64
	// nearestRanks has the rank, from 1, of each class's nearest neighbor, or 0 if it has none.
	nearestRanks []int32
}

func newVoter(t target, vote Vote, maxK int) *voter {
	v := &voter{target: t, Vote: vote, predictions: make([]float64, maxK)}
	if !t.isRegression() {
		v.classWeights = make([]float64, t.classCount)
		v.nearestRanks = make([]int32, t.classCount)
	}
	return v
}

// predictEachK returns the class index or the scaled value for k = 1 to maxK, valid until the
// next call. rows must not be empty. A k above len(rows) gets the prediction of all rows.
func (v *voter) predictEachK(rows []int32, distances []float64) []float64 {
	rows = rows[:min(len(rows), len(v.predictions))]
	if v.isRegression() {
		v.predictValues(rows, distances)
	} else {
		v.predictClasses(rows, distances)
	}
	for i := len(rows); i < len(v.predictions); i++ {
		v.predictions[i] = v.predictions[i-1]
	}
	return v.predictions
}

func (v *voter) predictClasses(rows []int32, distances []float64) {
	best := v.classIndices[rows[0]]
	for rank, row := range rows {
		class := v.classIndices[row]
		if v.nearestRanks[class] == 0 {
			v.nearestRanks[class] = int32(rank + 1)
		}
		v.classWeights[class] += v.Weights.computeWeight(distances, rank)
		if class != best && v.isPreferred(class, best) {
			best = class
		}
		v.predictions[rank] = float64(best)
	}
	for _, row := range rows {
		class := v.classIndices[row]
		v.classWeights[class] = 0
		v.nearestRanks[class] = 0
	}
}

// isPreferred reports whether class wins the vote against other.
func (v *voter) isPreferred(class, other int32) bool {
	switch {
	case v.classWeights[class] != v.classWeights[other]:
		return v.classWeights[class] > v.classWeights[other]
	case v.Ties == Lowest:
		return class < other
	default:
		return v.nearestRanks[class] < v.nearestRanks[other]
	}
}

func (v *voter) predictValues(rows []int32, distances []float64) {
	var weightedSum, totalWeight float64
	for rank, row := range rows {
		weight := v.Weights.computeWeight(distances, rank)
		weightedSum += weight * v.values[v.classIndices[row]]
		totalWeight += weight
		v.predictions[rank] = weightedSum / totalWeight
	}
}

// computeWeight returns the weight of the neighbor at rank.
func (w Weights) computeWeight(distances []float64, rank int) float64 {
	if w != Distance {
		return 1
	}
	return invertDistance(distances[rank], distances[0])
}

// invertDistance returns 1/distance, or minDistance/distance where that would overflow or underflow.
func invertDistance(distance, minDistance float64) float64 {
	const minInvertible = 0x1p-900
	switch {
	case minDistance > minInvertible && minDistance < math.MaxFloat64:
		return 1 / distance
	case distance == minDistance:
		return 1
	default:
		return minDistance / distance
	}
}
