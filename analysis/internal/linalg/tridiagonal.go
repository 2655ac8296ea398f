package linalg

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// tridiagonal is a symmetric tridiagonal matrix. offDiagonal[i] is element (i, i+1), and its last
// entry is 0.
type tridiagonal struct{ diagonal, offDiagonal []float64 }

// These constants are relative to the largest eigenvalue magnitude.
const (
	// clusterGap is the eigenvalue separation below which eigenvectors are explicitly
	// orthogonalized. At larger separations they are orthogonal to within about epsilon /
	// clusterGap.
	clusterGap = 1e-5
	// shiftOffset displaces the shift from a repeated eigenvalue, so that inverse iteration
	// amplifies all of its eigenvectors equally.
	shiftOffset = 32 * epsilon
)

const inverseIterationCount = 3

// computeEigenvectors sets row i of dst to the eigenvector for values[indices[i]], using inverse
// iteration at O(n) cost per vector.
func (t tridiagonal) computeEigenvectors(ctx context.Context, values []float64, indices []int32, dst dense) error {
	norm := cmp.Or(floats.Norm(values, math.Inf(1)), 1)
	clusters := clusterEigenvalues(values, indices, clusterGap*norm)
	vectors := kernel.VectorsOf(ctx)
	factorizations := make([][]luRow, work.ThreadCount(ctx))
	return work.ParallelFor(ctx, len(clusters), func(ctx context.Context, worker, clusterIndex int) error {
		if factorizations[worker] == nil {
			factorizations[worker] = make([]luRow, len(values))
		}
		clusterVectors := kernel.NewDense[float64](len(clusters[clusterIndex]), len(values), nil)
		windowStart := 0 // first vector of the cluster whose eigenvalue is within clusterGap
		for k, row := range clusters[clusterIndex] {
			if err := ctx.Err(); err != nil {
				return err
			}
			for values[indices[clusters[clusterIndex][windowStart]]]-values[indices[row]] > clusterGap*norm {
				windowStart++
			}
			x := clusterVectors.Row(k)
			fillRandom(work.NewRandom(uint64(indices[row]), "eigenvector"), x)
			t.factorize(factorizations[worker], values[indices[row]]/norm+shiftOffset, 1/norm)
			for range inverseIterationCount {
				solveFactorized(factorizations[worker], x)
				retainedNorm := normalize(vectors, x)
				// A second pass corrects the loss of orthogonality from cancellation in the first.
				for pass := 0; k > 0 && pass < 2 && (pass == 0 || retainedNorm < 0.5); pass++ {
					orthogonalize(vectors, x, clusterVectors.SliceRows(windowStart, k))
					retainedNorm = normalize(vectors, x)
				}
			}
			copy(dst.Row(int(row)), x)
		}
		return nil
	})
}

// clusterEigenvalues partitions [0, len(indices)) into clusters whose consecutive eigenvalues
// differ by at most maxSeparation.
func clusterEigenvalues(values []float64, indices []int32, maxSeparation float64) [][]int32 {
	order := dataset.IndexRange(0, len(indices))
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(indices[a], indices[b]) })
	var clusters [][]int32
	start := 0
	for end := 1; end <= len(order); end++ {
		if end == len(order) || values[indices[order[end-1]]]-values[indices[order[end]]] > maxSeparation {
			clusters = append(clusters, order[start:end])
			start = end
		}
	}
	return clusters
}

// luRow is one row of the LU factorization, with partial pivoting, of a tridiagonal matrix.
type luRow struct {
	inversePivot   float64
	upper1, upper2 float64 // the first and second superdiagonal elements of U
	multiplier     float64
	swapped        bool
}

// factorize writes the LU factorization of scale × t - shift × I, whose norm is about 1, to rows. A
// pivot of magnitude below epsilon is replaced by ±epsilon.
func (t tridiagonal) factorize(rows []luRow, shift, scale float64) {
	pivot, superdiagonal := t.diagonal[0]*scale-shift, t.offDiagonal[0]*scale
	for i := range rows {
		var subdiagonal, diagonal, nextSuperdiagonal float64
		if i+1 < len(rows) {
			subdiagonal = t.offDiagonal[i] * scale
			diagonal = t.diagonal[i+1]*scale - shift
			nextSuperdiagonal = t.offDiagonal[i+1] * scale
		}
		if math.Abs(pivot) < epsilon {
			pivot = math.Copysign(epsilon, pivot)
		}
		if math.Abs(subdiagonal) > math.Abs(pivot) {
			multiplier := pivot / subdiagonal
			rows[i] = luRow{1 / subdiagonal, diagonal, nextSuperdiagonal, multiplier, true}
			pivot, superdiagonal = superdiagonal-multiplier*diagonal, -multiplier*nextSuperdiagonal
		} else {
			multiplier := subdiagonal / pivot
			rows[i] = luRow{1 / pivot, superdiagonal, 0, multiplier, false}
			pivot, superdiagonal = diagonal-multiplier*superdiagonal, nextSuperdiagonal
		}
	}
}

// solveFactorized overwrites the right-hand side x with the solution of the system factorized in
// rows.
func solveFactorized(rows []luRow, x []float64) {
	current := x[0]
	for i := range len(x) - 1 {
		next := x[i+1]
		if rows[i].swapped {
			current, next = next, current
		}
		x[i], current = current, next-rows[i].multiplier*current
	}
	x[len(x)-1] = current
	var x1, x2 float64 // x[i+1] and x[i+2]
	for i := len(x) - 1; i >= 0; i-- {
		row := &rows[i]
		x1, x2 = (x[i]-row.upper2*x2-row.upper1*x1)*row.inversePivot, x1
		x[i] = x1
	}
}
