package columns

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics/internal/radix"
	"elbow/analysis/work"
)

// Binned is a column of the real and of the synthetic table, discretized with shared bins.
type Binned struct {
	Name string
	// Real and Synthetic have the bin of each observation. MissingBin is a missing cell.
	Real, Synthetic []uint8
	// Labels describes each bin other than MissingBin, in source units.
	Labels []string
	// IsOrdered is true for ascending numbers, and false for categories by descending frequency.
	IsOrdered bool
}

// MissingBin returns the bin of missing cells, which follows all other bins.
func (b *Binned) MissingBin() int { return len(b.Labels) }

// Discretize assigns the observations of each column in indices to at most maxBins < 255 bins
// with about equal pooled counts. The bins do not depend on which set an observation is in.
func Discretize(ctx context.Context, realTable, synthetic *Table, indices []int, maxBins int) ([]Binned, error) {
	binned := make([]Binned, len(indices))
	return binned, work.ParallelFor(ctx, len(indices), func(_ context.Context, _, i int) error {
		realColumn, syntheticColumn := &realTable.Columns[indices[i]], &synthetic.Columns[indices[i]]
		if realColumn.Kind == Categorical {
			binned[i] = discretizeCategories(realColumn, syntheticColumn, maxBins)
		} else {
			binned[i] = discretizeNumbers(realColumn, syntheticColumn, maxBins)
		}
		return nil
	})
}

func discretizeNumbers(realColumn, synthetic *Column, maxBins int) Binned {
	upperBounds, labels := findBinBounds(realColumn, synthetic, maxBins)
	assignBins := func(numbers []float64) []uint8 {
		bins := make([]uint8, len(numbers))
		for i, number := range numbers {
			if math.IsNaN(number) {
				bins[i] = uint8(len(labels))
				continue
			}
			// A branch-free binary search. The last bound is +Inf.
			bin := 0
			for size := len(upperBounds); size > 1; size -= size / 2 {
				step := 0
				if upperBounds[bin+size/2-1] < number {
					step = size / 2
				}
				bin += step
			}
			bins[i] = uint8(bin)
		}
		return bins
	}
	return Binned{realColumn.Name, assignBins(realColumn.Numbers), assignBins(synthetic.Numbers), labels, true}
}

// findBinBounds returns the inclusive upper bound and the label of each bin, from a sample of
// both columns.
func findBinBounds(realColumn, synthetic *Column, maxBins int) (upperBounds []float64, labels []string) {
	const samplesPerBin, goldenRatio = 16, 0.6180339887498949
	var samples [2][]float64
	for side, column := range []*Column{realColumn, synthetic} {
		samples[side] = slices.Clone(column.Numbers[:min(column.Len(), samplesPerBin*maxBins)])
		for i := 0; i < len(samples[side]) && len(samples[side]) < column.Len(); i++ {
			// A low-discrepancy sequence has no period that a series could share.
			_, fraction := math.Modf(float64(i) * goldenRatio)
			samples[side][i] = column.Numbers[int(fraction*float64(column.Len()))]
		}
		samples[side] = slices.DeleteFunc(samples[side], math.IsNaN)
		radix.Sort(samples[side])
	}
	var t tolerance
	if realValues := samples[realSide]; len(realValues) > 0 {
		t = newTolerance(Range{realValues[0], realValues[len(realValues)-1]})
	}
	merged := mergeSorted(samples[realSide], samples[syntheticSide], t)
	counts := make([]float64, len(merged.values))
	for i := range counts {
		counts[i] = merged.countBetween(realSide, i, i).Count + merged.countBetween(syntheticSide, i, i).Count
	}
	bins := PartitionCounts(counts, maxBins)
	lastLabel := "any"
	for i := 1; i < len(bins); i++ {
		if bins[i] != bins[i-1] {
			bound := FormatValue(realColumn.Kind, merged.values[i-1])
			upperBounds = append(upperBounds, merged.upperBound(i-1))
			labels = append(labels, "≤ "+bound)
			lastLabel = "> " + bound
		}
	}
	return append(upperBounds, math.Inf(1)), append(labels, lastLabel)
}

// PartitionCounts merges adjacent entries of counts into at most maxBins bins with about equal
// sums, and returns the bin of each entry. An entry that fills a bin is not merged with others.
func PartitionCounts(counts []float64, maxBins int) []int {
	bins := make([]int, len(counts))
	remaining := dataset.Sum(counts)
	bin := 0
	binSum := 0.0
	for i, count := range counts {
		target := remaining / float64(maxBins-bin)
		if binSum > 0 && count > 0 && bin < maxBins-1 && (binSum+count/2 > target || count >= target) {
			bin++
			remaining -= binSum
			binSum = 0
		}
		bins[i] = bin
		binSum += count
	}
	return bins
}

func discretizeCategories(realColumn, synthetic *Column, maxBins int) Binned {
	counts := countCategories(realColumn, synthetic)
	binCount := min(len(counts.order), maxBins)
	binByCode := make([]uint8, len(counts.names))
	for rank, code := range counts.order {
		binByCode[code] = uint8(min(rank, binCount-1))
	}
	assignBins := func(codes []int32) []uint8 {
		bins := make([]uint8, len(codes))
		for i, code := range codes {
			bins[i] = uint8(binCount)
			if code != dataset.MissingCode {
				bins[i] = binByCode[code]
			}
		}
		return bins
	}
	return Binned{realColumn.Name, assignBins(realColumn.Codes), assignBins(synthetic.Codes), counts.listBinLabels(binCount), false}
}
