package infer

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/notation"
)

// minGroupCount is the number of values that distinguishes individuals from kinds of individuals.
const minGroupCount = 5

func (t *Table) needsGroup() bool { return t.opt.Group == "" && t.Group == nil }

// findGroupByName selects the first column with repeats whose name denotes a subject.
func findGroupByName(t *Table) []dataset.Decision {
	if !t.needsGroup() {
		return nil
	}
	for _, c := range t.listUnassigned(func(c *Column) bool {
		return !c.HasFractions && !c.isIndicator() && (IsGroupName(c.Name) || mayBeGroupName(c.Name))
	}) {
		groupCount := c.countDistinct(math.MaxInt)
		// Integers named "user" may be a CPU load or a word count, so they must also be contiguous.
		hasIndividuals := groupCount >= minGroupCount && (c.Type != dataset.TypeNumeric || c.isContiguous(groupCount))
		isGroup := (IsGroupName(c.Name) && groupCount >= 2 || hasIndividuals) && groupCount < t.RowCount()
		if isGroup && (t.Label == nil || !hasSamePartition(c, t.Label)) {
			decision := decide(c, dataset.RoleGroup, "its name, and %d values that repeat", groupCount)
			decision.IsSignificant = groupCount < minGroupCount // these may be subjects of study
			return []dataset.Decision{decision}
		}
	}
	return nil
}

// isContiguous reports whether the rows of each of the distinctCount values form a few runs.
func (c *Column) isContiguous(distinctCount int) bool {
	const maxRunsPerValue = 3
	return c.countRuns() <= min(maxRunsPerValue*distinctCount, len(c.Cells)/2)
}

// countRuns returns the number of runs of equal cells in c.
func (c *Column) countRuns() int {
	runCount := 1
	for row := 1; row < len(c.Cells); row++ {
		if c.Cells[row] != c.Cells[row-1] {
			runCount++
		}
	}
	return runCount
}

// findRepeatedID selects a column named just "id" whose values fill one run of rows each. It
// identifies what the table is about, so its repeats are measurements of the same individual.
func findRepeatedID(t *Table) []dataset.Decision {
	const minRepeatShare = 0.1
	for _, c := range t.filterColumns(func(c *Column) bool { return t.needsGroup() && c.isRowName() && isOneOf(c.Name, "id") }) {
		runCount := c.countRuns()
		hasRepeats := float64(runCount) <= (1-minRepeatShare)*float64(t.RowCount())
		if hasRepeats && runCount >= minGroupCount && c.countDistinct(runCount) == runCount && (t.Label == nil || !hasSamePartition(c, t.Label)) {
			return markSignificant([]dataset.Decision{decide(c, dataset.RoleGroup, "%d ids that repeat in consecutive rows", runCount)})
		}
	}
	return nil
}

// findGroupByRepeats selects the first column whose values identify individuals, whatever its name.
func findGroupByRepeats(t *Table) []dataset.Decision {
	if !t.needsGroup() {
		return nil
	}
	isCandidate := func(c *Column) bool {
		isDiscrete := c.Role == "" && (c.isInteger() && !c.isNumberedSibling || c.Type == dataset.TypeCategorical)
		return (isDiscrete || c.isRowName()) && !isCategoryName(c.Name)
	}
	// A number such as an age can also differ between all individuals, so names and texts come first.
	names := t.filterColumns(func(c *Column) bool { return isCandidate(c) && (c.isRowName() || !c.isInteger()) })
	numbers := t.filterColumns(func(c *Column) bool { return isCandidate(c) && !c.isRowName() && c.isInteger() })
	for _, c := range slices.Concat(names, numbers) {
		if evidence := t.findGroupEvidence(c); evidence != "" {
			return markSignificant([]dataset.Decision{decide(c, dataset.RoleGroup, "%s", evidence)})
		}
	}
	return nil
}

// isRowName reports whether a rule, and not a flag, found that c names the rows.
func (c *Column) isRowName() bool {
	return c.decision.Rule != flagRule && (c.Role == dataset.RoleID || c.decision.Rule == textRule)
}

