package metrics

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/internal/pairwise"
	"elbow/analysis/metrics/internal/dependence"
	"elbow/analysis/work"
)

// ballNeighborCount is the k of the k-nearest-neighbor balls.
const ballNeighborCount = 5

// selfDistances holds the squared distances within a data set. The diagonal is +Inf.
type selfDistances struct {
	*alignedDataset
	squaredDistances [][]float64
	// squaredNearest and squaredRadii have each row's squared distance to its first and to its
	// ballNeighborCount-th neighbor.
	squaredNearest, squaredRadii []float64
}

// crossDistances holds the squared distances from each row of training to each row of other.
type crossDistances struct {
	training, other  *selfDistances
	squaredDistances [][]float64
}

// measureGeometry computes the metrics that need all pairwise distances of two samples.
func (c *comparison) measureGeometry(ctx context.Context) error {
	c.reportSampling("MMD², detection, precision, recall, density and coverage", maxPairwiseRows)
	return fidelityMeasure[*selfDistances]{maxPairwiseRows, computeSelfDistances, c.compareGeometry}.run(ctx, c)
}

func newRowSlices(rows, cols int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, rows*cols), cols))
}

func computeSelfDistances(ctx context.Context, s *alignedDataset) (*selfDistances, error) {
	c := &selfDistances{s, newRowSlices(s.rowCount(), s.rowCount()), make([]float64, s.rowCount()), make([]float64, s.rowCount())}
	err := pairwise.SelfDistances(ctx, s.x, func(i, from int, squaredDistances []float64) {
		copy(c.squaredDistances[i][from:], squaredDistances)
		for j, squaredDistance := range squaredDistances {
			c.squaredDistances[from+j][i] = squaredDistance
		}
	})
	if err != nil {
		return nil, err
	}
	return c, work.ParallelFor(ctx, s.rowCount(), func(_ context.Context, _, i int) error {
		c.squaredDistances[i][i] = math.Inf(1)
		c.squaredNearest[i], c.squaredRadii[i] = findNearestAndRadius(c.squaredDistances[i], s.structure, int32(i))
		if math.IsInf(c.squaredRadii[i], 1) {
			c.squaredNearest[i], c.squaredRadii[i] = findNearestAndRadius(c.squaredDistances[i], nil, int32(i))
		}
		return nil
	})
}

// findNearestAndRadius returns the smallest and the ballNeighborCount-th smallest of
// squaredDistances, those of row, among the rows that are not related to it.
func findNearestAndRadius(squaredDistances []float64, structure *dependence.Structure, row int32) (first, last float64) {
	var smallest [ballNeighborCount]float64
	floats.AddConst(math.Inf(1), smallest[:])
	for j, squaredDistance := range squaredDistances {
		if squaredDistance < smallest[ballNeighborCount-1] && !structure.AreRelated(row, int32(j)) {
			smallest[ballNeighborCount-1] = squaredDistance
			slices.Sort(smallest[:])
		}
	}
	return smallest[0], smallest[ballNeighborCount-1]
}

func (c *comparison) compareGeometry(ctx context.Context, training, other *selfDistances) (cellsByKey, error) {
	m := crossDistances{training, other, newRowSlices(training.rowCount(), other.rowCount())}
	err := pairwise.CrossDistances(ctx, training.x, other.x, func(i, from int, squaredDistances []float64) {
		copy(m.squaredDistances[i][from:], squaredDistances)
	})
	if err != nil {
		return nil, err
	}
	rowCount := min(training.rowCount(), other.rowCount())
	results := newSkippedCells(newTooFewRowsReason(2), MMD2, Detection)
	maps.Copy(results, newSkippedCells(newTooFewRowsReason(ballNeighborCount+1), Precision, Recall, Density, Coverage))
	if rowCount > ballNeighborCount {
		maps.Copy(results, m.computeBallMetrics())
		if i := slices.IndexFunc(c.candidates, func(s *alignedDataset) bool { return s.flattened == other.flattened }); i >= 0 {
			c.verdictInputs[i].selfCoverage = map[Key]float64{Precision: training.computeSelfCoverage(), Recall: other.computeSelfCoverage()}
		}
	}
	if rowCount > 1 {
		results[Detection], err = m.computeDetection(ctx, rowCount)
		if err == nil && c.opt.includes(MMD2) {
			results[MMD2], err = m.computeMMD(ctx)
		}
	}
	return results, err
}

