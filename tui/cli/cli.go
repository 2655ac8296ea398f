// Package cli is the command line. It parses flags into settings, and runs the explorer or
// prints the report of one analysis.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"elbow/analysis/work"
	"elbow/loaders"
	"elbow/tui"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/option"
	"elbow/tui/theme"
)

// The exit statuses.
const (
	statusFailed      = 1
	statusUsage       = 2
	statusVerdict     = 3
	statusInterrupted = 130
)

// usageError is an invalid command line that is detected after parsing.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// program is the state of one call to Run.
type program struct {
	settings       option.Settings
	stdout, stderr io.Writer
	// command is the analysis command that runs, or 0.
	command option.Command
	// isParsed reports that cobra accepted the command line.
	isParsed bool
}

// Run executes the command line args and returns its exit status.
func Run(ctx context.Context, version string, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	p := &program{stdout: stdout, stderr: stderr}
	p.settings.Read.Streams = loaders.NewStreams(stdin)
	root := p.newRootCommand(version)
	root.SetArgs(append([]string{}, args...)) // cobra replaces nil with os.Args
	root.SetOut(stdout)
	root.SetErr(stderr)

	command := root
	err := work.RecoverPanic(func() (err error) {
		command, err = root.ExecuteContextC(work.WithMemoryCheck(ctx, loaders.CheckMemory))
		return err
	})
	_, isUsageError := errors.AsType[usageError](err)
	_, isVerdictError := errors.AsType[verdictError](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil || errors.Is(err, tui.ErrInterrupted):
		return statusInterrupted
	case isUsageError || !p.isParsed:
		p.printToStderr(option.FormatError(err) + " (see " + command.CommandPath() + " --help)")
		return statusUsage
	case isVerdictError:
		p.printToStderr(err.Error())
		return statusVerdict
	case errors.Is(err, export.ErrExists):
		p.printToStderr(option.FormatError(err) + "; --force overwrites it")
	default:
		p.printToStderr(option.FormatError(err))
	}
	if panicErr, isPanic := errors.AsType[*work.PanicError](err); isPanic {
		_, _ = stderr.Write(panicErr.Stack)
	}
	return statusFailed
}

func (p *program) detectTheme(output io.Writer) *theme.Theme {
	return theme.New(theme.Detect(output, p.settings.Theme, p.settings.ASCII))
}

// printToStderr writes message as one line, with control characters escaped. A write error is
// ignored, because it cannot be reported.
func (p *program) printToStderr(message string) {
	_, _ = fmt.Fprintln(p.stderr, chart.FormatLine(p.detectTheme(p.stderr), chart.Text{chart.Plain("elbow: " + message)}))
}

// newRunFunc adapts run to cobra.Command.RunE.
func (p *program) newRunFunc(run func(ctx context.Context, paths []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, paths []string) error {
		p.isParsed = true
		if p.settings.Threads > 0 {
			runtime.GOMAXPROCS(p.settings.Threads) // also limits the garbage collector and libraries
		}
		return run(command.Context(), paths)
	}
}

func (p *program) newRootCommand(version string) *cobra.Command {
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, info.Main.Version)
	}
	root := &cobra.Command{
		Use:   "elbow [PATH...]",
		Short: "Scree plots, KNN tuning and metrics for synthetic data, in the terminal",
		Long: `elbow answers three questions about a data set: how many dimensions it has,
which k is best for nearest neighbours, and whether synthetic data is any good.

Without a command it opens the explorer, which takes the commands' flags as its
opening state. PATH is a file, a directory that holds one data set, - for
standard input, or demo:digits, demo:wine, demo:brains, demo:sine-const or
demo:checkpoints.`,
		Example: `  elbow                        # browse the data in this directory, and demos
  elbow data.csv --label kind  # open a file in the explorer
  elbow knn demo:digits        # print the accuracy for every k`,
		Version: cmp.Or(version, "(devel)"), Args: cobra.ArbitraryArgs, SilenceErrors: true, SilenceUsage: true,
		RunE: p.newRunFunc(p.runExplorer),
	}
	registerFlags(root, option.Explorer, &p.settings)
	for _, analysis := range listAnalysisCommands() {
		root.AddCommand(p.newAnalysisCommand(analysis))
	}
	root.AddCommand(p.newGenCommand())
	return root
}

func (p *program) newAnalysisCommand(analysis analysisCommand) *cobra.Command {
	command := &cobra.Command{
		Use: analysis.id.Name() + " " + analysis.operands, Short: analysis.summary, Args: analysis.validate,
		Example: "  " + strings.Join(analysis.examples, "\n  "),
		RunE: p.newRunFunc(func(ctx context.Context, paths []string) error {
			p.command = analysis.id
			if analysis.id == option.Predict {
				return p.runPredict(ctx, paths)
			}
			return p.runAnalysis(ctx, paths, analysis.run)
		}),
	}
	registerFlags(command, analysis.id, &p.settings)
	return command
}

// runExplorer runs elbow info on each path if standard output is not a capable terminal.
func (p *program) runExplorer(ctx context.Context, paths []string) error {
	_, isTerminal := getTerminalWidth(p.stdout)
	if isTerminal && !p.settings.JSON && !isDumbTerminal() {
		return tui.Run(ctx, paths, p.settings, p.detectTheme(p.stdout).Terminal)
	}
	if len(paths) == 0 {
		return usageError{errors.New("the explorer needs a terminal; give a PATH or a command")}
	}
	for _, path := range paths {
		if err := p.runAnalysis(ctx, []string{path}, runInfo); err != nil {
			return err
		}
	}
	return nil
}
