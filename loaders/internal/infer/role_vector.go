package infer

import (
	"fmt"
	"slices"

	"elbow/analysis/dataset"
)

// findShortVectors ignores a list, such as a pair of coordinates, that is shorter than the
// table's count of numeric columns.
func findShortVectors(t *Table) []dataset.Decision {
	numericCount := len(t.listUnassignedOfType(dataset.TypeNumeric))
	isShort := func(c *Column) bool {
		return t.opt.Array == "" && isVector(c) && !isVectorColumnName(c.Name) && c.Vectors[0].Len() < numericCount
	}
	return decideAll(t.listUnassigned(isShort), dataset.RoleIgnored, "a short list, which --array selects as the features")
}

// checkArrayFlag requires that Options.Array names a vector column, if the table has any.
func (t *Table) checkArrayFlag() error {
	vectors := t.listUnassigned(isVector)
	if t.opt.Array == "" || len(vectors) == 0 {
		return nil
	}
	c, err := t.findColumn("--array", t.opt.Array)
	if err == nil && !slices.Contains(vectors, c) {
		return fmt.Errorf("--array %s: the column does not hold vectors; %s does", t.opt.Array, vectors[0].Title())
	}
	return err
}

// findVectorFeature makes one vector column the only feature: the one that Options.Array names,
// else the first with a name such as "embedding", else the longest.
func findVectorFeature(t *Table) []dataset.Decision {
	vectors := t.listUnassigned(isVector)
	if len(vectors) == 0 {
		return nil
	}
	selected := slices.MaxFunc(vectors, func(a, b *Column) int { return a.Vectors[0].Len() - b.Vectors[0].Len() })
	evidence := "the longest vector column"
	if t.opt.Array != "" {
		selected, _ = t.findColumn("--array", t.opt.Array) // checkArrayFlag has resolved it
		evidence = "--array names it"
	} else if index := slices.IndexFunc(vectors, func(c *Column) bool { return isVectorColumnName(c.Name) }); index >= 0 {
		selected, evidence = vectors[index], "a vector column, by its name"
	}
	decision := decide(selected, dataset.RoleFeature, "%s", evidence)
	decision.Flag, decision.IsSignificant = "--array", len(vectors) > 1 && t.opt.Array == ""
	others := t.listUnassigned(func(c *Column) bool { return c != selected })
	return append(decideAll(others, dataset.RoleIgnored, "beside the vector column"), decision)
}