func newTooFewRowsReason(minRows int) diagnostic.Diagnostic {
	return diagnostic.New("needs at least %d rows in each set", minRows)
}

// isInsideBall reports whether squaredDistance is strictly less than squaredRadius. The center is
// always inside, because a row with many duplicates has radius 0.
func isInsideBall(squaredDistance, squaredRadius float64) bool {
	return squaredDistance < squaredRadius*(1-pairwise.Tolerance) || squaredDistance == 0
}

// computeSelfCoverage returns the share of rows that are inside the ball of an unrelated row of
// their own set.
func (s *selfDistances) computeSelfCoverage() float64 {
	coveredCount := 0
	for row, squaredDistances := range s.squaredDistances {
		for center, squaredDistance := range squaredDistances {
			if isInsideBall(squaredDistance, s.squaredRadii[center]) && !s.structure.AreRelated(int32(row), int32(center)) {
				coveredCount++
				break
			}
		}
	}
	return float64(coveredCount) / float64(s.rowCount())
}

// computeBallMetrics returns precision, recall, density and coverage.
func (m crossDistances) computeBallMetrics() cellsByKey {
	training, other := m.training, m.other
	ballCounts := make([]float64, other.rowCount())
	toReal := slices.Repeat([]float64{math.Inf(1)}, other.rowCount())
	toOther := make([]float64, training.rowCount())
	var recalled, covered float64
	for i, squaredDistances := range m.squaredDistances {
		isRecalled := false
		nearest := math.Inf(1)
		for j, squaredDistance := range squaredDistances {
			if isInsideBall(squaredDistance, training.squaredRadii[i]) {
				ballCounts[j]++
			}
			if isInsideBall(squaredDistance, other.squaredRadii[j]) {
				isRecalled = true
			}
			if squaredDistance < nearest {
				nearest = squaredDistance
			}
			if squaredDistance < toReal[j] {
				toReal[j] = squaredDistance
			}
		}
		if isInsideBall(nearest, training.squaredRadii[i]) {
			covered++
		}
		if isRecalled {
			recalled++
		}
		toOther[i] = nearest
	}

	realCount, otherCount := float64(training.rowCount()), float64(other.rowCount())
	precisionPlot := newHistogram("Distance to the nearest real row", "distance",
		newComparisonLines(computeSquareRoots(training.squaredNearest), computeSquareRoots(toReal))...)
	recallPlot := newHistogram("Distance to the nearest synthetic row", "distance",
		newComparisonLines(computeSquareRoots(toOther), computeSquareRoots(other.squaredNearest))...)
	coveragePlot := newHistogram("Distance from each real row", "distance",
		Line{"to its 5th real neighbour", computeSquareRoots(training.squaredRadii)},
		Line{"to the nearest synthetic row", computeSquareRoots(toOther)})
	densityPlot := newHistogram("Real neighbourhoods that hold a row", "neighbourhoods", Line{"synthetic", ballCounts})
	insideCount := floats.Count(func(count float64) bool { return count > 0 }, ballCounts)
	return cellsByKey{
		Precision: newMeasuredCell(float64(insideCount) / otherCount).withPlots(precisionPlot),
		Recall:    newMeasuredCell(recalled / realCount).withPlots(recallPlot),
		Density:   newMeasuredCell(dataset.Sum(ballCounts)/(ballNeighborCount*otherCount)).withPlots(densityPlot, precisionPlot),
		Coverage:  newMeasuredCell(covered / realCount).withPlots(coveragePlot),
	}
}

func computeSquareRoots(squaredDistances []float64) []float64 {
	distances := make([]float64, len(squaredDistances))
	for i, squaredDistance := range squaredDistances {
		distances[i] = math.Sqrt(squaredDistance)
	}
	return distances
}
