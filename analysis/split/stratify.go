package split

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// continuousStratumCount is the number of ranges that a continuous label is stratified on.
const continuousStratumCount = 10

// groupOrder is an ordering of the groups of some rows.
type groupOrder struct {
	groups []int32
	// rows[offsets[g]:offsets[g+1]] are the rows of group g.
	rows, offsets []int32
}

func (o groupOrder) getRows(group int32) []int32 { return o.rows[o.offsets[group]:o.offsets[group+1]] }

// stratifyGroups orders the groups of rows by class, and in a seeded random order within each
// class. Every nth group of the result is then a stratified sample.
func (s *splitter) stratifyGroups(ctx context.Context, set *dataset.Dataset, rows, groupIDs []int32, stream string) (groupOrder, error) {
	groupCount := int(slices.Max(groupIDs)) + 1
	sortedRows, offsets, err := sortByKey(ctx, rows, groupIDs, groupCount)
	if err != nil {
		return groupOrder{}, err
	}
	order := groupOrder{rows: sortedRows, offsets: offsets}

	classCount := len(set.Labels.Classes)
	stratumCount := classCount
	if s.options.IsContinuous {
		stratumCount = min(classCount, continuousStratumCount)
	}
	strata := make([]int32, groupCount)
	classCounts := make([]int, classCount)
	err = work.SerialFor(ctx, groupCount, func(group int) {
		// Groups without rows go last, in an extra stratum.
		strata[group] = int32(stratumCount)
		if members := order.getRows(int32(group)); len(members) > 0 {
			strata[group] = int32(findMajorityClass(set.Labels.ClassIndices, members, classCounts) * stratumCount / classCount)
		}
	})
	if err != nil {
		return groupOrder{}, err
	}

	groups := dataset.IndexRange(0, groupCount)
	if err := s.shuffle(ctx, groups, stream); err != nil {
		return groupOrder{}, err
	}
	groups, stratumOffsets, err := sortByKey(ctx, groups, strata, stratumCount+1)
	if err != nil {
		return groupOrder{}, err
	}
	order.groups = groups[:stratumOffsets[stratumCount]]
	return order, nil
}

// sortByKey is a stable counting sort of items by keys[item], which is below keyCount.
// The items with key k are sorted[offsets[k]:offsets[k+1]].
func sortByKey(ctx context.Context, items, keys []int32, keyCount int) (sorted, offsets []int32, err error) {
	offsets = make([]int32, keyCount+2)
	if err := work.SerialFor(ctx, len(items), func(i int) { offsets[keys[items[i]]+2]++ }); err != nil {
		return nil, nil, err
	}
	for key := range keyCount {
		offsets[key+2] += offsets[key+1]
	}
	sorted = make([]int32, len(items))
	err = work.SerialFor(ctx, len(items), func(i int) {
		nextIndex := &offsets[keys[items[i]]+1]
		sorted[*nextIndex] = items[i]
		*nextIndex++
	})
	return sorted, offsets[:keyCount+1], err
}

// findMajorityClass returns the most frequent class among rows. counts is a scratch buffer with
// an entry for each class, and is all zeros before and after the call.
func findMajorityClass(classIndices, rows []int32, counts []int) int {
	majority := classIndices[rows[0]]
	for _, row := range rows {
		class := classIndices[row]
		counts[class]++
		if counts[class] > counts[majority] {
			majority = class
		}
	}
	for _, row := range rows {
		counts[classIndices[row]] = 0
	}
	return int(majority)
}

// sampleSystematically selects whole groups at even intervals of o until they have about
// targetCount of the ascending rows, and exactly targetCount if each group is one row.
// Both results are ascending and have at least one group.
func (o groupOrder) sampleSystematically(ctx context.Context, rows []int32, targetCount int) (selected, remaining []int32, err error) {
	isSelected := make([]bool, rows[len(rows)-1]+1)
	var visitedCount, selectedCount int
	err = work.SerialFor(ctx, len(o.groups), func(i int) {
		members := o.getRows(o.groups[i])
		// Select the group if the selected fraction is then closer to targetCount / len(rows).
		shouldSelect := (2*selectedCount+len(members))*len(rows) <= 2*targetCount*(visitedCount+len(members))
		isOneSideEmpty := selectedCount == 0 || selectedCount == visitedCount
		if i == len(o.groups)-1 && isOneSideEmpty {
			shouldSelect = selectedCount == 0
		}
		visitedCount += len(members)
		if shouldSelect {
			selectedCount += len(members)
			for _, row := range members {
				isSelected[row] = true
			}
		}
	})
	selected = make([]int32, 0, selectedCount)
	remaining = make([]int32, 0, len(rows)-selectedCount)
	for _, row := range rows {
		if isSelected[row] {
			selected = append(selected, row)
		} else {
			remaining = append(remaining, row)
		}
	}
	return selected, remaining, err
}
