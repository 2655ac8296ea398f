package audit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// maxResidualScales is the residual, in median absolute deviations, above which a value is probably
// wrong. It is 4.7 standard deviations of a normal distribution, because real residuals have heavier tails.
const maxResidualScales = 7

// weightedValue is the label of a voter.
type weightedValue struct{ value, weight float64 }

// computeWeightedQuantile sorts values, which must not be empty.
func computeWeightedQuantile(values []weightedValue, probability float64) float64 {
	slices.SortFunc(values, func(a, b weightedValue) int {
		return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.weight, b.weight))
	})
	remaining := 0.0
	for _, entry := range values {
		remaining += probability * entry.weight
	}
	for _, entry := range values {
		if remaining -= entry.weight; remaining <= 0 {
			return entry.value
		}
	}
	return values[len(values)-1].value
}

// estimateTypicalResidual estimates the median of the absolute residuals from a trimmed mean, because
// the median of integers changes in steps. It is positive if any residual is.
func estimateTypicalResidual(residuals []float64) float64 {
	// normalFactor converts the mean of the keptShare smallest residuals of a normal distribution to their median.
	const keptShare, normalFactor = 0.8, 1.2
	kept := slices.Sorted(slices.Values(residuals))[:int(keptShare*float64(len(residuals)))]
	return max(normalFactor*dataset.Sum(kept)/float64(len(kept)), computePositiveMedian(residuals)/2)
}

// auditValues compares each regression target with the weighted median of its voters. The scale of
// the residual is the spread of the voters, but at least the typical residual, so a row in a noisy
// region needs a larger residual. classValues has the value of each class.
func auditValues(ctx context.Context, graph *voteGraph, labeled *labeledRows, classValues []float64) ([]LabelIssue, error) {
	issues := make([]LabelIssue, len(labeled.rows))
	residuals, spreads := make([]float64, len(issues)), make([]float64, len(issues))
	var votes []weightedValue
	err := work.SerialFor(ctx, len(issues), func(i int) {
		row := labeled.rows[i]
		voters, weights := graph.getLinks(row)
		votes = votes[:0]
		for link, voter := range voters {
			votes = append(votes, weightedValue{classValues[labeled.classes[voter]], float64(weights[link])})
		}
		estimate := computeWeightedQuantile(votes, 0.5)
		issues[i] = LabelIssue{Row: row, SuggestedClass: dataset.Unlabeled, SuggestedValue: estimate}
		residuals[i] = math.Abs(classValues[labeled.classes[row]] - estimate)
		// The quartile on the side of the label allows for a skewed target, such as a price.
		quartile := 0.25
		if classValues[labeled.classes[row]] > estimate {
			quartile = 0.75
		}
		spreads[i] = math.Abs(computeWeightedQuantile(votes, quartile) - estimate)
	})
	typicalResidual := estimateTypicalResidual(residuals)
	for i, residual := range residuals {
		if residual > 0 {
			limit := maxResidualScales * max(spreads[i], typicalResidual)
			issues[i].Score = 1 / (1 + limit/residual)
			issues[i].IsProbablyWrong = issues[i].Score > neutralScore
		}
	}
	return issues, err
}
