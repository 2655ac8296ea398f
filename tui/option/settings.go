// Package option declares each option once. The flags, the explorer's options dialog and the
// copied command line are derived from these declarations.
package option

import (
	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/layout"
	"elbow/analysis/metrics"
	"elbow/analysis/preprocess"
	"elbow/analysis/recall"
	"elbow/analysis/spectrum"
	"elbow/analysis/sweep"
	"elbow/loaders"
	"elbow/tui/theme"
)

// Settings holds a value for every option. The zero value of each is its default.
type Settings struct {
	Read      loaders.Options
	Adjacency dataset.AdjacencyOptions
	preprocess.Config
	Seed    uint64
	Threads int

	Elbows, Top           int
	NoCenter, NoEstimates bool
	Axis                  spectrum.Axis
	Log                   LogAxes
	Relative              bool

	Map layout.Options
	// Color is the column that colors the map.
	Color string

	// Search omits the options that all analyses share. KNNOptions adds them.
	Search    knn.Options
	Vote      knn.Vote
	Test      string
	SweepDims []int
	// Permutations is the number of label permutations that test a KNN score, or 0.
	Permutations int
	AuditTop     int

	// Packing applies to the Hamming metric.
	Packing preprocess.Packing

	// Recall omits the options that it shares with Search and with all analyses. RecallOptions adds them.
	Recall       recall.Options
	TargetRecall float64

	// Compare omits the options that all analyses share. MetricsOptions adds them.
	Compare metrics.Options
	Holdout string
	// FailOn is the best verdict that fails the command, or "" if none does.
	FailOn metrics.Verdict
	// ShowRows lets the HTML report show real rows and rare categories.
	ShowRows bool

	JSON, Force                  bool
	Out, Projection, Predictions string
	Moments                      string
	Theme                        theme.Background
	ASCII                        bool
}

// LogAxes selects the logarithmic axes of the scree plot.
type LogAxes string

// The choices of LogAxes. The zero value lets the spectra decide.
const (
	LogNone LogAxes = "none"
	LogY    LogAxes = "y"
	LogBoth LogAxes = "both"
	LogX    LogAxes = "x"
)

// LoadOptions returns the options of loaders.Open.
func (s *Settings) LoadOptions() loaders.Options {
	read := s.Read
	if read.MaxRows > 0 {
		read.Seed = s.Seed
	}
	return read
}

// SpectrumOptions returns the options of spectrum.Analyze.
func (s *Settings) SpectrumOptions() spectrum.Options {
	return spectrum.Options{Config: s.Config, Adjacency: s.Adjacency, Elbows: s.Elbows, Top: s.Top, NoCenter: s.NoCenter, Seed: s.Seed}
}

// KNNOptions returns the options of knn.Search.
func (s *Settings) KNNOptions() knn.Options {
	search := s.Search
	search.Config, search.Adjacency, search.Seed = s.Config, s.Adjacency, s.Seed
	search.AllowCopies = s.Read.Group == loaders.None
	search.IsTestRequired = s.Test != ""
	return search
}

// SweepOptions returns the options of sweep.Run.
func (s *Settings) SweepOptions() sweep.Options {
	search := s.KNNOptions()
	search.Dims = 0
	return sweep.Options{KNN: search, Vote: s.Vote, Dims: s.SweepDims}
}

// MetricsOptions returns the options of metrics.Compare.
func (s *Settings) MetricsOptions() metrics.Options {
	compare := s.Compare
	compare.Config, compare.Adjacency, compare.Seed = s.Config, s.Adjacency, s.Seed
	return compare
}

// WithoutDatasetOptions returns a copy of s without the options that are specific to one data set.
func (s *Settings) WithoutDatasetOptions() Settings {
	other := *s
	other.Read = loaders.Options{Streams: s.Read.Streams, MaxRows: s.Read.MaxRows}
	other.Search = knn.Options{}
	other.SweepDims, other.Recall.Dims, other.Packing = nil, nil, ""
	other.Map.Components, other.Color = [2]int{}, ""
	other.Test, other.Holdout = "", ""
	return other
}

// InputPaths returns the paths of the input files that options name.
func (s *Settings) InputPaths() []string { return []string{s.Read.Labels, s.Test, s.Holdout} }
