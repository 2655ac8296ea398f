package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"elbow/analysis/work"
	"elbow/loaders"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/report"
)

// runPredict is runAnalysis for a result that is written while it is computed. Without a terminal
// and without an output flag, standard output gets the CSV and standard error the headline.
func (p *program) runPredict(ctx context.Context, paths []string) error {
	files, err := p.checkOutputFiles(paths)
	if err != nil {
		return err
	}
	progressCtx, eraseProgressBar := p.withProgressBar(ctx)
	executor := app.NewBlockingExecutor(progressCtx)
	predictions, err := p.preparePredictions(progressCtx, executor, paths)
	eraseProgressBar()
	if err != nil {
		return err
	}
	for _, note := range report.FormatDatasetNotes(executor.Datasets()) {
		p.printToStderr(note)
	}

	var sinks report.PredictionSinks
	_, isTerminal := getTerminalWidth(p.stdout)
	printsCSV := !isTerminal && !p.settings.JSON && len(files) == 0
	switch {
	case p.settings.JSON:
		sinks.JSON = []io.Writer{p.stdout}
	case printsCSV:
		sinks.CSV = []io.Writer{p.stdout}
	}
	if isTerminal && p.settings.JSON {
		progressCtx, eraseProgressBar = ctx, func() {} // the bar would overwrite the output
	}
	summary, err := p.streamPredictions(work.WithProgressRange(progressCtx, "predicting", 0, 1), executor, predictions, sinks, files)
	eraseProgressBar()
	if err != nil || p.settings.JSON {
		return err
	}
	result, decisionLine := predictions.NewReport(summary), report.DecisionLine(executor.Datasets())
	if printsCSV {
		// The notes above already have the decisions.
		_, err := io.WriteString(p.stderr, chart.Print(p.detectTheme(p.stderr), predictions.Headline(summary), defaultWidth))
		return err
	}
	if len(files) == 0 {
		result.Text = append(result.Text, chart.Text{}, chart.Text{chart.Muted("--out FILE.csv saves every prediction.")})
	}
	if decisionLine != nil {
		result.Text = append(result.Text, chart.Text{}, decisionLine)
	}
	return p.printReport(result)
}

// preparePredictions finds the rows to label, checks their first batch, and then tunes and fits the model.
func (p *program) preparePredictions(ctx context.Context, executor *app.Executor, paths []string) (report.Predictions, error) {
	if len(paths) > 1 && paths[0] == loaders.Stdin && paths[1] == loaders.Stdin {
		return report.Predictions{}, usageError{errors.New("only one of TRAIN and NEW can be standard input")}
	}
	input := app.LoadWithTest(executor, paths[0], &p.settings)
	if err := executor.Err(); err != nil {
		return report.Predictions{}, err
	}
	source := app.FindUnlabeledRows(input)
	if len(paths) > 1 {
		source = app.NewFileSource(input, paths[1], p.settings.LoadOptions())
	}
	if source == nil {
		return report.Predictions{}, usageError{fmt.Errorf("%s: every row has a label; give the file to predict as NEW", paths[0])}
	}
	// Without a label, tuning fails at once and says why.
	if input.Labels != nil {
		if err := source.CheckFirstBatch(ctx); err != nil {
			return report.Predictions{}, err
		}
	}
	tuning, err := tuneInput(executor, input, &p.settings)
	if err != nil {
		return report.Predictions{}, err
	}
	return report.Predictions{Model: app.FitModel(executor, tuning), Source: source}, executor.Err()
}

// streamPredictions writes to sinks and to the file of --out, which is the only element of files if it is given.
func (p *program) streamPredictions(
	ctx context.Context, executor *app.Executor, predictions report.Predictions, sinks report.PredictionSinks, files []outputFile,
) (summary *app.PredictionSummary, err error) {
	writeSinks := func() error {
		return executor.ReadSamples(func() (err error) {
			summary, err = predictions.Write(ctx, sinks)
			return err
		})
	}
	if len(files) == 0 {
		err = writeSinks()
		return summary, err
	}
	file := files[0]
	file.Inputs = append(file.Inputs, p.settings.Read.Streams.Files()...)
	// streamErr is kept apart, because Save attributes every error to the output file.
	var streamErr error
	saveErr := file.Save(func(w io.Writer) error {
		isStreamed := sinks.Add(w, file.format)
		if streamErr = writeSinks(); streamErr != nil || isStreamed {
			return streamErr
		}
		return predictions.DistributionContent(summary).Write(w, file.format)
	})
	return summary, cmp.Or(streamErr, saveErr)
}
