package infer

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
)

const testRowCount = 120

func assertEqual[T any](t *testing.T, subject string, actual, expected T) {
	t.Helper()
	if difference := cmp.Diff(expected, actual, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); difference != "" {
		t.Errorf("%s differs (-expected +actual):\n%s", subject, difference)
	}
}

// testColumn generates the cells of a column.
type testColumn struct {
	name     string
	getValue func(row int) any
	declared frame.Declaration
}

func newColumn(name string, getValue func(row int) any) testColumn {
	return testColumn{name: name, getValue: getValue}
}

func (c testColumn) withDeclaration(declared frame.Declaration) testColumn {
	c.declared = declared
	return c
}

// drawNormal returns a standard normal value that depends only on stream and index.
func drawNormal(stream string, index int) float64 {
	var seed [32]byte
	copy(seed[:], fmt.Sprint(index, " ", stream))
	return rand.New(rand.NewChaCha8(seed)).NormFloat64()
}

func newNoiseColumn(name string) testColumn {
	return newColumn(name, func(row int) any { return drawNormal(name, row) })
}

// newCyclicColumn repeats values in order.
func newCyclicColumn[T any](name string, values ...T) testColumn {
	return newColumn(name, func(row int) any { return values[row%len(values)] })
}

// inferTestTypes builds a table of testRowCount rows and infers its types. A []float64 is a vector.
func inferTestTypes(t *testing.T, opt config.Options, columns ...testColumn) *Table {
	t.Helper()
	table := &frame.Table{Selection: frame.SampleRows(0, testRowCount, config.Options{}), DecimalSeparator: '.', PositionUnit: "row"}
	for _, generator := range columns {
		texts := make([]string, testRowCount)
		for row := range texts {
			texts[row] = fmt.Sprint(generator.getValue(row))
		}
		column := frame.NewUntypedColumn(generator.name, texts)
		for row := range texts {
			if vector, isVector := generator.getValue(row).([]float64); isVector {
				column.Cells[row] = column.InternVector(frame.Vector{Float64: vector})
			}
		}
		column.Declared = generator.declared
		table.Columns = append(table.Columns, column)
	}
	inferred, err := NewTable(t.Context(), table, opt)
	if err != nil {
		t.Fatal(err)
	}
	return inferred
}

// parseRecords splits lines at commas.
func parseRecords(lines ...string) []frame.Record {
	records := make([]frame.Record, len(lines))
	for i, line := range lines {
		records[i].Position = i + 1
		for field := range strings.SplitSeq(line, ",") {
			records[i].AddUntyped([]byte(field), '.')
		}
	}
	return records
}

// assertEveryRuleIsTested requires a case that expects each of rules.
func assertEveryRuleIsTested[Rule any](t *testing.T, rules []Rule, getName func(Rule) string, isTested map[string]bool) {
	t.Helper()
	for _, rule := range rules {
		if !isTested[getName(rule)] {
			t.Errorf("no case expects the rule %s", getName(rule))
		}
	}
}
