package app

import (
	"cmp"
	"context"
	"fmt"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/health"
	"elbow/analysis/spectrum"
	"elbow/analysis/work"
	"elbow/tui/job"
	"elbow/tui/option"
	"elbow/tui/report/saved"
)

// decomposeByMoments is decompose by way of the moments of input, which the result retains.
func decomposeByMoments(e *Executor, input *Input, settings *option.Settings) []*Spectrum {
	const momentProgress = 0.9
	if input == nil {
		return nil
	}
	options := settings.SpectrumOptions()
	origin := saved.Origin{Name: input.Name, ReadingFlags: collectFlags(settings, option.Reading), Decisions: input.LoadInfo.Decisions}
	delete(origin.ReadingFlags, string(diagnostic.LabelsFile)) // each shard has its own
	key := job.NewKey(input.Key, "moments", options)
	return e.Run(job.Spec[[]*Spectrum]{
		Key: key, Stage: "decomposing", SizeBytes: sumSizeBytes[*Spectrum],
		Run: func(ctx context.Context, _ func([]*Spectrum)) ([]*Spectrum, error) {
			sums, err := spectrum.ComputeMoments(work.WithProgressRange(ctx, "", 0, momentProgress), input.Dataset, options.Config)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", input.Name, err)
			}
			digest, err := dataset.ComputeDigest(ctx, input.X)
			if err != nil {
				return nil, err
			}
			collapse, err := health.DetectCollapse(ctx, input.Dataset)
			if err != nil {
				return nil, err
			}
			moments := &saved.Moments{Moments: sums, Origin: origin}
			moments.Digests = []string{digest}
			if collapse != nil {
				moments.CollapsedCount = 1
			}
			result, err := moments.Analyze(work.WithProgressRange(ctx, "", momentProgress, 1), options)
			result.Collapse = collapse
			return []*Spectrum{{Spectrum: result, Dataset: input.Dataset, Key: key}}, err
		},
	}).Value
}

// rescaleMoments returns stored, which has moments, under the scaling and centering of settings.
// The result is nil while it is computed.
func rescaleMoments(e *Executor, stored *Spectrum, settings *option.Settings) *Spectrum {
	options := stored.Options
	options.Scale, options.NoCenter = cmp.Or(settings.Scale, options.Scale), settings.NoCenter || options.NoCenter
	if options == stored.Options {
		return stored
	}
	key := job.NewKey(stored.Key, options)
	return e.Run(job.Spec[*Spectrum]{
		Key: key, Stage: "decomposing",
		Run: func(ctx context.Context, _ func(*Spectrum)) (*Spectrum, error) {
			result, err := stored.Moments.Analyze(ctx, options)
			if err != nil {
				return nil, err
			}
			result.Diagnostics = stored.Diagnostics
			return &Spectrum{Spectrum: result, Key: key}, nil
		},
	}).Value
}

// CheckMomentsFlag returns an error if --moments cannot apply to spectra.
func CheckMomentsFlag(spectra []*Spectrum, settings *option.Settings) error {
	switch {
	case settings.Moments == "":
		return nil
	case len(spectra) > 1:
		return fmt.Errorf("--moments takes one data set, not %d", len(spectra))
	case spectra[0].Moments == nil:
		return fmt.Errorf("--moments needs the samples, and %s is a saved result", spectra[0].Name)
	}
	return nil
}
