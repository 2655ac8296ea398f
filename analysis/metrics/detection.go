package metrics

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/internal/pairwise"
)

// runningMinimum tracks the minimum squared distance and the number of ties.
type runningMinimum struct{ squaredDistance, tieCount float64 }

func (c *runningMinimum) update(squaredDistance, ties float64) {
	switch {
	case squaredDistance > c.squaredDistance*(1+pairwise.Tolerance):
	case squaredDistance < c.squaredDistance*(1-pairwise.Tolerance):
		c.squaredDistance, c.tieCount = squaredDistance, ties
	default:
		c.tieCount += ties
	}
}

// computeDetection returns the leave-one-out accuracy of a 1-NN two-sample classifier on rowCount
// rows of each set. Tied neighbors share the vote, so duplicates favor neither set.
// computeDetection returns the leave-one-out accuracy of a 1-NN two-sample classifier on rowCount
// rows of each set.
//
// Related rows are each other's nearest neighbors, which raises the accuracy. Leaving them out
// lowers it if both sets have the same groups. The result is the value nearest to chance between
// those two accuracies.
func (m crossDistances) computeDetection(ctx context.Context, rowCount int) (Cell, error) {
	sets := [2]*selfDistances{m.training, m.other}
	var rows [2][]int32
	for side, set := range sets {
		rows[side] = sampleRowIndices(set.rowCount(), rowCount, set.seed, 0)
	}
	// Each of these has the nearest rows for the real rows, and then for the other rows.
	sameSet := slices.Repeat([]runningMinimum{{squaredDistance: math.Inf(1)}}, 2*rowCount)
	unrelated, otherSet := slices.Clone(sameSet), slices.Clone(sameSet)
	for a := 0; a < rowCount && ctx.Err() == nil; a++ {
		for side, set := range sets {
			i := side*rowCount + a
			sameSet[i], unrelated[i] = set.findNearest(rows[side][a], rows[side])
		}
		across := m.squaredDistances[rows[0][a]]
		for b, row := range rows[1] {
			otherSet[a].update(across[row], 1)
			otherSet[rowCount+b].update(across[row], 1)
		}
	}
	if err := ctx.Err(); err != nil {
		return Cell{}, err
	}
	lines := []Line{{Name: "in its own set"}, {Name: "in the other set"}}
	for i := range sameSet {
		lines[0].Y = append(lines[0].Y, math.Sqrt(unrelated[i].squaredDistance))
		lines[1].Y = append(lines[1].Y, math.Sqrt(otherSet[i].squaredDistance))
	}
	plot := newHistogram("Distance to a row's nearest neighbour", "distance", lines...)
	accuracy := min(max(chanceAccuracy, computeAccuracy(unrelated, otherSet)), computeAccuracy(sameSet, otherSet))
	return newMeasuredCell(accuracy).withPlots(plot), nil
}

// findNearest returns the nearest of rows to query, and the nearest that is not related to it.
// Both are the same if all are related.
func (s *selfDistances) findNearest(query int32, rows []int32) (nearest, unrelated runningMinimum) {
	nearest.squaredDistance, unrelated.squaredDistance = math.Inf(1), math.Inf(1)
	squaredDistances := s.squaredDistances[query]
	for _, row := range rows {
		nearest.update(squaredDistances[row], 1)
		if s.structure != nil && !s.structure.AreRelated(query, row) {
			unrelated.update(squaredDistances[row], 1)
		}
	}
	if math.IsInf(unrelated.squaredDistance, 1) {
		return nearest, nearest
	}
	return nearest, unrelated
}

// computeAccuracy returns the share of rows whose nearest row is in their own set. Tied
// neighbors share the vote, so duplicates favor neither set.
func computeAccuracy(sameSet, otherSet []runningMinimum) float64 {
	correct := 0.0
	for i, nearest := range sameSet {
		nearest.update(otherSet[i].squaredDistance, otherSet[i].tieCount)
		if nearest.squaredDistance == sameSet[i].squaredDistance {
			correct += sameSet[i].tieCount / nearest.tieCount
		}
	}
	return correct / float64(len(sameSet))
}
