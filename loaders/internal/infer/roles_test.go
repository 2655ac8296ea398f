package infer

import (
	"fmt"
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
)

// outcomes maps the key of a column to the role that a rule gives it.
type outcomes map[string]dataset.Role

type roleCase struct {
	name     string
	columns  []testColumn
	expected outcomes
}

var (
	height  = newNoiseColumn("height")
	weight  = newNoiseColumn("weight")
	label   = newCyclicColumn("label", "ant", "bee", "cat")
	counter = func(row int) any { return row + 1 }
	// subjectLabel has one class for each block of four rows, in random order.
	subjectLabel = newColumn("label", func(row int) any { return drawNormal("class", row/4) > 0 })
)

func newVectorColumn(name string, length int) testColumn {
	return newColumn(name, func(row int) any { return slices.Repeat([]float64{drawNormal(name, row)}, length) })
}

func newFormattedColumn(name, format string, getNumber func(row int) int) testColumn {
	return newColumn(name, func(row int) any { return fmt.Sprintf(format, getNumber(row)) })
}

func getRow(row int) int { return row }

func getSubject(row int) int { return row / 4 }

// roleCases has the cases of each rule. A case expects all decisions of its rule.
var roleCases = map[string][]roleCase{
	declaredRule: {
		{"declared label", []testColumn{height, weight.withDeclaration(frame.Declaration{Role: dataset.RoleLabel})}, outcomes{"weight": dataset.RoleLabel}},
		{"declared index", []testColumn{height.withDeclaration(frame.Declaration{Role: dataset.RoleID}), weight}, outcomes{"height": dataset.RoleID}},
		{"default label", []testColumn{height, weight.withDeclaration(frame.Declaration{IsDefaultLabel: true})}, outcomes{"weight": dataset.RoleLabel}},
		{"label name before a default label", []testColumn{label, height, weight.withDeclaration(frame.Declaration{IsDefaultLabel: true})}, nil},
	},
	"label-by-name": {
		{"in the middle", []testColumn{height, label, weight}, outcomes{"label": dataset.RoleLabel}},
		{"certain before likely", []testColumn{newCyclicColumn("species", "a", "b"), height, label}, outcomes{"label": dataset.RoleLabel}},
		{"two partitions", []testColumn{newCyclicColumn("target", 0, 1), height, label}, outcomes{"target": labelCandidate, "label": labelCandidate}},
		{"coordinate", []testColumn{newNoiseColumn("x"), newNoiseColumn("y"), height}, nil},
	},
	"group-by-name": {
		{"subject", []testColumn{newFormattedColumn("Subject ID", "%d", getSubject), height, label}, outcomes{"Subject ID": dataset.RoleGroup}},
		{"subject without repeats", []testColumn{newColumn("subject", counter), height, label}, nil},
		{"patient or control", []testColumn{newCyclicColumn("patient", 0, 1), height, label}, nil},
		{"user as a count", []testColumn{newColumn("user", func(row int) any { return 7 * row % 11 }), height, label}, nil},
	},
	"unusable-type": {
		{"empty", []testColumn{height, newCyclicColumn("blank", "", "NA")}, outcomes{"blank": dataset.RoleIgnored}},
		{"dates", []testColumn{height, newCyclicColumn("visit", "2024-01-05", "2024-02-11")}, outcomes{"visit": dataset.RoleIgnored}},
	},
	textRule: {
		{"row names", []testColumn{newFormattedColumn("tag", "item-%d", getRow), height}, outcomes{"tag": dataset.RoleID}},
		{"categories", []testColumn{newCyclicColumn("color", "red", "green"), height}, nil},
	},
	"id": {
		{"id name", []testColumn{height, newColumn("customerID", func(row int) any { return row * row })}, outcomes{"customerID": dataset.RoleID}},
		{"counter", []testColumn{newColumn("n", counter), height, weight}, outcomes{"n": dataset.RoleID}},
		{"case number", []testColumn{height, newColumn("Case Number", func(row int) any { return row * row })}, outcomes{"Case Number": dataset.RoleID}},
		{"count of samples", []testColumn{height, newColumn("sample_count", func(row int) any { return row * row })}, nil},
		{"cell of a contingency table", []testColumn{height, newColumn("smoker_yes_cancer_no", func(row int) any { return row * row })}, nil},
		{"temperature sweep", []testColumn{newColumn("temperature", func(row int) any { return row - 50 }), height, weight}, nil},
		{"employee numbers", []testColumn{newColumn("employee", func(row int) any { return row + 101 }), height, weight}, outcomes{"employee": dataset.RoleID}},
		{"sort key", []testColumn{newColumn("income", func(row int) any { return 20_000 + 977*row + row*row }), height, weight}, nil},
	},
	"metadata-name": {
		{"split", []testColumn{height, newCyclicColumn("split", "train", "test")}, outcomes{"split": dataset.RoleIgnored}},
		{"Unix time", []testColumn{height, newColumn("timestamp", func(row int) any { return 1.7e9 + float64(row)/2 })}, outcomes{"timestamp": dataset.RoleIgnored}},
		{"serial dates", []testColumn{height, newCyclicColumn("visit_date", 45352, 45360)}, outcomes{"visit_date": dataset.RoleIgnored}},
		{"days since a date", []testColumn{height, newCyclicColumn("days_to_due_date", 3, 40)}, nil},
		{"fold change", []testColumn{height, newNoiseColumn("fold")}, nil},
		{"declared months", []testColumn{height, newCyclicColumn("date", "april", "may").withDeclaration(frame.Declaration{Type: dataset.TypeCategorical})}, nil},
	},
	"constant-category": {
		{"one value", []testColumn{height, newCyclicColumn("country", "Chile")}, outcomes{"country": dataset.RoleIgnored}},
		{"mark or blank", []testColumn{height, newCyclicColumn("bread", "x", "")}, nil},
	},
	"short-vector": {
		{"coordinates", []testColumn{height, weight, newNoiseColumn("age"), newVectorColumn("position", 2)}, outcomes{"position": dataset.RoleIgnored}},
		{"long vector", []testColumn{height, newVectorColumn("position", 8)}, nil},
	},
	"label-by-values": {
		{"last and named as a kind", []testColumn{height, weight, newCyclicColumn("kind", "a", "b")}, outcomes{"kind": dataset.RoleLabel}},
		{"last and predictable", []testColumn{newColumn("dose", func(row int) any { return float64(row%2*2) + drawNormal("dose", row) }), newCyclicColumn("drug", "a", "b")}, outcomes{"drug": dataset.RoleLabel}},
		{"last and unrelated", []testColumn{height, weight, newCyclicColumn("city", "Oslo", "Lima")}, nil},
		{"only text in the middle", []testColumn{height, newCyclicColumn("city", "Oslo", "Lima"), weight}, nil},
		{"only small integers", []testColumn{height, weight, newCyclicColumn("quality", 3, 4, 5)}, outcomes{"quality": dataset.RoleLabel}},
		{"other small integers", []testColumn{height, weight, newCyclicColumn("gears", 3, 4), newCyclicColumn("valves", 1, 2, 3)}, nil},
		{"first before numbered columns", []testColumn{newCyclicColumn("word", "yes", "no"), newNoiseColumn("f1"), newNoiseColumn("f2")}, outcomes{"word": dataset.RoleLabel}},
	},
	"group-as-label": {
		{"identify the user", []testColumn{newNoiseColumn("f1"), newNoiseColumn("f2"), newCyclicColumn("user", "a", "b", "c", "d", "e")}, outcomes{"user": dataset.RoleLabel}},
		{"another label", []testColumn{label, height, newCyclicColumn("user", "a", "b", "c", "d", "e")}, nil},
	},
	"label-duplicate": {
		{"codes beside names", []testColumn{height, newCyclicColumn("taxon", 7, 8, 9), label}, outcomes{"taxon": dataset.RoleIgnored}},
		{"finer partition", []testColumn{height, newCyclicColumn("taxon", 4, 5, 6, 7, 8, 9), label}, nil},
	},
	"label-one-hot": {
		{"named after a class", []testColumn{height, newCyclicColumn("is_ant", 1, 0, 0), label}, outcomes{"is_ant": dataset.RoleIgnored}},
		{"every class under any name", []testColumn{height, newCyclicColumn("u", 1, 0, 0), newCyclicColumn("v", 0, 1, 0), newCyclicColumn("w", 0, 0, 1), label},
			outcomes{"u": dataset.RoleIgnored, "v": dataset.RoleIgnored, "w": dataset.RoleIgnored}},
		{"unrelated name", []testColumn{height, newCyclicColumn("has_wings", 0, 1, 0), label}, nil},
	},
	"group-by-repeats": {
		{"one label each", []testColumn{height, newFormattedColumn("tank", "T%d", getSubject), subjectLabel}, outcomes{"tank": dataset.RoleGroup}},
		{"one wrong label", []testColumn{height, newFormattedColumn("tank", "T%d", getSubject),
			newColumn("label", func(row int) any { return (drawNormal("class", row/4) > 0) != (row == 9) })}, outcomes{"tank": dataset.RoleGroup}},
		{"text before a number", []testColumn{newFormattedColumn("age", "%d", func(row int) int { return 20 + row/4*7%30 }), newFormattedColumn("tank", "T%d", getSubject), height, subjectLabel},
			outcomes{"tank": dataset.RoleGroup}},
		{"rare counts in a file sorted by label", []testColumn{height, newColumn("count", func(row int) any { return max(0, 1-row%4) * (7 * row % 113) }),
			newColumn("label", func(row int) any { return row / 40 })}, nil},
		{"similar rows", []testColumn{
			newColumn("pulse", func(row int) any { return 3*drawNormal("subject", row/4) + drawNormal("pulse", row) }), newFormattedColumn("tank", "T%d", getSubject), label,
		}, outcomes{"tank": dataset.RoleGroup}},
		{"unrelated rows", []testColumn{height, newFormattedColumn("tank", "T%d", getSubject), label}, nil},
		{"label is a threshold", []testColumn{height, newColumn("age", func(row int) any { return 20 + 7*row%30 }), newColumn("label", func(row int) any { return 7*row%30 > 14 })}, nil},
	},
	"repeated-id": {
		{"consecutive rows", []testColumn{newFormattedColumn("ID", "%d", getSubject), height, label}, outcomes{"ID": dataset.RoleGroup}},
		{"counter that restarts", []testColumn{newColumn("id", func(row int) any { return row % 60 }), height, newCyclicColumn("label", 0, 1, 2, 0, 1, 2, 2)}, nil},
	},
	"group-in-row-name": {
		{"subject and trial", []testColumn{newColumn("file", func(row int) any { return fmt.Sprintf("S%02d_t%d", row/4, row%4) }), height, subjectLabel}, outcomes{"file[0:1]": dataset.RoleGroup}},
		{"serial numbers", []testColumn{newFormattedColumn("file", "scan_%d", getRow), height, subjectLabel}, nil},
	},
	"group-duplicate": {
		{"address of each subject", []testColumn{newFormattedColumn("subject", "%d", getSubject), newFormattedColumn("email", "u%d@example.org", getSubject), height, label}, outcomes{"email": dataset.RoleID}},
		{"attribute of each subject", []testColumn{newFormattedColumn("subject", "%d", getSubject), newFormattedColumn("ward", "ward %d", func(row int) int { return row / 20 }), height, label}, nil},
	},
	"high-cardinality": {
		{"110 declared categories", []testColumn{height, newColumn("town", func(row int) any { return fmt.Sprint(row%110, "th town") }).withDeclaration(frame.Declaration{Type: dataset.TypeCategorical}), label}, outcomes{"town": dataset.RoleIgnored}},
	},
	"label-choices": {
		{"few values and a last measurement", []testColumn{height, newCyclicColumn("city", "Oslo", "Lima"), weight}, outcomes{"city": labelCandidate, "weight": labelCandidate}},
		{"label is known", []testColumn{height, newCyclicColumn("city", "Oslo", "Lima"), label}, nil},
	},
	"vector-column": {
		{"longest", []testColumn{newVectorColumn("small", 4), newVectorColumn("large", 8)}, outcomes{"small": dataset.RoleIgnored, "large": dataset.RoleFeature}},
		{"by name", []testColumn{newVectorColumn("embedding", 4), newVectorColumn("logits", 8)}, outcomes{"embedding": dataset.RoleFeature, "logits": dataset.RoleIgnored}},
	},
}

