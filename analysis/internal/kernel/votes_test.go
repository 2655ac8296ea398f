package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// findPlurality returns the most frequent of classes. A tie goes to the first, or to the lowest.
func findPlurality(classes []uint8, isLowestPreferred bool) uint8 {
	var counts [256]int
	for _, class := range classes {
		counts[class]++
	}
	maxCount := slices.Max(counts[:])
	if isLowestPreferred {
		return uint8(slices.Index(counts[:], maxCount))
	}
	return classes[slices.IndexFunc(classes, func(class uint8) bool { return counts[class] == maxCount })]
}

func TestVotesMatchNaiveCount(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// The class count of a lane is its index plus 1, and the classes span all bytes.
	labels := make([]ByteLanes, 2*MaxVoteCount)
	for row := range labels {
		for lane := range ByteLaneCount {
			labels[row][lane] = uint8(255 - 37*random.IntN(lane+1))
		}
	}
	rows := make([]int32, MaxVoteCount)
	for i := range rows {
		rows[i] = random.Int32N(int32(len(labels)))
	}
	for _, level := range Levels() {
		for _, isLowestPreferred := range []bool{false, true} {
			counter := VoteCounter{Vectors: VectorsOf(WithLevel(t.Context(), level)), IsLowestPreferred: isLowestPreferred}
			winners, counts := make([]ByteLanes, len(rows)), make([]ByteLanes, len(rows))
			counter.CountVotes(winners, labels, rows)
			counter.CountMatches(counts, winners, &labels[0])
			counter.CountMatches(counts, winners, &labels[0])
			for lane := range ByteLaneCount {
				var classes []uint8
				for rank, row := range rows {
					classes = append(classes, labels[row][lane])
					expected := findPlurality(classes, isLowestPreferred)
					expectedCount := map[bool]uint8{true: 2}[expected == labels[0][lane]]
					if winners[rank][lane] != expected || counts[rank][lane] != expectedCount {
						t.Fatalf("%s, IsLowestPreferred %v: %v has winner %d with %d matches, expected %d with %d",
							level, isLowestPreferred, classes, winners[rank][lane], counts[rank][lane], expected, expectedCount)
					}
				}
			}
		}
	}
}
