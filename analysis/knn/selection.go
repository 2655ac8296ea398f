package knn

import (
	"cmp"
	"slices"
)

// SelectionRule selects one of several curves by their scores on training rows.
type SelectionRule int

const (
	// SelectSimplest selects the first curve that is within one standard error of the best.
	SelectSimplest SelectionRule = iota
	// SelectBest selects the first curve that has the best score.
	SelectBest
)

// selectIndex returns the index of the selected element of selections.
func (r SelectionRule) selectIndex(selections []kSelection) int {
	best := slices.MaxFunc(selections, func(a, b kSelection) int { return cmp.Compare(a.meanScore, b.meanScore) })
	threshold := best.meanScore
	if r == SelectSimplest {
		threshold -= best.standardError
	}
	return max(0, slices.IndexFunc(selections, func(s kSelection) bool { return s.meanScore >= threshold }))
}

// TunedOutcome returns the outcome when k is selected without the scored rows: at SuggestedK, or
// nested under cross-validation. It is nil until k is suggested.
func (c *Curve) TunedOutcome() *Outcome {
	_, outcome := SelectCurve([]*Curve{c})
	return outcome
}

// SelectCurve takes the curves of one Evaluator.Search, by ascending dimension count. It returns
// the index of the first whose best k is, on the training rows, within one standard error of the
// overall best, and the outcome of that selection. Under cross-validation the outcome repeats the
// selection in each fold. The outcome is nil until every curve has a SuggestedK.
func SelectCurve(curves []*Curve) (selected int, outcome *Outcome) {
	return SelectSimplest.selectCurve(curves)
}

// SelectBestCurve is SelectCurve under SelectBest. The curves may be from different searches and
// voting rules, but must have the same split and Scoring.
func SelectBestCurve(curves []*Curve) (selected int, outcome *Outcome) {
	return SelectBest.selectCurve(curves)
}

func (r SelectionRule) selectCurve(curves []*Curve) (selected int, outcome *Outcome) {
	selections := make([]kSelection, len(curves))
	for i, curve := range curves {
		if curve.SuggestedK == 0 {
			return 0, nil
		}
		selections[i] = curve.selection
	}
	selected = r.selectIndex(selections)
	k := selections[selected].k
	plan := curves[selected].Result.plan
	if !plan.isCrossValidated() {
		return selected, curves[selected].OutcomeAt(k)
	}
	curveByFold := make([]int, plan.split.FoldCount)
	for fold := range curveByFold {
		for i, curve := range curves {
			selections[i] = curve.getFoldSelection(fold)
		}
		curveByFold[fold] = r.selectIndex(selections)
	}
	var predictions []Prediction
	for i, curve := range curves {
		predictions = curve.appendPredictions(predictions, func(row int32) int {
			fold := int(plan.split.FoldIndices[row])
			if curveByFold[fold] != i {
				return 0
			}
			return curve.getFoldSelection(fold).k
		})
	}
	return selected, curves[selected].newOutcome(k, predictions, true)
}

// getFoldSelection returns the selection that is made without the block of fold.
func (c *Curve) getFoldSelection(fold int) kSelection {
	return c.blockSelections[fold%len(c.blockSelections)]
}
