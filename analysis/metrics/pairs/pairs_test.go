package pairs

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics/columns"
	"elbow/analysis/work"
)

// generateTable draws rowCount rows of numeric columns.
func generateTable(name string, rowCount int, sampleRow func(random *rand.Rand) []float64) *columns.Table {
	random := work.NewRandom(0, name)
	table := &columns.Table{RowCount: rowCount, Steps: 1}
	for range rowCount {
		for j, value := range sampleRow(random) {
			if j == len(table.Columns) {
				table.Columns = append(table.Columns, columns.Column{Name: strconv.Itoa(j), Kind: columns.Numeric})
			}
			table.Columns[j].Numbers = append(table.Columns[j].Numbers, value)
		}
	}
	return table
}

func newBivariateNormal(correlation, offset float64) func(*rand.Rand) []float64 {
	return func(random *rand.Rand) []float64 {
		x := random.NormFloat64()
		return []float64{x + offset, correlation*x + math.Sqrt(1-correlation*correlation)*random.NormFloat64()}
	}
}

func mustCompare(t *testing.T, realTable, synthetic *columns.Table) *Result {
	t.Helper()
	result, err := Compare(t.Context(), realTable, synthetic, 0)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestRankCorrelationOfABivariateNormal(t *testing.T) {
	pair := mustCompare(t, generateTable("real", 20_000, newBivariateNormal(0.8, 0)), generateTable("other", 20_000, newBivariateNormal(-0.3, 0))).Ranked[0]
	spearman := func(correlation float64) float64 { return 6 / math.Pi * math.Asin(correlation/2) }
	if math.Abs(pair.Real-spearman(0.8)) > 0.02 || math.Abs(pair.Synthetic-spearman(-0.3)) > 0.02 || pair.Measure != RankCorrelation {
		t.Errorf("%s is %v and %v, expected %v and %v", pair.Measure, pair.Real, pair.Synthetic, spearman(0.8), spearman(-0.3))
	}
	total := 0.0
	for _, row := range pair.Grid.Synthetic {
		total += dataset.Sum(row)
	}
	if math.Abs(total-1) > 1e-9 || len(pair.Grid.RowLabels) != maxBins || len(pair.Grid.Real) != maxBins {
		t.Errorf("the grid sums to %v and has the rows %v", total, pair.Grid.RowLabels)
	}
}

func TestCramersVOfAKnownTable(t *testing.T) {
	// The second column equals the first with probability 1/2, and is otherwise independent.
	table := &columns.Table{RowCount: 60_000, Steps: 1, Columns: make([]columns.Column, 2)}
	for row := range int32(table.RowCount) {
		second := []int32{row % 3, row / 6 % 3}[row/3%2]
		for j, code := range []int32{row % 3, second} {
			table.Columns[j].Kind, table.Columns[j].Categories = columns.Categorical, []string{"a", "b", "c"}
			table.Columns[j].Codes = append(table.Columns[j].Codes, code)
		}
	}
	if pair := mustCompare(t, table, table).Ranked[0]; pair.Measure != CramersV || math.Abs(pair.Real-0.5) > 0.01 || pair.IsProblem {
		t.Errorf("%s is %v, expected 0.5", pair.Measure, pair.Real)
	}
}

func TestProblems(t *testing.T) {
	parabola := func(random *rand.Rand) []float64 {
		x := random.NormFloat64()
		return []float64{x, (x*x-1)/2 + 0.7*random.NormFloat64()}
	}
	for _, c := range []struct {
		name                string
		realRow, otherRow   func(*rand.Rand) []float64
		rowCount            int
		expected, isNewForm bool
	}{
		{"same", newBivariateNormal(0.7, 0), newBivariateNormal(0.7, 0), 5000, false, false},
		{"only a margin moves", newBivariateNormal(0.7, 0), newBivariateNormal(0.7, 0.5), 5000, false, false},
		{"trivial change in many rows", newBivariateNormal(0.5, 0), newBivariateNormal(0.46, 0), 50_000, false, false},
		{"lost in few rows", newBivariateNormal(0.9, 0), newBivariateNormal(0, 0), 60, true, false},
		{"nonlinear dependence is lost", parabola, newBivariateNormal(0, 0), 1000, true, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			pair := mustCompare(t, generateTable("real", c.rowCount, c.realRow), generateTable("other", c.rowCount, c.otherRow)).Ranked[0]
			if pair.IsProblem != c.expected || pair.HasChangedForm() != c.isNewForm {
				t.Errorf("problem %t, changed form %t, p = %v, distance %v", pair.IsProblem, pair.HasChangedForm(), pair.PValue, pair.Distance)
			}
		})
	}
}

func TestScreeningStartsPastTheLimit(t *testing.T) {
	for _, columnCount := range []int{MaxUnscreenedColumns, MaxUnscreenedColumns + 1} {
		sampleRow := func(correlation float64) func(*rand.Rand) []float64 {
			return func(random *rand.Rand) (row []float64) {
				for range columnCount - 2 {
					row = append(row, random.NormFloat64())
				}
				return append(row, newBivariateNormal(correlation, 0)(random)...)
			}
		}
		result := mustCompare(t, generateTable("real", 200, sampleRow(0.8)), generateTable("other", 200, sampleRow(0)))
		last := len(result.Names) - 1
		isComplete := len(result.Ranked) == result.PairCount
		if result.IsScreened != (columnCount > MaxUnscreenedColumns) || isComplete == result.IsScreened {
			t.Errorf("%d columns: screened is %t with %d of %d pairs", columnCount, result.IsScreened, len(result.Ranked), result.PairCount)
		}
		if worst := result.Ranked[0]; !worst.IsProblem || result.Ranked[1].IsProblem || result.Matrix[last][last-1] != worst {
			t.Errorf("%d columns: the worst pair is %v", columnCount, worst.Names)
		}
	}
}
