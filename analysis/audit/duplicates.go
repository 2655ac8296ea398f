package audit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"elbow/analysis/knn"
	"elbow/analysis/split"
)

// Two rows are near-duplicates if their distance is a small fraction of the distance to their other
// neighbors. In d intrinsic dimensions, a neighbor is within a fraction f of the radius by chance
// with probability f^d, so the fraction is smaller in few dimensions and in many rows.
const (
	maxRadiusFraction = 0.25
	// chancePairCount is the number of pairs in the whole data set that may qualify by chance.
	chancePairCount = 0.1
	// minRelativeRadius bounds a row's radius from below, relative to the median, so that a row
	// whose neighbors are all copies of it has duplicates.
	minRelativeRadius = 0.1
)

// Duplicate is a row that repeats an earlier one, exactly or nearly.
type Duplicate struct {
	Row, Original int32
	Distance      float64
	// IsExact reports that the features of the two rows are equal.
	IsExact bool
	// IsAcrossSplit reports that one row trains and the other is scored: in the test part if there is
	// one, and otherwise in the holdout that knn.Search draws with the same options.
	IsAcrossSplit bool
	// HasOtherLabel reports that both rows have labels, and that those differ.
	HasOtherLabel bool
}

// findDuplicates lists each row at most once, so n copies of a row make n - 1 entries. originals
// has the first row with the features of each row.
func (a *auditor) findDuplicates(ctx context.Context, originals []int32) ([]Duplicate, error) {
	isScored, err := a.findScoredRows(ctx)
	if err != nil {
		return nil, err
	}
	thresholds := a.computeDuplicateThresholds()
	var duplicates []Duplicate
	for row := range int32(len(originals)) {
		var candidates []Duplicate
		addCandidate := func(other int32, distance float64) {
			candidates = append(candidates, Duplicate{
				Row: row, Original: other, Distance: distance, IsExact: originals[row] == originals[other],
				IsAcrossSplit: isScored[row] != isScored[other], HasOtherLabel: a.haveDifferentLabels(row, other),
			})
		}
		if originals[row] != row {
			addCandidate(originals[row], 0)
		}
		rows, distances := a.nearest.getNeighbors(row)
		for rank, other := range rows {
			if other < row && linearizeDistance(distances[rank], a.Metric) <= min(thresholds[row], thresholds[other]) && !a.areRepeatMeasurements(row, other) {
				addCandidate(other, distances[rank])
			}
		}
		if candidates != nil {
			duplicates = append(duplicates, slices.MinFunc(candidates, compareDuplicates))
		}
	}
	slices.SortStableFunc(duplicates, compareDuplicates)
	return duplicates, ctx.Err()
}

func compareDuplicates(a, b Duplicate) int {
	switch {
	case a.IsAcrossSplit == b.IsAcrossSplit:
		return cmp.Compare(a.Distance, b.Distance)
	case a.IsAcrossSplit:
		return -1
	default:
		return 1
	}
}

// areRepeatMeasurements reports whether the group column declares two rows of one part as related,
// so that their similarity is no finding.
func (a *auditor) areRepeatMeasurements(row, other int32) bool {
	part, index := a.Locate(row)
	otherPart, otherIndex := a.Locate(other)
	group := part.Groups.Text(index)
	return part == otherPart && group != "" && group == part.Groups.Text(otherIndex)
}

func (a *auditor) haveDifferentLabels(row, other int32) bool {
	getLabel := func(row int32) string {
		part, index := a.Locate(row)
		return part.Labels.Text(index)
	}
	label, otherLabel := getLabel(row), getLabel(other)
	return label != otherLabel && label != "" && otherLabel != ""
}

// findScoredRows reports for each row whether it is on the test side of the split. No row is if the
// data set has neither a test part nor a holdout.
func (a *auditor) findScoredRows(ctx context.Context) ([]bool, error) {
	isScored := make([]bool, a.RowCount())
	for row := range isScored {
		isScored[row] = a.IsInTestPart(int32(row))
	}
	if a.Labels == nil || a.HasTestPart() && a.options.TestSize == 0 {
		return isScored, nil
	}
	holdout, err := split.New(ctx, a.parts[0], split.Options{
		Seed: a.options.Seed, TestSize: a.options.TestSize, AllowCopies: a.options.AllowCopies, IsContinuous: a.Task == knn.Regress,
	})
	if err != nil {
		return nil, err
	}
	if holdout.Kind == split.Stratified {
		for _, row := range holdout.Test {
			isScored[row] = true
		}
	}
	return isScored, nil
}

// computeDuplicateThresholds returns the linearized distance up to which each row has duplicates.
func (a *auditor) computeDuplicateThresholds() []float64 {
	radii := make([]float64, a.RowCount())
	var logRatios []float64
	for row := range radii {
		_, distances := a.nearest.getNeighbors(int32(row))
		radiusRank := min(len(distances), radiusNeighborCount)
		radii[row] = linearizeDistance(distances[radiusRank-1], a.Metric)
		if halfRadius := linearizeDistance(distances[radiusRank/2-1], a.Metric); halfRadius > 0 {
			logRatios = append(logRatios, math.Log(radii[row]/halfRadius))
		}
	}
	// Twice as many neighbors need a radius that is 2^(1/d) times as large. The upper quartile
	// describes the regions of few dimensions, where chance pairs occur.
	inverseDimension := computePositiveQuantiles(logRatios, 0.75)[0] / math.Ln2
	fraction := min(maxRadiusFraction, math.Pow(chancePairCount/float64(len(radii)*radiusNeighborCount), inverseDimension))
	medianRadius := computePositiveMedian(radii)
	for row, radius := range radii {
		radii[row] = fraction * min(max(radius, minRelativeRadius*medianRadius), medianRadius)
	}
	return radii
}
