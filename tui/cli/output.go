package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/charmbracelet/x/term"

	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/option"
	"elbow/tui/report"
)

// The width of a printed report: the default without a terminal, and the limits with one.
const (
	defaultWidth                   = 80
	minReportWidth, maxReportWidth = 60, 140
)

func getTerminalWidth(output io.Writer) (width int, isTerminal bool) {
	file, isFile := output.(*os.File)
	if !isFile || !term.IsTerminal(file.Fd()) {
		return defaultWidth, false
	}
	width, _, _ = term.GetSize(file.Fd()) // 0 if the size is unknown
	return cmp.Or(width, defaultWidth), true
}

func isDumbTerminal() bool { return os.Getenv("TERM") == "dumb" }

// outputFile is a file that a flag requests.
type outputFile struct {
	export.File
	format export.Format
	// isAttachment selects Report.Attachment instead of Report.Content.
	isAttachment bool
}

// checkOutputFiles returns the requested files, or the error that saving one would give.
func (p *program) checkOutputFiles(inputPaths []string) ([]outputFile, error) {
	outFormats := export.ViewFormats()
	if p.command == option.Compare {
		outFormats = append(outFormats, export.HTML)
	}
	projectionFormats := []export.Format{export.NPY, export.CSV}
	if p.command == option.Recall {
		outFormats, projectionFormats = append(outFormats, export.NPZ), []export.Format{export.NPZ}
	}
	var files []outputFile
	for _, requested := range []struct {
		path         string
		formats      []export.Format
		isAttachment bool
	}{
		{p.settings.Out, outFormats, false},
		{p.settings.Projection, projectionFormats, true},
		{p.settings.Moments, []export.Format{export.NPZ}, true},
		{p.settings.Predictions, []export.Format{export.CSV}, true},
	} {
		if requested.path == "" {
			continue
		}
		format, err := export.DetectFormat(requested.path, requested.formats...)
		if err != nil {
			return nil, usageError{err}
		}
		if slices.ContainsFunc(files, func(other outputFile) bool { return filepath.Clean(other.Path) == filepath.Clean(requested.path) }) {
			return nil, usageError{fmt.Errorf("%s: give each output a name of its own", requested.path)}
		}
		file := export.File{Path: requested.path, Overwrite: p.settings.Force, Inputs: slices.Concat(inputPaths, p.settings.InputPaths())}
		if err := file.Check(); err != nil {
			return nil, err
		}
		files = append(files, outputFile{File: file, format: format, isAttachment: requested.isAttachment || format == export.HTML || format == export.NPZ})
	}
	return files, nil
}

// runAnalysis checks the output files, calls run with a progress bar, and prints and saves the report.
func (p *program) runAnalysis(ctx context.Context, paths []string, run reportFunc) error {
	files, err := p.checkOutputFiles(paths)
	if err != nil {
		return err
	}
	progressCtx, eraseProgressBar := p.withProgressBar(ctx)
	executor := app.NewBlockingExecutor(progressCtx)
	result, err := run(executor, paths, &p.settings)
	eraseProgressBar()
	if err := cmp.Or(executor.CheckMappings(), err); err != nil {
		return err
	}
	for _, note := range report.FormatDatasetNotes(executor.Datasets()) {
		p.printToStderr(note)
	}
	if line := report.DecisionLine(executor.Datasets()); line != nil {
		result.Text = append(result.Text, chart.Text{}, line)
	}
	if err := p.printReport(result); err != nil {
		return err
	}
	for _, file := range files {
		file.Inputs = append(file.Inputs, p.settings.Read.Streams.Files()...)
		if err := file.saveReport(ctx, executor, result); err != nil {
			return err
		}
	}
	return result.Failure
}

func (f outputFile) saveReport(ctx context.Context, executor *app.Executor, result report.Report) error {
	return f.Save(func(w io.Writer) error {
		if f.format == export.NPZ && result.WriteMoments != nil {
			return result.WriteMoments(w)
		}
		if f.isAttachment {
			return executor.ReadSamples(func() error { return result.Attachment.Write(ctx, w) })
		}
		return result.Content.Write(w, f.format)
	})
}

func (p *program) printReport(result report.Report) error {
	if p.settings.JSON {
		return result.Content.Write(p.stdout, export.JSON)
	}
	width, _ := getTerminalWidth(p.stdout)
	_, err := io.WriteString(p.stdout, chart.Print(p.detectTheme(p.stdout), result.Text, max(minReportWidth, min(width, maxReportWidth))))
	return err
}
