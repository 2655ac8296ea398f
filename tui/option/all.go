package option

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/metrics"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/spectrum"
	"elbow/loaders"
	"elbow/tui/theme"
)

const (
	auto       = "auto"
	maxElbows  = 99
	maxThreads = 1024
)

// ForCommand returns the options of command. The explorer also accepts the options of every
// other command, except those in the Output section.
func ForCommand(command Command) []Option {
	var options []Option
	if command&tuneCommands != 0 {
		options = listTuneOptions()
	}
	for _, o := range slices.Concat(listScreeOptions(), listMapOptions(), listKNNOptions(), listSplitOptions(), listRecallOptions(), listRankOptions(), listAuditOptions(), listCompareOptions(), listSharedOptions(), listReadingOptions(), listGraphOptions(), listOutputOptions()) {
		isAccepted := o.Commands&command != 0 || command == Explorer && o.Section != Output
		if isAccepted && !slices.ContainsFunc(options, func(earlier Option) bool { return earlier.Name == o.Name }) {
			options = append(options, o)
		}
	}
	return options
}

// Lookup returns the option of command with that name. It panics if there is none.
func Lookup(command Command, name string) Option {
	options := ForCommand(command)
	return options[slices.IndexFunc(options, func(o Option) bool { return o.Name == name })]
}

func listScreeOptions() []Option {
	return []Option{
		{"elbows", "how many elbows to find", Scree, Analysis, newAccessor("N", "3", func(s *Settings) *int { return &s.Elbows }, newIntParser(1, maxElbows), strconv.Itoa)},
		{"top", "show only the leading N values", Scree, Analysis, countAccessor("all", func(s *Settings) *int { return &s.Top })},
		{"axis", "what the plot shows", Scree, Analysis, enumAccessor(spectrum.AxisValue, func(s *Settings) *spectrum.Axis { return &s.Axis },
			spectrum.AxisVariance, spectrum.AxisCumulativeVariance, spectrum.AxisCumulativeValue)},
		{"log", "which axes are logarithmic; auto, those that would otherwise hide the signal", Scree, Analysis, enumAccessor(auto, func(s *Settings) *LogAxes { return &s.Log }, LogY, LogBoth, LogX, LogNone)},
		{"relative", "draw each spectrum as a share of its length and of its largest value", Scree, Analysis, boolAccessor(func(s *Settings) *bool { return &s.Relative })},
		{"no-center", "keep the column means", Scree, Analysis, boolAccessor(func(s *Settings) *bool { return &s.NoCenter })},
		{"no-estimates", "skip the intrinsic dimensions, which need a search", Scree, Analysis, boolAccessor(func(s *Settings) *bool { return &s.NoEstimates })},
	}
}