// findGroupEvidence returns why the rows that share a value of c are repeated measurements of one
// individual, which would otherwise vote for each other. It returns "" if they are not.
func (t *Table) findGroupEvidence(c *Column) string {
	const minSimilarGroups, minNominalGroups, minCorrelation = 10, 20, 0.3
	isIdentifier := c.isRowName() || mayBeGroupName(c.Name)
	isCode := isIdentifier && c.Type != dataset.TypeText || c.isIdentifierCode()
	maxNoise := maxLabelNoise
	if c.isInteger() && !isCode {
		maxNoise = maxIntegerLabelNoise
	}
	groupCount := t.countLabelDeterminingValues(c, maxNoise)
	hasOneLabel := groupCount > 0
	if !hasOneLabel && isCode {
		groupCount = c.countDistinct(t.RowCount()/2 + 1)
	}
	if groupCount < minGroupCount || 2*groupCount > t.RowCount() || hasOneLabel && hasSamePartition(c, t.Label) {
		return ""
	}
	switch {
	case hasOneLabel && (isIdentifier || groupCount >= minNominalGroups && (c.Type == dataset.TypeCategorical || t.isLabelUnordered(c))):
		return fmt.Sprintf("the label hardly varies within any of its %d values", groupCount)
	case (groupCount >= minSimilarGroups || hasOneLabel && isCode) && t.computeIntraclassCorrelation(c) >= minCorrelation:
		return fmt.Sprintf("the rows of each of its %d values are similar in the other columns", groupCount)
	}
	return ""
}

var codePattern = notation.LazyRegexp(`^\pL[\pL_ -]*\d+$`)

// isIdentifierCode reports whether the values of c look like P17, or are integers that number
// consecutive blocks of rows.
func (c *Column) isIdentifierCode() bool {
	if c.Type != dataset.TypeNumeric {
		isOther := func(index int) bool { return !codePattern().MatchString(c.Dictionary[index]) }
		return c.Type == dataset.TypeCategorical && !slices.ContainsFunc(c.listCategories(), isOther)
	}
	for row := 1; row < len(c.Cells); row++ {
		if step := c.Number(row) - c.Number(row-1); step != 0 && step != 1 {
			return false
		}
	}
	return c.Min == 0 || c.Min == 1
}

// The share of an individual's repeated rows whose label may differ by mistake. It is lower for
// plain integers, because a measurement can predict the label almost perfectly.
const maxLabelNoise, maxIntegerLabelNoise = 0.05, 0.01

// countLabelDeterminingValues returns the number of distinct values of c if at most the share
// maxNoise of their repeats lacks the value's most frequent label, and chance cannot explain that.
// Otherwise it returns 0.
func (t *Table) countLabelDeterminingValues(c *Column, maxNoise float64) int {
	// A column without a repeat in its first maxUniquePrefixRows rows is not indexed further.
	const maxUniquePrefixRows, maxEarlyErrors = 10_000, 10
	if t.Label == nil {
		return 0
	}
	values, labels := newLevelIndex(c), newLevelIndex(t.Label)
	// Each value has a Boyer-Moore majority vote, in which a row that cancels another is an error.
	type vote struct{ label, lead int32 }
	var votes []vote
	var labelFrequencies []int
	rowCount, errorCount := 0, 0
	for row := range c.Cells {
		if !c.isPresent(row) || !t.Label.isPresent(row) {
			continue
		}
		value, label := values.lookup(row), labels.lookup(row)
		if int(value) == len(votes) {
			votes = append(votes, vote{})
		}
		if int(label) == len(labelFrequencies) {
			labelFrequencies = append(labelFrequencies, 0)
		}
		labelFrequencies[label]++
		rowCount++
		if current := &votes[value]; current.lead == 0 || current.label == label {
			*current = vote{label, current.lead + 1}
		} else {
			current.lead--
			errorCount++
		}
		if float64(errorCount) > maxEarlyErrors+maxNoise*float64(rowCount) || rowCount == maxUniquePrefixRows && len(votes) == rowCount {
			return 0
		}
	}
	repeatCount := rowCount - len(votes)
	if repeatCount == 0 {
		return 0
	}
	// A repeat agrees by chance with a probability of at most the majority share.
	chanceRate := 1 - float64(slices.Max(labelFrequencies))/float64(rowCount)
	errorRate := float64(errorCount) / float64(repeatCount)
	if errorRate > maxNoise*min(1, 4*chanceRate) || !isBelowChance(errorRate, chanceRate, repeatCount) {
		return 0
	}
	return len(votes)
}

// isBelowChance reports whether rate, observed in trialCount trials, is significantly below
// chanceRate by the Chernoff bound.
func isBelowChance(rate, chanceRate float64, trialCount int) bool {
	const significanceLevel = 1e-6
	divergence := stat.KullbackLeibler([]float64{rate, 1 - rate}, []float64{chanceRate, 1 - chanceRate})
	return rate < chanceRate && math.Exp(-float64(trialCount)*divergence) <= significanceLevel
}
