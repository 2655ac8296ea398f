package report

import (
	"math"
	"slices"
	"sort"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics"
	"elbow/analysis/metrics/columns"
	"elbow/analysis/metrics/pairs"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
)

// The series indices of real and of synthetic data, in every plot of a comparison.
const (
	RealSeries = iota
	SyntheticSeries
)

// FormatProblems joins the messages of column's problems.
func FormatProblems(column *columns.Result) string {
	messages := make([]string, len(column.Problems))
	for i, problem := range column.Problems {
		messages[i] = problem.Message
	}
	return strings.Join(messages, "; ")
}

// FormatPairNames names the two columns of pair.
func FormatPairNames(pair *pairs.Pair) string { return pair.Names[0] + " × " + pair.Names[1] }

// DescribePairProblem says how the association of pair changed, or returns "" if it passes.
func DescribePairProblem(pair *pairs.Pair) string {
	switch {
	case !pair.IsProblem:
		return ""
	case pair.HasChangedForm():
		return "other form"
	case pair.Real*pair.Synthetic < 0 && math.Abs(pair.Synthetic) > math.Abs(pair.Real)/2:
		return "reversed"
	}
	return format.SelectText(math.Abs(pair.Synthetic) < math.Abs(pair.Real), "weaker", "stronger")
}

// HistogramPlot draws the real and the synthetic distribution of a numeric column. ok is false if
// the bins need labels instead of an axis; ListHistogramBars returns those.
func HistogramPlot(column *columns.Result) (plot chart.Plot, ok bool) {
	const minBins = 6
	histogram := column.Histogram
	if column.Kind != columns.Numeric || len(histogram.Centers) < minBins {
		return chart.Plot{}, false
	}
	return chart.Plot{
		X: chart.Axis{Name: column.Name}, Y: chart.Axis{Name: "share", Percent: true, IncludeZero: true},
		Curves: []chart.Curve{
			{Name: "real", X: histogram.Centers, Y: histogram.Real, SeriesIndex: RealSeries},
			{Name: "synthetic", X: histogram.Centers, Y: histogram.Synthetic, SeriesIndex: SyntheticSeries},
		},
	}, true
}

// HistogramBar has the shares of the real and the synthetic values in one bin.
type HistogramBar struct {
	Label           string
	Real, Synthetic float64
}

// ListHistogramBars returns the bins of column. Adjacent bins of dates are merged, under the
// label of the middle one.
func ListHistogramBars(column *columns.Result) (bars []HistogramBar) {
	const maxDateBars = 11
	histogram, size := column.Histogram, 1
	binCount := len(histogram.Labels)
	if column.Kind == columns.Datetime {
		size = (binCount + maxDateBars - 1) / maxDateBars
	}
	for start := 0; start < binCount; start += size {
		end := min(start+size, binCount)
		bars = append(bars, HistogramBar{
			Label: histogram.Labels[(start+end)/2],
			Real:  dataset.Sum(histogram.Real[start:end]), Synthetic: dataset.Sum(histogram.Synthetic[start:end]),
		})
	}
	return bars
}

// FindMaxShare returns the largest share in bars.
func FindMaxShare(bars []HistogramBar) (maxShare float64) {
	for _, bar := range bars {
		maxShare = max(maxShare, bar.Real, bar.Synthetic)
	}
	return maxShare
}

// PairHeatMap shows the distance of each pair. Pairs that pass get the lightest shade at most.
func PairHeatMap(result *pairs.Result) chart.HeatMap {
	const saturatedDistance, minProblemIntensity, minShadedDistance = 0.6, 0.4, 0.1
	return chart.HeatMap{
		Rows: result.Names, Columns: result.Names, CellWidth: len("0.00"),
		Cell: func(row, column int) (string, float64) {
			pair := result.Matrix[row][column]
			if pair == nil {
				return "", math.NaN()
			}
			intensity := math.NaN()
			if pair.IsProblem {
				intensity = max(minProblemIntensity, pair.Distance/saturatedDistance)
			} else if pair.Distance >= minShadedDistance {
				intensity = 0
			}
			return strings.TrimPrefix(format.Fixed(pair.Distance, 2), "0"), intensity
		},
	}
}

// OverlayPlot draws real and synthetic rows on the principal components of the real rows.
func OverlayPlot(overlay *metrics.Overlay) chart.Plot {
	scatter := &chart.Scatter{Names: []string{RealSeries: "real", SyntheticSeries: "synthetic"}}
	sets := [][][2]float64{RealSeries: overlay.Real, SyntheticSeries: overlay.Synthetic}
	// The first point in a cell wins a tie, so the sets take turns to be first.
	for i := range max(len(overlay.Real), len(overlay.Synthetic)) {
		for turn := range sets {
			if class := (i + turn) % len(sets); i < len(sets[class]) {
				scatter.X = append(scatter.X, sets[class][i][0])
				scatter.Y = append(scatter.Y, sets[class][i][1])
				scatter.Class = append(scatter.Class, int32(class))
			}
		}
	}
	return chart.Plot{
		X:       chart.Axis{Name: "PC 1 (" + format.Percent(overlay.VarianceShares[0], 0) + ")"},
		Y:       chart.Axis{Name: "PC 2 (" + format.Percent(overlay.VarianceShares[1], 0) + ")"},
		Scatter: scatter,
	}
}

// CountLeaks counts the entries of copies that chance does not explain.
func CountLeaks(copies []metrics.Copy) int {
	// Leaks are listed first.
	return sort.Search(len(copies), func(i int) bool { return !copies[i].IsLeak })
}

// ExportCopies has a row for each of copies, which belong to candidate. For a table, each source
// column other than a vector is followed by the same column of the real row.
func ExportCopies(table *metrics.Table, candidate *metrics.Candidate, copies []metrics.Copy) export.Table {
	titles := []string{"row", "real_row", "kind", "distance", "leak"}
	indices, realIndices := make([]int32, len(copies)), make([]int32, len(copies))
	for i, entry := range copies {
		indices[i], realIndices[i] = int32(entry.Index), int32(entry.RealIndex)
	}
	synthetic, reference := candidate.Dataset.Select(indices), table.RealDataset.Select(realIndices)
	var formatters []func(row int) string
	for realIndex, name := range reference.Schema.Names() {
		index := synthetic.Schema.Find(name)
		if index < 0 || reference.Kind != dataset.Table || reference.Schema.Columns[realIndex].Type == dataset.TypeVector {
			continue
		}
		titles = append(titles, name, "real "+name)
		formatters = append(formatters, newCellFormatter(synthetic, index), newCellFormatter(reference, realIndex))
	}
	return export.Table{Columns: titles, RowCount: len(copies), Row: func(i int) []any {
		entry := copies[i]
		cells := slices.Grow([]any{entry.Row, entry.RealRow, string(entry.Kind), entry.Distance, format.SelectText(entry.IsLeak, "yes", "no")}, len(formatters))
		for _, formatCell := range formatters {
			cells = append(cells, formatCell(i))
		}
		return cells
	}}
}

func newCellFormatter(data *dataset.Dataset, columnIndex int) func(row int) string {
	values := data.ColumnValues(columnIndex)
	return func(row int) string { return values.Format(row, data.Schema.Columns[columnIndex].Type) }
}
