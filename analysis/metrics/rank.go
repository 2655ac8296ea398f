package metrics

import (
	"cmp"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics/columns"
)

// rankCandidates sets each Rank by verdict, and then by computeDiscrepancyScore. Ties keep the
// order of the arguments.
func (t *Table) rankCandidates() {
	order := dataset.IndexRange(0, len(t.Candidates))
	slices.SortStableFunc(order, func(a, b int32) int {
		return cmp.Or(
			cmp.Compare(t.Candidates[a].Verdict.Severity(), t.Candidates[b].Verdict.Severity()),
			cmp.Compare(t.computeDiscrepancyScore(int(a)), t.computeDiscrepancyScore(int(b))))
	})
	for position, i := range order {
		t.Candidates[i].Rank = position + 1
	}
}

// computeDiscrepancyScore sums four distances from the real data, each from 0 to about 1: of the
// two detectors from chance, of the columns, and of the pairs. Only one of them can be improved
// by matching the marginals alone. A part that was not computed counts as 0.
func (t *Table) computeDiscrepancyScore(i int) (score float64) {
	candidate := &t.Candidates[i]
	if row := t.Row(Detection); row != nil && row.Cells[i].State == Measured {
		score += 2 * math.Abs(row.Cells[i].Value-chanceAccuracy)
	}
	if candidate.Detector != nil {
		score += 2 * max(0, candidate.Detector.AUC-chanceAccuracy)
	}
	var distances []float64
	for _, column := range candidate.Columns {
		if column.Kind != columns.Text {
			distances = append(distances, column.Distance)
		}
	}
	score += computeRootMeanSquare(distances)
	if candidate.Pairs != nil {
		distances = nil
		for _, pair := range candidate.Pairs.Ranked {
			distances = append(distances, pair.Distance)
		}
		score += computeRootMeanSquare(distances)
	}
	return score
}

// computeRootMeanSquare returns 0 if values is empty.
func computeRootMeanSquare(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value * value
	}
	return math.Sqrt(sum / float64(max(1, len(values))))
}

// markBest sets Cell.Best for the candidates that have the best value among those that passed
// the Leak and Unfaithful checks. A candidate that failed another check is marked only if it has
// rank 1, so that a column shuffle is not rewarded for its perfect marginals.
func (r *Row) markBest(candidates []Candidate) {
	if len(candidates) < 2 {
		return
	}
	best := math.Inf(1)
	for i, candidate := range candidates {
		if r.Cells[i].State == Pending {
			return
		}
		if candidate.isEligibleForBest && r.RankScore(i) < best {
			best = r.RankScore(i)
		}
	}
	for i, candidate := range candidates {
		hasFailed := candidate.Verdict.Severity() >= Distinguishable.Severity()
		r.Cells[i].Best = candidate.isEligibleForBest && r.RankScore(i) == best && (!hasFailed || candidate.Rank == 1)
	}
}
