package svm

import (
	"context"
	"math"
)

// The solver always converges to LIBSVM's tolerance. It then refines towards tightTolerance, so that
// the stopping point does not determine the sign of decision values near the boundary. Refinement
// can be slow on low-dimensional data, so it is limited to maxRefinementSteps.
const (
	tolerance          = 1e-3
	tightTolerance     = 1e-10
	maxRefinementSteps = 5000
	// minCurvature replaces the zero curvature of a pair of identical rows.
	minCurvature = 1e-12
)

// dualSolver minimizes ½ αᵀKα subject to 0 ≤ α ≤ 1 and Σα = Nu n by sequential minimal optimization,
// with the second-order working set selection of Fan, Chen and Lin (2005).
type dualSolver struct {
	gram  []float32
	alpha []float64
	// gradient is Kα.
	gradient []float64
}

func newDualSolver(n int, gram []float32) *dualSolver {
	s := &dualSolver{gram, make([]float64, n), make([]float64, n)}
	for i := 0; float64(i) < Nu*float64(n); i++ {
		s.alpha[i] = min(1, Nu*float64(n)-float64(i))
		for j, kernelValue := range s.getKernelRow(i) {
			s.gradient[j] += s.alpha[i] * float64(kernelValue)
		}
	}
	return s
}

func (s *dualSolver) getKernelRow(i int) []float32 { return s.gram[i*len(s.alpha):][:len(s.alpha)] }

func (s *dualSolver) solve(ctx context.Context) error {
	for refinementSteps := 0; refinementSteps < maxRefinementSteps && ctx.Err() == nil; {
		up := s.selectUpIndex()
		down, violation := s.selectDownIndex(up)
		if violation < tightTolerance {
			break
		}
		if violation < tolerance {
			refinementSteps++
		}
		s.updatePair(down, up)
	}
	return ctx.Err()
}

// selectUpIndex returns the index with the minimum gradient among those with α < 1. One exists
// because Nu < 1.
func (s *dualSolver) selectUpIndex() (up int) {
	minGradient := math.Inf(1)
	for i, gradient := range s.gradient {
		if gradient < minGradient && s.alpha[i] < 1 {
			up, minGradient = i, gradient
		}
	}
	return up
}

// selectDownIndex returns the index with α > 0 that, paired with up, decreases the objective most.
// violation is the maximum violation of the KKT conditions.
func (s *dualSolver) selectDownIndex(up int) (down int, violation float64) {
	minGradient := s.gradient[up]
	bestGain := 0.0
	for j, kernelValue := range s.getKernelRow(up) {
		gradientDifference := s.gradient[j] - minGradient
		if s.alpha[j] == 0 || gradientDifference <= 0 {
			continue
		}
		if gradientDifference > violation {
			violation = gradientDifference
		}
		if curvature := computeCurvature(kernelValue); gradientDifference*gradientDifference > bestGain*curvature {
			down, bestGain = j, gradientDifference*gradientDifference/curvature
		}
	}
	return down, violation
}

// computeCurvature returns K(i, i) + K(j, j) - 2 K(i, j), where kernelValue is K(i, j).
func computeCurvature(kernelValue float32) float64 {
	if kernelValue >= 1 {
		return minCurvature
	}
	return 2 - 2*float64(kernelValue)
}

// updatePair decreases alpha[down] and increases alpha[up] by the optimal feasible step.
func (s *dualSolver) updatePair(down, up int) {
	downRow, upRow := s.getKernelRow(down), s.getKernelRow(up)
	maxIncrease := 1 - s.alpha[up]
	step := min((s.gradient[down]-s.gradient[up])/computeCurvature(upRow[down]), s.alpha[down], maxIncrease)
	s.alpha[down] -= step
	s.alpha[up] += step
	if step == maxIncrease {
		s.alpha[up] = 1
	}
	for j := range s.gradient {
		s.gradient[j] += step * (float64(upRow[j]) - float64(downRow[j]))
	}
}

// computeRho returns the decision offset: the mean gradient of the variables with 0 < α < 1, or the
// midpoint of its feasible interval if there are none.
func (s *dualSolver) computeRho() float64 {
	sum, freeCount := 0.0, 0
	lowerBound, upperBound := math.Inf(-1), math.Inf(1)
	for i, gradient := range s.gradient {
		switch s.alpha[i] {
		case 0:
			upperBound = min(upperBound, gradient)
		case 1:
			lowerBound = max(lowerBound, gradient)
		default:
			sum += gradient
			freeCount++
		}
	}
	if freeCount == 0 {
		return (lowerBound + upperBound) / 2
	}
	return sum / float64(freeCount)
}
