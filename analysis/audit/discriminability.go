package audit

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
)

// Discriminability measures how well repeat scans identify their subject (Bridgeford et al., 2021).
type Discriminability struct {
	// Value is the probability that a scan is nearer to another scan of its group than to a scan of
	// another group. A tie counts half, so chance is 0.5.
	Value float64
	// Group is the name of the group column, which has GroupCount groups.
	Group      string
	GroupCount int
}

// measureDiscriminability returns nil unless the rows are graphs in several groups, one of which
// has several graphs.
func (a *auditor) measureDiscriminability(ctx context.Context) (*Discriminability, error) {
	if a.parts[0].Kind != dataset.Graphs || a.parts[0].Groups == nil {
		return nil, nil
	}
	var columns []*dataset.Labels
	for _, part := range a.parts {
		if part.Groups != nil {
			columns = append(columns, part.Groups)
		}
	}
	var groups []int32
	for _, column := range dataset.UnifyClasses(columns...) {
		groups = append(groups, column.ClassIndices...)
	}
	rows := slices.DeleteFunc(dataset.IndexRange(0, len(groups)), func(row int32) bool { return groups[row] == dataset.Unlabeled })
	groupCount := countDistinct(groups, rows)
	if groupCount < 2 || groupCount == len(rows) {
		return nil, nil
	}
	shares, pairCounts := make([]float64, len(groups)), make([]float64, len(groups))
	err := a.space.visitNeighbors(ctx, rows, dataset.IndexRange(0, len(groups)), len(rows), func(row int32, list []neighbor) {
		shares[row], pairCounts[row] = sumFartherShares(list, func(other int32) bool { return groups[other] == groups[row] })
	})
	return &Discriminability{Value: dataset.Sum(shares) / dataset.Sum(pairCounts), Group: columns[0].Name, GroupCount: groupCount}, err
}

// sumFartherShares sums, over the repeats in list, the share of the other entries that are farther.
// list ascends by distance and has at least one entry that is no repeat.
func sumFartherShares(list []neighbor, isRepeat func(row int32) bool) (sum, repeatCount float64) {
	otherCount := 0.0
	for start, end := 0, 0; start < len(list); start = end {
		tiedRepeats, tiedOthers := 0.0, 0.0
		for ; end < len(list) && list[end].distance == list[start].distance; end++ {
			if isRepeat(list[end].row) {
				tiedRepeats++
			} else {
				tiedOthers++
			}
		}
		sum += tiedOthers * (repeatCount + tiedRepeats/2)
		repeatCount += tiedRepeats
		otherCount += tiedOthers
	}
	return sum / otherCount, repeatCount
}
