package dataset

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

// newMixedDataset returns 4 samples from the source rows 0, 2, 3 and 7. X holds age, the two
// one-hot features of city, and a vector of length 1.
func newMixedDataset() *Dataset {
	return &Dataset{
		Kind: Table,
		X: NewMatrix(4, 4, []float32{
			30, 1, 0, 0.5,
			40, 0, 1, 0.5,
			float32(math.NaN()), 0, 0, 0.5,
			60, 1, 0, 0.5,
		}).WithMissing(),
		SourceRows: []int32{0, 2, 3, 7},
		Schema: &Schema{Columns: []Column{
			{Name: "id", Type: TypeText, Role: RoleID, Stored: Values{Codes: []int32{0, 1, 2, 3}, Dictionary: []string{"a", "b", "c", "d"}}},
			{Name: "age", Type: TypeNumeric, Role: RoleFeature, FeatureCount: 1},
			{
				Name: "city", Type: TypeCategorical, Role: RoleFeature, FirstFeature: 1, FeatureCount: 2,
				Stored: Values{Codes: []int32{0, 1, MissingCode, 0}, Dictionary: []string{"Oslo", "Rome"}},
			},
			{Name: "date", Type: TypeDatetime, Role: RoleIgnored, Stored: Values{Numbers: []float64{0, 86400, 86401, math.NaN()}}},
			{Name: "embedding", Type: TypeVector, Role: RoleFeature, FirstFeature: 3, FeatureCount: 1},
		}},
	}
}

// formatColumns returns the formatted cells of each source column of data, by column name.
func formatColumns(data *Dataset) map[string][]string {
	cells := map[string][]string{}
	for index, column := range data.Schema.Columns {
		values := data.ColumnValues(index)
		cells[column.Name] = nil
		for row := range values.Len() {
			cells[column.Name] = append(cells[column.Name], values.Format(row, column.Type))
		}
	}
	return cells
}

func TestSchemaFind(t *testing.T) {
	schema := newMixedDataset().Schema
	for _, test := range []struct {
		name     string
		schema   *Schema
		column   string
		expected int
	}{
		{"first column", schema, "id", 0},
		{"later column", schema, "date", 3},
		{"unknown name", schema, "Date", -1},
		{"nil schema", nil, "id", -1},
	} {
		t.Run(test.name, func(t *testing.T) {
			if actual := test.schema.Find(test.column); actual != test.expected {
				t.Errorf("actual %d, expected %d", actual, test.expected)
			}
		})
	}
}

func TestSchemaNames(t *testing.T) {
	schema := newMixedDataset().Schema
	for _, test := range []struct {
		name     string
		schema   *Schema
		roles    []Role
		expected []string
	}{
		{"all columns", schema, nil, []string{"id", "age", "city", "date", "embedding"}},
		{"two roles in file order", schema, []Role{RoleIgnored, RoleID}, []string{"id", "date"}},
		{"unused role", schema, []Role{RoleLabel}, nil},
		{"nil schema", nil, nil, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			if actual := test.schema.Names(test.roles...); !slices.Equal(actual, test.expected) {
				t.Errorf("actual %q, expected %q", actual, test.expected)
			}
		})
	}
}

func TestSizeBytesIncludesStoredCells(t *testing.T) {
	const matrixBytes, idBytes, cityBytes, dateBytes = 16 * 4, 4*4 + 4*(16+1), 4*4 + 2*(16+4), 4 * 8
	data := newMixedDataset()
	if actual, expected := data.SizeBytes(), matrixBytes+idBytes+cityBytes+dateBytes; actual != expected {
		t.Errorf("actual %d, expected %d", actual, expected)
	}
	data.Schema = nil
	if actual := data.SizeBytes(); actual != matrixBytes {
		t.Errorf("without a schema: actual %d, expected %d", actual, matrixBytes)
	}
}

