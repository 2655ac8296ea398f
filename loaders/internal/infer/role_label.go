package infer

import (
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/notation"
)

// The most classes that a column of integers may have to be a label by its values: few when it
// has a name such as "age", and more beside numbered or unnamed columns.
const maxNamedClassCodes, maxClassCodes = 12, 1000

// needsLabel reports whether neither a flag nor a rule has selected a label or offered candidates.
func (t *Table) needsLabel() bool {
	return t.opt.Label == "" && t.Label == nil && t.LabelChoices == nil
}

// HasNamedLabel reports whether the format or a column name identifies the label of table.
func HasNamedLabel(table *frame.Table) bool {
	return slices.ContainsFunc(table.Columns, func(c *frame.Column) bool {
		return c.Declared.Role == dataset.RoleLabel || c.Declared.IsDefaultLabel || isLabelName(c.Name)
	})
}

// findDeclaredRoles follows the roles that the file declares. A label name outranks a format's
// default label, and an index with a label or group name is left to the later rules.
func findDeclaredRoles(t *Table) (decisions []dataset.Decision) {
	needsLabel, needsGroup := t.needsLabel(), t.needsGroup()
	for _, c := range t.listUnassigned(nil) {
		switch role := c.Declared.Role; {
		case needsLabel && role == dataset.RoleLabel:
			needsLabel = false
		case needsGroup && role == dataset.RoleGroup:
			needsGroup = false
		case role == dataset.RoleIgnored, role == dataset.RoleID && !isLabelName(c.Name) && !IsGroupName(c.Name):
		case needsLabel && c.Declared.IsDefaultLabel && !slices.ContainsFunc(t.Names(), isLabelName):
			needsLabel = false
			decisions = append(decisions, decide(c, dataset.RoleLabel, "the format's convention"))
			continue
		default:
			continue
		}
		decisions = append(decisions, decide(c, c.Declared.Role, "the file declares it"))
	}
	return decisions
}

// findLabelByName selects the column whose name denotes the label most strongly.
func findLabelByName(t *Table) []dataset.Decision {
	if !t.needsLabel() {
		return nil
	}
	candidates := map[labelNameRank][]*Column{}
	for _, c := range t.listUnassigned(func(c *Column) bool { return !isVector(c) && c.Type != dataset.TypeEmpty && !c.isNumberedSibling }) {
		rank := rankLabelName(c.Name)
		if rank == notLabelName || t.isCoordinate(c) {
			continue
		}
		// Beside an outcome, "class" may be the class of a passenger or a pupil.
		if isOneOf(c.Name, "class") && t.hasColumnNamed("survived", "outcome", "diagnosis") {
			rank = likelyLabelName
		}
		candidates[rank] = append(candidates[rank], c)
	}
	if certain := candidates[certainLabelName]; certain != nil {
		return selectLabel(certain, "its name")
	}
	return selectLabel(candidates[likelyLabelName], "its name")
}

// isCoordinate reports whether c is a y of measurements beside an x.
func (t *Table) isCoordinate(c *Column) bool {
	return isOneOf(c.Name, "y") && t.hasColumnNamed("x") && c.Type == dataset.TypeNumeric &&
		(len(t.Columns) > 2 || c.HasFractions) && !c.isClassCode(maxNamedClassCodes)
}

// selectLabel selects the first candidate if all have the same partition, and otherwise offers them.
func selectLabel(candidates []*Column, evidence string) []dataset.Decision {
	if len(candidates) == 0 {
		return nil
	}
	if slices.ContainsFunc(candidates[1:], func(c *Column) bool { return !hasSamePartition(c, candidates[0]) }) {
		return decideAll(candidates, labelCandidate, evidence)
	}
	return decideAll(candidates[:1], dataset.RoleLabel, evidence)
}

// findLabelByValues tries the file's own columns before its partitions, which are last by accident.
func findLabelByValues(t *Table) []dataset.Decision { return t.findLabelAmong(t.listUnassigned(nil)) }