// TestRoleRules applies the earlier rules, and then compares the decisions of one rule.
func TestRoleRules(t *testing.T) {
	for index, rule := range roleRules {
		if len(roleCases[rule.name]) == 0 {
			t.Errorf("the rule %s has no case", rule.name)
		}
		for _, test := range roleCases[rule.name] {
			t.Run(rule.name+"/"+test.name, func(t *testing.T) {
				table := inferTestTypes(t, config.Options{}, test.columns...)
				if err := table.applyRules(t.Context(), roleRules[:index]); err != nil {
					t.Fatal(err)
				}
				actual := outcomes{}
				for _, decision := range rule.apply(table) {
					actual[decision.Subject] = dataset.Role(decision.Outcome)
				}
				assertEqual(t, "outcomes", actual, test.expected)
			})
		}
	}
}

func TestFlagsPrecedeRules(t *testing.T) {
	table := inferTestTypes(t, config.Options{Label: "city", Keep: "n", Ignore: "weight"},
		newColumn("n", counter), height, weight, newCyclicColumn("city", "Oslo", "Lima"), label)
	if err := table.InferRoles(t.Context()); err != nil {
		t.Fatal(err)
	}
	actual := outcomes{}
	for _, c := range table.Columns {
		actual[c.Key] = c.Role
	}
	assertEqual(t, "roles", actual, outcomes{
		"n": dataset.RoleFeature, "height": dataset.RoleFeature, "weight": dataset.RoleIgnored, "city": dataset.RoleLabel, "label": dataset.RoleFeature,
	})
}

