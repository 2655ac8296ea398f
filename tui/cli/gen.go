package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"elbow/analysis/synth"
	"elbow/loaders"
	"elbow/tui/export"
)

func (p *program) newGenCommand() *cobra.Command {
	options, file := synth.DefaultSineConst(), export.File{}
	command := &cobra.Command{
		Use: "gen sine-const --out FILE.npz", Short: "Generate the sine-versus-constant series of TSGM's tutorial",
		Example:   "  elbow gen sine-const --rows 200 --seed 1 --out real.npz",
		ValidArgs: []string{"sine-const"}, Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: p.newRunFunc(func(context.Context, []string) error { return runGen(options, file) }),
	}
	flags := command.Flags()
	flags.StringVar(&file.Path, "out", "", "the .npz `FILE` to write, with arrays X and y")
	flags.BoolVar(&file.Overwrite, "force", false, "overwrite the file if it exists")
	flags.IntVar(&options.Rows, "rows", options.Rows, "how many series")
	flags.IntVar(&options.Steps, "steps", options.Steps, "the length of each")
	flags.IntVar(&options.Features, "features", options.Features, "the values at each step")
	flags.Float64Var(&options.MaxValue, "max-value", options.MaxValue, "the largest amplitude of a sine")
	flags.Float64Var(&options.Const, "const", options.Const, "the largest level of a constant")
	flags.Float64Var(&options.Offset, "offset", 0, "add this to every value; with the seed of the real data, the result is a near copy")
	flags.Uint64Var(&options.Seed, "seed", 0, "the seed of the draw")
	return command
}

func runGen(options synth.SineConstOptions, file export.File) error {
	if file.Path == "" {
		return usageError{errors.New("--out must name the .npz file to write")}
	}
	if _, err := export.DetectFormat(file.Path, export.NPZ); err != nil {
		return usageError{err}
	}
	if err := file.Check(); err != nil {
		return err
	}
	generated, err := synth.GenerateSineConst(options)
	if err != nil {
		return usageError{err}
	}
	return file.Save(func(w io.Writer) error { return loaders.WriteNPZ(w, generated) })
}
