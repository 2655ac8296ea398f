package metrics

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"elbow/analysis/diagnostic"
)

// modelScores has the holdout score of each model of a family for one training set, the
// headline model first. The score of a model that was not fitted is NaN.
type modelScores []float64

// utilityKeys returns the metrics that train models.
func utilityKeys() []Key { return []Key{TrainOnSynthetic, DownstreamGain, Consistency} }

// checkUtilityInputs returns the reason why no model can be trained and tested, if isUsable is false.
func (c *comparison) checkUtilityInputs() (reason diagnostic.Diagnostic, isUsable bool) {
	shares := computeClassShares(c.training)
	switch {
	case shares == nil:
		return newNoLabelsReason(c.training), false
	case c.holdout == nil:
		return newNoHoldoutReason(), false
	case computeClassShares(c.holdout) == nil:
		return diagnostic.New("the holdout has no labels"), false
	case slices.Max(shares) == 1:
		return diagnostic.New("all real rows have the same label"), false
	case c.hasContinuousLabel && c.training.labels.Values == nil:
		return diagnostic.New("the real label is continuous, but the label of another set is text"), false
	}
	return reason, true
}

// scorePredictions returns the accuracy of predicted on test, or R² for a continuous label.
func (c *comparison) scorePredictions(predicted []float64, test *alignedDataset) float64 {
	targets := make([]float64, len(predicted))
	correct := 0.0
	for i, class := range test.labels.ClassIndices {
		if c.hasContinuousLabel {
			targets[i] = test.labels.Values[class]
		} else if predicted[i] == float64(class) {
			correct++
		}
	}
	if c.hasContinuousLabel {
		return stat.RSquaredFrom(predicted, targets, nil)
	}
	return correct / float64(len(predicted))
}

func (c *comparison) scoreName() string {
	if c.hasContinuousLabel || c.usesForecast() {
		return "R²"
	}
	return "accuracy"
}

// newUtilityCells computes the utility metrics. combinedScore is the score of the first model
// trained on the real and the synthetic rows together.
func newUtilityCells(realScores, syntheticScores modelScores, combinedScore float64) cellsByKey {
	return cellsByKey{
		TrainOnSynthetic: newMeasuredCell(syntheticScores[0]),
		DownstreamGain:   newMeasuredCell(combinedScore - realScores[0]),
		Consistency:      computeConsistency(realScores, syntheticScores),
	}
}

// newUtilityBaseline returns the utility of the real set itself: gain 0 and consistency 1.
func newUtilityBaseline(realScores modelScores) cellsByKey {
	return newUtilityCells(realScores, realScores, realScores[0])
}

// computeConsistency returns the share of model pairs that realScores and syntheticScores order
// equally.
func computeConsistency(realScores, syntheticScores modelScores) Cell {
	var pairCount, agreementCount, untiedCount float64
	for i := range realScores {
		for j := range i {
			if math.IsNaN(realScores[i] + realScores[j] + syntheticScores[i] + syntheticScores[j]) {
				continue
			}
			pairCount++
			order := cmp.Compare(realScores[i], realScores[j])
			if order != 0 {
				untiedCount++
			}
			if order == cmp.Compare(syntheticScores[i], syntheticScores[j]) {
				agreementCount++
			}
		}
	}
	switch {
	case pairCount == 0:
		return newSkippedCell(diagnostic.New("the data is too small for two different models"))
	case untiedCount == 0:
		return newSkippedCell(diagnostic.New("all models score the same on real data, so there is no ranking to keep"))
	}
	return newMeasuredCell(agreementCount / pairCount)
}

// withScorePlots returns results with plots of the model scores, and extraPlots, as evidence.
func (c *comparison) withScorePlots(
	results cellsByKey, models []string, realScores, syntheticScores modelScores, combinedScore float64, extraPlots ...Plot,
) cellsByKey {
	byModel := newCategoryPlot("Holdout score of each model", "model", c.scoreName(), models,
		Line{"trained on real", realScores}, Line{"trained on synthetic", syntheticScores})
	byRows := newCategoryPlot("Holdout score of "+models[0], "trained on", c.scoreName(), []string{"real", "synthetic", "both"},
		Line{models[0], []float64{realScores[0], syntheticScores[0], combinedScore}})
	return cellsByKey{
		TrainOnSynthetic: results[TrainOnSynthetic].withPlots(byModel).withPlots(extraPlots...),
		DownstreamGain:   results[DownstreamGain].withPlots(byRows).withPlots(extraPlots...),
		Consistency:      results[Consistency].withPlots(byModel).withPlots(extraPlots...),
	}
}
