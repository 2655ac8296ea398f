// Package split divides labeled samples into training and test rows or folds, keeping groups together.
package split

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/work"
)

// Kind is the method that separates scored rows from training rows.
type Kind string

// The kinds of split.
const (
	Official    Kind = "official"
	Stratified  Kind = "stratified"
	KFold       Kind = "folds"
	LeaveOneOut Kind = "leave-one-out"
)

// Split lists the labeled rows that train and those that are scored. No group is on both sides.
type Split struct {
	Kind Kind
	// Train lists rows of the data set, ascending. Under cross-validation it has every fold.
	Train []int32
	// Test lists rows of TestSet in a seeded random order. TestSet is the data set itself
	// unless Kind is Official.
	Test    []int32
	TestSet *dataset.Dataset

	// FoldIndices has the fold of each row, below FoldCount. It is nil without cross-validation.
	FoldIndices []int32
	FoldCount   int

	// GroupIDs and TestGroupIDs have the group of each row of the data set and of TestSet.
	// Groups come from the group column, blocks of overlapping windows and copied rows. Any
	// other row has a unique ID. A row that is in neither Train nor Test may have Purged.
	GroupIDs, TestGroupIDs []int32
	// GroupName is the name of the group column, or is empty.
	GroupName string
	// UnlabeledCount is the number of rows that are excluded because they have no label.
	UnlabeledCount int
	Diagnostics    diagnostic.List
}

// New splits set, which must have labels.
func New(ctx context.Context, set *dataset.Dataset, options Options) (*Split, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	s := &splitter{set: set, options: options, TestSet: set, Train: listLabeledRows(set)}
	s.UnlabeledCount = set.Len() - len(s.Train)
	if len(s.Train) == 0 {
		return nil, diagnostic.New("no training row has a value for the label %q", set.Labels.Name).
			WithFix(diagnostic.Label, "", "selects another column")
	}
	s.selectGroupColumn()
	isOfficial, err := s.tryOfficialSplit(ctx)
	if err != nil {
		return nil, err
	}
	if !isOfficial {
		if err := s.divideTrainingPart(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.shuffle(ctx, s.Test, "scoring order"); err != nil {
		return nil, err
	}
	return &s.Split, nil
}

// splitter builds a Split.
type splitter struct {
	Split
	set     *dataset.Dataset
	options Options
	// hasGroupColumn reports that set.Groups is in use.
	hasGroupColumn bool
}

// divideTrainingPart splits s.Train into a holdout or into folds.
func (s *splitter) divideTrainingPart(ctx context.Context) error {
	groups, err := s.computeGrouping(ctx, s.set)
	if err != nil {
		return err
	}
	s.GroupIDs, s.TestGroupIDs = groups.ids, groups.ids
	s.Train = groups.removePurged(s.Train)
	s.Diagnostics.Add(groups.diagnostics...)
	cv := s.options.CV
	if cv == 0 && s.options.TestSize == 0 && len(s.Train) < minHoldoutRows {
		cv = CVLeaveOneOut
	}
	if cv != 0 {
		s.Train = s.limitRows(ctx, s.set, s.Train, s.options.TrainRows, "training rows")
	}
	order, err := s.stratifyGroups(ctx, s.set, s.Train, s.GroupIDs, "split")
	switch {
	case err != nil:
		return err
	case len(s.Train) < 2:
		return diagnostic.New("one labeled row cannot be split").WithFix(diagnostic.Test, "", "supplies a test set")
	case len(order.groups) < 2 && !s.hasGroupColumn:
		return diagnostic.New("the recording is too short to hold out windows that overlap no training window").
			WithFix(diagnostic.Steps, "", "sets a shorter window")
	case len(order.groups) < 2:
		return diagnostic.New("all rows have the same %s, so none can be held out", s.GroupName).
			WithFix(diagnostic.Group, "COLUMN", "").WithFix(diagnostic.Group, "none", "")
	case cv == 0:
		return s.assignHoldout(ctx, order)
	default:
		return s.assignFolds(ctx, order, cv)
	}
}

func (s *splitter) assignHoldout(ctx context.Context, order groupOrder) error {
	testSize, maxTestRows := s.options.TestSize, s.options.TestRows
	if testSize == 0 {
		testSize = defaultTestSize
		if maxTestRows == 0 {
			maxTestRows = defaultTestRows
		}
	}
	// The tolerance keeps a product such as 0.07 × 100 from rounding up to an extra row.
	const tolerance = 1e-9
	testCount := int(math.Ceil(testSize*float64(len(s.Train)) - tolerance))
	test, train, err := order.sampleSystematically(ctx, s.Train, testCount)
	if err != nil {
		return err
	}
	s.Kind = Stratified
	s.Train = s.limitRows(ctx, s.set, train, s.options.TrainRows, "training rows")
	s.Test = s.limitRows(ctx, s.set, test, maxTestRows, "test rows")
	if len(s.Test) < len(test) && s.options.TestRows == 0 {
		s.Diagnostics.Add(diagnostic.New("%d of the %d held-out rows are scored", len(s.Test), len(test)).
			WithFix(diagnostic.TestRows, "", "changes that"))
	}
	return nil
}

// assignFolds distributes the groups round-robin over foldCount folds, which may be CVLeaveOneOut.
func (s *splitter) assignFolds(ctx context.Context, order groupOrder, foldCount int) error {
	groupCount := len(order.groups)
	if foldCount > groupCount {
		return diagnostic.ForOption(diagnostic.CV, "must be loo or at most %d, the number of rows or groups, not %d", groupCount, foldCount)
	}
	s.Kind, s.FoldCount = KFold, foldCount
	if foldCount == CVLeaveOneOut || foldCount == groupCount {
		s.Kind, s.FoldCount = LeaveOneOut, groupCount
		// After the shuffle every prefix of the folds is a random sample, and not one class.
		if err := s.shuffle(ctx, order.groups, "fold order"); err != nil {
			return err
		}
	}
	s.Test = s.limitRows(ctx, s.set, slices.Clone(s.Train), s.options.TestRows, "test rows")
	s.FoldIndices = make([]int32, s.set.Len())
	return work.SerialFor(ctx, groupCount, func(i int) {
		for _, row := range order.getRows(order.groups[i]) {
			s.FoldIndices[row] = int32(i % s.FoldCount)
		}
	})
}

// limitRows returns maxCount of the ascending rows, or all of them if maxCount is 0. It also
// returns all of them once ctx is canceled, which New then reports. stream names the random stream.
func (s *splitter) limitRows(ctx context.Context, set *dataset.Dataset, rows []int32, maxCount int, stream string) []int32 {
	if maxCount == 0 || maxCount >= len(rows) {
		return rows
	}
	if s.options.NoShuffle {
		return rows[:maxCount]
	}
	order, err := s.stratifyGroups(ctx, set, rows, dataset.IndexRange(0, set.Len()), stream)
	if err != nil {
		return rows
	}
	sample, _, err := order.sampleSystematically(ctx, rows, maxCount)
	if err != nil {
		return rows
	}
	return sample
}

func (s *splitter) shuffle(ctx context.Context, values []int32, stream string) error {
	return work.Shuffle(ctx, work.NewRandom(s.options.Seed, stream), values)
}

func listLabeledRows(set *dataset.Dataset) []int32 {
	if set.Labels == nil {
		return nil
	}
	rows := make([]int32, 0, set.Len())
	for row, class := range set.Labels.ClassIndices {
		if class != dataset.Unlabeled {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
