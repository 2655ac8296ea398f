package app

import (
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/loaders"
)

// MajorityShare is the vote share that a majority exceeds.
const MajorityShare = 0.5

// PredictionSummary describes a stream of predictions in constant memory.
type PredictionSummary struct {
	RowCount int
	// FirstBatch is the start of the stream.
	FirstBatch PredictedBatch
	// ClassCounts has the number of predictions of each training class. It is nil for regression.
	ClassCounts []int
	// MinValue, MaxValue and MeanValue describe the predictions of a regression.
	MinValue, MaxValue, MeanValue float64
	// NoMajorityCount is the number of predictions whose class has at most half of the vote.
	NoMajorityCount int
	// Decisions lists the first significant decisions about a new file.
	Decisions []dataset.Decision

	missingCellCount, droppedRowCount, unseenCategoryCount int
	// trainNodeCounts has the node count of each training graph, if the features depend on the node ids.
	trainNodeCounts []int
	// otherSizeGraphCount counts the new graphs whose node count is not in trainNodeCounts.
	otherSizeGraphCount int
}

func newPredictionSummary(model *Model) *PredictionSummary {
	summary := &PredictionSummary{MinValue: math.Inf(1), MaxValue: math.Inf(-1)}
	if model.Tuning.GetSetup().Task == knn.Classify {
		summary.ClassCounts = make([]int, len(model.Tuning.Input.Labels.Classes))
	}
	if features := model.Tuning.GetSetup().Features; features == knn.Adjacency || features == knn.LowRank {
		for _, graph := range model.Tuning.Input.Graphs {
			summary.trainNodeCounts = append(summary.trainNodeCounts, graph.NodeCount())
		}
	}
	return summary
}

// addBatch counts batch. isNewFile says that its LoadInfo is not that of the training set.
func (s *PredictionSummary) addBatch(batch PredictedBatch, isNewFile bool) {
	const maxDecisionCount = 20
	if s.RowCount == 0 {
		s.FirstBatch = batch
	}
	for _, estimate := range batch.Estimates {
		s.RowCount++
		if s.ClassCounts == nil {
			s.MinValue, s.MaxValue = min(s.MinValue, estimate.Value), max(s.MaxValue, estimate.Value)
			s.MeanValue += (estimate.Value - s.MeanValue) / float64(s.RowCount)
			continue
		}
		s.ClassCounts[estimate.Class]++
		if estimate.VoteShare <= MajorityShare {
			s.NoMajorityCount++
		}
	}
	if !isNewFile {
		return
	}
	s.missingCellCount += batch.Rows.LoadInfo.MissingCells
	s.droppedRowCount += batch.Rows.LoadInfo.DroppedRows
	s.unseenCategoryCount += countUnseenCategories(batch.Rows)
	for _, graph := range batch.Rows.Graphs {
		if s.trainNodeCounts != nil && !slices.Contains(s.trainNodeCounts, graph.NodeCount()) {
			s.otherSizeGraphCount++
		}
	}
	for _, decision := range batch.Rows.LoadInfo.Decisions {
		if decision.IsSignificant && len(s.Decisions) < maxDecisionCount && !slices.Contains(s.Decisions, decision) {
			s.Decisions = append(s.Decisions, decision)
		}
	}
}

// countUnseenCategories counts the cells of data whose category has no feature.
func countUnseenCategories(data *dataset.Dataset) (count int) {
	if data.Schema == nil {
		return 0
	}
	for _, column := range data.Schema.Columns {
		if column.Categories == nil {
			continue
		}
		isUnseen := make([]bool, len(column.Stored.Dictionary))
		for code, category := range column.Stored.Dictionary {
			isUnseen[code] = !slices.Contains(column.Categories, category)
		}
		for _, code := range column.Stored.Codes {
			if code != dataset.MissingCode && isUnseen[code] {
				count++
			}
		}
	}
	return count
}

// ListDiagnostics reports the cells of the new rows that the model could not use as they are.
func (s *PredictionSummary) ListDiagnostics() (diagnostics diagnostic.List) {
	if s.missingCellCount > 0 {
		diagnostics.Addf("missing cells in the new rows, imputed with the training mean: %d", s.missingCellCount)
	}
	if s.droppedRowCount > 0 {
		diagnostics.Add(diagnostic.New("new rows without a prediction, because they have a missing cell: %d", s.droppedRowCount).
			WithFix(diagnostic.Missing, string(loaders.MissingMean), "predicts them"))
	}
	if s.unseenCategoryCount > 0 {
		diagnostics.Addf("cells in the new rows with a category that training lacks: %d", s.unseenCategoryCount)
	}
	if s.otherSizeGraphCount > 0 {
		diagnostics.Add(diagnostic.New("new graphs that differ in size from the training graphs, and are aligned by node id: %d", s.otherSizeGraphCount).
			WithFix(diagnostic.Features, string(knn.Spectrum), "needs no alignment"))
	}
	return diagnostics
}
