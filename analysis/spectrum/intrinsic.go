package spectrum

import (
	"context"
	"errors"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

const (
	maxIntrinsicQueries = 2000
	mleNeighborCount    = 20
	// minIntrinsicRows is the minimum number of distinct rows at which each has two neighbors.
	minIntrinsicRows = 3
	// minRotationAspectRatio is the ratio of columns to rows from which a rotation onto the
	// principal components costs less than it saves in the neighbor search.
	minRotationAspectRatio = 32
)

// IntrinsicDims holds estimates of the dimension of the manifold that contains the samples,
// computed from the growth rate of their nearest-neighbor distances.
type IntrinsicDims struct {
	// TwoNN is the estimate of Facco et al. (2017), from 2 neighbors.
	TwoNN float64
	// MLE is the estimate of Levina and Bickel (2004), from mleNeighborCount neighbors.
	MLE float64
}

func newUndefinedDims() IntrinsicDims { return IntrinsicDims{TwoNN: math.NaN(), MLE: math.NaN()} }

// EstimateIntrinsicDims returns the estimates for each result of Analyze, in the same order. A
// graph's coordinates are its adjacency matrix, so the estimates are NaN for graphs whose nodes
// do not correspond.
func EstimateIntrinsicDims(ctx context.Context, data *dataset.Dataset, options Options) ([]IntrinsicDims, error) {
	subsets := []*dataset.Dataset{data}
	if data.Kind == dataset.Graphs {
		if data.IsSinglePopulation {
			return []IntrinsicDims{newUndefinedDims()}, nil
		}
		subsets = nil
		for _, atlas := range findAtlases(data) {
			subsets = append(subsets, data.Select(atlas))
		}
	}
	estimates := slices.Repeat([]IntrinsicDims{newUndefinedDims()}, len(subsets))
	for i, subset := range subsets {
		if subset.Len() < minIntrinsicRows {
			continue
		}
		ctx := work.WithItemRange(ctx, "intrinsic dimension", i, i+1, len(subsets))
		samples, err := buildSampleMatrix(work.WithoutProgress(ctx), subset, options)
		if err == nil {
			estimates[i], err = estimateMatrixDims(ctx, samples.x, assignGroupIDs(subset.Groups), options.Seed)
		}
		if err != nil && !errors.Is(err, dataset.ErrAdjacencyTooLarge) {
			return nil, err
		}
	}
	return estimates, nil
}

// assignGroupIDs returns the group ID of each row, or nil if groups is nil. A row without a group
// gets an ID of its own.
func assignGroupIDs(groups *dataset.Labels) []int32 {
	if groups == nil {
		return nil
	}
	ids := slices.Clone(groups.ClassIndices)
	for row, id := range ids {
		if id < 0 {
			ids[row] = int32(len(groups.Classes) + row)
		}
	}
	return ids
}

func estimateMatrixDims(ctx context.Context, x dataset.Matrix, groups []int32, seed uint64) (IntrinsicDims, error) {
	// The distance 0 between duplicate rows carries no information about the dimension.
	distinctRows, _, err := dataset.FindDistinctRows(ctx, x)
	if err != nil || len(distinctRows) < minIntrinsicRows {
		return newUndefinedDims(), err
	}
	x = x.Select(distinctRows)
	if !x.IsSparse() && x.Rows() <= maxIntrinsicQueries && x.Cols() >= minRotationAspectRatio*x.Rows() {
		x, err = rotateToComponents(work.WithoutProgress(ctx), x)
		if err != nil {
			return newUndefinedDims(), err
		}
	}
	queries := make([]int32, min(maxIntrinsicQueries, x.Rows()))
	for i, row := range work.NewRandom(seed, "intrinsic queries").Perm(x.Rows())[:len(queries)] {
		queries[i] = int32(row)
	}
	distancesByQuery, err := findNeighborDistances(ctx, x, dataset.Gather(groups, distinctRows), queries)
	if err != nil {
		return newUndefinedDims(), err
	}
	var logRatios []float64
	inverseSum := 0.0
	for _, distances := range distancesByQuery {
		if len(distances) >= 2 {
			logRatios = append(logRatios, math.Log(distances[1]/distances[0]))
			inverseSum += computeInverseMLE(distances)
		}
	}
	return IntrinsicDims{TwoNN: fitTwoNN(logRatios), MLE: validateDimension(float64(len(logRatios)) / inverseSum)}, nil
}

// rotateToComponents returns the coordinates of the rows of a wide x on all of its principal
// components. Distances are preserved up to a common factor.
func rotateToComponents(ctx context.Context, x dataset.Matrix) (dataset.Matrix, error) {
	matrix, err := newCenteredMatrix(ctx, x, nil)
	if err != nil {
		return x, err
	}
	rowCount := x.Rows()
	curve, leftVectors, err := matrix.decompose(ctx, 0, rowCount)
	if err != nil {
		return x, err
	}
	scores := make([]float64, rowCount*rowCount)
	for component, singularValue := range curve.Values {
		for row, element := range leftVectors.Row(component) {
			scores[row*rowCount+component] = element * (singularValue * matrix.Scale)
		}
	}
	return dataset.NewMatrix(rowCount, rowCount, scores), nil
}

// computeInverseMLE returns the reciprocal of the Levina-Bickel estimate for one query, from its
// neighbor distances in ascending order.
func computeInverseMLE(distances []float64) float64 {
	last := len(distances) - 1
	sum := 0.0
	for _, distance := range distances[:last] {
		sum += math.Log(distances[last] / distance)
	}
	return sum / float64(last)
}

// fitTwoNN returns the maximum-likelihood rate of the exponential distribution of logRatios,
// which it sorts in place. The largest 10% are right-censored, because they are sensitive to outliers.
func fitTwoNN(logRatios []float64) float64 {
	slices.Sort(logRatios)
	uncensoredCount := len(logRatios) - len(logRatios)/10
	sum := 0.0
	for _, logRatio := range logRatios {
		sum += min(logRatio, logRatios[uncensoredCount-1])
	}
	return validateDimension(float64(uncensoredCount) / sum)
}

// validateDimension returns dimension, or NaN if it is not in (0, maxDimension). A lattice gives
// such a value, because its neighbor distances differ only by rounding errors.
func validateDimension(dimension float64) float64 {
	const maxDimension = 1e9
	if dimension > 0 && dimension < maxDimension {
		return dimension
	}
	return math.NaN()
}
