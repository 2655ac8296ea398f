package split

import "elbow/analysis/diagnostic"

// CVLeaveOneOut is the Options.CV that gives each row, or each group, its own fold.
const CVLeaveOneOut = -1

// The defaults that the zero Options selects.
const (
	minHoldoutRows  = 200
	defaultTestSize = 0.25
	defaultTestRows = 20_000
)

// Options selects a split. The zero value selects the official split if there is one, otherwise
// leave-one-out below 200 labeled rows, and otherwise a stratified 75/25 holdout of which at
// most 20,000 test rows are scored.
type Options struct {
	Seed uint64
	// TestSize is the fraction of rows to hold out, and CV is a fold count or CVLeaveOneOut.
	// Either one divides the training part and leaves an official test part unused.
	TestSize float64
	CV       int
	// TrainRows and TestRows limit each side to a stratified sample of that size, or with
	// NoShuffle to its first rows. Zero means no limit.
	TrainRows, TestRows int
	NoShuffle           bool
	// IsContinuous stratifies on ranges of the label instead of on each value.
	IsContinuous bool
	// AllowCopies treats rows as independent even if they repeat more than chance explains.
	AllowCopies bool
	// IsTestRequired makes an unusable official test part an error. By default the training
	// part is divided instead.
	IsTestRequired bool
}

func (o Options) validate() error {
	isTestSizeValid := o.TestSize >= 0 && o.TestSize < 1 // false for NaN
	switch {
	case !isTestSizeValid:
		return diagnostic.ForOption(diagnostic.TestSize, "must be between 0 and 1, not %v", o.TestSize)
	case o.CV == 1 || o.CV < CVLeaveOneOut:
		return diagnostic.ForOption(diagnostic.CV, "must be loo or at least 2, not %d", o.CV)
	case o.CV != 0 && o.TestSize != 0:
		return diagnostic.ForOption(diagnostic.CV, "selects cross-validation").
			WithFix(diagnostic.TestSize, "", "selects a holdout, so give only one of them")
	case o.NoShuffle && o.TrainRows == 0 && o.TestRows == 0:
		return diagnostic.ForOption(diagnostic.NoShuffle, "selects the first rows of a limited side, but neither side has a limit").
			WithFix(diagnostic.TrainRows, "N", "").WithFix(diagnostic.TestRows, "N", "")
	case o.TrainRows < 0:
		return diagnostic.ForOption(diagnostic.TrainRows, "must not be negative, but is %d", o.TrainRows)
	case o.TestRows < 0:
		return diagnostic.ForOption(diagnostic.TestRows, "must not be negative, but is %d", o.TestRows)
	}
	return nil
}
