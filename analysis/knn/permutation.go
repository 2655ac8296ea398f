package knn

import (
	"context"
	"math"
	"math/rand/v2"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/paired"
	"elbow/analysis/work"
)

// scoreTolerance is the relative rounding error within which two scores are equal.
const scoreTolerance = 1e-12

// PermutationOptions configures RunPermutationTest.
type PermutationOptions struct {
	// Count is the number of permutations. It must be positive.
	Count int
	// Rule selects among several curves.
	Rule SelectionRule
	// K, unless it is 0, replaces the selection of k for a single curve.
	K int
}

// PermutationTest is the test of the hypothesis that the labels are independent of the features.
type PermutationTest struct {
	// AsGoodCount of Count permutations score at least as well as the true labels.
	Count, AsGoodCount int
	// IsByGroup reports that some group has several rows.
	IsByGroup bool
}

// PValue returns the p-value, in which the true labels count as one more permutation.
func (t *PermutationTest) PValue() float64 { return float64(t.AsGoodCount+1) / float64(t.Count+1) }

// IsAboveChance reports whether score exceeds its chance level significantly. It is
// score.IsAboveChance if t is nil, or has too few permutations to reach the significance level.
func (t *PermutationTest) IsAboveChance(score Score) bool {
	if t == nil || 1/float64(t.Count+1) > paired.SignificanceLevel {
		return score.IsAboveChance()
	}
	return t.PValue() <= paired.SignificanceLevel && score.Value() > score.Chance
}

// RunPermutationTest permutes the labels by group, and repeats the selection and the scoring on
// the neighbor lists of curves. The curves must be complete and share one split and Scoring.
//
// The statistic is the score of the scored rows at the curve and the k that the training-side
// lists select. The true labels get the same statistic, so the test is exact although that
// selection is not nested, and uses at most maxRepeatedTuningQueries lists.
func RunPermutationTest(ctx context.Context, curves []*Curve, options PermutationOptions) (*PermutationTest, error) {
	plan := curves[0].Result.plan
	rowSplit := plan.split
	trainPermuter := newLabelPermuter(plan.trainTarget.classIndices, rowSplit.Train, rowSplit.GroupIDs, rowSplit.FoldIndices, rowSplit.FoldCount)
	var testPermuter *labelPermuter
	if !plan.isCrossValidated() {
		testPermuter = newLabelPermuter(plan.testTarget.classIndices, rowSplit.Test, rowSplit.TestGroupIDs, nil, 0)
	}
	scorers := make([]*permutationScorer, work.ThreadCount(ctx))
	scorers[0] = newPermutationScorer(kernel.VectorsOf(ctx), curves, options)
	scorers[0].storeLane(0)
	observed := scorers[0].computeStatistics()[0]

	seed := work.NewRandom(plan.options.Seed, "label permutations").Uint64()
	asGoodCounts := make([]int, len(scorers))
	batchSize := scorers[0].getBatchSize()
	batchCount := (options.Count + batchSize - 1) / batchSize
	err := work.ParallelForWithProgress(ctx, batchCount, func(ctx context.Context, worker, batch int) error {
		if scorers[worker] == nil {
			scorers[worker] = newPermutationScorer(kernel.VectorsOf(ctx), curves, options)
		}
		scorer := scorers[worker]
		usedLaneCount := min(batchSize, options.Count-batch*batchSize)
		for lane := range usedLaneCount {
			random := rand.NewPCG(seed, rand.NewPCG(seed, uint64(batch*batchSize+lane)).Uint64())
			trainPermuter.permuteLabels(random, scorer.trainTarget.classIndices)
			if testPermuter != nil {
				testPermuter.permuteLabels(random, scorer.testTarget.classIndices)
			}
			scorer.storeLane(lane)
		}
		for _, statistic := range scorer.computeStatistics()[:usedLaneCount] {
			// An undefined statistic counts as a tie.
			if isWorse := statistic < observed-scoreTolerance*math.Abs(observed); !isWorse {
				asGoodCounts[worker]++
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	test := &PermutationTest{Count: options.Count, IsByGroup: len(trainPermuter.strata) > 0}
	for _, count := range asGoodCounts {
		test.AsGoodCount += count
	}
	return test, nil
}
