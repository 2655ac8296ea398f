package saved

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"

	"elbow/analysis/dataset"
	"elbow/analysis/preprocess"
	"elbow/analysis/spectrum"
	"elbow/tui/option"
)

// Encode writes spectra as the document of elbow scree --json, on one line.
func Encode(w io.Writer, spectra []Spectrum) error {
	document := documentJSON{Format: formatVersion, Decisions: collectDecisions(spectra)}
	for _, s := range spectra {
		document.Datasets = append(document.Datasets, newDatasetJSON(s))
	}
	// A file's name need not be UTF-8.
	text, err := json.Marshal(document, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}

// collectDecisions returns the distinct decisions of spectra, in order of first occurrence.
func collectDecisions(spectra []Spectrum) []dataset.Decision {
	var decisions []dataset.Decision
	isSeen := map[dataset.Decision]bool{}
	for _, s := range spectra {
		for _, decision := range s.Decisions {
			if !isSeen[decision] {
				isSeen[decision] = true
				decisions = append(decisions, decision)
			}
		}
	}
	return decisions
}

func newDatasetJSON(result Spectrum) datasetJSON {
	options, estimates := result.Options, result.Estimates
	encoded := datasetJSON{
		Name: result.Name, Kind: result.Kind, Rows: result.Rows, Features: result.Features,
		Options: optionsJSON{
			Transform: cmp.Or(options.Transform, preprocess.TransformAuto), TopFeatures: options.TopFeatures,
			Scale: options.Scale, Edges: options.Adjacency.Edges, Triangle: options.Adjacency.Triangle,
			Elbows: options.Elbows, Top: options.Top, NoCenter: options.NoCenter, Seed: options.Seed, LoadOptions: result.LoadOptions,
		},
		FeatureStepsJSON: NewFeatureStepsJSON(result.Preprocessing.FeatureSteps),
		Standardized:     result.Preprocessing.IsStandardized, DominantColumn: result.Preprocessing.DominantColumn, ScaleReason: result.Preprocessing.Reason,
		SuggestedDims: result.SuggestedDims(), NoiseLevel: nullIfNaN(estimates.NoiseLevel),
		Notes: option.FormatDiagnostics(result.Diagnostics), Decisions: result.Decisions, Health: NewHealthJSON(result.Collapse),
		curveJSON: newCurveJSON(result.Curve, result.DisplayedCount()), ValuesAtElbows: result.ValuesAtElbows(), DimsForVariance: map[int]*int{},
		Estimates: estimatesJSON{
			GavishDonoho: nullIfNaN(estimates.GavishDonoho), ParticipationRatio: nullIfNaN(estimates.ParticipationRatio),
			EffectiveRank: nullIfNaN(estimates.EffectiveRank), TwoNN: nullIfNaN(estimates.TwoNN), MLE: nullIfNaN(estimates.MLE),
		},
	}
	for _, percent := range spectrum.VariancePercents() {
		encoded.DimsForVariance[percent] = nil
		if dims := result.DimsForVariance(percent); dims > 0 {
			encoded.DimsForVariance[percent] = &dims
		}
	}
	if result.Population != nil {
		encoded.setPopulation(result.Population)
	}
	return encoded
}

func (encoded *datasetJSON) setPopulation(population *spectrum.Population) {
	encoded.IsSinglePopulation, encoded.Report = population.IsSinglePopulation, population.Report
	for _, s := range population.ElbowSpread {
		encoded.ElbowSpread = append(encoded.ElbowSpread, spreadJSON(s))
	}
	for _, g := range population.Graphs {
		displayedCount := len(g.Values)
		if encoded.Options.Top > 0 {
			displayedCount = min(displayedCount, encoded.Options.Top)
		}
		encoded.Graphs = append(encoded.Graphs, graphJSON{
			File: g.File, Nodes: g.Nodes, Isolated: g.Isolated, Edges: g.Edges, MaxDegree: g.MaxDegree,
			Density: g.Density, Directed: g.Directed, curveJSON: newCurveJSON(g.Curve, displayedCount),
			IDs: g.IDs, IDsImplied: g.IDsImplied, MedianSimilarity: g.MedianSimilarity,
		})
	}
}

func newCurveJSON(c spectrum.Curve, displayedCount int) curveJSON {
	return curveJSON{
		DisplayedValues: c.Values[:displayedCount], FurtherValues: c.Values[displayedCount:],
		TotalCount: c.TotalCount, Partial: c.IsPartial(), Norm: c.Norm, Elbows: c.Elbows,
	}
}