func (t *Table) findLabelAmong(columns []*Column) []dataset.Decision {
	if !t.needsLabel() {
		return nil
	}
	own := slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool { return c.Declared.IsPartition })
	if decisions := t.findClassColumn(own); decisions != nil || len(own) == len(columns) {
		return decisions
	}
	return t.findClassColumn(columns)
}

// findClassColumn looks for categorical columns, and for class codes in the first or last column.
func (t *Table) findClassColumn(columns []*Column) []dataset.Decision {
	const onlyCategorical = "the only categorical column, and at one end of the table"
	if len(columns) < 2 {
		return nil
	}
	first, last := columns[0], columns[len(columns)-1]
	categorical := slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool {
		return c.Type != dataset.TypeCategorical || 2*c.textCount <= t.RowCount()
	})
	if len(categorical) == 1 && categorical[0] == last {
		if t.isUnrelatedAttribute(last, columns) {
			return nil
		}
		return markSignificant(selectLabel(categorical, onlyCategorical))
	}
	var likely, possible []*Column
	for _, c := range []*Column{first, last} {
		isCode, isDistinctive := t.classifyEndColumn(c, columns)
		if !isCode || c != last && len(categorical) > 0 {
			continue
		}
		if isDistinctive {
			likely = append(likely, c)
		} else {
			possible = append(possible, c)
		}
	}
	// Named columns are attributes like any other, and unnamed or numbered ones are a block of features.
	isBeforeBlock := (!t.HasNames() || last.isNumberedSibling || isVector(last)) && len(likely) == 0 && (last.HasFractions || last.isNumberedSibling || !last.hasFewValues())
	candidates := slices.Concat(categorical, likely, possible)
	switch {
	case len(categorical) == 1 && categorical[0] == first && isBeforeBlock:
		return markSignificant(selectLabel(categorical, onlyCategorical))
	case len(categorical) > 0 && slices.Contains(candidates, last) && !slices.ContainsFunc(candidates, func(c *Column) bool { return !hasSamePartition(c, last) }):
		return markSignificant(selectLabel(candidates, "the only classes in the table"))
	case len(categorical) == 0 && (len(likely) == 1 || len(likely) == 2 && hasSamePartition(first, last)):
		return markSignificant(selectLabel(likely, "a few small integers, unlike the other columns"))
	}
	return nil
}

// isUnrelatedAttribute reports whether the categorical c, the last of columns, is a named attribute
// like the others: its name denotes no kind of thing, and no measurement differs significantly between
// its values in a table that is long enough to show it.
func (t *Table) isUnrelatedAttribute(c *Column, columns []*Column) bool {
	const minRows, minVarianceShare = 50, 0.1
	isAfterBlock := !t.HasNames() || columns[len(columns)-2].isNumberedSibling || slices.ContainsFunc(columns, isVector)
	if isAfterBlock || t.RowCount() < minRows || isCategoryName(c.Name) || c.Declared.IsPartition {
		return false
	}
	levelByRow, order, _ := t.sortLevels(c, false)
	return !slices.ContainsFunc(columns, func(other *Column) bool {
		return other.isNumericOrBoolean() && computeGroupVarianceShare(other, levelByRow, order) >= minVarianceShare
	})
}

// hasFewValues reports whether c could be a column of classes.
func (c *Column) hasFewValues() bool {
	const maxClasses = 50
	if c.Type != dataset.TypeCategorical && c.Type != dataset.TypeBoolean && !c.isInteger() {
		return false
	}
	count := c.countDistinct(maxClasses + 1)
	return count >= 2 && 2*count <= len(c.Cells) && (count <= maxClasses || c.Type == dataset.TypeCategorical)
}

