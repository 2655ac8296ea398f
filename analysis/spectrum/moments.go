package spectrum

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/linalg"
	"elbow/analysis/preprocess"
	"elbow/analysis/work"
)

// maxMomentScale bounds centeredMatrix.Scale and its reciprocal, so that unscaled sums of squares
// neither overflow nor underflow.
const maxMomentScale = 1e120

// Moments holds the sums from which the spectrum of some rows follows. Those of shards merge into
// the Moments of their stacked rows. Each matrix is columns × columns, in row-major order.
type Moments struct {
	RowCount int
	// The mean of column j is Mean[j] + MeanResidual[j]: one float64 has too little precision for
	// a column with a large offset.
	Mean, MeanResidual []float64
	// Gram is DᵀD, where D holds the rows minus their mean, and 0 for a missing cell.
	Gram []float64
	// ObservedCounts is OᵀO and ObservedSums is DᵀO, where O is 0 for a missing cell and 1 for
	// another. Both are nil if no cell is missing.
	ObservedCounts, ObservedSums []float64

	Profile      preprocess.ShardProfile
	Shape        dataset.Shape
	IsSingleCell bool
}

// ComputeMoments returns the Moments of data, without data.Test, after the transform of config.
// Filling, standardization and centering are left to Moments.Analyze.
func ComputeMoments(ctx context.Context, data *dataset.Dataset, config preprocess.Config) (*Moments, error) {
	switch {
	case data.Kind == dataset.Graphs:
		return nil, errors.New("graphs have no moments to merge: their results merge when saved as JSON")
	case data.Ragged != nil:
		return nil, errors.New("series of unequal length are resampled to the longest of all shards, so their moments could not merge")
	case data.X.Cols() > maxDenseSize:
		return nil, fmt.Errorf("moments hold at most %d columns, and the data has %d", maxDenseSize, data.X.Cols())
	}
	ctx, gramCtx := work.WithProgressRange(ctx, "centring", 0, 0.1), ctx
	x, profile, err := preprocess.TransformShard(work.WithoutProgress(ctx), data, config)
	if err != nil {
		return nil, err
	}
	filled := x
	if x.HasMissing() {
		means, _, err := dataset.ComputeMoments(work.WithoutProgress(ctx), x)
		if err != nil {
			return nil, err
		}
		filled = x.Scaled(&dataset.Scaling{Mean: means})
	}
	matrix, err := newCenteredMatrix(ctx, filled, nil)
	if err != nil {
		return nil, err
	}
	if matrix.effectiveCols > 0 && (matrix.Scale > maxMomentScale || matrix.Scale < 1/maxMomentScale) {
		return nil, fmt.Errorf("the values vary by about %.0e, and their squares do not fit float64: rescale them", 1/matrix.Scale)
	}
	moments := &Moments{RowCount: x.Rows(), Profile: profile, Shape: data.Shape, IsSingleCell: data.IsSingleCell}
	moments.setMean(matrix.Origin, matrix.Shift)
	if moments.Gram, err = matrix.computeColumnGram(work.WithProgressRange(gramCtx, "summing products", 0.1, 1)); err != nil {
		return nil, err
	}
	moments.Profile.FindRoundedColumns(ctx, x, moments.Mean, moments.computeDeviations())
	if x.HasMissing() {
		return moments, moments.sumObserved(ctx, x, filled)
	}
	return moments, ctx.Err()
}

// setMean sets the mean to origin + shift.
func (m *Moments) setMean(origin, shift []float64) {
	m.Mean, m.MeanResidual = make([]float64, len(origin)), make([]float64, len(origin))
	for j := range origin {
		m.Mean[j] = origin[j] + shift[j]
		m.MeanResidual[j] = origin[j] - m.Mean[j] + shift[j]
	}
}

// computeColumnGram returns the whole unscaled columns × columns Gram matrix, even if m is wide.
func (m *centeredMatrix) computeColumnGram(ctx context.Context) ([]float64, error) {
	const tileRows = 256
	size := m.x.Cols()
	var upper linalg.Symmetric
	var err error
	if m.isWide() {
		upper = linalg.NewSymmetric(size)
		var buffer []float64
		for _, rows := range splitRange(m.x.Rows(), tileRows) {
			if err := accumulateGram(ctx, readCenteredTile(ctx, m.x, m.Centering, rows, indexRange{0, size}, &buffer), upper.Dense); err != nil {
				return nil, err
			}
		}
	} else if upper, err = m.computeGram(ctx); err != nil {
		return nil, err
	}
	gram := make([]float64, size*size)
	for i := range size {
		for j := i; j < size; j++ {
			gram[i*size+j] = upper.Row(i)[j] / m.Scale / m.Scale
			gram[j*size+i] = gram[i*size+j]
		}
	}
	return gram, nil
}