func listKNNOptions() []Option {
	sweepDims := newAccessor("N,N", auto, func(s *Settings) *[]int { return &s.SweepDims }, parseDims, joinWithCommas)
	explorerDims := sweepDims
	explorerDims.Set = func(s *Settings, text string) error {
		err := sweepDims.Set(s, text)
		if len(s.SweepDims) == 1 {
			s.Search.Dims, s.SweepDims = s.SweepDims[0], nil
		}
		return err
	}
	return []Option{
		{"k", "how many neighbours vote", knnCommands, Analysis, countAccessor("suggested", func(s *Settings) *int { return &s.Search.K })},
		{"metric", "the distance; auto is the declared one, dtw for series of unequal length, or euclidean", knnCommands | Map | Recall, Analysis, enumAccessor(auto, func(s *Settings) *neighbors.Metric { return &s.Search.Metric },
			neighbors.Euclidean, neighbors.Cosine, neighbors.Manhattan, neighbors.DTW, neighbors.Hamming)},
		{"packed", "whether hamming reads each value as 8 bits; auto does for unnamed bytes that span more than 127", knnCommands | Map | Recall, Analysis,
			enumAccessor(auto, func(s *Settings) *preprocess.Packing { return &s.Packing }, preprocess.Packed, preprocess.Unpacked)},
		{"weights", "what each neighbour's vote counts", knnCommands, Analysis, enumAccessor(knn.Uniform, func(s *Settings) *knn.Weights { return &s.Vote.Weights }, knn.Distance)},
		{"ties", "which class wins a tied vote; lowest is scikit-learn's rule", knnCommands, Analysis, enumAccessor(knn.Nearest, func(s *Settings) *knn.Ties { return &s.Vote.Ties }, knn.Lowest)},
		{"scoring", "the score that is shown and maximised; balanced is mean recall, f1 is macro F1", knnCommands, Analysis, enumAccessor(knn.ScoreAccuracy, func(s *Settings) *knn.Scoring { return &s.Vote.Scoring },
			knn.ScoreBalanced, knn.ScoreF1, knn.ScoreAUC)},
		{"permutations", "test the score against N permutations of the labels, such as 999", knnCommands, Analysis, countAccessor("none", func(s *Settings) *int { return &s.Permutations })},
		{"dims", "one number of dimensions for KNN, or a list for the sweep", Explorer, Analysis, explorerDims},
		{"dims", "search in this many principal components", KNN, Analysis, countAccessor("all", func(s *Settings) *int { return &s.Search.Dims })},
		{"dims", "the numbers of dimensions to try", Sweep, Analysis, sweepDims},
		{"max-k", "where the curve ends", knnCommands, Analysis, countAccessor(strconv.Itoa(knn.DefaultMaxK), func(s *Settings) *int { return &s.Search.MaxK })},
		{"window", "how many steps DTW may deviate from the diagonal", knnCommands, Analysis, countAccessor("any", func(s *Settings) *int { return &s.Search.Window })},
		{"task", "auto regresses on a plainly continuous label", knnCommands, Analysis, enumAccessor(auto, func(s *Settings) *knn.Task { return &s.Search.Task }, knn.Classify, knn.Regress)},
		{"features", "what stands for a graph", knnCommands, Graphs, enumAccessor(knn.Adjacency, func(s *Settings) *knn.Features { return &s.Search.Features },
			knn.Spectrum, knn.LowRank, knn.Edges, knn.MaxDegree, knn.Density)},
	}
}

func parseDims(text string) ([]int, error) {
	var dims []int
	for token := range strings.SplitSeq(text, ",") {
		dimCount, err := newIntParser(1, maxCount)(token)
		if err != nil {
			return nil, errors.New("expected positive integers separated by commas")
		}
		dims = append(dims, dimCount)
	}
	return dims, nil
}

func listSplitOptions() []Option {
	cv := newAccessor("loo|N", auto, func(s *Settings) *int { return &s.Search.CV }, func(text string) (int, error) {
		if text == "loo" {
			return knn.LeaveOneOut, nil
		}
		folds, err := newIntParser(2, maxCount)(text)
		if err != nil {
			return 0, errors.New("expected loo, or a fold count of at least 2")
		}
		return folds, nil
	}, func(folds int) string {
		if folds == knn.LeaveOneOut {
			return "loo"
		}
		return strconv.Itoa(folds)
	})
	cv.Choices = []string{"5", "10", "loo"}
	return []Option{
		{"cv", "cross-validate: leave one out, or N folds", knnCommands, Analysis, cv},
		{"test-size", "the share of rows to hold out", knnCommands, Analysis, floatAccessor("F", auto, func(s *Settings) *float64 { return &s.Search.TestSize },
			func(v float64) bool { return v > 0 && v < 1 }, "a share between 0 and 1, such as 0.25")},
		{"test", "score the rows of this data set", knnCommands, Analysis, stringAccessor("PATH", auto, func(s *Settings) *string { return &s.Test })},
		{"train-rows", "train on a seeded sample of N rows", knnCommands, Analysis, countAccessor("all", func(s *Settings) *int { return &s.Search.TrainRows })},
		{"test-rows", "score a seeded sample of N rows", knnCommands, Analysis, countAccessor(auto, func(s *Settings) *int { return &s.Search.TestRows })},
		{"no-shuffle", "take the first rows in place of a sample", knnCommands | Recall, Analysis, boolAccessor(func(s *Settings) *bool { return &s.Search.NoShuffle })},
	}
}

