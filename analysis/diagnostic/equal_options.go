package diagnostic

import (
	"cmp"
	"maps"
	"slices"
)

// CheckEqualOptions takes the names of two results to merge, and their option values by option name.
// It returns a Diagnostic for the first option, in alphabetical order, whose values differ.
func CheckEqualOptions(nameA string, valuesA map[string]string, nameB string, valuesB map[string]string) error {
	const unset = "unset"
	options := slices.AppendSeq(slices.Collect(maps.Keys(valuesA)), maps.Keys(valuesB))
	slices.Sort(options)
	for _, option := range options {
		if valuesA[option] != valuesB[option] {
			return ForOption(Option(option), "must be equal in results to merge, but is %s in %s and %s in %s",
				cmp.Or(valuesA[option], unset), nameA, cmp.Or(valuesB[option], unset), nameB)
		}
	}
	return nil
}
