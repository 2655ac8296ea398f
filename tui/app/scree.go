package app

import (
	"cmp"
	"context"
	"fmt"

	"elbow/analysis/dataset"
	"elbow/analysis/health"
	"elbow/analysis/spectrum"
	"elbow/analysis/work"
	"elbow/tui/job"
	"elbow/tui/option"
	"elbow/tui/report/saved"
)

// Spectrum is one curve of a scree plot, with the data that it was computed from.
type Spectrum struct {
	saved.Spectrum
	// Dataset is nil for a saved result. For one of several atlases it has only that atlas's graphs.
	Dataset *dataset.Dataset
	// Path is that of Dataset, or is empty.
	Path string
	// Key identifies the singular values. RefineSpectrum does not change it.
	Key job.Key
}

// LoadSavedSpectra reads the results of elbow scree at path. The value is empty for other files.
func LoadSavedSpectra(e *Executor, path string) job.Result[[]saved.Spectrum] {
	return e.Run(job.Spec[[]saved.Spectrum]{
		Key: job.NewKey("saved", path), Stage: "reading", SizeBytes: sumSizeBytes[saved.Spectrum],
		Run: func(ctx context.Context, _ func([]saved.Spectrum)) ([]saved.Spectrum, error) {
			return saved.Open(ctx, path)
		},
	})
}

// ComputeSpectra returns the spectra of paths that are available so far. A path has one
// spectrum for each atlas or saved result in it.
func ComputeSpectra(e *Executor, paths []string, settings *option.Settings) []*Spectrum {
	var spectra []*Spectrum
	for _, path := range paths {
		stored := LoadSavedSpectra(e, path)
		switch {
		case len(stored.Value) > 0:
			spectra = append(spectra, wrapSavedSpectra(e, path, stored.Value, settings)...)
		case stored.Done && settings.Moments != "":
			spectra = append(spectra, decomposeByMoments(e, Load(e, path, settings), settings)...)
		case stored.Done:
			spectra = append(spectra, decompose(e, Load(e, path, settings), settings)...)
		}
	}
	return spectra
}

// wrapSavedSpectra applies settings.Top to stored. It fails if settings.Adjacency differs from
// that of a population in stored.
func wrapSavedSpectra(e *Executor, path string, stored []saved.Spectrum, settings *option.Settings) []*Spectrum {
	spectra := make([]*Spectrum, len(stored))
	for i, result := range stored {
		requested, used := settings.Adjacency, result.Options.Adjacency
		isSameAdjacency := cmp.Or(requested.Edges, used.Edges) == used.Edges && cmp.Or(requested.Triangle, used.Triangle) == used.Triangle
		if result.Population != nil && !isSameAdjacency {
			e.markIncomplete(fmt.Errorf("%s: saved with --edges %s --triangle %s, which only a run on the graphs can change", path, used.Edges, used.Triangle))
			return nil
		}
		if settings.Top > 0 {
			truncated := *result.Result
			truncated.Options.Top = settings.Top
			result.Result = &truncated
		}
		spectra[i] = &Spectrum{Spectrum: result, Key: job.NewKey("saved", path, i, settings.Top)}
		if result.Moments != nil {
			if spectra[i] = rescaleMoments(e, spectra[i], settings); spectra[i] == nil {
				return nil
			}
		}
	}
	return spectra
}

func decompose(e *Executor, input *Input, settings *option.Settings) []*Spectrum {
	if input == nil {
		return nil
	}
	options := settings.SpectrumOptions()
	graphFlags := collectFlags(settings, option.Graphs)
	key := job.NewKey(input.Key, "spectrum", options)
	return e.Run(job.Spec[[]*Spectrum]{
		Key: key, Stage: "decomposing", SizeBytes: sumSizeBytes[*Spectrum],
		Run: func(ctx context.Context, publish func([]*Spectrum)) ([]*Spectrum, error) {
			if publish != nil {
				publishEstimates(ctx, input, options, key, publish)
			}
			results, err := spectrum.Analyze(ctx, input.Dataset, options)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", input.Name, err)
			}
			collapse, err := health.DetectCollapse(ctx, input.Dataset)
			if err != nil {
				return nil, err
			}
			spectra := make([]*Spectrum, len(results))
			for i, result := range results {
				result.LoadOptions = graphFlags
				spectra[i] = &Spectrum{
					Result: result, Decisions: input.LoadInfo.Decisions, Collapse: collapse,
					Dataset: input.Dataset, Path: input.Path, Key: job.NewKey(key, i),
				}
				if len(results) > 1 {
					spectra[i].Dataset = input.Select(result.Population.SampleIndices)
				}
			}
			return spectra, nil
		},
	}).Value
}

