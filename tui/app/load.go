package app

import (
	"context"

	"elbow/analysis/dataset"
	"elbow/analysis/preprocess"
	"elbow/loaders"
	"elbow/tui/job"
	"elbow/tui/option"
)

// Input is a loaded data set with the job key that the keys of its results extend.
type Input struct {
	*dataset.Dataset
	Path string
	Key  job.Key
	// Encoder is already applied to Dataset. Further rows of the same source need it too.
	Encoder preprocess.HammingEncoder
	// Unencoded is Dataset before Encoder was applied, or nil if there is no Encoder.
	Unencoded *dataset.Dataset
}

// Load reads the data set at path.
func Load(e *Executor, path string, settings *option.Settings) *Input {
	options := settings.LoadOptions()
	return runLoader(e, path, job.NewKey("load", path, options), func(ctx context.Context) (*dataset.Dataset, error) {
		loaded, err := loaders.Open(ctx, path, options)
		if err == nil {
			lowerGCPercent(estimateLiveBytes(loaded))
		}
		return loaded, err
	})
}

// LoadWithSchema reads the data set at path with the columns and the shape of reference.
func LoadWithSchema(e *Executor, path string, reference *Input, settings *option.Settings) *Input {
	if reference == nil {
		return nil
	}
	options := settings.LoadOptions()
	return runLoader(e, path, job.NewKey(reference.Key, "with schema", path), func(ctx context.Context) (*dataset.Dataset, error) {
		return loaders.OpenWithSchema(ctx, path, reference.Dataset, options)
	})
}

// LoadWithTest reads the data set at path and, if settings.Test is set, that file as its test part.
// Both are encoded for the metric of settings.
func LoadWithTest(e *Executor, path string, settings *option.Settings) *Input {
	return EncodeForMetric(e, loadParts(e, path, settings), settings)
}

func loadParts(e *Executor, path string, settings *option.Settings) *Input {
	train := Load(e, path, settings)
	if settings.Test == "" {
		return train
	}
	test := LoadWithSchema(e, settings.Test, train, settings)
	if test == nil {
		return nil
	}
	key := job.NewKey(test.Key, "as test part")
	combined := e.Run(job.Spec[*dataset.Dataset]{
		Key: key, Stage: "reading", SizeBytes: (*dataset.Dataset).SizeBytes,
		Run: func(context.Context, func(*dataset.Dataset)) (*dataset.Dataset, error) {
			return loaders.WithTest(train.Dataset, test.Dataset)
		},
	})
	if !combined.Done {
		return nil
	}
	return &Input{Dataset: combined.Value, Path: path, Key: key}
}

func runLoader(e *Executor, path string, key job.Key, open func(context.Context) (*dataset.Dataset, error)) *Input {
	loaded := e.Run(job.Spec[*dataset.Dataset]{
		Key: key, Stage: "reading", SizeBytes: (*dataset.Dataset).SizeBytes,
		Run: func(ctx context.Context, _ func(*dataset.Dataset)) (*dataset.Dataset, error) { return open(ctx) },
	})
	if !loaded.Done || !e.trackMappings(loaded.Value) {
		return nil
	}
	e.recordDataset(loaded.Value)
	return &Input{Dataset: loaded.Value, Path: path, Key: key}
}

// Discover scans directory for data sets. The result grows while the scan runs.
func Discover(e *Executor, directory string) []loaders.Entry {
	return e.Run(job.Spec[[]loaders.Entry]{
		Key: job.NewKey("discover", directory), Stage: "scanning",
		Run: func(ctx context.Context, publish func([]loaders.Entry)) ([]loaders.Entry, error) {
			var entries []loaders.Entry
			err := loaders.Discover(ctx, directory, func(entry loaders.Entry) {
				entries = append(entries, entry)
				if publish != nil {
					publish(entries)
				}
			})
			return entries, err
		},
	}).Value
}

// SummarizeColumns counts the missing and distinct values of each source column of input.
func SummarizeColumns(e *Executor, input *Input) []dataset.ColumnSummary {
	if input == nil {
		return nil
	}
	return e.Run(job.Spec[[]dataset.ColumnSummary]{
		Key: job.NewKey(input.Key, "column summaries"), Stage: "counting values",
		Run: func(ctx context.Context, _ func([]dataset.ColumnSummary)) ([]dataset.ColumnSummary, error) {
			return dataset.SummarizeColumns(ctx, input.Dataset)
		},
	}).Value
}

// ComputeHistograms returns a histogram of at most maxBinCount bins for each source column of input.
func ComputeHistograms(e *Executor, input *Input, maxBinCount int) []dataset.Histogram {
	if input == nil {
		return nil
	}
	return e.Run(job.Spec[[]dataset.Histogram]{
		Key: job.NewKey(input.Key, "histograms", maxBinCount), Stage: "counting values",
		Run: func(ctx context.Context, _ func([]dataset.Histogram)) ([]dataset.Histogram, error) {
			return dataset.ComputeHistograms(ctx, input.Dataset, maxBinCount)
		},
	}).Value
}
