package infer

import (
	"testing"

	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame/array"
)

func newTestArray(name string, shape ...int) *array.Array {
	a := array.NewUnsupported(shape, array.Storage{DType: array.DType{Class: array.Float, Size: 8}}, nil)
	a.Name = name
	return a
}

func TestArrayRules(t *testing.T) {
	// selection is the name of an array and the rule that selects it.
	type selection struct{ Name, Rule string }
	declared := newTestArray("counts", 9, 2)
	declared.Declared.IsSamples = true
	records := array.NewUnsupported([]int{9}, array.Storage{DType: array.DType{Class: array.Void, Size: 8}, Fields: []array.Field{{Name: "a"}}}, nil)
	records.Name = "rows"
	isTested := map[string]bool{}
	for _, test := range []struct {
		name     string
		archive  Archive
		expected []selection
	}{
		{"declared", Archive{newTestArray("X", 9, 5), declared}, []selection{{"counts", declaredRule}}},
		{"usual names", Archive{newTestArray("noise", 9, 50), newTestArray("X", 9, 5), newTestArray("y", 9), newTestArray("subjects", 9)},
			[]selection{{"X", "array-by-name"}, {"subjects", "array-by-name"}, {"y", "array-by-name"}}},
		{"test part", Archive{newTestArray("noise", 9, 50), newTestArray("train", 9, 5), newTestArray("test", 4, 5)}, []selection{{"train", "array-with-test-part"}}},
		{"one matrix and one list", Archive{newTestArray("spectra", 9, 5), newTestArray("mineral", 9), newTestArray("wavelength", 5)},
			[]selection{{"spectra", "only-matrix"}, {"mineral", "only-list"}}},
		{"two lists", Archive{newTestArray("spectra", 9, 5), newTestArray("mineral", 9), newTestArray("site", 9)}, []selection{{"spectra", "only-matrix"}}},
		{"name in a group", Archive{newTestArray("run/noise", 9, 50), newTestArray("run/features", 9, 5)}, []selection{{"run/features", "array-by-name"}}},
		{"two matrices", Archive{newTestArray("small", 9, 2), newTestArray("large", 9, 5)}, []selection{{"large", "largest-array"}}},
		{"records", Archive{newTestArray("version", 1), records}, []selection{{"rows", "largest-table"}}},
	} {
		t.Run(test.name, func(t *testing.T) {
			roles, err := AssignArrayRoles(test.archive, config.Options{})
			if err != nil {
				t.Fatal(err)
			}
			var actual []selection
			for _, decision := range roles.Decisions {
				actual = append(actual, selection{decision.Subject, decision.Rule})
				isTested[decision.Rule] = true
			}
			assertEqual(t, "selections", actual, test.expected)
		})
	}
	for _, rules := range [][]arrayRule{sampleArrayRules, groupArrayRules, labelArrayRules} {
		assertEveryRuleIsTested(t, rules, func(rule arrayRule) string { return rule.name }, isTested)
	}
}
