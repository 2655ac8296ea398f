package infer

import (
	"math"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
)

// findLabelDuplicates ignores the columns with the same partition as the label, which leak it.
func findLabelDuplicates(t *Table) []dataset.Decision {
	const minRows = 10
	label := t.Label
	if label == nil || t.opt.KeepsIDs() {
		return nil
	}
	duplicates := t.listUnassigned(func(c *Column) bool {
		if label.HasFractions {
			return c.Min == label.Min && c.Max == label.Max && hasSamePartition(c, label)
		}
		isDiscrete := c.Type == dataset.TypeCategorical || c.Type == dataset.TypeBoolean || c.isInteger() && !c.isNumberedSibling
		return isDiscrete && (t.RowCount() >= minRows || isLabelName(c.Name)) && hasSamePartition(c, label)
	})
	if len(duplicates) == 0 || len(duplicates) == len(t.listUnassigned(nil)) || !label.HasFractions && 2*label.countDistinct(math.MaxInt) > t.RowCount() {
		return nil
	}
	return markSignificant(decideAll(duplicates, dataset.RoleIgnored, "it duplicates the label"))
}

// findLabelIndicators ignores the one-hot columns of the label: label_cat or cat beside label,
// and kind_cat when the label is kind_dog.
func findLabelIndicators(t *Table) []dataset.Decision {
	label := t.Label
	if label == nil || t.opt.KeepsIDs() {
		return nil
	}
	prefix := label.Name + "_"
	if stem, _, _ := strings.CutLast(label.Name, "_"); stem != "" && stem != label.Name && label.isIndicator() && !isOneOf(stem, "is", "has") {
		prefix = stem + "_"
	}
	isClass := map[string]bool{}
	if label.Type == dataset.TypeCategorical {
		for _, class := range label.Dictionary {
			isClass[class] = true
		}
	}
	block := append(t.findCompleteEncoding(), t.findOneHotBlock(label)...)
	indicators := t.listUnassigned(func(c *Column) bool {
		suffix := c.Name[strings.IndexByte(c.Name, '_')+1:]
		return slices.Contains(block, c) || c.isIndicator() && (label.Name != "" && strings.HasPrefix(c.Name, prefix) || isClass[c.Name] || isClass[suffix]) && t.indicatesOneClass(c)
	})
	return markSignificant(decideAll(indicators, dataset.RoleIgnored, "a one-hot column of the label"))
}

// findCompleteEncoding returns the columns that are 1 in exactly the rows of one class, if every
// class has one, whatever their names.
func (t *Table) findCompleteEncoding() (columns []*Column) {
	const maxClasses = 100
	classCount, hasIndicator := t.Label.countDistinct(maxClasses+1), map[frame.Cell]bool{}
	for _, c := range t.listUnassigned(func(c *Column) bool { return classCount > 2 && classCount <= maxClasses && c.isIndicator() }) {
		firstRow := 0
		for c.Number(firstRow) != 1 {
			firstRow++
		}
		class, row := t.Label.Category(firstRow), 0
		for row < t.RowCount() && (!t.Label.isPresent(row) || (c.Number(row) == 1) == (t.Label.Category(row) == class)) {
			row++
		}
		if row == t.RowCount() && class != frame.MissingCell {
			columns, hasIndicator[class] = append(columns, c), true
		}
	}
	if len(hasIndicator) < classCount {
		return nil
	}
	return columns
}

// findOneHotBlock returns the adjacent indicator columns, c among them, of which exactly one is 1
// in every row. It returns nil if there are none.
func (t *Table) findOneHotBlock(c *Column) []*Column {
	if !c.isIndicator() {
		return nil
	}
	isCovered, coveredCount := make([]bool, t.RowCount()), 0
	tryAdd := func(other *Column) bool {
		for row := range isCovered {
			if !other.isIndicator() || isCovered[row] && other.Number(row) == 1 {
				return false
			}
		}
		for row := range isCovered {
			if other.Number(row) == 1 {
				isCovered[row] = true
				coveredCount++
			}
		}
		return true
	}
	start, end := c.Index+1, c.Index+1
	for start > 0 && tryAdd(t.Columns[start-1]) {
		start--
	}
	for end < len(t.Columns) && tryAdd(t.Columns[end]) {
		end++
	}
	if coveredCount < t.RowCount() {
		return nil
	}
	return t.Columns[start:end]
}

// indicatesOneClass reports whether all rows in which c is 1 have the same label.
func (t *Table) indicatesOneClass(c *Column) bool {
	labels := newLevelIndex(t.Label)
	for row := range c.Cells {
		if c.Number(row) == 1 && labels.lookup(row) > 0 {
			return false
		}
	}
	return true
}

// warnTargetLeakage names each categorical feature that determines the label. It may be a finer
// label or a legitimate feature, which only the user knows.
func (t *Table) warnTargetLeakage() {
	for _, c := range t.listUnassignedOfType(dataset.TypeCategorical) {
		if t.countLabelDeterminingValues(c, 0) > 0 {
			t.Warnf("%s alone determines the label; if it is known only after the outcome, exclude it with --ignore", c.Title())
		}
	}
}

// findGroupDuplicates finds the other names of the individuals, such as their email addresses.
func findGroupDuplicates(t *Table) []dataset.Decision {
	duplicates := t.listUnassigned(func(c *Column) bool {
		return t.Group != nil && !t.opt.KeepsIDs() && c.Type == dataset.TypeCategorical && c.distinctCount >= minGroupCount && hasSamePartition(c, t.Group)
	})
	return decideAll(duplicates, dataset.RoleID, "it has a different text for each group")
}
