package infer

import (
	"fmt"

	"elbow/analysis/dataset"
)

// maxOneHotCategories is the greatest cardinality that is one-hot encoded.
const maxOneHotCategories = 100

func (t *Table) listUnassignedOfType(columnType dataset.ColumnType) []*Column {
	return t.listUnassigned(func(c *Column) bool { return c.Type == columnType })
}

func findUnusableTypes(t *Table) []dataset.Decision {
	return append(
		decideAll(t.listUnassignedOfType(dataset.TypeEmpty), dataset.RoleIgnored, "empty"),
		decideAll(t.listUnassignedOfType(dataset.TypeDatetime), dataset.RoleIgnored, "dates")...)
}

// findTextColumns treats short texts as row names, and ignores free text and ragged lists.
func findTextColumns(t *Table) (decisions []dataset.Decision) {
	for _, c := range t.listUnassignedOfType(dataset.TypeText) {
		switch {
		case c.vectorCount > 0:
			decisions = append(decisions, decide(c, dataset.RoleIgnored, "lists of unequal length"))
		case c.isFreeText:
			decisions = append(decisions, decide(c, dataset.RoleIgnored, "free text"))
		default:
			decisions = append(decisions, decide(c, dataset.RoleID, "text with %d distinct values", c.distinctCount))
		}
	}
	return decisions
}

// findMetadataColumns goes by name, unless the values are measurements or declared categories.
func findMetadataColumns(t *Table) []dataset.Decision {
	// A spreadsheet saves an unformatted date as its number of days since 1900.
	const minUnixSeconds, minSerialDate = 1e8, 1e4
	isMetadata := func(c *Column) bool {
		isNumericDate := hasWord(c.Name, "date", "dob") && c.isInteger() && c.Min >= minSerialDate
		hasMetadataName := isNumericDate || isPartitionName(c.Name) || isTimestampName(c.Name) && c.Declared.Type != dataset.TypeCategorical
		return !t.opt.KeepsIDs() && !isVector(c) && hasMetadataName && (!c.HasFractions || c.Min >= minUnixSeconds)
	}
	return decideAll(t.listUnassigned(isMetadata), dataset.RoleIgnored, "metadata, by its name")
}

// findConstantCategories keeps a column of one mark and blanks, which is an indicator.
func findConstantCategories(t *Table) []dataset.Decision {
	isConstant := func(c *Column) bool {
		return !t.opt.KeepsIDs() && c.Type == dataset.TypeCategorical && c.distinctCount == 1 && !c.hasMissingCells()
	}
	return decideAll(t.listUnassigned(isConstant), dataset.RoleIgnored, "constant")
}

func findHighCardinality(t *Table) []dataset.Decision {
	isTooLarge := func(c *Column) bool {
		return c.Type == dataset.TypeCategorical && c.distinctCount > maxOneHotCategories
	}
	return decideAll(t.listUnassigned(isTooLarge), dataset.RoleIgnored, fmt.Sprintf("over %d categories", maxOneHotCategories))
}
