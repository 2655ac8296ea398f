package knn

import (
	"cmp"
	"math"
	"slices"

	"elbow/analysis/dataset"
)

// Outcome holds the predictions of one k, and their scores.
type Outcome struct {
	K int
	Score
	// Nested reports that each fold selected its own k without its rows. K is then the selection on all rows.
	Nested bool
	// Predictions has every scored row, in row order.
	Predictions []Prediction
	// ErrorIndices indexes the incorrect Predictions. For regression these are the inexact ones,
	// by descending absolute error.
	ErrorIndices []int
	// Classes and Confusion are indexed by class, and are empty for regression.
	Classes   []ClassScore
	Confusion ConfusionMatrix
}

// Prediction is the result for one scored row.
type Prediction struct {
	// Row indexes the test set of SearchResult.Datasets. Its SourceRow gives the row in the file.
	Row int32
	// Truth and Predicted index Labels.Classes. For regression Predicted is -1.
	Truth, Predicted int32
	// Value and Estimate are the true and the predicted quantity, and NaN for classification.
	Value, Estimate float64
	// Neighbors are the rows of the training set that voted, nearest first. The caller must
	// not modify Neighbors or Distances.
	Neighbors []int32
	Distances []float64
	// Weights is the weighting of their votes.
	Weights Weights
}

// ClassScore measures one class. A ratio with a denominator of 0 is NaN.
type ClassScore struct {
	Name string
	// Support is the number of scored rows in the class.
	Support               int
	Precision, Recall, F1 float64
}

// ConfusionMatrix has, for each true class, its predicted classes in ascending order. It is
// sparse: pairs with a count of 0 have no entry.
type ConfusionMatrix [][]ConfusionEntry

// ConfusionEntry counts the rows of one true class that have one predicted class.
type ConfusionEntry struct {
	Predicted, Count int
}

// Row returns the dense row of the true class truth, indexed by predicted class.
func (c ConfusionMatrix) Row(truth int) []int {
	counts := make([]int, len(c))
	for _, entry := range c[truth] {
		counts[entry.Predicted] = entry.Count
	}
	return counts
}

func (c ConfusionMatrix) incrementCount(truth, predicted int) {
	index, found := slices.BinarySearchFunc(c[truth], predicted, func(entry ConfusionEntry, class int) int { return entry.Predicted - class })
	if !found {
		c[truth] = slices.Insert(c[truth], index, ConfusionEntry{Predicted: predicted})
	}
	c[truth][index].Count++
}

// OutcomeAt returns the outcome of k neighbors, with k clamped to [1, Result.NeighborCount()].
func (c *Curve) OutcomeAt(k int) *Outcome {
	k = max(1, min(k, c.Result.NeighborCount()))
	return c.newOutcome(k, c.appendPredictions(nil, func(int32) int { return k }), false)
}

// appendPredictions predicts each scored row from getK(row) neighbors, and skips rows where that is 0.
func (c *Curve) appendPredictions(predictions []Prediction, getK func(row int32) int) []Prediction {
	plan, scored := c.Result.plan, &c.Result.scored
	v := newVoter(plan.trainTarget, c.Vote, plan.neighborCount)
	predictions = slices.Grow(predictions, len(scored.queries)-len(predictions))
	for i, row := range scored.queries {
		k := getK(row)
		if k == 0 {
			continue
		}
		rows, distances := scored.getNeighbors(i)
		prediction := Prediction{
			Row: row, Truth: plan.testTarget.classIndices[row], Predicted: noClass, Value: math.NaN(), Estimate: math.NaN(),
			Neighbors: rows[:k:k], Distances: distances[:k:k], Weights: c.Vote.Weights,
		}
		predicted := v.predictEachK(prediction.Neighbors, prediction.Distances)[k-1]
		if plan.setup.Task == Regress {
			prediction.Value = plan.testTarget.getTruth(row) * plan.testTarget.scale
			prediction.Estimate = predicted * plan.testTarget.scale
		} else {
			prediction.Predicted = int32(predicted)
		}
		predictions = append(predictions, prediction)
	}
	return predictions
}

func (c *Curve) newOutcome(k int, predictions []Prediction, isNested bool) *Outcome {
	plan := c.Result.plan
	rows := make([]int32, len(predictions))
	for i := range predictions {
		rows[i] = predictions[i].Row
	}
	// Accumulating in scoring order reproduces the floating-point sums of the curve exactly.
	scores := newScoreAccumulator(plan, c.Vote.Scoring, rows, 1, isNested)
	for i := range predictions {
		predicted := float64(predictions[i].Predicted)
		if plan.setup.Task == Regress {
			predicted = predictions[i].Estimate / plan.testTarget.scale
		}
		scores.addRow(rows[i], []float64{predicted})
	}
	if c.Vote.Scoring == ScoreAUC {
		scores.aucs = []scoreEstimate{estimatePooledAUC(plan.trainTarget, predictions)}
	}
	order := dataset.IndexRange(0, len(rows))
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(rows[a], rows[b]) })
	o := &Outcome{K: k, Nested: isNested, Score: scores.computeScore(0), Predictions: dataset.Gather(predictions, order)}
	if plan.setup.Task == Regress {
		o.rankErrors()
	} else {
		o.scoreClasses(plan.set.Labels.Classes)
	}
	return o
}

// estimatePooledAUC returns the ScoreAUC of predictions, whose neighbor counts may differ.
func estimatePooledAUC(train target, predictions []Prediction) scoreEstimate {
	lists := make([]voteList, len(predictions))
	maxK := 0
	for i, prediction := range predictions {
		lists[i] = voteList{truth: prediction.Truth, rows: prediction.Neighbors, distances: prediction.Distances, weights: prediction.Weights}
		maxK = max(maxK, len(prediction.Neighbors))
	}
	return newShareTable(train, lists, maxK).estimateAUC(maxK)
}

// rankErrors sets ErrorIndices for regression.
func (o *Outcome) rankErrors() {
	getError := func(i int) float64 { return math.Abs(o.Predictions[i].Estimate - o.Predictions[i].Value) }
	for i := range o.Predictions {
		if getError(i) > 0 {
			o.ErrorIndices = append(o.ErrorIndices, i)
		}
	}
	slices.SortFunc(o.ErrorIndices, func(a, b int) int { return cmp.Or(cmp.Compare(getError(b), getError(a)), cmp.Compare(a, b)) })
}

// scoreClasses sets Classes, Confusion and ErrorIndices for classification.
func (o *Outcome) scoreClasses(names []string) {
	o.Classes = make([]ClassScore, len(names))
	o.Confusion = make(ConfusionMatrix, len(names))
	correctCounts := make([]float64, len(names))
	predictedCounts := make([]float64, len(names))
	for i := range o.Predictions {
		truth, predicted := int(o.Predictions[i].Truth), int(o.Predictions[i].Predicted)
		o.Classes[truth].Support++
		predictedCounts[predicted]++
		if predicted == truth {
			correctCounts[truth]++
		} else {
			o.ErrorIndices = append(o.ErrorIndices, i)
		}
		o.Confusion.incrementCount(truth, predicted)
	}
	for class, name := range names {
		score := &o.Classes[class]
		support := float64(score.Support)
		score.Name = name
		score.Precision = correctCounts[class] / predictedCounts[class]
		score.Recall = correctCounts[class] / support
		score.F1 = 2 * correctCounts[class] / (support + predictedCounts[class])
	}
}
