package knn

import (
	"math"

	"elbow/analysis/dataset"
)

// Estimate is the prediction for one query.
type Estimate struct {
	// Class indexes Labels.Classes. It is -1 for regression, and for a query without neighbors.
	Class int32
	// Value is the predicted quantity, and NaN for classification.
	Value float64
	// VoteShare is the share of the vote weight that Class has, and NaN for regression.
	VoteShare float64
}

// Predictor predicts from neighbor lists. It is not safe for concurrent use.
type Predictor struct {
	voter *voter
}

// NewPredictor returns the model in which the k nearest rows vote. labels has the label of each
// indexed row, and task must not be empty.
func NewPredictor(labels *dataset.Labels, task Task, vote Vote, k int) *Predictor {
	return &Predictor{voter: newVoter(newTarget(labels, task), vote, k)}
}

// Predict returns the estimate from the neighbors of one query, nearest first.
func (p *Predictor) Predict(rows []int32, distances []float64) Estimate {
	v := p.voter
	estimate := Estimate{Class: noClass, Value: math.NaN(), VoteShare: math.NaN()}
	rows = rows[:min(len(rows), len(v.predictions))]
	if len(rows) == 0 {
		return estimate
	}
	predicted := v.predictEachK(rows, distances)[len(rows)-1]
	if v.isRegression() {
		estimate.Value = predicted * v.scale
		return estimate
	}
	estimate.Class = int32(predicted)
	var classWeight, totalWeight float64
	for rank, row := range rows {
		weight := v.Weights.computeWeight(distances, rank)
		totalWeight += weight
		if v.classIndices[row] == estimate.Class {
			classWeight += weight
		}
	}
	estimate.VoteShare = classWeight / totalWeight
	return estimate
}