func TestSentinels(t *testing.T) {
	withCode := func(code float64, period int) testColumn {
		return newColumn("value", func(row int) any {
			if row%period == 0 {
				return code
			}
			return 50 + drawNormal("value", row)
		})
	}
	for _, test := range []struct {
		name     string
		column   testColumn
		opt      config.Options
		expected []float64
	}{
		{"nines", withCode(-999, 100), config.Options{}, []float64{-999}},
		{"another code that repeats", withCode(-200, 10), config.Options{}, []float64{-200}},
		{"timeout that repeats", withCode(30_000, 10), config.Options{}, nil},
		{"fill value", withCode(1e20, 10), config.Options{}, []float64{1e20}},
		{"single outlier", withCode(-200, testRowCount), config.Options{}, nil},
		{"zero", withCode(0, 10), config.Options{}, nil},
		{"kept column", withCode(-999, 10), config.Options{Keep: "value"}, nil},
		{"nines within the range", newColumn("value", func(row int) any { return 999 - 7*(row%60) }), config.Options{}, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			table := inferTestTypes(t, test.opt, height, test.column, label)
			if err := table.InferRoles(t.Context()); err != nil {
				t.Fatal(err)
			}
			assertEqual(t, "sentinels", table.Columns[1].Sentinels, test.expected)
		})
	}
}
