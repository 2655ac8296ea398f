package detector

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"elbow/analysis/metrics/columns"
	"elbow/analysis/metrics/internal/dependence"
	"elbow/analysis/metrics/internal/hypothesis"
	"elbow/analysis/models/boost"
	"elbow/analysis/work"
)

const (
	foldCount = 3
	// minRows is the smallest number of rows per set for which a detector is trained.
	minRows = 30
	// maxFeatures limits the inputs of the trees. Wider tables contribute evenly spaced columns.
	maxFeatures       = 512
	significanceLevel = 1e-3
	// minAUC is the smallest AUC that is a problem.
	minAUC = 0.55
	// crossValidationVariance is the null variance of a cross-validated AUC, relative to that of
	// an independent test set. Each pair of rows in different folds contributes twice.
	crossValidationVariance = 2
)

// Run cross-validates boosted trees on equal samples of both tables. Related rows are in one
// fold. It returns nil if there are too few rows or no columns.
func Run(ctx context.Context, realTable, synthetic *columns.Table, seed uint64) (*Result, error) {
	featuresPerColumn := 1
	if realTable.Steps > 1 {
		featuresPerColumn = summaryCount
	}
	indices := columns.ListSharedColumns(realTable, synthetic, maxFeatures/featuresPerColumn)
	if len(indices) == 0 || min(realTable.RowCount, synthetic.RowCount) < minRows {
		return nil, nil
	}
	const maxCellsPerTree, maxRows, rowsPerBin, minBins, maxBins = 100_000, 10_000, 25, 10, 64
	featuresPerTree := min(len(indices)*featuresPerColumn, boost.MaxFeaturesPerTree)
	rowCount := min(realTable.RowCount, synthetic.RowCount, maxCellsPerTree/featuresPerTree, maxRows)
	tables := [2]*columns.Table{realTable.Sample(rowCount, seed), synthetic.Sample(rowCount, seed)}
	if realTable.Steps > 1 {
		tables = summarizeSeries(tables, indices)
		indices = columns.ListSharedColumns(tables[0], tables[1], maxFeatures)
	}
	binned, err := columns.Discretize(ctx, tables[0], tables[1], indices, min(max(rowCount/rowsPerBin, minBins), maxBins))
	if err != nil {
		return nil, err
	}

	// The real rows come first, and the label is true for the synthetic rows.
	v := crossValidation{labels: slices.Concat(make([]bool, rowCount), slices.Repeat([]bool{true}, rowCount))}
	for i := range binned {
		b := &binned[i]
		v.features = append(v.features, boost.Feature{Bins: slices.Concat(b.Real, b.Synthetic), BinCount: b.MissingBin() + 1, IsOrdered: b.IsOrdered})
	}
	random := work.NewRandom(seed, "detector folds")
	for _, table := range tables {
		v.folds = append(v.folds, table.Structure.AssignFolds(rowCount, foldCount, random)...)
	}
	if err := v.run(ctx, seed); err != nil {
		return nil, err
	}
	result := &Result{AUC: v.computeAUC(), RowCount: rowCount, Columns: v.listImportances(binned)}
	result.PValue = computePValue(result.AUC, tables, v.scores)
	result.IsProblem = result.AUC >= minAUC && result.PValue < significanceLevel
	return result, nil
}

// crossValidation holds the pooled rows and their out-of-fold scores.
type crossValidation struct {
	features []boost.Feature
	labels   []bool
	folds    []int

	scores []float64
	models [foldCount]*boost.Model
}

func (v *crossValidation) run(ctx context.Context, seed uint64) error {
	v.scores = make([]float64, len(v.labels))
	return work.ParallelFor(ctx, foldCount, func(ctx context.Context, _, fold int) error {
		var trainingRows, testRows []int32
		for row, rowFold := range v.folds {
			if rowFold == fold {
				testRows = append(testRows, int32(row))
			} else {
				trainingRows = append(trainingRows, int32(row))
			}
		}
		model, err := boost.Fit(ctx, v.features, v.labels, trainingRows, work.NewRandom(seed, fmt.Sprint("detector ", fold)))
		if err != nil {
			return err
		}
		for _, row := range testRows {
			v.scores[row] = model.PredictLogOdds(v.features, row)
		}
		v.models[fold] = model
		return nil
	})
}

// computeAUC compares scores only within a fold, since each fold has its own model.
func (v *crossValidation) computeAUC() float64 {
	var realScores, syntheticScores [foldCount][]float64
	for row, fold := range v.folds {
		if v.labels[row] {
			syntheticScores[fold] = append(syntheticScores[fold], v.scores[row])
		} else {
			realScores[fold] = append(realScores[fold], v.scores[row])
		}
	}
	var weightedSum, totalWeight float64
	for fold := range foldCount {
		if weight := float64(min(len(realScores[fold]), len(syntheticScores[fold]))); weight > 0 {
			weightedSum += weight * hypothesis.ComputeAUC(realScores[fold], syntheticScores[fold])
			totalWeight += weight
		}
	}
	if totalWeight == 0 {
		return 0.5
	}
	return weightedSum / totalWeight
}

// listImportances sums the gains of the features that have the same column name.
func (v *crossValidation) listImportances(binned []columns.Binned) (importances []Importance) {
	totalGain := 0.0
	for feature := range binned {
		gain := 0.0
		for _, model := range v.models {
			gain += model.Gains[feature]
		}
		if gain == 0 {
			continue
		}
		if len(importances) == 0 || importances[len(importances)-1].Name != binned[feature].Name {
			importances = append(importances, Importance{Name: binned[feature].Name})
		}
		importances[len(importances)-1].Share += gain
		totalGain += gain
	}
	for i := range importances {
		importances[i].Share /= totalGain
	}
	slices.SortStableFunc(importances, func(a, b Importance) int { return cmp.Compare(b.Share, a.Share) })
	return importances
}

// computePValue applies the normal approximation to the Mann-Whitney statistic.
func computePValue(auc float64, tables [2]*columns.Table, scores []float64) float64 {
	rowCount := tables[0].RowCount
	var effects [2]dependence.DesignEffect
	for side, table := range tables {
		effects[side] = table.EstimateDesignEffect(func(dst []float64, first int) { copy(dst, scores[side*rowCount+first:]) })
	}
	correction := dependence.NewCorrection(effects[0], effects[1])
	variance := crossValidationVariance * (correction.Real + correction.Synthetic) / float64(12*rowCount)
	excess := auc - 0.5
	tail := math.Exp(correction.AdjustLogP(hypothesis.LogChiSquaredTail(excess*excess/variance, 1))) / 2
	if excess < 0 {
		return 1 - tail
	}
	return tail
}
