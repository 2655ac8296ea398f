package knn

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"

	"elbow/analysis/dataset"
)

// minGroupsPerFold is the mean group count from which labels are permuted within each fold.
const minGroupsPerFold = 2

// labelPermuter permutes the labels of one side of a split. Each group takes the labels of another
// group of its stratum, so the dependence among the labels of a group is preserved.
type labelPermuter struct {
	// classIndices has the unpermuted class of each row of the data set.
	classIndices []int32
	// strata has the ascending rows of each group. rowStrata has the strata whose groups are single rows.
	strata    [][][]int32
	rowStrata [][]int32
}

// newLabelPermuter returns the permuter of rows. foldIndices is nil without cross-validation.
//
// A stratum is one fold, because the folds were balanced by the true labels. If some group has
// several classes, a stratum also has only groups whose sizes are within a factor of two.
func newLabelPermuter(classIndices, rows, groupIDs, foldIndices []int32, foldCount int) *labelPermuter {
	indexByGroup, groupSizes := indexGroups(groupIDs, rows)
	groups := make([][]int32, len(groupSizes))
	hasMixedGroup := false
	for _, row := range slices.Sorted(slices.Values(rows)) {
		group := &groups[indexByGroup[groupIDs[row]]]
		*group = append(*group, row)
		hasMixedGroup = hasMixedGroup || classIndices[row] != classIndices[(*group)[0]]
	}
	isByFold := foldIndices != nil && len(groups) >= minGroupsPerFold*foldCount
	compareStrata := func(a, b []int32) (order int) {
		if isByFold {
			order = cmp.Compare(foldIndices[a[0]], foldIndices[b[0]])
		}
		if hasMixedGroup {
			order = cmp.Or(order, cmp.Compare(bits.Len(uint(len(a))), bits.Len(uint(len(b)))))
		}
		return order
	}
	slices.SortStableFunc(groups, compareStrata)

	p := &labelPermuter{classIndices: classIndices}
	for start, end := 0, 0; start < len(groups); start = end {
		for end < len(groups) && compareStrata(groups[start], groups[end]) == 0 {
			end++
		}
		if stratumRows := slices.Concat(groups[start:end]...); len(stratumRows) == end-start {
			p.rowStrata = append(p.rowStrata, stratumRows)
		} else {
			p.strata = append(p.strata, groups[start:end])
		}
	}
	return p
}

// permuteLabels writes a random permutation to the rows of p in permuted.
func (p *labelPermuter) permuteLabels(random *rand.PCG, permuted []int32) {
	for _, rows := range p.rowStrata {
		shuffleInto(random, permuted, p.classIndices, rows)
	}
	for _, groups := range p.strata {
		indices := dataset.IndexRange(0, len(groups))
		donors := make([]int32, len(groups))
		shuffleInto(random, donors, indices, indices)
		for i, donor := range donors {
			p.copyLabels(random, permuted, groups[i], groups[donor])
		}
	}
}

// copyLabels gives rows the label sequence of donorRows, rotated at random and resampled to their
// length. The rotation matters where every group has the same sequence.
func (p *labelPermuter) copyLabels(random *rand.PCG, permuted, rows, donorRows []int32) {
	if len(donorRows) == 1 {
		for _, row := range rows {
			permuted[row] = p.classIndices[donorRows[0]]
		}
		return
	}
	offset := int(random.Uint64() % uint64(len(donorRows)))
	for i, row := range rows {
		permuted[row] = p.classIndices[donorRows[(offset+i*len(donorRows)/len(rows))%len(donorRows)]]
	}
}

// shuffleInto writes a random permutation of the elements of source at indices to those of
// destination. It draws two swaps from each random word, which makes it several times as fast as
// rand.Rand.Shuffle.
func shuffleInto(random *rand.PCG, destination, source, indices []int32) {
	var word, swapIndex uint64
	for i, index := range indices {
		if i%2 == 0 {
			word = random.Uint64()
		}
		swapIndex, word = bits.Mul64(word, uint64(i+1))
		other := indices[swapIndex]
		destination[index] = destination[other]
		destination[other] = source[index]
	}
}
