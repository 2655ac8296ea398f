package knn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"elbow/analysis/split"
)

// upperQuantile is the quantile of a two-sided 95% interval.
const upperQuantile = 0.975

// Under cross-validation the errors are correlated, because mutual neighbors vote for each other.
// With many small folds, nested selection of k adds variance of its own. The design effects are
// the ratios of the accuracy's mean squared error to the binomial variance, simulated on noise.
const (
	crossValidationDesignEffect = 1.7
	nestedDesignEffect          = 2.5
	minNestedEffectFolds        = 25
)

// intervalEstimator computes the confidence interval of each model's accuracy: a Wilson interval
// on an effective sample size. For regression it computes that of R².
type intervalEstimator struct {
	rowCount, modelCount int
	designEffect         float64

	// The other fields are set only for regression, or if some group has several scored rows.
	groupIDs []int32
	// indexByGroup maps a group ID to its index in groupSizes.
	indexByGroup  []int32
	groupSizes    []float64
	correctCounts []int32 // [group index, model]
	// assumesFullCorrelation is set if each fold is one group of one class. Leaving it out biases
	// all its rows against their class, which the variance between groups does not show.
	assumesFullCorrelation bool

	// For regression, squaredErrors ([group index, model]) and squaredDeviations, from the mean of
	// the scored values, replace correctCounts.
	squaredErrors, squaredDeviations []float64
}

func newIntervalEstimator(plan *evaluationPlan, scoredRows []int32, modelCount int, isNested bool) *intervalEstimator {
	e := &intervalEstimator{rowCount: len(scoredRows), modelCount: modelCount, designEffect: 1}
	switch {
	case isNested && plan.split.FoldCount >= minNestedEffectFolds:
		e.designEffect = nestedDesignEffect
	case plan.isCrossValidated():
		e.designEffect = crossValidationDesignEffect
	}
	groupIDs := plan.split.TestGroupIDs
	indexByGroup, groupSizes := indexGroups(groupIDs, scoredRows)
	target := plan.testTarget
	if len(groupSizes) == len(scoredRows) && !target.isRegression() {
		return e
	}
	e.groupIDs, e.indexByGroup, e.groupSizes = groupIDs, indexByGroup, groupSizes
	if !target.isRegression() {
		e.correctCounts = make([]int32, len(groupSizes)*modelCount)
		e.assumesFullCorrelation = plan.split.Kind == split.LeaveOneOut && e.hasOneClassPerGroup(target.classIndices, scoredRows)
		return e
	}
	e.squaredErrors = make([]float64, len(groupSizes)*modelCount)
	e.squaredDeviations = make([]float64, len(groupSizes))
	mean, _ := target.computeMoments(scoredRows)
	for _, row := range scoredRows {
		deviation := target.getTruth(row) - mean
		e.squaredDeviations[indexByGroup[groupIDs[row]]] += deviation * deviation
	}
	return e
}

func (e *intervalEstimator) hasOneClassPerGroup(classIndices, rows []int32) bool {
	classByGroup := make([]int32, len(e.indexByGroup))
	for _, row := range rows {
		classByGroup[e.groupIDs[row]] = classIndices[row]
	}
	return !slices.ContainsFunc(rows, func(row int32) bool { return classByGroup[e.groupIDs[row]] != classIndices[row] })
}

// indexGroups numbers the distinct groupIDs of rows from 0, and returns the row count of each.
func indexGroups(groupIDs, rows []int32) (indexByGroup []int32, groupSizes []float64) {
	const unseen = -1
	indexByGroup = slices.Repeat([]int32{unseen}, int(slices.Max(groupIDs))+1)
	for _, row := range rows {
		index := &indexByGroup[groupIDs[row]]
		if *index == unseen {
			*index = int32(len(groupSizes))
			groupSizes = append(groupSizes, 0)
		}
		groupSizes[*index]++
	}
	return indexByGroup, groupSizes
}

// addRow records the prediction of each model for row, whose label is truth.
func (e *intervalEstimator) addRow(row int32, predictions []float64, truth float64) {
	if e.groupSizes == nil {
		return
	}
	start := int(e.indexByGroup[e.groupIDs[row]]) * e.modelCount
	if e.squaredErrors != nil {
		for model, predicted := range predictions {
			e.squaredErrors[start+model] += (predicted - truth) * (predicted - truth)
		}
		return
	}
	correctCounts := e.correctCounts[start:]
	for model, predicted := range predictions {
		if predicted == truth {
			correctCounts[model]++
		}
	}
}

// computeR2Interval returns the interval of r2, by the delta method on the logarithm of 1 - r2, with
// the variance between groups. It is NaN for a single group, and if r2 is NaN.
func (e *intervalEstimator) computeR2Interval(model int, r2, totalSquares float64) [2]float64 {
	groupCount, errorRatio := float64(len(e.groupSizes)), 1-r2
	if groupCount < 2 {
		return [2]float64{math.NaN(), math.NaN()}
	}
	if errorRatio == 0 {
		return [2]float64{1, 1}
	}
	var squaredResiduals float64
	for index, squaredDeviation := range e.squaredDeviations {
		residual := e.squaredErrors[index*e.modelCount+model]/errorRatio - squaredDeviation
		squaredResiduals += residual * residual
	}
	standardError := math.Sqrt(squaredResiduals*e.designEffect*groupCount/(groupCount-1)) / totalSquares
	factor := math.Exp(distuv.StudentsT{Sigma: 1, Nu: groupCount - 1}.Quantile(upperQuantile) * standardError)
	return [2]float64{min(r2, 1-errorRatio*factor), max(r2, 1-errorRatio/factor)}
}

// computeEffectiveSize returns the number of independent rows that the scored rows are worth, from
// the variance between groups (Korn and Graubard, 1998). It lies between the row count and Kish's
// size for groups whose rows are all correct or all incorrect.
func (e *intervalEstimator) computeEffectiveSize(model int, accuracy float64) float64 {
	rowCount, groupCount := float64(e.rowCount), float64(len(e.groupSizes))
	if e.groupSizes == nil {
		return rowCount
	}
	var squaredSizes, squaredResiduals float64
	for index, size := range e.groupSizes {
		residual := float64(e.correctCounts[index*e.modelCount+model]) - accuracy*size
		squaredSizes += size * size
		squaredResiduals += residual * residual
	}
	minSize := rowCount * rowCount / squaredSizes
	if e.assumesFullCorrelation || groupCount < 2 || accuracy == 0 || accuracy == 1 {
		return minSize
	}
	variance := squaredResiduals / (rowCount * rowCount) * groupCount / (groupCount - 1)
	quantileRatio := distuv.UnitNormal.Quantile(upperQuantile) / distuv.StudentsT{Sigma: 1, Nu: groupCount - 1}.Quantile(upperQuantile)
	return max(minSize, min(rowCount, accuracy*(1-accuracy)/variance*quantileRatio*quantileRatio))
}

// computeWilsonInterval returns the 95% score interval of a proportion in n independent trials.
func computeWilsonInterval(proportion, n float64) [2]float64 {
	z := distuv.UnitNormal.Quantile(upperQuantile)
	center := proportion + z*z/(2*n)
	halfWidth := z * math.Sqrt(proportion*(1-proportion)/n+z*z/(4*n*n))
	denominator := 1 + z*z/n
	// Rounding must not leave a proportion of 0 or 1 outside its own interval.
	lower := min(proportion, (center-halfWidth)/denominator)
	upper := max(proportion, (center+halfWidth)/denominator)
	return [2]float64{max(0, lower), min(1, upper)}
}