func listCompareOptions() []Option {
	return []Option{
		{"holdout", "real rows that no generator saw", Compare, Analysis, stringAccessor("PATH", "the test part", func(s *Settings) *string { return &s.Holdout })},
		{"models", "the models that judge utility", Compare, Analysis, enumAccessor(metrics.KNN, func(s *Settings) *metrics.ModelFamily { return &s.Compare.Models }, metrics.ConvLSTM)},
		{"epochs", "training epochs of the Conv-LSTM", Compare, Analysis, countAccessor(strconv.Itoa(metrics.DefaultEpochs), func(s *Settings) *int { return &s.Compare.Epochs })},
		{"repeats", "seeds for each Conv-LSTM fit", Compare, Analysis, countAccessor(strconv.Itoa(metrics.DefaultRepeats), func(s *Settings) *int { return &s.Compare.Repeats })},
		{"only", "compute only these metrics", Compare, Analysis, newAccessor("KEY,KEY", "all", func(s *Settings) *[]metrics.Key { return &s.Compare.Only }, metrics.ParseKeys, joinWithCommas)},
		{"stats", "what distance compares: max, min, mean, std, median or power, each perhaps with :feature or :step", Compare, Analysis,
			newAccessor("STAT,STAT", metrics.DefaultStats, func(s *Settings) *[]metrics.Stat { return &s.Compare.Stats }, metrics.ParseStats, joinWithCommas)},
		{"discrepancy", "the norm that distance takes", Compare, Analysis, enumAccessor(metrics.L2, func(s *Settings) *metrics.Discrepancy { return &s.Compare.Discrepancy }, metrics.L1, metrics.LInf)},
	}
}

func listSharedOptions() []Option {
	seed := newAccessor("N", "0", func(s *Settings) *uint64 { return &s.Seed }, func(text string) (uint64, error) {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return 0, errors.New("expected a non-negative integer")
		}
		return seed, nil
	}, func(seed uint64) string { return strconv.FormatUint(seed, 10) })
	return []Option{
		{"transform", "applied to each row; auto is counts for single-cell counts", analysisCommands, Analysis, enumAccessor(preprocess.TransformAuto, func(s *Settings) *preprocess.Transform { return &s.Transform },
			preprocess.TransformNone, preprocess.TransformLog1p, preprocess.TransformL2, preprocess.TransformCounts)},
		{"top-features", "keep the features that vary most after the transform", analysisCommands, Analysis, countAccessor("all", func(s *Settings) *int { return &s.TopFeatures })},
		{"scale", "auto standardises a table in which one column would dominate", analysisCommands, Analysis, enumAccessor(preprocess.ScaleAuto, func(s *Settings) *preprocess.ScaleMode { return &s.Scale },
			preprocess.ScaleNone, preprocess.ScaleStandard)},
		{"seed", "the seed of every split and sample", anyCommand, Analysis, seed},
	}
}

