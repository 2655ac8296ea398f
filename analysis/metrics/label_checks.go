package metrics

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"elbow/analysis/dataset"
)

// testLabels tests the labels of candidate. matches are those of its query rows.
// checkLabels returns a reason if the labels of candidate do not match its features, which no
// row distance shows. matches are those of its query rows.
func (c *comparison) checkLabels(candidate *alignedDataset, matches []nearestMatch) string {
	realShares := computeClassShares(c.training)
	if realShares == nil || computeClassShares(candidate) == nil {
		return ""
	}
	metric := c.newLabelDistance(realShares)
	return c.checkLabelMismatch(c.sampleQueries(candidate), matches, metric, c.computeSampleRatios(candidate, metric))
}

// effectiveSampleRatios has the effectiveSampleRatio of both sets. A candidate without groups uses
// that of the training set, whose group structure it may imitate.
// effectiveSampleRatios has the effectiveSampleRatio of both sets.
type effectiveSampleRatios struct{ training, synthetic float64 }

// computeSampleRatios gives a candidate without groups at most the ratio of the training set,
// whose groups it may imitate.
func (c *comparison) computeSampleRatios(candidate *alignedDataset, metric labelDistance) effectiveSampleRatios {
	ratios := effectiveSampleRatios{effectiveSampleRatio(c.training, metric), effectiveSampleRatio(candidate, metric)}
	if candidate.source.Groups == nil {
		ratios.synthetic = min(ratios.synthetic, ratios.training)
	}
	return ratios
}

// effectiveSampleRatio returns the inverse of Kish's design effect for the labels of s: 1 without
// groups, and 0.1 if each group has ten rows with one label.
func effectiveSampleRatio(s *alignedDataset, metric labelDistance) float64 {
	if s.structure == nil || metric.chanceMean == 0 {
		return 1
	}
	labeled := s.selectLabeled()
	sizes, previous := make([]float64, s.structure.ClusterCount), make([]int32, s.structure.ClusterCount)
	var pairCount, distanceSum float64
	for i, label := range labeled.labels.ClassIndices {
		cluster := labeled.structure.Clusters[i]
		if sizes[cluster] > 0 {
			pairCount++
			distanceSum += metric.between(label, previous[cluster])
		}
		sizes[cluster]++
		previous[cluster] = label
	}
	intraclassCorrelation := max(0, 1-distanceSum/max(pairCount, 1)/metric.chanceMean)
	return 1 / (1 + intraclassCorrelation*(floats.Dot(sizes, sizes)-floats.Sum(sizes))/float64(labeled.rowCount()))
}

// labelDistance is a distance between class indices, in [0, 1].
type labelDistance struct {
	between func(a, b int32) float64
	// chanceMean is the mean distance over all pairs of real rows.
	chanceMean float64
}

// newLabelDistance returns the 0-1 distance for classes. For a continuous label it returns the
// difference in quantile ranks, which is robust to outliers. shares has the real class shares.
func (c *comparison) newLabelDistance(shares []float64) labelDistance {
	metric := labelDistance{between: func(a, b int32) float64 { return min(1, math.Abs(float64(a-b))) }}
	ranks, cumulativeShare := make([]float64, len(shares)), 0.0
	for class, share := range shares {
		ranks[class] = cumulativeShare + share/2
		cumulativeShare += share
		if c.hasContinuousLabel {
			metric.chanceMean += 2 * share * ranks[class] * (2*ranks[class] - 1)
		} else {
			metric.chanceMean += share * (1 - share)
		}
	}
	if c.hasContinuousLabel {
		metric.between = func(a, b int32) float64 { return math.Abs(ranks[a] - ranks[b]) }
	}
	return metric
}

// computeLabelDistances returns the distance between each row's label and that of its nearest
// different real row. It skips pairs of related real rows.
func (c *comparison) computeLabelDistances(s *alignedDataset, matches []nearestMatch, metric labelDistance) (distances []float64) {
	distinct := c.copyBaseline.distinct
	for i, match := range matches {
		label, neighborLabel := s.labels.ClassIndices[i], distinct.labels.ClassIndices[match.nearestDifferentRow]
		isRelated := s.flattened == c.training.flattened && c.training.structure != nil &&
			c.training.structure.AreRelated(s.rows[i], distinct.rows[match.nearestDifferentRow])
		if label != dataset.Unlabeled && neighborLabel != dataset.Unlabeled && !isRelated {
			distances = append(distances, metric.between(label, neighborLabel))
		}
	}
	return distances
}

// checkLabelMismatch returns a reason if the mean label distance of candidate is more than halfway
// from that of real rows to chanceMean. It uses the larger mean of training and holdout.
func (c *comparison) checkLabelMismatch(candidate *alignedDataset, matches []nearestMatch, metric labelDistance, sampleRatios effectiveSampleRatios) string {
	const minExcess = 0.2 // as a fraction of chanceMean
	syntheticDistances := c.computeLabelDistances(candidate, matches, metric)
	realDistances := c.computeLabelDistances(c.sampleQueries(c.training), c.copyBaseline.trainingMatches, metric)
	if c.baselineHoldout != nil && c.holdout.labels != nil {
		holdoutDistances := c.computeLabelDistances(c.sampleQueries(c.holdout), c.copyBaseline.holdoutMatches, metric)
		prefersHoldout := len(realDistances) < minVerdictRows || computeMean(holdoutDistances) > computeMean(realDistances)
		if len(holdoutDistances) >= minVerdictRows && prefersHoldout {
			realDistances = holdoutDistances
		}
	}
	if min(len(realDistances), len(syntheticDistances)) < minVerdictRows {
		return ""
	}
	// Many rows are mutual nearest neighbors, so the variance is doubled.
	varianceOfMean := func(distances []float64, s *alignedDataset, sampleRatio float64) float64 {
		return 2 * stat.Variance(distances, nil) / min(float64(len(distances)), sampleRatio*float64(s.rowCount()))
	}
	realVariance := varianceOfMean(realDistances, c.training, sampleRatios.training)
	syntheticVariance := varianceOfMean(syntheticDistances, candidate, sampleRatios.synthetic)
	standardError := math.Sqrt(realVariance + syntheticVariance)
	realMean, syntheticMean := computeMean(realDistances), computeMean(syntheticDistances)
	switch {
	case syntheticMean-realMean <= max((metric.chanceMean-realMean)/2, minExcess*metric.chanceMean, criticalZ*standardError):
		return ""
	case c.hasContinuousLabel:
		return fmt.Sprintf("its labels do not go with its rows: they lie %.0f percentiles from the nearest real row's (real data: %.0f)",
			100*syntheticMean, 100*realMean)
	}
	return fmt.Sprintf("its labels do not go with its rows: %.0f%% differ from the nearest real row's (real data: %.0f%%)",
		100*syntheticMean, 100*realMean)
}