func TestValuesFormat(t *testing.T) {
	number := func(value float64) Values { return Values{Numbers: []float64{value}} }
	for _, test := range []struct {
		name       string
		values     Values
		columnType ColumnType
		expected   string
	}{
		{"number without an exponent", number(1e21), TypeNumeric, "1000000000000000000000"},
		{"fraction", number(-0.25), TypeNumeric, "-0.25"},
		{"missing number", number(math.NaN()), TypeNumeric, ""},
		{"true", number(1), TypeBoolean, "true"},
		{"false", number(0), TypeBoolean, "false"},
		{"date", number(951782400), TypeDatetime, "2000-02-29"},
		{"fractional second before the epoch", number(-0.5), TypeDatetime, "1969-12-31 23:59:59"},
		{"text takes precedence", Values{Numbers: []float64{7}, Codes: []int32{0}, Dictionary: []string{"007"}}, TypeNumeric, "007"},
		{"unparsed date", Values{Numbers: []float64{math.NaN()}, Codes: []int32{0}, Dictionary: []string{"Q3"}}, TypeDatetime, "Q3"},
		{"missing code", Values{Codes: []int32{MissingCode}}, TypeCategorical, ""},
		{"empty column", Values{}, TypeEmpty, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			if actual := test.values.Format(0, test.columnType); actual != test.expected {
				t.Errorf("Format = %q, expected %q", actual, test.expected)
			}
			if actual, expected := test.values.IsMissing(0), test.expected == ""; actual != expected {
				t.Errorf("IsMissing = %t, expected %t", actual, expected)
			}
		})
	}
}

func TestSelectPreservesSourceRowsAndColumnValues(t *testing.T) {
	for _, test := range []struct {
		name               string
		selections         [][]int32
		expectedSourceRows []int
		expectedCells      map[string][]string
	}{
		{"no selection", nil, []int{0, 2, 3, 7}, map[string][]string{
			"id": {"a", "b", "c", "d"}, "age": {"30", "40", "", "60"}, "city": {"Oslo", "Rome", "", "Oslo"},
			"date": {"1970-01-01", "1970-01-02", "1970-01-02 00:00:01", ""}, "embedding": nil,
		}},
		{"one selection", [][]int32{{3, 1}}, []int{7, 2}, map[string][]string{
			"id": {"d", "b"}, "age": {"60", "40"}, "city": {"Oslo", "Rome"}, "date": {"", "1970-01-02"}, "embedding": nil,
		}},
		{"nested selections with repeats", [][]int32{{3, 2, 0}, {2, 1}, {1, 1, 0}}, []int{3, 3, 0}, map[string][]string{
			"id": {"c", "c", "a"}, "age": {"", "", "30"}, "city": {"", "", "Oslo"},
			"date": {"1970-01-02 00:00:01", "1970-01-02 00:00:01", "1970-01-01"}, "embedding": nil,
		}},
		{"empty selection", [][]int32{{}}, nil, map[string][]string{"id": nil, "age": nil, "city": nil, "date": nil, "embedding": nil}},
		{"nil selection", [][]int32{nil}, nil, map[string][]string{"id": nil, "age": nil, "city": nil, "date": nil, "embedding": nil}},
	} {
		t.Run(test.name, func(t *testing.T) {
			view := newMixedDataset()
			for _, rows := range test.selections {
				view = view.Select(rows)
			}
			var sourceRows []int
			for i := range view.Len() {
				sourceRows = append(sourceRows, view.SourceRow(i))
			}
			if !slices.Equal(sourceRows, test.expectedSourceRows) {
				t.Errorf("source rows %v, expected %v", sourceRows, test.expectedSourceRows)
			}
			if actual := formatColumns(view); !reflect.DeepEqual(actual, test.expectedCells) {
				t.Errorf("cells %q, expected %q", actual, test.expectedCells)
			}
		})
	}
}

func TestSourceRowDefaultsToRowIndex(t *testing.T) {
	data := &Dataset{Kind: Table, X: NewMatrix(4, 1, make([]uint8, 4))}
	if actual := data.SourceRow(2); actual != 2 {
		t.Errorf("without a selection: actual %d, expected 2", actual)
	}
	if actual := data.Select([]int32{1, 3}).Select([]int32{1}).SourceRow(0); actual != 3 {
		t.Errorf("after two selections: actual %d, expected 3", actual)
	}
}

func TestColumnValuesIgnoresScaling(t *testing.T) {
	data := newMixedDataset()
	data.X = data.X.Scaled(&Scaling{Mean: []float64{45, 0, 0, 0}, Factor: []float64{0.1, 1, 1, 1}})
	expected := []string{"30", "40", "", "60"}
	if actual := formatColumns(data)["age"]; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}