// publishEstimates publishes the spectra of growing samples of a large input. It stops at the first
// error, which the analysis of all rows then reports if it applies to them.
func publishEstimates(ctx context.Context, input *Input, options spectrum.Options, key job.Key, publish func([]*Spectrum)) {
	for _, rowCount := range spectrum.ListSampleSizes(input.Dataset) {
		result, err := spectrum.AnalyzeSample(work.WithoutProgress(ctx), input.Dataset, options, rowCount)
		if err != nil {
			return
		}
		publish([]*Spectrum{{Result: result, Decisions: input.LoadInfo.Decisions, Dataset: input.Dataset, Key: job.NewKey(key, "sample", rowCount)}})
	}
}

// collectFlags returns the values of the flags in section that are set. Saved results merge
// only if these are equal.
func collectFlags(settings *option.Settings, section option.Section) map[string]string {
	flags := map[string]string{}
	for _, flag := range option.ForCommand(option.Scree) {
		value := flag.Get(settings)
		if flag.Section == section && value != "" {
			flags[flag.Name] = value
		}
	}
	return flags
}

// RefineSpectrum adds the intrinsic dimension estimates unless settings.NoEstimates is set,
// and finds settings.Elbows elbows. While the estimates are computed, it returns a spectrum
// without them. A saved result keeps its own estimates.
func RefineSpectrum(e *Executor, base *Spectrum, settings *option.Settings) *Spectrum {
	refined := base
	if !settings.NoEstimates && base.Dataset != nil {
		refined = cmp.Or(estimateIntrinsicDims(e, base), base)
	}
	elbowCount := settings.Elbows
	if elbowCount == 0 || elbowCount == base.Options.Elbows {
		return refined
	}
	hasEstimates := refined != base
	return e.Run(job.Spec[*Spectrum]{
		Key: job.NewKey(base.Key, "elbows", hasEstimates, elbowCount), Stage: "finding elbows",
		Run: func(context.Context, func(*Spectrum)) (*Spectrum, error) {
			return refined.withResult(refined.WithElbows(elbowCount)), nil
		},
	}).Value
}

func estimateIntrinsicDims(e *Executor, base *Spectrum) *Spectrum {
	return e.Run(job.Spec[*Spectrum]{
		Key: job.NewKey(base.Key, "intrinsic"), Stage: "estimating",
		Run: func(ctx context.Context, _ func(*Spectrum)) (*Spectrum, error) {
			estimates, err := spectrum.EstimateIntrinsicDims(ctx, base.Dataset, base.Options)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", base.Name, err)
			}
			return base.withResult(base.WithIntrinsic(estimates[0])), nil
		},
	}).Value
}

func (s *Spectrum) withResult(result *spectrum.Result) *Spectrum {
	updated := *s
	updated.Result = result
	return &updated
}

// IsSingleGraph reports whether s was computed from one graph, whose nodes Project embeds.
func (s *Spectrum) IsSingleGraph() bool { return s.Dataset != nil && len(s.Dataset.Graphs) == 1 }

// Project returns the coordinates of the samples, or of the nodes of a single graph, on the
// first dimCount components.
func (s *Spectrum) Project(ctx context.Context, dimCount int) (dataset.Matrix, error) {
	switch {
	case s.Dataset == nil:
		return dataset.Matrix{}, fmt.Errorf("%s: a saved result has no samples to project", s.Name)
	case s.IsSingleGraph():
		return spectrum.EmbedGraph(ctx, s.Dataset.Graphs[0].Transform(s.Options.Adjacency), dimCount)
	}
	return spectrum.Embed(ctx, s.Dataset, s.Options, dimCount)
}

// GetSourceRow returns the source row number of row i of Project, or i for a node of a single graph.
func (s *Spectrum) GetSourceRow(i int) int {
	if s.IsSingleGraph() {
		return i
	}
	return s.Dataset.SourceRow(i)
}

// HasRenumberedRows reports whether the index of any sample differs from its source row number.
func (s *Spectrum) HasRenumberedRows() bool {
	for i := range s.Dataset.Len() {
		if s.GetSourceRow(i) != i {
			return true
		}
	}
	return false
}

func sumSizeBytes[T interface{ SizeBytes() int }](results []T) int {
	total := 0
	for _, result := range results {
		total += result.SizeBytes()
	}
	return total
}

// HasMultipleGraphs reports whether s is the mean over a population of at least two graphs.
func (s *Spectrum) HasMultipleGraphs() bool { return s.Population != nil && s.Rows > 1 }