// sumObserved sets ObservedCounts and ObservedSums. It starts from their values without missing
// cells, so that the cost is in proportion to the missing ones. The sums use the rounded fill
// values, as Gram does, or the merged Gram matrix could have negative eigenvalues.
func (m *Moments) sumObserved(ctx context.Context, x, filled dataset.Matrix) error {
	size := x.Cols()
	m.ObservedCounts, m.ObservedSums = m.getObserved()
	row, filledRow := make([]float64, size), make([]float64, size)
	var missingColumns []int
	return work.SerialFor(ctx, x.Rows(), func(rowIndex int) {
		missingColumns = missingColumns[:0]
		for j, value := range x.Row(rowIndex, row) {
			if math.IsNaN(value) {
				missingColumns = append(missingColumns, j)
			}
		}
		if len(missingColumns) > 0 {
			filled.Row(rowIndex, filledRow)
		}
		for _, j := range missingColumns {
			for i, value := range row {
				m.ObservedCounts[i*size+j]--
				if !math.IsNaN(value) {
					m.ObservedCounts[j*size+i]--
				}
				m.ObservedSums[i*size+j] -= filledRow[i] - m.Mean[i] - m.MeanResidual[i]
			}
		}
	})
}

// getObserved returns ObservedCounts and ObservedSums, or new slices with their values if they are nil.
func (m *Moments) getObserved() (counts, sums []float64) {
	if m.ObservedCounts != nil {
		return m.ObservedCounts, m.ObservedSums
	}
	return slices.Repeat([]float64{float64(m.RowCount)}, len(m.Gram)), make([]float64, len(m.Gram))
}

// computeDeviations returns the population standard deviation of each filled column.
func (m *Moments) computeDeviations() []float64 {
	deviations := make([]float64, len(m.Mean))
	for j := range deviations {
		deviations[j] = math.Sqrt(max(0, m.Gram[j*len(m.Mean)+j]) / float64(m.RowCount))
	}
	return deviations
}

// CheckSameColumns returns an error that states how the columns of other differ from those of m.
func (m *Moments) CheckSameColumns(other *Moments) error {
	names, otherNames := m.Profile.FeatureNames, other.Profile.FeatureNames
	for j := range max(len(names), len(otherNames)) {
		switch {
		case j < len(names) && j < len(otherNames) && names[j] == otherNames[j]:
		case j < len(names) && !slices.Contains(otherNames, names[j]):
			return fmt.Errorf("only the first has the column %q", names[j])
		case j < len(otherNames) && !slices.Contains(names, otherNames[j]):
			return fmt.Errorf("only the second has the column %q", otherNames[j])
		default:
			return errors.New("their columns are in different orders")
		}
	}
	switch {
	case len(m.Mean) != len(other.Mean):
		return fmt.Errorf("they have %d and %d columns", len(m.Mean), len(other.Mean))
	case m.Profile.Kind != other.Profile.Kind:
		return fmt.Errorf("they were read as %s and as %s", m.Profile.Kind, other.Profile.Kind)
	case m.Shape != other.Shape:
		return errors.New("their samples have different shapes")
	case m.Profile.Transform != other.Profile.Transform:
		return fmt.Errorf("their transforms are %s and %s", m.Profile.Transform, other.Profile.Transform)
	}
	return nil
}

// Merge adds the rows of other, which must pass CheckSameColumns, to m. It moves both sums to the
// common mean (Chan, Golub and LeVeque, 1979), so no large offset is ever squared.
func (m *Moments) Merge(other *Moments) {
	size := len(m.Mean)
	counts, sums := m.getObserved()
	otherCounts, otherSums := other.getObserved()
	// ownShifts and otherShifts have each part's mean minus the common mean.
	ownShifts, otherShifts := make([]float64, size), make([]float64, size)
	origin, shift := slices.Clone(m.Mean), slices.Clone(m.MeanResidual)
	for j := range size {
		count, otherCount := counts[j*size+j], otherCounts[j*size+j]
		if count == 0 {
			origin[j], shift[j] = other.Mean[j], other.MeanResidual[j]
		}
		if count == 0 || otherCount == 0 {
			continue
		}
		difference := (other.Mean[j] - m.Mean[j]) + (other.MeanResidual[j] - m.MeanResidual[j])
		ownShifts[j], otherShifts[j] = -difference*otherCount/(count+otherCount), difference*count/(count+otherCount)
		shift[j] -= ownShifts[j]
	}
	floats.Add(m.Gram, other.Gram)
	addShiftTerms(m.Gram, counts, sums, ownShifts)
	addShiftTerms(m.Gram, otherCounts, otherSums, otherShifts)
	if m.ObservedCounts != nil || other.ObservedCounts != nil {
		for index := range sums {
			sums[index] += otherSums[index] + ownShifts[index/size]*counts[index] + otherShifts[index/size]*otherCounts[index]
		}
		floats.Add(counts, otherCounts)
		m.ObservedCounts, m.ObservedSums = counts, sums
	}
	m.setMean(origin, shift)
	m.RowCount += other.RowCount
	m.Profile.Merge(&other.Profile)
}

// addShiftTerms adds to gram the change in a part's Gram matrix when shifts[j] is added to each
// observed cell of column j.
func addShiftTerms(gram, observedCounts, observedSums, shifts []float64) {
	size := len(shifts)
	for i, rowShift := range shifts {
		for j, columnShift := range shifts {
			gram[i*size+j] += rowShift*columnShift*observedCounts[i*size+j] + (columnShift*observedSums[i*size+j] + rowShift*observedSums[j*size+i])
		}
	}
}
