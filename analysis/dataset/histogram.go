package dataset

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// Histogram is the distribution of the cells of one source column that are not missing.
type Histogram struct {
	// Counts has a bin for each of Categories if that is set, and otherwise bins of equal width
	// from Min to Max. It is empty for a TypeVector column and for a column without values.
	Counts []int
	// Categories are the most frequent values of a text column, in descending order of count.
	Categories []string
	Min, Max   float64
	// BinWidth is 1 if each integer has a bin.
	BinWidth float64
}

// GetLowerBound returns the smallest number in the bin at index.
func (h Histogram) GetLowerBound(index int) float64 { return h.Min + float64(index)*h.BinWidth }

// ComputeHistograms returns a histogram of at most maxBinCount bins for each of
// d.Schema.Columns, without the test part. It returns nil if d has no Schema.
func ComputeHistograms(ctx context.Context, d *Dataset, maxBinCount int) ([]Histogram, error) {
	compute := func(column *Column, values Values) Histogram {
		isText := column.Type == TypeCategorical || column.Type == TypeText
		if values.Numbers != nil && (!isText || values.Codes == nil) {
			if histogram := binNumbers(values.Numbers, maxBinCount); histogram.Counts != nil {
				return histogram
			}
		}
		return countTopCategories(values, maxBinCount)
	}
	return mapColumns(ctx, d, func() func(*Column, Values) Histogram { return compute })
}

// binNumbers gives integers a bin each if they span at most maxBinCount values.
func binNumbers(numbers []float64, maxBinCount int) Histogram {
	minValue, maxValue := math.Inf(1), math.Inf(-1)
	areIntegers := true
	for _, number := range numbers {
		if isFinite(number) {
			minValue, maxValue = min(minValue, number), max(maxValue, number)
			areIntegers = areIntegers && number == math.Trunc(number)
		}
	}
	if minValue > maxValue {
		return Histogram{}
	}
	// Halves keep the difference finite.
	halfRange := maxValue/2 - minValue/2
	binCount, binWidth := maxBinCount, halfRange/float64(maxBinCount)*2
	if halfRange == 0 || areIntegers && 2*halfRange < float64(maxBinCount) {
		binCount, binWidth = int(2*halfRange)+1, 1
	}
	halfRange = cmp.Or(halfRange, 1)
	counts := make([]int, binCount)
	for _, number := range numbers {
		if isFinite(number) {
			position := (number/2 - minValue/2) / halfRange
			counts[min(int(position*float64(binCount)), binCount-1)]++
		}
	}
	return Histogram{Counts: counts, Min: minValue, Max: maxValue, BinWidth: binWidth}
}

func isFinite(number float64) bool { return math.Abs(number) <= math.MaxFloat64 }

// countTopCategories breaks ties in favor of the earlier entry of the dictionary.
func countTopCategories(values Values, maxCount int) Histogram {
	counts := make([]int, len(values.Dictionary))
	for _, code := range values.Codes {
		if code != MissingCode {
			counts[code]++
		}
	}
	var top Histogram
	for code, count := range counts {
		rank := len(top.Counts)
		for rank > 0 && top.Counts[rank-1] < count {
			rank--
		}
		if count > 0 && rank < maxCount {
			keptCount := min(len(top.Counts)+1, maxCount)
			top.Counts = slices.Insert(top.Counts, rank, count)[:keptCount]
			top.Categories = slices.Insert(top.Categories, rank, values.Dictionary[code])[:keptCount]
		}
	}
	return top
}