// findLabelChoices offers, if no label is selected, each column that could be one: the last and
// the first, then the others with few values, and finally a last column of measurements.
func findLabelChoices(t *Table) []dataset.Decision {
	const maxChoices = 100
	columns := t.listUnassigned(func(c *Column) bool { return !isVector(c) })
	if t.opt.Label != "" || t.Label != nil || len(columns) == 0 {
		return nil
	}
	first, last := columns[0], columns[len(columns)-1]
	var decisions []dataset.Decision
	isOffered := map[*Column]bool{}
	for _, c := range t.LabelChoices {
		isOffered[c] = true
	}
	for _, c := range slices.Concat([]*Column{last, first}, columns) {
		isInBlock := c.isNumberedSibling || !t.HasNames() && len(columns) > maxChoices
		if len(decisions) < maxChoices && !isOffered[c] && (!isInBlock || c == first || c == last || c.Type == dataset.TypeCategorical) && c.hasFewValues() {
			isOffered[c] = true
			decisions = append(decisions, decide(c, labelCandidate, "%d values", c.countDistinct(math.MaxInt)))
		}
	}
	if last.Type == dataset.TypeNumeric && last.Name != "" && !last.isNumberedSibling && !isOffered[last] && len(t.listUnassigned(nil)) > 1 {
		decisions = append(decisions, decide(last, labelCandidate, "the last column, as a regression target"))
	}
	return decisions
}

// classifyEndColumn reports whether c could hold class codes, and whether that distinguishes it
// from the other columns.
func (t *Table) classifyEndColumn(c *Column, columns []*Column) (isCode, isDistinctive bool) {
	const minImageSide, maxRangeRatio = 8, 4
	if c.isNumberedSibling && !isOneOf(notation.StripDigits(c.Name), "", "v", "x", "column", "col") || t.findOneHotBlock(c) != nil {
		return false, false
	}
	others := slices.DeleteFunc(slices.Clone(columns), func(other *Column) bool { return other == c })
	isBesideImage := !t.HasNames() && squareSide(len(others)) >= minImageSide
	isBesideBlock := isBesideImage || isVector(others[0]) || others[len(others)/2].isNumberedSibling && !c.isNumberedSibling
	maxClasses := maxNamedClassCodes
	if isBesideBlock || !t.HasNames() {
		maxClasses = maxClassCodes
	}
	if !c.isClassCode(maxClasses) {
		return false, false
	}
	similarCount, varyingCount := 0, 0
	for _, other := range others {
		if other.Type == dataset.TypeNumeric && other.Min < other.Max || other.Type == dataset.TypeBoolean {
			varyingCount++
			if !other.HasFractions && other.Max-other.Min <= maxRangeRatio*(c.Max-c.Min) {
				similarCount++
			}
		}
	}
	// Where columns have names, any similar column is an equally plausible label.
	return true, isBesideBlock || similarCount == 0 || !t.HasNames() && 2*similarCount <= varyingCount
}

// isClassCode reports whether c holds at most maxClasses nearly consecutive small integers
// that each occur twice on average.
func (c *Column) isClassCode(maxClasses int) bool {
	const maxFirstCode = 3
	if c.Type == dataset.TypeBoolean {
		return c.Min < c.Max
	}
	if !c.isInteger() || c.Min < -1 || c.Min > maxFirstCode || c.Max-c.Min > float64(2*maxClasses) {
		return false
	}
	classCount := c.countDistinct(maxClasses + 1)
	return classCount >= 2 && classCount <= maxClasses && 2*classCount <= c.NumberCount && c.Max-c.Min+1 <= math.Ceil(1.5*float64(classCount))
}

// findGroupAsLabel covers a table with no other label, whose task may be to identify its users.
func findGroupAsLabel(t *Table) []dataset.Decision {
	group := t.Group
	if group == nil || t.opt.Group != "" || group.decision.Rule == declaredRule || IsGroupName(group.Name) || group.Type == dataset.TypeText || t.findIDEvidence(group) != "" {
		return nil
	}
	return t.findLabelAmong(t.filterColumns(func(c *Column) bool { return c.Role == "" || c == group }))
}
