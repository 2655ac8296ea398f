package metrics

import (
	"context"
	"fmt"
	"math"

	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

const maxK = 15

// knnNeighborCounts returns the k of each KNN model.
func knnNeighborCounts() []int { return []int{1, 3, 5, 9, maxK} }

// knnFit holds the results of the KNN models for one training set.
type knnFit struct {
	scores modelScores
	// predictions has the 1-NN prediction for each test row, and distances the distance to that
	// neighbor.
	predictions, distances []float64
}

func (c *comparison) measureKNNUtility(ctx context.Context) error {
	if reason, isUsable := c.checkUtilityInputs(); !isUsable {
		c.skipMetrics(reason, utilityKeys()...)
		return nil
	}
	test := c.sampleQueries(c.holdout.selectLabeled())
	c.addDiagnosticf("utility is the %s of KNN models on %d holdout rows", c.scoreName(), test.rowCount())
	realFit, err := c.fitKNN(work.WithSubtask(ctx, 0, 2), c.training.selectLabeled(), test)
	if err != nil {
		return err
	}
	c.setBaseline(newUtilityBaseline(realFit.scores))
	var names []string
	for _, k := range knnNeighborCounts() {
		names = append(names, fmt.Sprint(k, "-NN"))
	}
	return c.measureCandidates(work.WithSubtask(ctx, 1, 2), func(ctx context.Context, _ int, candidate *alignedDataset) (cellsByKey, error) {
		if computeClassShares(candidate) == nil {
			return newSkippedCells(newNoLabelsReason(candidate), utilityKeys()...), nil
		}
		syntheticFit, err := c.fitKNN(ctx, candidate.selectLabeled(), test)
		if err != nil {
			return nil, err
		}
		combinedScore := c.scorePredictions(realFit.predictCombined(syntheticFit), test)
		results := newUtilityCells(realFit.scores, syntheticFit.scores, combinedScore)
		return c.withScorePlots(results, names, realFit.scores, syntheticFit.scores, combinedScore), nil
	})
}

func (c *comparison) fitKNN(ctx context.Context, training, test *alignedDataset) (fit knnFit, err error) {
	neighborCount := 1
	if c.opt.includes(Consistency) {
		neighborCount = min(maxK, training.rowCount())
	}
	lists, err := c.searchNeighbors(ctx, test, training, neighborCount+1)
	if err != nil {
		return fit, err
	}
	if hasTiedNeighbors(lists) {
		// A search ranks tied rows by index, which must not depend on the order of the file.
		order, err := knn.ComputeTieOrder(ctx, training.x, training.labels.ClassIndices, c.opt.Seed)
		if err != nil {
			return fit, err
		}
		training = training.gatherRows(order)
		if lists, err = c.searchNeighbors(ctx, test, training, neighborCount); err != nil {
			return fit, err
		}
	}
	for _, k := range knnNeighborCounts() {
		score := math.NaN()
		if k <= neighborCount {
			score = c.scorePredictions(c.predict(lists, training, k), test)
		}
		fit.scores = append(fit.scores, score)
	}
	fit.predictions = c.predict(lists, training, 1)
	fit.distances, err = c.findNearestDistances(ctx, test, training)
	return fit, err
}

// hasTiedNeighbors reports whether any query has equidistant neighbors on both sides of some k.
func hasTiedNeighbors(lists *neighbors.Lists) bool {
	counts := knnNeighborCounts()
	for i := range lists.Len() {
		_, distances := lists.Neighbors(i)
		for _, k := range counts {
			if k < len(distances) && distances[k-1] == distances[k] {
				return true
			}
		}
	}
	return false
}

// predict returns the majority class of the k nearest rows for each query, or the mean of their
// labels if the label is continuous.
func (c *comparison) predict(lists *neighbors.Lists, training *alignedDataset, k int) []float64 {
	if !c.hasContinuousLabel {
		return toFloats(knn.Predict(lists, training.labels.ClassIndices, k, knn.Vote{}))
	}
	means := make([]float64, lists.Len())
	for i := range means {
		rows, _ := lists.Neighbors(i)
		for _, row := range rows[:k] {
			means[i] += training.labels.Values[training.labels.ClassIndices[row]] / float64(k)
		}
	}
	return means
}

func toFloats(classes []int32) []float64 {
	values := make([]float64, len(classes))
	for i, class := range classes {
		values[i] = float64(class)
	}
	return values
}

// predictCombined returns the 1-NN predictions for the union of the training rows of f and other.
// f wins ties.
func (f knnFit) predictCombined(other knnFit) []float64 {
	predicted := make([]float64, len(f.predictions))
	for i := range predicted {
		predicted[i] = f.predictions[i]
		if other.distances[i] < f.distances[i] {
			predicted[i] = other.predictions[i]
		}
	}
	return predicted
}
