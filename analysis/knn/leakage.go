package knn

import (
	"cmp"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/work"
)

// A column determines the label if, with the rows sorted by that column, the label hardly ever
// changes. Every column is screened on a few rows, and the best are verified on a larger sample.
const (
	screeningRowsPerClass = 12
	maxScreeningChanges   = 4
	maxVerifiedColumns    = 16
	maxVerifiedRows       = 2000
	// leakageTolerance is the share of the label changes of a random order that is tolerated.
	leakageTolerance = 0.02
	// A random column lacks c of the expected changes with a probability below 2^-c, so
	// minLeakageEvidence bits bound the false alarm rate by 0.001.
	minLeakageEvidence = 10
	// leakageRangeCount is the number of ranges that stand for the classes of a regression target.
	leakageRangeCount = 10
)

// labeledValue is one cell of a column with the class of its row.
type labeledValue struct {
	value float64
	class int32
}

// warnTargetLeakage adds a diagnostic if one column of a table determines the label.
func (p *evaluationPlan) warnTargetLeakage() {
	if p.set.Kind != dataset.Table || p.set.X.Cols() < 2 {
		return
	}
	rows := sampleEvenly(p.split.Train, maxVerifiedRows)
	classes := dataset.Gather(p.trainTarget.classIndices, rows)
	if p.setup.Task == Regress {
		for i, class := range classes {
			classes[i] = int32(int(class) * leakageRangeCount / p.trainTarget.classCount)
		}
	}
	if column, found := findDeterminingColumn(p.set.X.Select(rows), classes); found {
		name, isSourceColumn := getSourceColumnName(p.set, column)
		warning := diagnostic.New("%s alone determines %s, so one may be derived from the other", name, p.setup.Label)
		if isSourceColumn {
			warning = warning.WithFix(diagnostic.Ignore, name, "excludes it")
		}
		p.setup.Diagnostics.Add(warning)
	}
}

// sampleEvenly returns one random element from each of count equal ranges of rows, or all of rows.
func sampleEvenly(rows []int32, count int) []int32 {
	if len(rows) <= count {
		return rows
	}
	random := work.NewRandom(0, "even sample")
	sample := make([]int32, count)
	for i := range sample {
		start, end := i*len(rows)/count, (i+1)*len(rows)/count
		sample[i] = rows[start+random.IntN(end-start)]
	}
	return sample
}

// findDeterminingColumn returns the column of x that best determines classes, if any does.
func findDeterminingColumn(x dataset.Matrix, classes []int32) (column int, found bool) {
	rowsByClass := make([][]int32, slices.Max(classes)+1)
	for row, class := range classes {
		rowsByClass[class] = append(rowsByClass[class], int32(row))
	}
	rowsByClass = slices.DeleteFunc(rowsByClass, func(rows []int32) bool { return rows == nil })
	slices.SortStableFunc(rowsByClass, func(a, b []int32) int { return len(b) - len(a) })
	rowCount := float64(len(classes))
	randomChanges := rowCount
	for _, rows := range rowsByClass {
		randomChanges -= float64(len(rows)*len(rows)) / rowCount
	}
	maxChanges := len(rowsByClass) - 1 + int(leakageTolerance*randomChanges)
	if randomChanges-float64(maxChanges) < minLeakageEvidence+math.Log2(float64(x.Cols())) {
		return 0, false
	}

	screeningRows := slices.Concat(sampleEvenly(rowsByClass[0], screeningRowsPerClass), sampleEvenly(rowsByClass[1], screeningRowsPerClass))
	screened := x.Select(screeningRows)
	candidates := rankColumns(screened, dataset.Gather(classes, screeningRows), listStoredColumns(screened), maxScreeningChanges)
	verified := rankColumns(x, classes, candidates[:min(len(candidates), maxVerifiedColumns)], maxChanges)
	if len(verified) == 0 {
		return 0, false
	}
	return int(verified[0]), true
}

// listStoredColumns returns the columns in which x has an entry, ascending.
func listStoredColumns(x dataset.Matrix) []int32 {
	if !x.IsSparse() {
		return dataset.IndexRange(0, x.Cols())
	}
	var columns []int32
	for row := range x.Rows() {
		columns = append(columns, x.SparseIndices(row)...)
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// rankColumns returns those of columns that have at most maxChanges label changes, fewest first.
func rankColumns(x dataset.Matrix, classes, columns []int32, maxChanges int) []int32 {
	var ranked []int32
	changeCounts := map[int32]int{}
	cells := make([]labeledValue, x.Rows())
	buffer := make([]float64, 1)
	for _, column := range columns {
		for row := range cells {
			cells[row] = labeledValue{value: x.RowSegment(row, int(column), buffer)[0], class: classes[row]}
		}
		if changeCount := countLabelChanges(cells); changeCount <= maxChanges {
			ranked = append(ranked, column)
			changeCounts[column] = changeCount
		}
	}
	slices.SortStableFunc(ranked, func(a, b int32) int { return changeCounts[a] - changeCounts[b] })
	return ranked
}

// countLabelChanges sorts cells by value, and counts the changes of class from one value to the
// next. Equal values have their majority class, and each of their other cells is one more change.
func countLabelChanges(cells []labeledValue) int {
	slices.SortFunc(cells, func(a, b labeledValue) int { return cmp.Or(cmp.Compare(a.value, b.value), int(a.class-b.class)) })
	changeCount := 0
	var previousClass int32
	for start, end := 0, 0; start < len(cells); start = end {
		var majorityClass int32
		majorityCount, runStart := 0, start
		for ; end < len(cells) && cmp.Compare(cells[end].value, cells[start].value) == 0; end++ {
			if cells[end].class != cells[runStart].class {
				runStart = end
			}
			if runLength := end - runStart + 1; runLength > majorityCount {
				majorityClass, majorityCount = cells[end].class, runLength
			}
		}
		changeCount += end - start - majorityCount
		if start > 0 && majorityClass != previousClass {
			changeCount++
		}
		previousClass = majorityClass
	}
	return changeCount
}

// getSourceColumnName returns the name of the source column that a feature encodes. An element of
// a vector column has its feature name.
func getSourceColumnName(set *dataset.Dataset, feature int) (name string, isSourceColumn bool) {
	if set.Schema != nil {
		for _, column := range set.Schema.Columns {
			if column.Type != dataset.TypeVector && feature >= column.FirstFeature && feature < column.FirstFeature+column.FeatureCount {
				return column.Name, true
			}
		}
	}
	return set.FeatureName(feature), false
}
