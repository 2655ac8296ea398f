package kernel

import "math"

const (
	// ByteLaneCount is the number of independent labelings whose votes are counted at once.
	ByteLaneCount = 32
	// MaxVoteCount is the largest number of rows that may vote. One more must fit a signed byte.
	MaxVoteCount = math.MaxInt8 - 1
)

// ByteLanes has one byte for each labeling.
type ByteLanes = [ByteLaneCount]uint8

// VoteCounter finds the plurality class of neighbor lists in each lane. It is not safe for concurrent use.
type VoteCounter struct {
	Vectors
	// IsLowestPreferred gives a tie to the lowest class, instead of the one that occurs first.
	IsLowestPreferred bool
	classes           [MaxVoteCount]ByteLanes
}

// CountVotes sets winners[i] to the most frequent of the labels of rows[:i+1]. rows must have 1 to
// MaxVoteCount valid indices of labels.
func (c *VoteCounter) CountVotes(winners, labels []ByteLanes, rows []int32) {
	winners, classes := winners[:len(rows)], c.classes[:len(rows)]
	if c.useAVX2 {
		var lowestMask int8
		if c.IsLowestPreferred {
			lowestMask = -1
		}
		countVotesAVX2(winners, classes, labels, rows, lowestMask)
		return
	}
	// The class with the largest key wins. From the high byte down, a key has the lane, which
	// supersedes the keys of earlier lanes, the vote count, the complemented rank of the class's
	// first occurrence, and the complemented class.
	const rankUnit, voteUnit, laneUnit = 1 << 8, 1 << 16, 1 << 24
	var keys [math.MaxUint8 + 1]uint32
	rankStep := uint32(rankUnit)
	if c.IsLowestPreferred {
		rankStep = 0
	}
	for rank, row := range rows {
		classes[rank] = labels[row]
	}
	for lane := range uint32(ByteLaneCount) {
		zeroVoteKey, bestKey := lane*laneUnit+voteUnit-1, uint32(0)
		for rank := range classes {
			class := classes[rank][lane]
			key := max(keys[class], zeroVoteKey-uint32(class)) + voteUnit
			keys[class] = key
			bestKey = max(bestKey, key)
			winners[rank][lane] = ^uint8(bestKey)
			zeroVoteKey -= rankStep
		}
	}
}

// CountMatches increments each lane of counts[i] in which values[i] equals expected. A count wraps
// around after 255. counts must not be empty.
func (k Vectors) CountMatches(counts, values []ByteLanes, expected *ByteLanes) {
	values = values[:len(counts)]
	if k.useAVX2 {
		countMatchesAVX2(counts, values, expected)
		return
	}
	for i := range values {
		for lane, value := range &values[i] {
			var isEqual uint8
			if value == expected[lane] {
				isEqual = 1
			}
			counts[i][lane] += isEqual
		}
	}
}
