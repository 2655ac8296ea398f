package split

import (
	"context"
	"hash/maphash"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// Rows repeat by chance in discrete data, and through copying (a bootstrap, oversampling, a join)
// in any data. Chance also produces near repeats: pairs of rows that differ in a single column.
// If a share p of the rows have a row's value in that column, each of its near repeats implies
// p/(1-p) exact ones. Copying produces no near repeats, so repeats far above that estimate are
// copies. The estimate needs no model of the dependence among the other columns.
const (
	// Copies are present if the repeats exceed minRepeatExcess times the expected count, plus two
	// standard deviations.
	minRepeatExcess = 3
	// Fewer repeated records, or fewer surplus rows, are no evidence: a default value, such as
	// all zero or all missing, repeats in many tables.
	minRepeatedRecords = 3
	minSurplusRows     = 5
	// Data with fewer distinct records is categorical, whatever its columns are.
	minDistinctRecords = 20
	// Near repeats are counted among at most maxSampledRecords records. Wide data gets fewer, down
	// to minSampledRecords, to stay within maxSampledCells.
	maxSampledRecords = 8192
	minSampledRecords = 512
	maxSampledCells   = 1 << 24
	// Adjacent columns are merged into at most maxFieldCount fields.
	maxFieldCount = 24
	// maxInspectedRecords bounds the records that identify one-hot columns.
	maxInspectedRecords = 256
	// Features that occur minDefaultRatio times as often as any others are a default value.
	minDefaultRatio = 10
)

// record is a distinct combination of features and label.
type record struct {
	// row is the first row that has the features, in the concatenation of the parts.
	row   int32
	class int32
}

// findCopies returns, for each row in the concatenation of parts, an ID that rows with equal
// features share. It returns nil unless rows repeat more than chance explains.
func findCopies(ctx context.Context, parts []*dataset.Dataset) ([]int32, error) {
	var matrices []dataset.Matrix
	var classes []int32
	for _, part := range parts {
		if part.X.Cols() == 0 { // graphs
			return nil, nil
		}
		matrices = append(matrices, part.X)
		classes = append(classes, part.Labels.ClassIndices...)
	}
	firstRows, featureIDs, err := dataset.FindDistinctRows(ctx, matrices...)
	if err != nil || len(featureIDs)-len(firstRows) < minSurplusRows {
		return nil, err
	}
	records, repeatedCount := listRecords(firstRows, featureIDs, classes)
	if repeatedCount < minRepeatedRecords || len(classes)-len(records) < minSurplusRows || len(records) < minDistinctRecords {
		return nil, nil
	}
	expectedCount, err := estimateChanceRepeats(ctx, matrices, records)
	if err != nil || float64(repeatedCount) <= minRepeatExcess*expectedCount+2*math.Sqrt(expectedCount) {
		return nil, err
	}
	separateDefaultRows(featureIDs, len(firstRows))
	return featureIDs, nil
}

// separateDefaultRows gives unique IDs, from idCount, to the rows with the most frequent features,
// if these are far more frequent than copying makes any others.
func separateDefaultRows(featureIDs []int32, idCount int) {
	counts := make([]int, idCount)
	for _, id := range featureIDs {
		counts[id]++
	}
	maxCount := slices.Max(counts)
	defaultID := slices.Index(counts, maxCount)
	counts[defaultID] = 0
	if maxCount < minDefaultRatio*slices.Max(counts) {
		return
	}
	for row, id := range featureIDs {
		if int(id) == defaultID {
			featureIDs[row] = int32(idCount)
			idCount++
		}
	}
}

// listRecords returns the distinct records, and the number of them that occur more than once.
func listRecords(firstRows, featureIDs, classes []int32) (records []record, repeatedCount int) {
	isRepeated := map[record]bool{}
	for row, id := range featureIDs {
		r := record{row: firstRows[id], class: classes[row]}
		// The map omits first rows, which are most rows.
		if int(r.row) == row {
			records = append(records, r)
			continue
		}
		wasRepeated, wasSeen := isRepeated[r]
		isNew := !wasSeen && r.class != classes[r.row]
		isRepeated[r] = !isNew
		if isNew {
			records = append(records, r)
		} else if !wasRepeated {
			repeatedCount++
		}
	}
	return records, repeatedCount
}

// estimateChanceRepeats returns the number of exact repeats that the near repeats among records imply.
func estimateChanceRepeats(ctx context.Context, matrices []dataset.Matrix, records []record) (float64, error) {
	if err := work.Shuffle(ctx, work.NewRandom(0, "repeat sample"), records); err != nil {
		return 0, err
	}
	sampleSize := max(minSampledRecords, min(maxSampledRecords, maxSampledCells/matrices[0].Cols()))
	sample := records[:min(len(records), sampleSize)]
	fieldHashes, err := hashFields(ctx, matrices, sample)
	if err != nil {
		return 0, err
	}
	// With one feature field and the label, nothing distinguishes a copy from a category.
	const minFieldCount = 3
	if len(fieldHashes) < minFieldCount {
		return math.Inf(1), nil
	}
	recordHashes := make([]uint64, len(sample))
	for _, hashes := range fieldHashes {
		for i, hash := range hashes {
			recordHashes[i] += hash
		}
	}
	estimates := make([]float64, len(fieldHashes))
	err = work.ParallelFor(ctx, len(fieldHashes), func(_ context.Context, _, field int) error {
		estimates[field] = estimateFromField(recordHashes, fieldHashes[field])
		return nil
	})
	// The number of pairs grows with the square of the number of records.
	sampledShare := float64(len(sample)) / float64(len(records))
	return floats.Sum(estimates) / (sampledShare * sampledShare), err
}

// estimateFromField returns the number of exact repeats implied by the records that differ in one
// field only. recordHashes has the sum of each record's field hashes.
func estimateFromField(recordHashes, fieldHashes []uint64) float64 {
	otherFields := make([]uint64, len(recordHashes))
	for i, hash := range fieldHashes {
		otherFields[i] = recordHashes[i] - hash
	}
	nearRepeatCounts := countOccurrences(otherFields)
	if len(nearRepeatCounts) == len(otherFields) {
		return 0
	}
	valueCounts := countOccurrences(fieldHashes)
	estimate := 0.0
	for i, value := range fieldHashes {
		if nearRepeatCount := nearRepeatCounts[otherFields[i]] - 1; nearRepeatCount > 0 {
			odds := float64(valueCounts[value]-1) / float64(len(fieldHashes)-valueCounts[value])
			// A record counts as repeated at most once, and each pair is visited from both ends.
			estimate += min(1, float64(nearRepeatCount)*odds) / 2
		}
	}
	return estimate
}

// hashFields returns a hash for each field and record. The last field is the label.
func hashFields(ctx context.Context, matrices []dataset.Matrix, records []record) ([][]uint64, error) {
	buffer := make([]float64, matrices[0].Cols())
	readRecord := func(i int) []float64 {
		row, part := int(records[i].row), 0
		for row >= matrices[part].Rows() {
			row -= matrices[part].Rows()
			part++
		}
		return matrices[part].Row(row, buffer)
	}
	offsets := divideIntoFields(len(records), readRecord)
	labelField := len(offsets) - 1
	hashes := make([][]uint64, labelField+1)
	seeds := make([]maphash.Seed, labelField+1)
	for field := range hashes {
		hashes[field] = make([]uint64, len(records))
		seeds[field] = maphash.MakeSeed()
	}
	return hashes, work.SerialFor(ctx, len(records), func(i int) {
		values := readRecord(i)
		for field := range labelField {
			hashes[field][i] = dataset.HashValues(seeds[field], values[offsets[field]:offsets[field+1]])
		}
		hashes[labelField][i] = maphash.Comparable(seeds[labelField], records[i].class)
	})
}

// divideIntoFields returns offsets such that field f has the columns from offsets[f] up to offsets[f+1].
// Adjacent, mutually exclusive 0/1 columns are one field, because they encode one category.
func divideIntoFields(recordCount int, readRecord func(i int) []float64) []int {
	columnCount := len(readRecord(0))
	isNumeric := make([]bool, columnCount)
	// hotRecords lists, for each column, the inspected records in which it is 1.
	hotRecords := make([][]int, columnCount)
	inspectedCount := min(recordCount, maxInspectedRecords)
	for i := range inspectedCount {
		for column, value := range readRecord(i) {
			if value == 1 {
				hotRecords[column] = append(hotRecords[column], i)
			} else if math.Abs(value) > 0 { // false for a missing cell
				isNumeric[column] = true
			}
		}
	}
	var starts []int
	isHotInField := make([]bool, inspectedCount)
	for column, records := range hotRecords {
		isExclusive := !slices.ContainsFunc(records, func(i int) bool { return isHotInField[i] })
		if column == 0 || isNumeric[column] || isNumeric[column-1] || !isExclusive {
			starts = append(starts, column)
			clear(isHotInField)
		}
		for _, i := range records {
			isHotInField[i] = true
		}
	}
	offsets := make([]int, min(len(starts), maxFieldCount))
	for field := range offsets {
		offsets[field] = starts[field*len(starts)/len(offsets)]
	}
	return append(offsets, columnCount)
}

func countOccurrences(hashes []uint64) map[uint64]int {
	counts := make(map[uint64]int, len(hashes))
	for _, hash := range hashes {
		counts[hash]++
	}
	return counts
}
