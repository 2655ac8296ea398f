package pairs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/metrics/columns"
	"elbow/analysis/metrics/internal/dependence"
)

// maxSize is the number of rows and of columns of a cells array, with the bin of missing cells.
const maxSize = maxBins + 1

// cells has a number for each pair of bins.
type cells [maxSize][maxSize]float64

// sumMargins returns the sums of the rows and of the columns of c.
func (c *cells) sumMargins() (margins [2][maxSize]float64, total float64) {
	for a := range c {
		rowSum := 0.0
		for b, count := range &c[a] {
			rowSum += count
			margins[1][b] += count
		}
		margins[0][a] = rowSum
		total += rowSum
	}
	return margins, total
}

// addCells returns the elementwise sum of both sets' counts.
func addCells(counts *[2]cells) *cells {
	sum := counts[realSide]
	for a := range sum {
		for b := range sum[a] {
			sum[a][b] += counts[syntheticSide][a][b]
		}
	}
	return &sum
}

// contingencyTable counts the observations of both sets by the bins of two columns.
type contingencyTable struct {
	tables [2]*columns.Table
	axes   [2]*columns.Binned
	// lag is 1 if the axes are one channel, and the second is read at the previous step.
	lag    int
	counts [2]cells
}

func newContingencyTable(tables [2]*columns.Table, first, second *columns.Binned) *contingencyTable {
	t := &contingencyTable{tables: tables, axes: [2]*columns.Binned{first, second}}
	if first == second {
		t.lag = 1
	}
	for side, table := range tables {
		firstBins, secondBins := t.listBins(side)
		var counts [maxSize][maxSize]int32
		runLength := len(firstBins)
		if t.lag > 0 {
			runLength = table.Steps
		}
		for start := 0; start < len(firstBins); start += runLength {
			for i, a := range firstBins[start+t.lag : start+runLength] {
				counts[a][secondBins[start+i]]++
			}
		}
		for a := range counts {
			for b, count := range &counts[a] {
				t.counts[side][a][b] = float64(count)
			}
		}
	}
	return t
}

func (t *contingencyTable) listBins(side int) (first, second []uint8) {
	if side == realSide {
		return t.axes[0].Real, t.axes[1].Real
	}
	return t.axes[0].Synthetic, t.axes[1].Synthetic
}

func (t *contingencyTable) listNames() [2]string {
	names := [2]string{t.axes[0].Name, t.axes[1].Name}
	if t.lag > 0 {
		names[1] += " (previous step)"
	}
	return names
}

// hasOrderedBins reports whether a correlation is defined: each axis is numeric or binary.
func (t *contingencyTable) hasOrderedBins() bool {
	return !slices.ContainsFunc(t.axes[:], func(axis *columns.Binned) bool { return !axis.IsOrdered && len(axis.Labels) > 2 })
}

// estimateCorrection returns the correction for the mean of a score per cell. A cell whose
// score is NaN is skipped.
func (t *contingencyTable) estimateCorrection(scores [2]*cells) dependence.Correction {
	var effects [2]dependence.DesignEffect
	for side, table := range t.tables {
		first, second := t.listBins(side)
		effects[side] = table.EstimateDesignEffect(func(dst []float64, start int) {
			// The first step of a row has no previous step.
			dst[0] = math.NaN()
			for step := t.lag; step < len(dst); step++ {
				dst[step] = scores[side][first[start+step]][second[start+step-t.lag]]
			}
		})
	}
	return dependence.NewCorrection(effects[realSide], effects[syntheticSide])
}

func (t *contingencyTable) newGrid() Grid {
	margins, _ := addCells(&t.counts).sumMargins()
	var labels [2][]string
	for i, axis := range t.axes {
		labels[i] = axis.Labels
		if margins[i][axis.MissingBin()] > 0 {
			labels[i] = append(slices.Clip(axis.Labels), "missing")
		}
	}
	var shares [2][][]float64
	for side := range shares {
		_, total := t.counts[side].sumMargins()
		shares[side] = slices.Collect(slices.Chunk(make([]float64, len(labels[0])*len(labels[1])), max(1, len(labels[1]))))
		for a, row := range shares[side] {
			floats.ScaleTo(row, 1/total, t.counts[side][a][:len(row)])
		}
	}
	return Grid{RowLabels: labels[0], ColumnLabels: labels[1], Real: shares[realSide], Synthetic: shares[syntheticSide]}
}
