package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"elbow/analysis/dataset"
	"elbow/analysis/health"
	"elbow/tui/app"
	"elbow/tui/option"
	"elbow/tui/report"
)

// reportFunc runs the steps of a command on paths and formats their result.
type reportFunc func(executor *app.Executor, paths []string, settings *option.Settings) (report.Report, error)

// analysisCommand is a command that reads data and prints a report.
type analysisCommand struct {
	id option.Command
	// operands follow the name of the command in its usage line.
	operands string
	validate cobra.PositionalArgs
	summary  string
	examples []string
	// run is nil for elbow predict, which streams its result.
	run reportFunc
}

func listAnalysisCommands() []analysisCommand {
	return []analysisCommand{
		{
			id: option.Info, operands: "PATH", validate: cobra.ExactArgs(1), run: runInfo,
			summary:  "Show what a data set holds and how it was read",
			examples: []string{"elbow info demo:wine", "zcat rows.csv.gz | elbow info - --json"},
		},
		{
			id: option.Scree, operands: "PATH...", validate: cobra.MinimumNArgs(1), run: runScree,
			summary: "Plot the spectrum with its elbows, or merge saved results",
			examples: []string{
				"elbow scree demo:digits --log y", "elbow scree demo:brains --edges rank --out brains.svg",
				"elbow scree demo:digits --dims 20 --projection digits.npy",
			},
		},
		{
			id: option.Recall, operands: "PATH", validate: cobra.ExactArgs(1), run: runRecall,
			summary:  "Find how few dimensions and bits keep the nearest neighbours",
			examples: []string{"elbow recall demo:digits", "elbow recall demo:digits --metric cosine --target 0.95 --projection pca.npz"},
		},
		{
			id: option.Map, operands: "PATH", validate: cobra.ExactArgs(1), run: runMap,
			summary: "Draw the samples in the plane, by UMAP or on two principal components",
			examples: []string{
				"elbow map demo:digits --out digits.svg", "elbow map demo:wine --method pca --components 1,3 --color alcohol",
				"elbow map vectors.npy --metric cosine --projection map.npy",
			},
		},
		{
			id: option.KNN, operands: "PATH", validate: cobra.ExactArgs(1), run: runKNN,
			summary:  "Score nearest neighbours for every k",
			examples: []string{"elbow knn demo:digits", "elbow knn demo:wine --metric manhattan --cv 10 --json"},
		},
		{
			id: option.Tune, operands: "PATH", validate: cobra.ExactArgs(1), run: runTune,
			summary:  "Find the best metric, scaling, weights and k together",
			examples: []string{"elbow tune demo:digits", "elbow tune demo:wine --metric manhattan --scoring f1 --permutations 999"},
		},
		{
			id: option.Predict, operands: "TRAIN [NEW]", validate: cobra.RangeArgs(1, 2),
			summary:  "Label new rows, or those without a label, with tuned settings",
			examples: []string{"elbow predict train.csv new.csv --out predictions.csv", "zcat new.csv.gz | elbow predict train.csv - --k 5 --json"},
		},
		{
			id: option.Sweep, operands: "PATH", validate: cobra.ExactArgs(1), run: runSweep,
			summary:  "Score every k in each number of dimensions",
			examples: []string{"elbow sweep demo:digits", "elbow sweep demo:brains --features spectrum --dims 2,6,20"},
		},
		{
			id: option.Audit, operands: "PATH", validate: cobra.ExactArgs(1), run: runAudit,
			summary:  "Find wrong labels, duplicates and outliers",
			examples: []string{"elbow audit demo:digits", "elbow audit train.csv --test test.csv --top 500 --out issues.csv"},
		},
		{
			id: option.Rank, operands: "PATH...", validate: cobra.MinimumNArgs(1), run: runRank,
			summary:  "Rank several embeddings of the same rows on one split",
			examples: []string{"elbow rank demo:checkpoints", "elbow rank small.npy large.npy --labels labels.csv --metric cosine"},
		},
		{
			id: option.Compare, operands: "REAL SYNTHETIC...", validate: cobra.MinimumNArgs(1), run: runCompare,
			summary: "Judge synthetic data for fidelity, utility and privacy",
			examples: []string{
				"elbow compare demo:sine-const", "elbow compare real.csv gan.csv diffusion.csv --holdout test.csv",
				"elbow compare real.csv gan.csv --fail-on distinguishable --out report.html",
			},
		},
	}
}

func runInfo(executor *app.Executor, paths []string, settings *option.Settings) (report.Report, error) {
	// The report lists the load notes. Detaching keeps the caller from printing them again.
	executor = executor.Detach()
	input := app.Load(executor, paths[0], settings)
	var columns []dataset.ColumnSummary
	var healthReport *health.Report
	needsDocument := settings.JSON || settings.Out != ""
	if needsDocument {
		columns = app.SummarizeColumns(executor, input)
	}
	if needsDocument || input != nil && health.Applies(input.Dataset) {
		healthReport = app.MeasureHealth(executor, input)
	}
	if err := executor.Err(); err != nil {
		return report.Report{}, err
	}
	return report.NewInfo(input.Dataset, columns, healthReport), nil
}

func runScree(executor *app.Executor, paths []string, settings *option.Settings) (report.Report, error) {
	spectra := app.ComputeSpectra(executor, paths, settings)
	if err := executor.Err(); err != nil {
		return report.Report{}, err
	}
	if problems := app.FindInapplicableScreeFlags(spectra, settings); len(problems) > 0 {
		return report.Report{}, usageError{problems[0]}
	}
	if err := cmp.Or(app.CheckProjectionFlags(spectra, settings), app.CheckMomentsFlag(spectra, settings)); err != nil {
		return report.Report{}, usageError{err}
	}
	for i := range spectra {
		spectra[i] = app.RefineSpectrum(executor, spectra[i], settings)
	}
	if err := executor.Err(); err != nil {
		return report.Report{}, err
	}
	return report.NewScree(spectra, settings), nil
}

func runKNN(executor *app.Executor, paths []string, settings *option.Settings) (report.Report, error) {
	options := settings.KNNOptions()
	options.NoSuggest = options.K > 0
	input := app.LoadWithTest(executor, paths[0], settings)
	curve := app.ScoreCurve(executor, app.SearchNeighbors(executor, input, options), settings.Vote)
	outcome := app.ComputeOutcome(executor, curve, options.K)
	curve = app.PermuteCurve(executor, curve, options.K, settings.Permutations)
	if err := executor.Err(); err != nil {
		return report.Report{}, err
	}
	return report.NewKNN(curve, outcome), settings.Vote.Validate(curve.Result.Task)
}

func runSweep(executor *app.Executor, paths []string, settings *option.Settings) (report.Report, error) {
	result := app.RunSweep(executor, app.LoadWithTest(executor, paths[0], settings), settings.SweepOptions())
	result = app.PermuteSweep(executor, result, settings.Permutations)
	if err := executor.Err(); err != nil {
		return report.Report{}, err
	}
	return report.NewSweep(result), settings.Vote.Validate(result.Task)
}
