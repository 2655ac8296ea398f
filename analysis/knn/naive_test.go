package knn

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/split"
)

// naivePipeline is an unoptimized reference implementation, for a set without an official test part.
type naivePipeline struct {
	set     *dataset.Dataset
	split   *split.Split
	options Options
	vote    Vote
	// tieOrder is split.Train in the order that breaks distance ties.
	tieOrder []int32
}

// listTrainRows returns the rows that may be used to predict row.
func (n naivePipeline) listTrainRows(row int32) []int32 {
	return slices.DeleteFunc(slices.Clone(n.tieOrder), func(other int32) bool {
		return n.split.FoldIndices != nil && n.split.FoldIndices[other] == n.split.FoldIndices[row]
	})
}

// transformRows imputes, scales and projects all rows, with parameters fitted on trainRows.
func (n naivePipeline) transformRows(trainRows []int32) [][]float64 {
	points := make([][]float64, n.set.Len())
	for row := range points {
		points[row] = n.set.X.Row(row, make([]float64, n.set.X.Cols()))
	}
	for column := range n.set.X.Cols() {
		listTrainValues := func() (values []float64) {
			for _, row := range trainRows {
				values = append(values, points[row][column])
			}
			return slices.DeleteFunc(values, math.IsNaN)
		}
		mean := stat.Mean(listTrainValues(), nil)
		for _, point := range points {
			if math.IsNaN(point[column]) {
				point[column] = mean
			}
		}
		if n.options.Scale == preprocess.ScaleStandard {
			deviation := stat.PopStdDev(listTrainValues(), nil)
			for _, point := range points {
				point[column] = (point[column] - mean) / deviation
			}
		}
	}
	if n.options.Dims > 0 {
		return projectPoints(points, trainRows, n.options.Dims)
	}
	return points
}

func projectPoints(points [][]float64, trainRows []int32, dims int) [][]float64 {
	x := mat.NewDense(len(trainRows), len(points[0]), slices.Concat(dataset.Gather(points, trainRows)...))
	var pca stat.PC
	var vectors mat.Dense
	pca.PrincipalComponents(x, nil)
	pca.VectorsTo(&vectors)
	projected := make([][]float64, len(points))
	for row := range projected {
		projected[row] = make([]float64, dims)
	}
	for column := range points[0] {
		mean := stat.Mean(mat.Col(nil, column, x), nil)
		for row, point := range points {
			for component := range dims {
				projected[row][component] += (point[column] - mean) * vectors.At(column, component)
			}
		}
	}
	return projected
}

// predictEachK returns the prediction for k = 1 to maxK, from the trainRows outside the query's group.
func (n naivePipeline) predictEachK(points [][]float64, trainRows []int32, query int32, maxK int) []float64 {
	distances := make([]float64, len(points))
	for _, row := range trainRows {
		distances[row] = neighbors.Distance(points[query], points[row], 1, neighbors.Options{Metric: n.options.Metric})
	}
	candidates := slices.DeleteFunc(slices.Clone(trainRows), func(row int32) bool { return n.split.GroupIDs[row] == n.split.GroupIDs[query] })
	slices.SortStableFunc(candidates, func(a, b int32) int { return cmp.Compare(distances[a], distances[b]) })
	predictions := make([]float64, maxK)
	for i := range predictions {
		voters := candidates[:min(i+1, len(candidates))]
		predictions[i] = n.countVotes(voters, dataset.Gather(distances, voters))
	}
	return predictions
}

func (n naivePipeline) countVotes(voters []int32, distances []float64) float64 {
	labels := n.set.Labels
	votes := make([]float64, len(labels.Classes))
	for rank, row := range voters {
		switch {
		case n.vote.Weights != Distance, distances[rank] == 0:
			votes[labels.ClassIndices[row]]++
		case distances[0] > 0:
			votes[labels.ClassIndices[row]] += 1 / distances[rank]
		}
	}
	if n.options.Task == Regress {
		return stat.Mean(labels.Values, votes)
	}
	maxVotes := slices.Max(votes)
	if n.vote.Ties == Lowest {
		return float64(slices.Index(votes, maxVotes))
	}
	nearest := slices.IndexFunc(voters, func(row int32) bool { return votes[labels.ClassIndices[row]] == maxVotes })
	return float64(labels.ClassIndices[voters[nearest]])
}

func (n naivePipeline) computeLoss(row int32, predicted float64) float64 {
	class := n.set.Labels.ClassIndices[row]
	switch {
	case n.options.Task == Regress:
		residual := predicted - n.set.Labels.Values[class]
		return residual * residual
	case predicted != float64(class):
		return 1
	}
	return 0
}

// selectK selects k by leave-one-out among trainRows.
func (n naivePipeline) selectK(trainRows []int32, maxK int) int {
	points := n.transformRows(trainRows)
	losses := make([]float64, maxK)
	for _, query := range trainRows {
		for i, predicted := range n.predictEachK(points, trainRows, query, maxK) {
			losses[i] += n.computeLoss(query, predicted)
		}
	}
	return 1 + slices.Index(losses, slices.Min(losses))
}
