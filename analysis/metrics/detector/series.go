package detector

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"elbow/analysis/metrics/columns"
)

const (
	// sampledStepCount is the number of evenly spaced steps whose values are features.
	sampledStepCount = 5
	// summaryCount is the number of features per channel.
	summaryCount = 6 + sampledStepCount
)

// summarizeSeries returns tables with one observation per row. Each channel in indices becomes
// summaryCount columns with its name. A channel that is constant in the real table is left to
// the column tests.
func summarizeSeries(tables [2]*columns.Table, indices []int) (summaries [2]*columns.Table) {
	for side, table := range tables {
		summaries[side] = &columns.Table{RowCount: table.RowCount, Steps: 1, Structure: table.Structure}
	}
	for _, index := range indices {
		realColumn := &tables[0].Columns[index]
		resolution := computeResolution(realColumn.Numbers)
		for side, table := range tables {
			column := &table.Columns[index]
			switch {
			case column.IsLabel:
				summaries[side].Columns = append(summaries[side].Columns, selectFirstSteps(column, table.Steps))
			case resolution > 0:
				summaries[side].Columns = append(summaries[side].Columns, summarizeChannel(column, table.Steps, resolution)...)
			}
		}
	}
	return summaries
}

// computeResolution returns the multiple to which summaries are rounded, so that rounding errors
// do not identify a set. It is 0 if values is constant.
func computeResolution(values []float64) float64 {
	const shareOfDeviation, roundingError = 1e-3, 1e-6
	present := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(present) < 2 {
		return 0
	}
	mean, deviation := stat.MeanStdDev(present, nil)
	if deviation <= roundingError*math.Abs(mean) {
		return 0
	}
	return shareOfDeviation * deviation
}

func selectFirstSteps(column *columns.Column, steps int) columns.Column {
	selected := columns.Column{Name: column.Name, Kind: column.Kind, Categories: column.Categories}
	for i := 0; i < column.Len(); i += steps {
		if column.Kind == columns.Categorical {
			selected.Codes = append(selected.Codes, column.Codes[i])
		} else {
			selected.Numbers = append(selected.Numbers, column.Numbers[i])
		}
	}
	return selected
}

func summarizeChannel(channel *columns.Column, steps int, resolution float64) []columns.Column {
	summaries := slices.Repeat([]columns.Column{{Name: channel.Name, Kind: columns.Numeric}}, summaryCount)
	for series := range slices.Chunk(channel.Numbers, steps) {
		mean, deviation := stat.PopMeanStdDev(series, nil)
		meanChange := floats.Distance(series[1:], series[:steps-1], 1) / float64(steps-1)
		trend := series[steps-1] - series[0]
		values := append(make([]float64, 0, summaryCount), mean, deviation, floats.Min(series), floats.Max(series), meanChange, trend)
		for i := range sampledStepCount {
			values = append(values, series[i*(steps-1)/(sampledStepCount-1)])
		}
		for i, value := range values {
			summaries[i].Numbers = append(summaries[i].Numbers, math.Round(value/resolution))
		}
	}
	return summaries
}