func listReadingOptions() []Option {
	return []Option{
		{"label", "the label column: its name, its position from 0, or none", anyCommand, Reading, stringAccessor("NAME", auto, func(s *Settings) *string { return &s.Read.Label })},
		{"group", "the column whose rows stay on one side of any split, or none", anyCommand, Reading, stringAccessor("NAME", auto, func(s *Settings) *string { return &s.Read.Group })},
		{"ignore", "columns to leave out; none keeps those that look like ids", anyCommand, Reading, stringAccessor("A,B", auto, func(s *Settings) *string { return &s.Read.Ignore })},
		{"keep", "columns to use as features as they are, whatever they look like", anyCommand, Reading, stringAccessor("A,B", "none", func(s *Settings) *string { return &s.Read.Keep })},
		{"labels", "a file of labels, or of covariates for graphs", anyCommand, Reading, stringAccessor("FILE", auto, func(s *Settings) *string { return &s.Read.Labels })},
		{"kind", "what one sample is", anyCommand, Reading, enumAccessor(auto, func(s *Settings) *dataset.Kind { return &s.Read.Kind }, dataset.Table, dataset.Images, dataset.Series, dataset.Graphs)},
		{"array", "which array, sheet or vector column", anyCommand, Reading, stringAccessor("NAME", auto, func(s *Settings) *string { return &s.Read.Array })},
		{"layout", "the order of the axes in an array of series or nested JSON", anyCommand, Reading, enumAccessor(auto, func(s *Settings) *loaders.Layout { return &s.Read.Layout }, loaders.StepsFirst, loaders.FeaturesFirst)},
		{"transpose", "the samples are in the columns", anyCommand, Reading, boolAccessor(func(s *Settings) *bool { return &s.Read.Transpose })},
		{"steps", "cut rows of time steps into windows of N steps", anyCommand, Reading, countAccessor("none", func(s *Settings) *int { return &s.Read.Steps })},
		{"stride", "the number of steps between the starts of windows", anyCommand, Reading, countAccessor("1", func(s *Settings) *int { return &s.Read.Stride })},
		{"sequence", "the column that names the series of each row, in a long table", anyCommand, Reading, stringAccessor("COLUMN", "none", func(s *Settings) *string { return &s.Read.Sequence })},
		{"time", "the column that orders the rows of a series", anyCommand, Reading, stringAccessor("COLUMN", "file order", func(s *Settings) *string { return &s.Read.Time })},
		{"image-size", "resize PNG and JPEG images to N × N pixels", anyCommand, Reading, countAccessor("auto", func(s *Settings) *int { return &s.Read.ImageSize })},
		{"missing", "fill a missing cell with the column mean, or drop its row", anyCommand, Reading, enumAccessor(loaders.MissingMean, func(s *Settings) *loaders.Missing { return &s.Read.Missing }, loaders.MissingDrop)},
		{"header", "whether a table's first row names its columns", anyCommand, Reading, enumAccessor(auto, func(s *Settings) *loaders.Header { return &s.Read.Header }, loaders.HeaderYes, loaders.HeaderNo)},
		{"decimal", "the mark before a number's fraction", anyCommand, Reading, enumAccessor(auto, func(s *Settings) *loaders.Decimal { return &s.Read.Decimal }, loaders.DecimalPoint, loaders.DecimalComma)},
		{"spelling", "classes that differ only in case or punctuation", anyCommand, Reading, enumAccessor(auto, func(s *Settings) *loaders.Spelling { return &s.Read.Spelling }, loaders.SpellingMerge, loaders.SpellingKeep)},
		{"encoding", "the encoding of text without a byte order mark", anyCommand, Reading, stringAccessor("NAME", "utf-8", func(s *Settings) *string { return &s.Read.Encoding })},
		{"max-rows", "keep a seeded sample of N rows, taken while reading", anyCommand, Reading, countAccessor("all", func(s *Settings) *int { return &s.Read.MaxRows })},
	}
}

