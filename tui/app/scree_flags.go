package app

import (
	"cmp"
	"fmt"
	"slices"

	"elbow/analysis/diagnostic"
	"elbow/analysis/preprocess"
	"elbow/analysis/spectrum"
	"elbow/tui/option"
)

// FindInapplicableScreeFlags returns a diagnostic for each flag in settings that cannot apply to
// spectra. A flag for one kind of data needs at least one spectrum of that kind.
func FindInapplicableScreeFlags(spectra []*Spectrum, settings *option.Settings) diagnostic.List {
	hasGraphs := slices.ContainsFunc(spectra, func(s *Spectrum) bool { return s.Population != nil })
	hasMatrices := slices.ContainsFunc(spectra, func(s *Spectrum) bool { return s.Population == nil })
	hasData := slices.ContainsFunc(spectra, func(s *Spectrum) bool { return s.Dataset != nil })
	problems := FindInapplicableKindFlags(settings, hasGraphs, hasMatrices)
	for _, s := range spectra {
		if s.IsPartial() && settings.Axis == spectrum.AxisCumulativeValue {
			problems.Add(diagnostic.ForOption(diagnostic.Axis, "%s needs all %d singular values of %s, but only %d are computed",
				settings.Axis, s.TotalCount, s.Name, len(s.Values)))
		}
		if s.IsPartial() && settings.Top > len(s.Values) && s.Dataset == nil {
			problems.Add(diagnostic.ForOption(diagnostic.Top, "%d exceeds the %d saved values of %s", settings.Top, len(s.Values), s.Name))
		}
		if !hasData {
			problems.Add(findFlagsThatNeedData(s, settings)...)
		}
	}
	return problems
}

// FindInapplicableKindFlags returns a diagnostic for each flag in settings that needs graphs or matrices, if there are none.
func FindInapplicableKindFlags(settings *option.Settings, hasGraphs, hasMatrices bool) diagnostic.List {
	var problems diagnostic.List
	if settings.Scale == preprocess.ScaleStandard && !hasMatrices {
		problems.Add(diagnostic.ForOption(diagnostic.Scale, "%s does not apply to graphs", settings.Scale).
			WithFix(diagnostic.Edges, "", "transforms their weights"))
	}
	if !hasMatrices {
		problems.Add(settings.ListGraphProblems()...)
	}
	if settings.Adjacency.Edges != "" && !hasGraphs {
		problems.Add(diagnostic.ForOption(diagnostic.Edges, "%s applies only to graphs", settings.Adjacency.Edges))
	}
	if settings.Adjacency.Triangle != "" && !hasGraphs {
		problems.Add(diagnostic.ForOption(diagnostic.Triangle, "%s applies only to graphs", settings.Adjacency.Triangle))
	}
	return problems
}

// findFlagsThatNeedData returns a diagnostic for each flag in requested that only a run on the data
// can apply, unless the saved result s was computed with the same value.
func findFlagsThatNeedData(s *Spectrum, requested *option.Settings) diagnostic.List {
	used := option.Settings{Config: s.Options.Config, Adjacency: s.Options.Adjacency, NoCenter: s.Options.NoCenter, Seed: s.Options.Seed}
	var problems diagnostic.List
	for _, flag := range option.ForCommand(option.Scree) {
		needsData := flag.Section == option.Reading || flag.Section == option.Graphs || slices.Contains([]string{"transform", "top-features", "scale", "no-center", "seed"}, flag.Name)
		value := flag.Get(requested)
		if needsData && value != "" && value != cmp.Or(s.LoadOptions[flag.Name], flag.Get(&used)) {
			problems.Add(diagnostic.ForOption(diagnostic.Option(flag.Name), "needs the data, and cannot change a saved result"))
		}
	}
	return problems
}

// CheckProjectionFlags returns an error if --projection and --dims cannot apply to spectra.
func CheckProjectionFlags(spectra []*Spectrum, settings *option.Settings) error {
	first, dimCount := spectra[0], settings.Search.Dims
	switch {
	case settings.Projection == "" && dimCount > 0:
		return fmt.Errorf("--dims %d applies only with --projection; --top limits the values that are shown", dimCount)
	case settings.Projection == "":
		return nil
	case len(spectra) > 1:
		return fmt.Errorf("--projection takes one data set or atlas, not %d", len(spectra))
	case first.Dataset == nil:
		return fmt.Errorf("--projection needs the samples, and %s is a saved result", first.Name)
	case dimCount > first.countComponents():
		return fmt.Errorf("--dims must be at most %d for %s, not %d", first.countComponents(), first.Name, dimCount)
	}
	return nil
}

// countComponents returns the maximum number of columns that Project returns.
func (s *Spectrum) countComponents() int {
	if s.HasMultipleGraphs() {
		return s.Rows
	}
	return s.TotalCount
}
