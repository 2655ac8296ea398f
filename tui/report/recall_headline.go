package report

import (
	"math"
	"strconv"

	"elbow/analysis/knn"
	"elbow/analysis/recall"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
)

// minRowsPerCandidate is the ratio below which a search returns so large a share of the rows that
// its recall says little about the codes.
const minRowsPerCandidate = 10

// RecallHeadline states the smallest cell that reaches the target, or that none does.
func RecallHeadline(r *app.Recall) chart.Text {
	if !r.IsComplete {
		return chart.Text{chart.Muted("Searching in " + format.CountWithNoun(len(r.DimCounts), "size") + ", each in float32, int8 and binary…")}
	}
	cell, isReached := r.SuggestCell(false)
	target := FormatTarget(r.Target) + " of the " + nameNeighbors(r.K)
	if isReached && cell.Bytes >= r.FullBytes {
		return chart.Text{chart.Warn("Nothing smaller than the full vectors keeps " + target + "."), chart.Plain(describeBestSmaller(r))}
	}
	var text chart.Text
	if !isReached {
		text = chart.Text{chart.Warn("No size that was tried keeps " + target + "."), chart.Plain(" At best, ")}
	}
	return append(text,
		chart.Accent(nameCell(cell)), chart.Plain(format.SelectText(cell.Dims == 1, " keeps ", " keep ")), chart.Strong(formatRecall(cell.Recall, r.Target)),
		chart.Plain(format.SelectText(isReached, " of the "+nameNeighbors(r.K), "")+", in "), chart.Strong(formatSpace(cell.Bytes, r.FullBytes)+"."),
	)
}

// describeBestSmaller returns a sentence on the best cell that saves space, or "" if none does.
func describeBestSmaller(r *app.Recall) string {
	var smaller []recall.Cell
	for _, cell := range r.Cells {
		if cell.Bytes < r.FullBytes {
			smaller = append(smaller, cell)
		}
	}
	if smaller == nil {
		return ""
	}
	cell, _ := recall.SelectSmallest(smaller, r.Target, false)
	return " At best, " + describeCell(r, cell, false) + "."
}

// RecallAdvice names the method and the size of the suggested cell, and what reranking adds.
func RecallAdvice(r *app.Recall) chart.Text {
	if !r.IsComplete {
		return nil
	}
	cell, isReached := r.SuggestCell(false)
	var text chart.Text
	if !isReached || cell.Bytes < r.FullBytes {
		text = chart.Text{chart.Plain("That is " + nameMethod(r, cell) + ": " + format.CountWithNoun(cell.Bytes, "byte") + " a row, against " +
			format.Count(r.FullBytes) + " in " + string(r.FullStorage) + ". ")}
	}
	reranked, isRerankedReached := r.SuggestCell(true)
	if isRerankedReached && r.RowCount/minRowsPerCandidate >= r.Rerank*r.K && reranked.Bytes < r.FullBytes && (!isReached || reranked.Bytes < cell.Bytes) {
		text = append(text, chart.Plain("With reranking, "+describeCell(r, reranked, true)+"."))
	}
	return text
}

// RecallWarnings states why few rows make the suggested cell look better than it is.
func RecallWarnings(r *app.Recall) (warnings chart.Flow) {
	// maxComponentShare is the size of the components, relative to all full vectors, that is not mentioned.
	const maxComponentShare = 0.1
	if !r.IsComplete {
		return nil
	}
	if r.RowCount/minRowsPerCandidate < r.K {
		eligibleCount := r.RowCount
		if !r.HasTestQueries {
			eligibleCount-- // the query itself
		}
		warnings = append(warnings, chart.Text{chart.Warn("Among so few rows, a random choice keeps " + format.Percent(float64(r.K)/float64(eligibleCount), 0) + ".")})
	}
	cell, _ := r.SuggestCell(false)
	componentBytes := cell.Dims * recall.Float32.CountBytes(r.FeatureCount)
	if cell.Method == recall.PCA && cell.Bytes < r.FullBytes && float64(componentBytes) > maxComponentShare*float64(r.RowCount*r.FullBytes) {
		warnings = append(warnings, chart.Text{chart.Warn("The components themselves take " + formatSpace(componentBytes, r.RowCount*r.FullBytes) + ".")})
	}
	return warnings
}

func describeCell(r *app.Recall, cell recall.Cell, isReranked bool) string {
	return nameCell(cell) + " (" + nameMethod(r, cell) + ")" + format.SelectText(cell.Dims == 1, " keeps ", " keep ") +
		formatRecall(cell.GetRecall(isReranked), r.Target) + ", in " + formatSpace(cell.Bytes, r.FullBytes)
}

func nameCell(cell recall.Cell) string {
	return format.CountWithNoun(cell.Dims, "dimension") + " in " + string(cell.Precision)
}

func nameMethod(r *app.Recall, cell recall.Cell) string {
	switch {
	case cell.Method == recall.PCA:
		return "PCA"
	case cell.Dims == r.FeatureCount:
		return "every column"
	}
	return "truncation"
}

func nameNeighbors(k int) string {
	return format.SelectText(k == 1, "nearest neighbours", strconv.Itoa(k)+" nearest neighbours")
}

// FormatTarget formats a target recall as a percentage without trailing zeros.
func FormatTarget(target float64) string {
	const maxDigits = 6
	return strconv.FormatFloat(100*target, 'g', maxDigits, 64) + "%"
}

// formatRecall formats value as a whole percentage, or with the decimals that show on which side of
// target and of 100% it is.
func formatRecall(value, target float64) string {
	const maxDecimals = 3
	for decimals := range maxDecimals {
		scale := 100 * math.Pow10(decimals)
		if rounded := math.Round(value*scale) / scale; (rounded >= target) == (value >= target) && (rounded == 1) == (value == 1) {
			return format.Percent(rounded, decimals)
		}
	}
	return format.Percent(value, maxDecimals)
}

// formatSpace compares byteCount with fullBytes: "1/12 of the space" or "38% of the space".
func formatSpace(byteCount, fullBytes int) string {
	// From minRoundedRatio, a whole denominator is accurate to 5%.
	const minRoundedRatio = 10
	ratio := float64(fullBytes) / float64(byteCount)
	switch {
	case byteCount == fullBytes:
		return "the same space"
	case byteCount > fullBytes:
		return format.Fixed(1/ratio, 1) + " times the space"
	case ratio >= minRoundedRatio || fullBytes%byteCount == 0:
		return "1/" + format.Count(int(math.Round(ratio))) + " of the space"
	}
	return format.Percent(1/ratio, 0) + " of the space"
}

// RecallSettingsLine shows the settings that produced r.
func RecallSettingsLine(r *app.Recall) chart.Widget {
	queries := format.CountWithNoun(r.QueryCount, format.SelectText(r.HasTestQueries, "test row", "row")) + " as queries"
	return chart.SettingsLine(
		string(r.Metric), queries, "searching "+format.Count(r.RowCount)+" × "+format.Count(r.FeatureCount),
		format.SelectText(r.Group != "", "outside each query's "+r.Group, ""), formatFeatureSteps(r.FeatureSteps), formatScaling(r.IsStandardized, r.Reason),
	)
}

// describeSweepRecall follows the headline of a sweep, whose accuracy can be high with few of the true neighbors.
func describeSweepRecall(measured knn.NeighborRecall) chart.Span {
	return chart.Plain(" Recall@" + strconv.Itoa(measured.K) + " there is " + formatRecall(measured.Value, 1) + ".")
}
