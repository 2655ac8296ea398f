package preprocess

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// minRetainedVariance is the fraction of a column's sum of squared deviations below which a
// downdate would lose precision.
const minRetainedVariance = 0.25

// Downdater fits the imputation and standardization of a data set without a few of its rows, by
// subtracting those from the moments of all rows. It is safe for concurrent use.
type Downdater struct {
	train         *dataset.Dataset
	mode          ScaleMode
	moments       columnMoments
	missingCounts []int
	cells         cellCounts
}

// NewDowndater returns a Downdater for the rows of train, or nil if config may select another step.
func NewDowndater(ctx context.Context, train *dataset.Dataset, config Config) (*Downdater, error) {
	x := train.X.Scaled(nil)
	if config.Transform.IsExplicit() || train.IsSingleCell || config.TopFeatures > 0 || x.IsSparse() {
		return nil, nil
	}
	moments, err := computeColumnMoments(ctx, x)
	if err != nil {
		return nil, err
	}
	d := &Downdater{train: train, mode: config.Scale, moments: moments, missingCounts: make([]int, x.Cols())}
	values := make([]float64, x.Cols())
	return d, work.SerialFor(ctx, x.Rows(), func(row int) {
		d.cells.addRow(x.Row(row, values), 1)
		for column, value := range values {
			if math.IsNaN(value) {
				d.missingCounts[column]++
			}
		}
	})
}

// FitWithout returns the Scaling that Fit gives, up to rounding, without the given rows of the
// training set. Its Factor is nil if columns are not standardized. The result is nil if those rows
// hold most of a column's variance, so that only Fit is accurate.
func (d *Downdater) FitWithout(rows []int32) *dataset.Scaling {
	x := d.train.X.Scaled(nil)
	moments := columnMoments{slices.Clone(d.moments.means), make([]float64, x.Cols()), d.moments.isRoundingNoise}
	removedCounts, removedSquares := make([]int, x.Cols()), make([]float64, x.Cols())
	cells := d.cells
	values := make([]float64, x.Cols())
	for _, row := range rows {
		cells.addRow(x.Row(int(row), values), -1)
		for column, value := range values {
			if math.IsNaN(value) {
				continue
			}
			// Welford's update in reverse, in units of the deviation so that no square overflows.
			removedCounts[column]++
			difference := value - moments.means[column]
			moments.means[column] -= difference / float64(x.Rows()-d.missingCounts[column]-removedCounts[column])
			if deviation := d.moments.deviations[column]; deviation > 0 {
				removedSquares[column] += difference / deviation * ((value - moments.means[column]) / deviation)
			}
		}
	}
	for column, deviation := range d.moments.deviations {
		retained := float64(x.Rows()) - removedSquares[column]
		if math.IsNaN(moments.means[column]) || !(retained >= minRetainedVariance*float64(x.Rows())) {
			return nil
		}
		moments.deviations[column] = deviation * math.Sqrt(retained/float64(x.Rows()-len(rows)))
	}
	choice, isDecided := chooseScaleWithoutValues(d.train, d.mode)
	if !isDecided {
		choice = chooseScaleFromValues(d.train, moments, func() (isSparse, isCounts bool) { return cells.classify(x.Cols() * (x.Rows() - len(rows))) })
	}
	scaling := &dataset.Scaling{Mean: moments.means}
	if choice.IsStandardized {
		scaling.Factor = moments.computeScaleFactors()
	}
	return scaling
}
