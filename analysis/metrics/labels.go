package metrics

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
)

func (c *comparison) measureLabelEntropy(ctx context.Context) error {
	if c.hasContinuousLabel {
		c.skipMetrics(diagnostic.New("the label is a measurement, not a class"), LabelEntropy)
		return nil
	}
	identity := func(_ context.Context, s *alignedDataset) (*alignedDataset, error) { return s, nil }
	return fidelityMeasure[*alignedDataset]{math.MaxInt, identity, compareLabels}.run(ctx, c)
}

func compareLabels(_ context.Context, training, other *alignedDataset) (cellsByKey, error) {
	otherShares := computeClassShares(other)
	if otherShares == nil {
		return newSkippedCells(newNoLabelsReason(other), LabelEntropy), nil
	}
	lines := newComparisonLines(computeClassShares(training), otherShares)
	if lines[0].Y == nil {
		lines = lines[1:]
	}
	plot := newCategoryPlot("Class shares", "class", "share", other.labels.Classes, lines...)
	return cellsByKey{LabelEntropy: newMeasuredCell(max(0, stat.Entropy(otherShares))).withPlots(plot)}, nil
}

func newNoLabelsReason(s *alignedDataset) diagnostic.Diagnostic {
	return diagnostic.New("%s has no labels", s.source.Name)
}

// computeClassShares returns the share of each class, or nil if no row of s has a label.
func computeClassShares(s *alignedDataset) (shares []float64) {
	if s.labels == nil {
		return nil
	}
	for _, count := range s.labels.CountClasses() {
		shares = append(shares, float64(count))
	}
	total := dataset.Sum(shares)
	if total == 0 {
		return nil
	}
	for class := range shares {
		shares[class] /= total
	}
	return shares
}

// findMissingClasses returns the real classes that have no row in candidate. It omits classes that
// are rare enough to be absent by chance, with a Bonferroni correction.
func (c *comparison) findMissingClasses(candidate *alignedDataset) (missing []string) {
	const maxFalsePositiveRate = 0.02
	realShares, syntheticShares := computeClassShares(c.training), computeClassShares(candidate)
	if c.hasContinuousLabel || realShares == nil || syntheticShares == nil {
		return nil
	}
	classCount := float64(floats.Count(func(share float64) bool { return share > 0 }, realShares))
	sampleRatios := c.computeSampleRatios(candidate, c.newLabelDistance(realShares))
	rowCount := min(sampleRatios.synthetic, sampleRatios.training) * float64(min(candidate.selectLabeled().rowCount(), c.training.rowCount()))
	for class, share := range realShares {
		if syntheticShares[class] == 0 && classCount*math.Pow(1-share, rowCount) < maxFalsePositiveRate {
			missing = append(missing, c.training.labels.Classes[class])
		}
	}
	return missing
}