func listGraphOptions() []Option {
	return []Option{
		{"edges", "what becomes of the weights", anyCommand, Graphs, enumAccessor(dataset.EdgesWeighted, func(s *Settings) *dataset.EdgeTransform { return &s.Adjacency.Edges },
			dataset.EdgesBinary, dataset.EdgesLog, dataset.EdgesRank)},
		{"triangle", "the whole adjacency matrix, or its upper triangle", anyCommand, Graphs, enumAccessor(dataset.TriangleBoth, func(s *Settings) *dataset.Triangle { return &s.Adjacency.Triangle }, dataset.TriangleUpper)},
		{"nodes", "keep only graphs of N nodes", anyCommand, Graphs, countAccessor("any", func(s *Settings) *int { return &s.Read.Nodes })},
		{"min-edges", "keep only graphs with at least N edges", anyCommand, Graphs, newAccessor("N", "0", func(s *Settings) *int { return &s.Read.MinEdges }, newIntParser(0, maxCount), strconv.Itoa)},
		{"min-weight", "keep only graphs whose weights add up to at least W", anyCommand, Graphs, floatAccessor("W", "0", func(s *Settings) *float64 { return &s.Read.MinWeight },
			func(v float64) bool { return v >= 0 && !math.IsInf(v, 0) }, "a non-negative number")},
		{"weight", "the edge attribute that holds the weights, or none", anyCommand, Graphs, stringAccessor("NAME", auto, func(s *Settings) *string { return &s.Read.Weight })},
		{"direction", "whether the edges of a graph are directed", anyCommand, Graphs, enumAccessor(auto, func(s *Settings) *loaders.Direction { return &s.Read.Direction }, loaders.Directed, loaders.Undirected)},
	}
}

func listOutputOptions() []Option {
	const anyCommandOrExplorer = anyCommand | Explorer
	return []Option{
		{"json", "print one JSON object", anyCommandOrExplorer, Output, boolAccessor(func(s *Settings) *bool { return &s.JSON })},
		{"out", "also save a report as .html, or the result as .csv, .json, .md or .svg", Compare, Output, stringAccessor("FILE", "", func(s *Settings) *string { return &s.Out })},
		{"out", "also save the result as .csv, .json, .md or .svg", anyCommand, Output, stringAccessor("FILE", "", func(s *Settings) *string { return &s.Out })},
		{"projection", "save the samples on their leading --dims components as .npy, or as .csv with row numbers", Scree, Output, stringAccessor("FILE", "", func(s *Settings) *string { return &s.Projection })},
		{"dims", "how many components --projection keeps", Scree, Output, countAccessor("suggested", func(s *Settings) *int { return &s.Search.Dims })},
		{"moments", "save the count, mean and centred Gram matrix as .npz; scree on a directory of such files merges them", Scree, Output, stringAccessor("FILE", "", func(s *Settings) *string { return &s.Moments })},
		{"predictions", "save each scored row's prediction as .csv", KNN, Output, stringAccessor("FILE", "", func(s *Settings) *string { return &s.Predictions })},
		{"fail-on", "exit with status 3 if any candidate gets this verdict or a worse one", Compare, Output, enumAccessor("never", func(s *Settings) *metrics.Verdict { return &s.FailOn }, metrics.ListVerdicts()...)},
		{"show-rows", "let the .html report show copied rows, real points and rare categories", Compare, Output, boolAccessor(func(s *Settings) *bool { return &s.ShowRows })},
		{"force", "overwrite files that exist", anyCommand, Output, boolAccessor(func(s *Settings) *bool { return &s.Force })},
		{"threads", "how many threads compute", anyCommandOrExplorer, Output, newAccessor("N", "all allowed", func(s *Settings) *int { return &s.Threads }, newIntParser(0, maxThreads), strconv.Itoa)},
		{"theme", "the terminal's background", anyCommandOrExplorer, Output, enumAccessor(theme.Auto, func(s *Settings) *theme.Background { return &s.Theme }, theme.Dark, theme.Light)},
		{"ascii", "draw with ASCII only", anyCommandOrExplorer, Output, boolAccessor(func(s *Settings) *bool { return &s.ASCII })},
	}
}

// shareKNNOptions returns the options of elbow knn whose names isShared accepts, as options of commands.
func shareKNNOptions(commands Command, isShared func(name string) bool) []Option {
	var options []Option
	for _, o := range slices.Concat(listKNNOptions(), listSplitOptions()) {
		if o.Commands&KNN != 0 && isShared(o.Name) {
			o.Commands = commands
			options = append(options, o)
		}
	}
	return options
}
