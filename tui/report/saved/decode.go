package saved

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/preprocess"
	"elbow/analysis/spectrum"
)

var (
	errNewerFormat = errors.New("upgrade elbow to open it")
	errTruncated   = errors.New("the saved result is truncated: run its job again")
)

func decodeDocument(text []byte) ([]Spectrum, error) {
	var document documentJSON
	err := json.Unmarshal(text, &document)
	// A key of a newer format may have another type, but Unmarshal still decodes the other keys.
	if document.Format > formatVersion {
		return nil, fmt.Errorf("saved in format %d, and this version reads format %d: %w", document.Format, formatVersion, errNewerFormat)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && syntax.Offset >= int64(len(text)) {
		return nil, errTruncated
	}
	if err == nil && (document.Format < 1 || len(document.Datasets) == 0) {
		err = errors.New("it has no format or no data sets")
	}
	results := make([]Spectrum, len(document.Datasets))
	for i := 0; i < len(results) && err == nil; i++ {
		encoded := &document.Datasets[i]
		results[i] = Spectrum{Decisions: encoded.Decisions, Collapse: encoded.Health.decodeCollapse(encoded.Rows, encoded.Features)}
		results[i].Result, err = encoded.buildResult()
	}
	if err != nil {
		return nil, fmt.Errorf("the saved result is damaged: %w", err)
	}
	return results, nil
}

// buildResult recomputes every field that is derived from the singular values.
func (encoded *datasetJSON) buildResult() (*spectrum.Result, error) {
	stored := encoded.Options
	options := spectrum.Options{
		Transform: stored.Transform, TopFeatures: stored.TopFeatures,
		Scale: stored.Scale, Adjacency: dataset.AdjacencyOptions{Edges: stored.Edges, Triangle: stored.Triangle},
		Elbows: stored.Elbows, Top: stored.Top, NoCenter: stored.NoCenter, Seed: stored.Seed,
	}
	build := encoded.buildMatrixResult
	if encoded.Kind == dataset.Graphs {
		build = encoded.buildPopulationResult
	}
	result, err := build(options)
	if err != nil {
		return nil, err
	}
	result.LoadOptions = stored.LoadOptions
	result.Preprocessing.FeatureSteps = encoded.decodeSteps(encoded.Features)
	result.Preprocessing.ScaleChoice = preprocess.ScaleChoice{IsStandardized: encoded.Standardized, DominantColumn: encoded.DominantColumn, Reason: encoded.ScaleReason}
	if encoded.DominantColumn != "" {
		result.Preprocessing.Reason = preprocess.FormatDominance(encoded.DominantColumn)
	}
	for _, text := range encoded.Notes {
		result.Diagnostics.Addf("%s", text)
	}
	estimates := encoded.Estimates
	result.Estimates = spectrum.Estimates{
		GavishDonoho: nanIfNull(estimates.GavishDonoho), ParticipationRatio: nanIfNull(estimates.ParticipationRatio),
		EffectiveRank: nanIfNull(estimates.EffectiveRank), TwoNN: nanIfNull(estimates.TwoNN), MLE: nanIfNull(estimates.MLE),
		NoiseLevel: result.Estimates.NoiseLevel,
	}
	if encoded.NoiseLevel != nil {
		result.Estimates.NoiseLevel = *encoded.NoiseLevel
	} else if result.Population == nil {
		result.Estimates.NoiseLevel = result.RecoverNoiseLevel()
	}
	return result, nil
}

func (encoded *datasetJSON) buildMatrixResult(options spectrum.Options) (*spectrum.Result, error) {
	c, ok := encoded.buildCurve()
	if !ok || c.TotalCount == 0 {
		return nil, fmt.Errorf("%s has no valid singular values", encoded.Name)
	}
	result := spectrum.Result{Name: encoded.Name, Kind: encoded.Kind, Rows: encoded.Rows, Features: encoded.Features, Options: options, Curve: c}
	return result.WithElbows(options.Elbows), nil
}

func (encoded *datasetJSON) buildPopulationResult(options spectrum.Options) (*spectrum.Result, error) {
	if len(encoded.Graphs) == 0 {
		return nil, fmt.Errorf("%s has no graphs", encoded.Name)
	}
	population := spectrum.Population{Report: encoded.Report, IsSinglePopulation: encoded.IsSinglePopulation}
	for _, g := range encoded.Graphs {
		c, ok := g.buildCurve()
		if !ok || g.Nodes != c.TotalCount || g.Nodes != len(g.IDs) {
			return nil, fmt.Errorf("the singular values or node ids of %s do not fit its %d nodes", g.File, g.Nodes)
		}
		population.Graphs = append(population.Graphs, spectrum.Graph{
			MedianSimilarity: g.MedianSimilarity,
			File:             g.File, IDs: g.IDs, IDsImplied: g.IDsImplied, Directed: g.Directed, Nodes: g.Nodes,
			Isolated: g.Isolated, Edges: g.Edges, MaxDegree: g.MaxDegree, Density: g.Density, Curve: c,
		})
	}
	return spectrum.Summarize(encoded.Name, population, options), nil
}

// buildCurve concatenates the values and reports whether they are non-negative, descending and
// at most TotalCount.
func (c curveJSON) buildCurve() (spectrum.Curve, bool) {
	values := slices.Concat(c.DisplayedValues, c.FurtherValues)
	ok := len(values) == 0 && c.TotalCount == 0 ||
		len(values) > 0 && len(values) <= c.TotalCount && values[len(values)-1] >= 0 &&
			slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(b, a) })
	return spectrum.Curve{Values: values, TotalCount: c.TotalCount, Norm: c.Norm}, ok
}
