package app

import (
	"cmp"
	"context"
	"errors"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/analysis/work"
	"elbow/loaders"
	"elbow/tui/job"
)

// SourceKind says which rows a PredictionSource supplies.
type SourceKind string

// The kinds of PredictionSource.
const (
	SourceFile        SourceKind = "file"
	SourceTestPart    SourceKind = "test part"
	SourceBlankLabels SourceKind = "blank labels"
)

// PredictionSource supplies the rows to label.
type PredictionSource struct {
	Kind SourceKind
	// Path is the file that has the rows.
	Path string
	// readBatches passes the rows to visit, encoded as the training rows are.
	readBatches func(ctx context.Context, visit func(*dataset.Dataset) error) error
}

// NewFileSource returns the rows of the file at path, read with the schema of train.
func NewFileSource(train *Input, path string, options loaders.Options) *PredictionSource {
	reference := cmp.Or(train.Unencoded, train.Dataset)
	return &PredictionSource{Kind: SourceFile, Path: path, readBatches: func(ctx context.Context, visit func(*dataset.Dataset) error) error {
		return loaders.ReadBatches(ctx, path, reference, options, func(batch *dataset.Dataset) (err error) {
			if batch.X, err = train.Encoder.Apply(work.WithoutProgress(ctx), batch.X); err != nil {
				return err
			}
			return visit(batch)
		})
	}}
}

// CheckFirstBatch returns the error that reading the first rows gives, such as a missing column.
func (s *PredictionSource) CheckFirstBatch(ctx context.Context) error {
	errStop := errors.New("stopped after the first batch")
	if err := s.readBatches(ctx, func(*dataset.Dataset) error { return errStop }); !errors.Is(err, errStop) {
		return err
	}
	return nil
}

// FindUnlabeledRows returns the rows without a label in the test part of train or, if it has
// none, in train itself. It returns nil if there are none either.
func FindUnlabeledRows(train *Input) *PredictionSource {
	for _, part := range []struct {
		kind SourceKind
		data *dataset.Dataset
	}{{SourceTestPart, train.Test}, {SourceBlankLabels, train.Dataset}} {
		if rows := listUnlabeledRows(part.data); len(rows) > 0 {
			return &PredictionSource{Kind: part.kind, Path: train.Path, readBatches: func(_ context.Context, visit func(*dataset.Dataset) error) error {
				return visit(part.data.Select(rows))
			}}
		}
	}
	return nil
}

// listUnlabeledRows returns the rows of data, which may be nil, that have no label.
func listUnlabeledRows(data *dataset.Dataset) (rows []int32) {
	for row := 0; data != nil && row < data.Len(); row++ {
		if data.Labels.Text(row) == "" {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// Model is the best setting of a Tuning, refitted on all labeled rows.
type Model struct {
	*knn.Model
	Tuning *Tuning
}

// FitModel fits the best setting of tuning. It returns nil until tuning is complete.
func FitModel(e *Executor, tuning *Tuning) *Model {
	if tuning == nil || !tuning.IsComplete() {
		return nil
	}
	fitted := e.Run(job.Spec[*knn.Model]{
		Key: job.NewKey(tuning.key, "model"), Stage: "fitting",
		SizeBytes: func(*knn.Model) int { return tuning.Input.SizeBytes() },
		Run: func(ctx context.Context, _ func(*knn.Model)) (*knn.Model, error) {
			model, err := tuning.Best.Curve.FitModel(ctx, tuning.Best.K)
			return model, tuning.Input.wrapError(err)
		},
	})
	if !fitted.Done {
		return nil
	}
	return &Model{Model: fitted.Value, Tuning: tuning}
}

// PredictedBatch is consecutive rows of a PredictionSource, with an estimate for each.
type PredictedBatch struct {
	Rows      *dataset.Dataset
	Estimates []knn.NewRowEstimate
}

// StreamPredictions calls visit with each batch of source, and returns the summary of all.
func (m *Model) StreamPredictions(ctx context.Context, source *PredictionSource, visit func(PredictedBatch) error) (*PredictionSummary, error) {
	summary := newPredictionSummary(m)
	wrapError := (&Input{Path: source.Path}).wrapError
	searchCtx := ctx
	if source.Kind == SourceFile {
		searchCtx = work.WithoutProgress(ctx) // the position in the file is the progress
	}
	err := source.readBatches(ctx, func(rows *dataset.Dataset) error {
		estimates, err := m.Predict(searchCtx, rows)
		if err != nil {
			return wrapError(err)
		}
		batch := PredictedBatch{Rows: rows, Estimates: estimates}
		summary.addBatch(batch, source.Kind == SourceFile)
		return visit(batch)
	})
	if err == nil && summary.RowCount == 0 {
		err = wrapError(diagnostic.New("every row has a missing cell, so none is left to predict").WithFix(diagnostic.Missing, string(loaders.MissingMean), ""))
	}
	return summary, err
}

// Predict labels the rows of source, and keeps only their summary.
func Predict(e *Executor, model *Model, source *PredictionSource) *PredictionSummary {
	if model == nil {
		return nil
	}
	result := e.Run(job.Spec[*PredictionSummary]{
		Key: job.NewKey(model.Tuning.key, "predict", source.Kind, source.Path), Stage: "predicting",
		SizeBytes: func(summary *PredictionSummary) int { return summary.FirstBatch.Rows.SizeBytes() },
		Run: func(ctx context.Context, _ func(*PredictionSummary)) (*PredictionSummary, error) {
			return model.StreamPredictions(ctx, source, func(PredictedBatch) error { return nil })
		},
	})
	if !result.Done {
		return nil
	}
	return result.Value
}
