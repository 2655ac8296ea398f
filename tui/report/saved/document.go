// Package saved writes the results of elbow scree as JSON, and opens and merges them again.
package saved

import (
	"math"

	"elbow/analysis/dataset"
	"elbow/analysis/health"
	"elbow/analysis/preprocess"
	"elbow/analysis/spectrum"
)

// Spectrum is one data set of a document.
type Spectrum struct {
	*spectrum.Result
	// Decisions are those of the loader that read the data set.
	Decisions []dataset.Decision
	// Collapse is nil unless the data has collapsed.
	Collapse *health.Report
	// Moments is nil unless the result was computed from them.
	Moments *Moments
}

// SizeBytes estimates the memory that s uses.
func (s Spectrum) SizeBytes() int {
	const bytesPerValue = 8
	if s.Moments == nil {
		return s.Result.SizeBytes()
	}
	return s.Result.SizeBytes() + bytesPerValue*(len(s.Moments.Gram)+2*len(s.Moments.ObservedCounts))
}

// formatVersion is the version of the document. Keys may be added without raising it, because
// readers ignore unknown keys. No key is ever removed or given another meaning.
const formatVersion = 1

// documentJSON starts with format and datasets, which classifyFile relies on.
type documentJSON struct {
	Format   int           `json:"format"`
	Datasets []datasetJSON `json:"datasets"`
	// Decisions is the union of those in Datasets. Open ignores it.
	Decisions []dataset.Decision `json:"decisions"`
}

type datasetJSON struct {
	Name     string       `json:"name"`
	Kind     dataset.Kind `json:"kind"`
	Rows     int          `json:"rows"`
	Features int          `json:"features"`
	Options  optionsJSON  `json:"options"`

	FeatureStepsJSON
	Standardized   bool               `json:"standardised"`
	DominantColumn string             `json:"dominant_column,omitempty"`
	ScaleReason    string             `json:"scale_reason,omitempty"`
	Notes          []string           `json:"notes,omitempty"`
	Decisions      []dataset.Decision `json:"decisions"`

	// Health is nil unless the data has collapsed.
	Health *HealthJSON `json:"health,omitzero"`

	SuggestedDims int `json:"suggested_dims"`
	// NoiseLevel is nil in the results of version 0.2.0.
	NoiseLevel *float64 `json:"noise_level"`

	curveJSON
	ValuesAtElbows     []float64          `json:"values_at_elbows"`
	DimsForVariance    map[int]*int       `json:"dims_for_variance"`
	Estimates          estimatesJSON      `json:"estimates"`
	ElbowSpread        []spreadJSON       `json:"elbow_spread,omitempty"`
	IsSinglePopulation bool               `json:"any_size,omitzero"`
	Report             dataset.LoadReport `json:"report,omitzero"`
	Graphs             []graphJSON        `json:"graphs,omitempty"`
}

type optionsJSON struct {
	Transform   preprocess.Transform  `json:"transform"`
	TopFeatures int                   `json:"top_features"`
	Scale       preprocess.ScaleMode  `json:"scale"`
	Edges       dataset.EdgeTransform `json:"edges"`
	Triangle    dataset.Triangle      `json:"triangle"`
	Elbows      int                   `json:"elbows"`
	Top         int                   `json:"top"`
	NoCenter    bool                  `json:"no_center"`
	Seed        uint64                `json:"seed"`
	LoadOptions map[string]string     `json:"reading,omitempty"`
}

type curveJSON struct {
	DisplayedValues []float64 `json:"singular_values"`
	// FurtherValues has the computed values after the first --top.
	FurtherValues []float64 `json:"further_values,omitempty"`
	TotalCount    int       `json:"total_values"`
	Partial       bool      `json:"partial"`
	Norm          float64   `json:"norm"`
	Elbows        []int     `json:"elbows"`
}

type estimatesJSON struct {
	GavishDonoho       *float64 `json:"gavish_donoho"`
	ParticipationRatio *float64 `json:"participation_ratio"`
	EffectiveRank      *float64 `json:"effective_rank"`
	TwoNN              *float64 `json:"twonn"`
	MLE                *float64 `json:"mle"`
}

type spreadJSON struct {
	Count     int     `json:"graphs"`
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"sd"`
	Min       float64 `json:"min"`
	Median    float64 `json:"median"`
	Max       float64 `json:"max"`
}

type graphJSON struct {
	File      string  `json:"file"`
	Nodes     int     `json:"nodes"`
	Isolated  int     `json:"isolated"`
	Edges     int     `json:"edges"`
	MaxDegree int     `json:"max_degree"`
	Density   float64 `json:"density"`
	Directed  bool    `json:"directed"`
	// MedianSimilarity is nil in merged results and in those of version 0.2.0.
	MedianSimilarity *float64 `json:"median_similarity"`
	curveJSON
	IDs        []string `json:"node_ids"`
	IDsImplied bool     `json:"node_ids_implied"`
}

func nullIfNaN(v float64) *float64 {
	if math.IsNaN(v) {
		return nil
	}
	return &v
}

func nanIfNull(v *float64) float64 {
	if v == nil {
		return math.NaN()
	}
	return *v
}
