package app

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/metrics"
	"elbow/loaders"
	"elbow/tui/job"
	"elbow/tui/option"
)

// FindDemoCandidates returns the paths of the synthetic data sets that belong to the demo at
// path, or nil.
func FindDemoCandidates(path string) []string {
	for _, demo := range loaders.Demos() {
		if demo.Path == path {
			return demo.Candidates
		}
	}
	return nil
}

// comparisonInputs are the loaded data sets of Compare.
type comparisonInputs struct {
	reference  *Input
	holdout    *dataset.Dataset
	candidates []*dataset.Dataset
	// diagnostics report a window length that was taken from a candidate, and a sampled real set.
	diagnostics diagnostic.List
}

// Compare loads the real data, the holdout in settings and the candidates, and computes the
// metric table. Its cells fill in while the job runs. candidatePaths must not be empty.
func Compare(e *Executor, realPath string, candidatePaths []string, settings *option.Settings) *metrics.Table {
	inputs := loadComparisonInputs(e, realPath, candidatePaths, settings)
	if inputs == nil {
		return nil
	}
	if maxRows := settings.Read.MaxRows; maxRows > 0 && inputs.reference.Len() == maxRows {
		warning := diagnostic.New("only %d real rows were read, so copies of the others are not found", maxRows)
		inputs.diagnostics.Add(warning.WithFix(diagnostic.MaxRows, "", "sets that limit"))
	}
	addDiagnostics := func(table *metrics.Table) *metrics.Table {
		extended := *table
		extended.Diagnostics = slices.Concat(inputs.diagnostics, table.Diagnostics)
		return &extended
	}
	options := settings.MetricsOptions()
	return e.Run(job.Spec[*metrics.Table]{
		Key: job.NewKey(inputs.reference.Key, "compare", settings.Holdout, candidatePaths, options, len(inputs.diagnostics)), Stage: "comparing",
		Run: func(ctx context.Context, publish func(*metrics.Table)) (*metrics.Table, error) {
			table, err := metrics.Compare(ctx, inputs.reference.Dataset, inputs.holdout, inputs.candidates, options, mapPublisher(publish, addDiagnostics))
			if err != nil {
				return nil, err
			}
			return addDiagnostics(table), nil
		},
	}).Value
}

// loadComparisonInputs cuts the real data into windows if it is a recording and the first
// candidate has series of its channels.
func loadComparisonInputs(e *Executor, realPath string, candidatePaths []string, settings *option.Settings) *comparisonInputs {
	// Stride and Time are errors without a window length, which is not known yet.
	probeSettings := *settings
	if !settings.Read.HasRecordings() {
		probeSettings.Read.Stride, probeSettings.Read.Time = 0, ""
	}
	reference := Load(e, realPath, &probeSettings)
	first := probeCandidate(e, candidatePaths[0], reference, &probeSettings)
	if first == nil {
		return nil
	}
	if first.aligned == nil {
		e.datasets = slices.DeleteFunc(e.datasets, func(loaded *dataset.Dataset) bool { return loaded == reference.Dataset })
		windowed := *settings
		windowed.Read.Steps = first.stepCount
		inputs := loadComparisonInputs(e, realPath, candidatePaths, &windowed)
		if inputs != nil {
			note := diagnostic.New("%s is cut into windows of %d steps, the length of the series in %s", reference.Name, first.stepCount, inputs.candidates[0].Name)
			inputs.diagnostics = diagnostic.List{note.WithFix(diagnostic.Stride, "", "sets the distance between windows")}
		}
		return inputs
	}
	if probeSettings.Read.Stride != settings.Read.Stride || probeSettings.Read.Time != settings.Read.Time {
		Load(e, realPath, settings) // fails with the error that names the option
		return nil
	}
	loadAligned := func(path string) *dataset.Dataset {
		if input := LoadWithSchema(e, path, reference, settings); input != nil {
			return input.Dataset
		}
		return nil
	}
	inputs := &comparisonInputs{reference: reference, candidates: []*dataset.Dataset{first.aligned}}
	if settings.Holdout != "" {
		inputs.holdout = loadAligned(settings.Holdout)
	}
	if !e.trackMappings(first.aligned) {
		return nil
	}
	e.recordDataset(first.aligned)
	for _, path := range candidatePaths[1:] {
		inputs.candidates = append(inputs.candidates, loadAligned(path))
	}
	if slices.Contains(inputs.candidates, nil) || settings.Holdout != "" && inputs.holdout == nil {
		return nil
	}
	return inputs
}

// candidateProbe has either the candidate with the schema of the real data, or the window length
// that the real data needs to match it.
type candidateProbe struct {
	aligned   *dataset.Dataset
	stepCount int
}

func (p *candidateProbe) sizeBytes() int {
	if p == nil || p.aligned == nil {
		return 0
	}
	return p.aligned.SizeBytes()
}

// probeCandidate reads the candidate at path with the schema of reference. If that fails and
// reference is a table, it tries to read series with a channel for each of the table's features.
func probeCandidate(e *Executor, path string, reference *Input, settings *option.Settings) *candidateProbe {
	if reference == nil {
		return nil
	}
	options := settings.LoadOptions()
	return e.Run(job.Spec[*candidateProbe]{
		Key: job.NewKey(reference.Key, "first candidate", path), Stage: "reading", SizeBytes: (*candidateProbe).sizeBytes,
		Run: func(ctx context.Context, _ func(*candidateProbe)) (*candidateProbe, error) {
			aligned, err := loaders.OpenWithSchema(ctx, path, reference.Dataset, options)
			if err == nil {
				return &candidateProbe{aligned: aligned}, nil
			}
			if reference.Kind != dataset.Table || options.Kind != "" || options.HasRecordings() {
				return nil, err
			}
			series, seriesErr := loaders.Open(ctx, path, loaders.Options{Kind: dataset.Series, Streams: options.Streams, Encoding: options.Encoding})
			if seriesErr != nil || series.Shape.Steps < 2 || series.Shape.Channels != reference.X.Cols() {
				return nil, err
			}
			return &candidateProbe{stepCount: series.Shape.Steps}, nil
		},
	}).Value
}
