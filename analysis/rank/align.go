package rank

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
)

const sameRowsHint = "candidates must have the same rows in the same order"

// alignInputs checks that inputs describe the same rows, and returns copies of them that share
// their labels and groups.
func alignInputs(inputs []Input, diagnostics *diagnostic.List) ([]Input, error) {
	aligned, err := alignParts(inputs, "")
	if err != nil {
		return nil, err
	}
	var testParts []Input
	for i, input := range inputs {
		if input.Data.Test != nil {
			testParts = append(testParts, Input{Name: input.Name, Data: input.Data.Test})
		}
		aligned[i].Data.Test = nil
	}
	switch {
	case len(testParts) == 0:
		return aligned, nil
	case len(testParts) < len(inputs):
		diagnostics.Addf("the test part of %s is not used, because not every candidate has one", testParts[0].Name)
		return aligned, nil
	}
	if testParts, err = alignParts(testParts, "the test part of "); err != nil {
		return nil, err
	}
	for i, part := range testParts {
		train := aligned[i].Data
		train.Test = part.Data
		// The two parts may have received their labels from different candidates.
		if train.Labels != nil && train.Test.Labels != nil && !slices.Equal(train.Labels.Classes, train.Test.Labels.Classes) {
			unified := dataset.UnifyClasses(train.Labels, train.Test.Labels)
			train.Labels, train.Test.Labels = unified[0], unified[1]
		}
	}
	return aligned, nil
}

// alignParts is alignInputs without the test parts. prefix precedes each name in an error.
func alignParts(inputs []Input, prefix string) ([]Input, error) {
	var labeled, grouped, named *Input
	for _, input := range inputs {
		input.Name = prefix + input.Name
		if err := checkRowNumbers(Input{Name: prefix + inputs[0].Name, Data: inputs[0].Data}, input); err != nil {
			return nil, err
		}
		err := cmp.Or(
			checkAgainstFirst(&named, input, listRowNames(input.Data) != nil, checkRowNames),
			checkAgainstFirst(&labeled, input, input.Data.Labels != nil, newLabelCheck("label", func(d *dataset.Dataset) *dataset.Labels { return d.Labels })),
			checkAgainstFirst(&grouped, input, input.Data.Groups != nil, newLabelCheck("group", func(d *dataset.Dataset) *dataset.Labels { return d.Groups })),
		)
		if err != nil {
			return nil, err
		}
	}
	aligned := slices.Clone(inputs)
	for i := range aligned {
		data := *aligned[i].Data
		if labeled != nil {
			data.Labels = labeled.Data.Labels
		}
		if grouped != nil {
			data.Groups = grouped.Data.Groups
		}
		aligned[i].Data = &data
	}
	return aligned, nil
}

// checkAgainstFirst does nothing unless hasProperty is set. It then stores input in first if that
// is nil, and otherwise checks the two.
func checkAgainstFirst(first **Input, input Input, hasProperty bool, check func(a, b Input) error) error {
	switch {
	case !hasProperty:
	case *first == nil:
		*first = &input
	default:
		return check(**first, input)
	}
	return nil
}

func checkRowNumbers(a, b Input) error {
	if a.Data.Len() != b.Data.Len() {
		return fmt.Errorf("%s has %d rows, but %s has %d: %s", a.Name, a.Data.Len(), b.Name, b.Data.Len(), sameRowsHint)
	}
	// A table with a row for each time step has other row numbers than an array of its series.
	if a.Data.SourceRows == nil || b.Data.SourceRows == nil || a.Data.Recording != nil || b.Data.Recording != nil {
		return nil
	}
	for i := range a.Data.Len() {
		if rowA, rowB := a.Data.SourceRow(i), b.Data.SourceRow(i); rowA != rowB {
			return fmt.Errorf("only one of %s and %s keeps row %d of its file: %s", a.Name, b.Name, min(rowA, rowB), sameRowsHint)
		}
	}
	return nil
}

// listRowNames returns the id or the graph name of each row, or nil.
func listRowNames(data *dataset.Dataset) []string {
	if data.RowNames != nil {
		return data.RowNames
	}
	var names []string
	for _, graph := range data.Graphs {
		names = append(names, graph.Name)
	}
	return names
}

// checkRowNames accepts names of different kinds, such as ids in one file and paths in the other,
// or row numbers from 0 and from 1.
func checkRowNames(a, b Input) error {
	namesA, namesB := listRowNames(a.Data), listRowNames(b.Data)
	isInA := make(map[string]bool, len(namesA))
	for _, name := range namesA {
		isInA[name] = true
	}
	if !slices.ContainsFunc(namesB, func(name string) bool { return isInA[name] }) || areRowNumbers(namesA) && areRowNumbers(namesB) {
		return nil
	}
	for i, name := range namesA {
		if name != namesB[i] {
			return fmt.Errorf("row %d is named %q in %s, but %q in %s: %s", a.Data.SourceRow(i), name, a.Name, namesB[i], b.Name, sameRowsHint)
		}
	}
	return nil
}

// areRowNumbers reports whether names count the rows from 0 or from 1.
func areRowNumbers(names []string) bool {
	firstNumber := 0
	if names[0] == "1" {
		firstNumber = 1
	}
	for i, name := range names {
		if name != strconv.Itoa(firstNumber+i) {
			return false
		}
	}
	return true
}

// newLabelCheck returns a check that the labels or groups of two inputs agree.
func newLabelCheck(role string, getLabels func(*dataset.Dataset) *dataset.Labels) func(a, b Input) error {
	return func(a, b Input) error {
		labelsA, labelsB := getLabels(a.Data), getLabels(b.Data)
		row := findLabelConflict(labelsA, labelsB)
		if row < 0 {
			return nil
		}
		return fmt.Errorf("the %s of row %d is %q in %s, but %q in %s: %s",
			role, a.Data.SourceRow(row), labelsA.Text(row), a.Name, labelsB.Text(row), b.Name, sameRowsHint)
	}
}

// findLabelConflict returns the first row whose two labels disagree, or -1. If a and b spell their
// classes differently, such as by name and by code, they need only correspond one to one.
func findLabelConflict(a, b *dataset.Labels) int {
	const unmatched = dataset.Unlabeled
	unified := dataset.UnifyClasses(a, b)
	classCount := len(unified[0].Classes)
	hasSameClasses := classCount == len(a.Classes) && classCount == len(b.Classes)
	aToB, bToA := slices.Repeat([]int32{unmatched}, classCount), slices.Repeat([]int32{unmatched}, classCount)
	for row, classA := range unified[0].ClassIndices {
		classB := unified[1].ClassIndices[row]
		if classA == dataset.Unlabeled || classB == dataset.Unlabeled || areEqualInFloat32(unified[0], classA, classB) {
			continue
		}
		if aToB[classA] == unmatched && bToA[classB] == unmatched {
			aToB[classA], bToA[classB] = classB, classA
		}
		if aToB[classA] != classB || (hasSameClasses || a.IsContinuous()) && classA != classB {
			return row
		}
	}
	return -1
}

// areEqualInFloat32 reports whether two distinct classes of labels are one fractional number in two precisions.
func areEqualInFloat32(labels *dataset.Labels, classA, classB int32) bool {
	return classA != classB && labels.Values != nil && labels.Values[classA] != math.Trunc(labels.Values[classA]) &&
		float32(labels.Values[classA]) == float32(labels.Values[classB])
}
