package split

import (
	"context"
	"slices"

	"elbow/analysis/diagnostic"
)

// tryOfficialSplit applies the official split, and reports whether there is a usable one.
func (s *splitter) tryOfficialSplit(ctx context.Context) (bool, error) {
	test := s.set.Test
	if test == nil {
		return false, nil
	}
	if s.options.CV != 0 || s.options.TestSize != 0 {
		option := diagnostic.TestSize
		if s.options.CV != 0 {
			option = diagnostic.CV
		}
		return false, s.rejectTestPart(diagnostic.ForOption(option, "divides the training part"))
	}
	labeledRows := listLabeledRows(test)
	if len(labeledRows) == 0 {
		return false, s.rejectTestPart(diagnostic.New("no test row has a value for the label %q", s.set.Labels.Name))
	}
	scoredRows := s.limitRows(ctx, test, labeledRows, s.options.TestRows, "test rows")
	groups, err := s.computeGrouping(ctx, s.set, test)
	if err != nil {
		return false, err
	}
	trainIDs, testIDs := groups.ids[:s.set.Len()], groups.ids[s.set.Len():]
	isScoredGroup := make([]bool, slices.Max(groups.ids)+1)
	for _, row := range scoredRows {
		isScoredGroup[testIDs[row]] = true
	}
	trainRows := groups.removePurged(s.Train)
	candidateCount := len(trainRows)
	trainRows = slices.DeleteFunc(trainRows, func(row int32) bool { return isScoredGroup[trainIDs[row]] })

	relation := "repeat a test row"
	if s.hasGroupColumn {
		relation = "share their " + s.GroupName + " with the test part"
	}
	if len(trainRows) == 0 || 2*len(trainRows) < candidateCount {
		return false, s.rejectTestPart(diagnostic.New("most training rows %s", relation).WithFix(diagnostic.Group, "none", "keeps the official split"))
	}
	s.Diagnostics.Add(groups.diagnostics...)
	if excludedCount := candidateCount - len(trainRows); excludedCount > 0 {
		s.Diagnostics.Add(diagnostic.New("%d training rows that %s are excluded", excludedCount, relation).WithFix(diagnostic.Group, "none", "keeps them"))
	}
	s.Kind = Official
	s.TestSet = test
	s.Test = scoredRows
	s.GroupIDs, s.TestGroupIDs = trainIDs, testIDs
	s.Train = s.limitRows(ctx, s.set, trainRows, s.options.TrainRows, "training rows")
	s.UnlabeledCount += test.Len() - len(labeledRows)
	return true, nil
}

// rejectTestPart reports why the test part is unusable: as an error if it is required, and
// otherwise as a diagnostic.
func (s *splitter) rejectTestPart(reason diagnostic.Diagnostic) error {
	if s.options.IsTestRequired {
		reason.Fixes = slices.Insert(reason.Fixes, 0, diagnostic.Fix{Option: diagnostic.Test, Effect: "cannot be scored"})
		return reason
	}
	reason.Message += ", so the test part is not used"
	s.Diagnostics.Add(reason)
	return nil
}
