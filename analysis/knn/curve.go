package knn

import (
	"cmp"
	"math"
	"slices"
)

// CurvePoint is the score of one k.
type CurvePoint struct {
	K int
	Score
	// TrainingScore is Value by leave-one-out on the training rows. It is NaN until k is suggested.
	TrainingScore float64
}

// Curve is a SearchResult scored under one voting rule.
type Curve struct {
	Result *SearchResult
	Vote   Vote
	// Points has k = 1 to Result.MaxK.
	Points []CurvePoint
	// EquivalentK lists the k whose Value is within the ValueInterval of the best of Points.
	EquivalentK []int
	// Baseline is the score of always predicting the training rows' majority class, or their mean.
	Baseline Score
	// SuggestedK is the smallest k with the best score on a sample of TuningRows training rows.
	// Both are 0 until the training-side search is complete.
	SuggestedK, TuningRows int

	// selection is made on all training rows, and blockSelections on those outside each block.
	selection       kSelection
	blockSelections []kSelection
}

// Score evaluates every k under vote, from the neighbor lists of r.
func (r *SearchResult) Score(vote Vote) *Curve {
	if r.Task == Regress {
		vote.Scoring = ""
	}
	v := newVoter(r.plan.trainTarget, vote, r.MaxK)
	scores := newScoreAccumulator(r.plan, vote.Scoring, r.scored.queries, r.MaxK, false)
	for i, row := range r.scored.queries {
		scores.addRow(row, v.predictEachK(r.scored.getNeighbors(i)))
	}
	if vote.Scoring == ScoreAUC {
		scores.aucs = tableScorer{voter: v, queryTarget: r.plan.testTarget}.scoreTable(&r.scored).estimates
	}
	c := &Curve{Result: r, Vote: vote, Points: make([]CurvePoint, r.MaxK), Baseline: r.plan.scoreBaseline(r.scored.queries)}
	for i := range c.Points {
		c.Points[i] = CurvePoint{K: i + 1, Score: scores.computeScore(i), TrainingScore: math.NaN()}
	}
	c.EquivalentK = listEquivalentK(c.Points)
	if r.tuning != nil {
		c.selectK(r.tuning)
	}
	return c
}

func listEquivalentK(points []CurvePoint) []int {
	best := slices.MaxFunc(points, func(a, b CurvePoint) int { return cmp.Compare(a.Value(), b.Value()) })
	var equivalentK []int
	for _, point := range points {
		if point.Value() >= best.ValueInterval[0] {
			equivalentK = append(equivalentK, point.K)
		}
	}
	return equivalentK
}

// selectK sets the fields of c that depend on the training-side lists.
func (c *Curve) selectK(lists *tuningLists) {
	selector := newKSelector(c.Result.plan, lists, c.Vote)
	total := selector.scoreTable(&lists.allRows)
	c.selection = selector.selectK(total)
	c.blockSelections = selector.selectKPerBlock(c.selection)
	c.SuggestedK = c.selection.k
	c.TuningRows = total.queryCount
	if total.queryCount == 0 {
		return
	}
	var totalSquares float64
	if c.Result.Task == Regress {
		_, totalSquares = selector.trainTarget.computeMoments(lists.allRows.queries)
	}
	for i, estimate := range total.estimates {
		c.Points[i].TrainingScore = estimate.value
		if c.Result.Task == Regress {
			c.Points[i].TrainingScore = computeR2(-estimate.value*float64(total.queryCount), totalSquares)
		}
	}
}

func (p *evaluationPlan) scoreBaseline(scoredRows []int32) Score {
	var prediction float64
	if p.setup.Task == Regress {
		prediction, _ = p.trainTarget.computeMoments(p.split.Train)
	} else {
		counts := p.trainTarget.countClasses(p.split.Train)
		prediction = float64(slices.Index(counts, slices.Max(counts)))
	}
	scores := newScoreAccumulator(p, ScoreAccuracy, scoredRows, 1, false)
	for _, row := range scoredRows {
		scores.addRow(row, []float64{prediction})
	}
	return scores.computeScore(0)
}
