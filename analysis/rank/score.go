package rank

import (
	"cmp"
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/health"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/paired"
	"elbow/analysis/sweep"
)

// buildSearchOptions returns the options that give every candidate the same split. The split keeps
// copied rows together, and a row that was copied repeats in every candidate, so the source of the
// split is the candidate with the fewest duplicates.
func (r *ranker) buildSearchOptions() knn.Options {
	countDuplicates := func(index int32) int { return cmp.Or(r.Candidates[index].Health, &health.Report{}).DuplicateRowCount }
	source := slices.MinFunc(dataset.IndexRange(0, len(r.inputs)), func(a, b int32) int { return countDuplicates(a) - countDuplicates(b) })
	options := r.options.KNN
	options.SplitSource = r.inputs[source].Data
	return options
}

func (r *ranker) scoreCandidate(ctx context.Context, index int) error {
	options := r.buildSearchOptions()
	options.NoSuggest = options.K > 0
	search, err := knn.Search(ctx, r.inputs[index].Data, options, nil)
	if err != nil {
		return err
	}
	if err := r.options.Vote.Validate(search.Task); err != nil {
		return err
	}
	curve := search.Score(r.options.Vote)
	outcome := curve.TunedOutcome()
	if outcome == nil {
		outcome = curve.OutcomeAt(options.K)
	}
	r.Candidates[index].Score = &Score{Score: outcome.Score, Setup: search.Setup, K: outcome.K}
	r.search, r.outcomes = search, append(r.outcomes, outcome)
	if len(r.outcomes) == len(r.inputs) {
		r.compareWithBest()
	}
	return nil
}

// compareWithBest sets BestIndex and each Difference, and releases the predictions.
func (r *ranker) compareWithBest() {
	r.BestIndex = 0
	for i, outcome := range r.outcomes {
		if outcome.Value() > r.outcomes[r.BestIndex].Value() {
			r.BestIndex = i
		}
	}
	best := r.outcomes[r.BestIndex]

	var differences []*Difference
	var pValues []float64
	for i, outcome := range r.outcomes {
		if i == r.BestIndex {
			continue
		}
		difference := &Difference{Comparison: r.compareOutcomes(best, outcome), Value: outcome.Value() - best.Value()}
		r.Candidates[i].Difference = difference
		differences, pValues = append(differences, difference), append(pValues, difference.PValue)
	}
	for i, pValue := range paired.CorrectHolm(pValues) {
		differences[i].PValue = pValue
	}
	r.search, r.outcomes = nil, nil
}

// compareOutcomes returns the paired test of outcome against best, in the scoring of best.
func (r *ranker) compareOutcomes(best, outcome *knn.Outcome) knn.Comparison {
	comparison := r.search.CompareOutcomes(best, outcome)
	if best.Scoring.IsClassAverage() {
		comparison.PValue = paired.ComputePValue(decomposeDifference(best, outcome), r.search.ListGroupIDs(best))
	}
	return comparison
}

// sweepCandidate skips a candidate that has no principal components to search.
func (r *ranker) sweepCandidate(ctx context.Context, index int) (err error) {
	candidate := &r.Candidates[index]
	isConstant := candidate.Health != nil && candidate.Health.ConstantColumnCount == candidate.Dims
	if isConstant || candidate.Score.Setup.Metric == neighbors.DTW {
		return nil
	}
	candidate.Sweep, err = sweep.Run(ctx, r.inputs[index].Data, sweep.Options{KNN: r.buildSearchOptions(), Vote: r.options.Vote}, nil)
	return err
}
