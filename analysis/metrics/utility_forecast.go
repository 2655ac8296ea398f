package metrics

import (
	"context"
	"fmt"
	"slices"

	"elbow/analysis/diagnostic"
	"elbow/analysis/models/autoregression"
)

// usesForecast reports whether utility is a forecast: the rows are series, and the real set or
// every candidate has no labels.
func (c *comparison) usesForecast() bool {
	hasLabels := func(s *alignedDataset) bool { return computeClassShares(s) != nil }
	return c.layout.steps > 1 && (!hasLabels(c.training) || !slices.ContainsFunc(c.candidates, hasLabels))
}

// measureForecastUtility trains autoregressive models, the longest first, and scores their
// one-step forecasts of the holdout. Without a holdout, half of the real set takes its role.
func (c *comparison) measureForecastUtility(ctx context.Context) error {
	const maxOrder, maxValues, minRows = 8, 1 << 20, 100
	training, test := c.training, c.holdout
	if test == nil {
		training, test = c.training.splitHalves(0)
	}
	if test.rowCount() == 0 {
		c.skipMetrics(newTooFewRowsReason(2), utilityKeys()...)
		return nil
	}
	var orders []int
	var names []string
	for order := maxOrder; order >= 1; order /= 2 {
		if order <= c.layout.steps/2 {
			orders = append(orders, order)
			names = append(names, fmt.Sprintf("AR(%d)", order))
		}
	}
	limit := max(minRows, maxValues/training.x.Cols())
	c.reportSampling("forecasts", limit)
	testName := "holdout series"
	if c.holdout == nil {
		testName = "real series, which the generators saw"
	}
	c.addDiagnosticf("without labels, utility is the R² of %s at forecasting the next step of %d %s",
		names[0], min(test.rowCount(), limit), testName)

	origin := training.x.RowSegment(0, 0, make([]float64, c.layout.features))
	computeMoments := func(s *alignedDataset) (autoregression.Moments, error) {
		return autoregression.ComputeMoments(ctx, s.sample(limit).x, origin, orders[0])
	}
	testMoments, err := computeMoments(test)
	if err != nil {
		return err
	}
	realMoments, err := computeMoments(training)
	if err != nil {
		return err
	}
	scoreModels := func(moments autoregression.Moments) (scores modelScores) {
		for _, order := range orders {
			scores = append(scores, autoregression.Score(moments, testMoments, order))
		}
		return scores
	}
	realScores := scoreModels(realMoments)
	if newMeasuredCell(realScores[0]).State == Skipped {
		c.skipMetrics(diagnostic.New("every series is constant"), utilityKeys()...)
		return nil
	}
	c.setBaseline(newUtilityBaseline(realScores))
	return c.measureCandidates(ctx, func(_ context.Context, _ int, candidate *alignedDataset) (cellsByKey, error) {
		moments, err := computeMoments(candidate)
		if err != nil {
			return nil, err
		}
		syntheticScores := scoreModels(moments)
		combinedScore := autoregression.Score(realMoments.Plus(moments), testMoments, orders[0])
		results := newUtilityCells(realScores, syntheticScores, combinedScore)
		return c.withScorePlots(results, names, realScores, syntheticScores, combinedScore), nil
	})
}
