// Package autoregression forecasts the next step of each channel of a series from the previous
// steps of that channel, by least squares.
package autoregression

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// Moments holds sufficient statistics for fitting and for scoring models of up to one order.
type Moments struct {
	// grams has a matrix per channel: the sum of the outer products of the vectors
	// (x[t], 1, x[t-1], ..., x[t-maxOrder]).
	grams []*mat.SymDense
}

// The indices in the vectors of Moments.
const targetIndex, interceptIndex, firstLagIndex = 0, 1, 2

// ComputeMoments accumulates the rows of x, which are series with len(origin) channels and more
// than maxOrder steps. It subtracts origin from each step for precision, so Moments that are
// used together need the same origin.
func ComputeMoments(ctx context.Context, x dataset.Matrix, origin []float64, maxOrder int) (Moments, error) {
	channelCount, size := len(origin), firstLagIndex+maxOrder
	steps := x.Cols() / channelCount
	m := Moments{make([]*mat.SymDense, channelCount)}
	for channel := range m.grams {
		m.grams[channel] = mat.NewSymDense(size, nil)
	}
	row, series := make([]float64, x.Cols()), make([]float64, steps)
	vectors := make([][]float64, size)
	vectors[targetIndex] = series[maxOrder:]
	vectors[interceptIndex] = make([]float64, steps-maxOrder)
	floats.AddConst(1, vectors[interceptIndex])
	for lag := 1; lag <= maxOrder; lag++ {
		vectors[firstLagIndex+lag-1] = series[maxOrder-lag : steps-lag]
	}
	return m, work.SerialFor(ctx, x.Rows(), func(i int) {
		x.Row(i, row)
		for channel, gram := range m.grams {
			for step := range series {
				series[step] = row[step*channelCount+channel] - origin[channel]
			}
			sums := gram.RawSymmetric().Data
			for a := range size {
				for b := a; b < size; b++ {
					sums[a*size+b] += floats.Dot(vectors[a], vectors[b])
				}
			}
		}
	})
}

// Plus returns the moments of the series of m and of other together.
func (m Moments) Plus(other Moments) Moments {
	sum := Moments{make([]*mat.SymDense, len(m.grams))}
	for channel, gram := range m.grams {
		sum.grams[channel] = new(mat.SymDense)
		sum.grams[channel].AddSym(gram, other.grams[channel])
	}
	return sum
}

// Score fits a model with order lags to training and returns its R² on test, averaged over the
// channels that vary in test. It is NaN if none does.
func Score(training, test Moments, order int) float64 {
	const roundingError = 1e-10
	var sum, channelCount float64
	for channel, gram := range test.grams {
		sumOfSquares, total := gram.At(targetIndex, targetIndex), gram.At(targetIndex, interceptIndex)
		totalSquares := sumOfSquares - total*total/gram.At(interceptIndex, interceptIndex)
		if totalSquares > roundingError*sumOfSquares {
			residual := fitResidual(training.grams[channel], order)
			sum += 1 - max(0, mat.Inner(residual, gram, residual))/totalSquares
			channelCount++
		}
	}
	return sum / channelCount
}

// fitResidual returns the vector whose dot product with a vector of Moments is the residual of
// the least-squares fit. A small ridge penalty makes the fit unique.
func fitResidual(gram *mat.SymDense, order int) *mat.VecDense {
	const ridge = 1e-9
	parameterCount := 1 + order
	normal, target := mat.NewSymDense(parameterCount, nil), mat.NewVecDense(parameterCount, nil)
	normal.CopySym(gram.SliceSym(interceptIndex, interceptIndex+parameterCount))
	for i := range parameterCount {
		normal.SetSym(i, i, normal.At(i, i)*(1+ridge)+math.SmallestNonzeroFloat32)
		target.SetVec(i, gram.At(targetIndex, interceptIndex+i))
	}
	residual := mat.NewVecDense(gram.SymmetricDim(), nil)
	residual.SetVec(targetIndex, 1)
	var factorization mat.Cholesky
	if !factorization.Factorize(normal) {
		return residual
	}
	var coefficients mat.VecDense
	_ = factorization.SolveVecTo(&coefficients, target) // the error only reports a large condition number
	for i := range parameterCount {
		residual.SetVec(interceptIndex+i, -coefficients.AtVec(i))
	}
	return residual
}
