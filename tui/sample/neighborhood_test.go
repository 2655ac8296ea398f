package sample

import (
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/tui/chart"
	"elbow/tui/theme"
)

func TestNeighborhoodShowsSourceValues(t *testing.T) {
	const rowCount, columnCount = 2, 100
	values := make([]float64, rowCount*columnCount)
	for i := range values {
		values[i] = float64(1000 + i)
	}
	dense := dataset.NewMatrix(rowCount, columnCount, values)
	sparse, err := dataset.NewCSRMatrix(rowCount, columnCount, []int{0, 2, 3}, []int32{3, 90, 5}, []float64{1, 7, 2})
	if err != nil {
		t.Fatal(err)
	}
	textSchema := &dataset.Schema{Columns: []dataset.Column{
		{Name: "embedding", Type: dataset.TypeVector, Role: dataset.RoleFeature, FeatureCount: columnCount},
		{Name: "review", Type: dataset.TypeText, Role: dataset.RoleIgnored, Stored: dataset.Values{Codes: []int32{0, 1}, Dictionary: []string{"a fine film", "too long"}}},
	}}
	graph := func(name string) *dataset.Graph {
		g := dataset.NewGraphFromDense([]string{"a", "b"}, false, []float64{0, 1, 1, 0})
		g.Name = name
		return g
	}
	for name, test := range map[string]struct {
		data     dataset.Dataset
		expected []string
	}{
		"wide table": {dataset.Dataset{Kind: dataset.Table, X: dense, RowNames: []string{"first", "second"}}, []string{"second", "column 1", "1101"}},
		"text":       {dataset.Dataset{Kind: dataset.Table, X: dense, Schema: textSchema}, []string{"a fine film", "too long"}},
		"sparse":     {dataset.Dataset{Kind: dataset.Table, X: sparse}, []string{"column 90: 7, column 3: 1"}},
		"images":     {dataset.Dataset{Kind: dataset.Images, X: dense, Shape: dataset.Shape{Height: 10, Width: 10, Channels: 1}}, []string{"label dog", "distance 0.25"}},
		"series":     {dataset.Dataset{Kind: dataset.Series, X: dense, Shape: dataset.Shape{Steps: columnCount, Channels: 1}}, []string{"step"}},
		"graphs":     {dataset.Dataset{Kind: dataset.Graphs, Graphs: []*dataset.Graph{graph("scan_left.gml"), graph("scan_right.gml")}}, []string{"left", "right"}},
	} {
		t.Run(name, func(t *testing.T) {
			data := &test.data
			data.SourceRows = []int32{40, 77}
			data.Labels = &dataset.Labels{Classes: []string{"cat", "dog"}, ClassIndices: []int32{0, 1}}
			widget := Neighborhood{Subject: Member{Dataset: data}, Neighbors: []Member{{Dataset: data, Row: 1, Distance: 0.25}}}
			for size := range 20 {
				widget.Draw(chart.NewCanvas(&theme.Theme{}, size*4, size))
			}
			canvas := chart.NewCanvas(&theme.Theme{}, 78, 18)
			widget.Draw(canvas)
			actual := canvas.String()
			for _, expected := range append(test.expected, "row 40", "row 77", "cat", "dog", "0.25") {
				if !strings.Contains(actual, expected) {
					t.Errorf("expected %q in:\n%s", expected, actual)
				}
			}
		})
	}
}

func TestNarrowNeighborhoodShowsTextAndLabels(t *testing.T) {
	const width, height, columnCount = 44, 20, 100
	longClass := strings.Repeat("northern ", 4) + "warbler"
	data := &dataset.Dataset{
		Kind: dataset.Table, X: dataset.NewMatrix(2, columnCount, make([]float64, 2*columnCount)),
		Labels: &dataset.Labels{Classes: []string{longClass}, ClassIndices: []int32{0, 0}},
		Schema: &dataset.Schema{Columns: []dataset.Column{
			{Name: "embedding", Type: dataset.TypeVector, Role: dataset.RoleFeature, FeatureCount: columnCount},
			{Name: "note", Type: dataset.TypeText, Role: dataset.RoleIgnored, Stored: dataset.Values{Codes: []int32{0, 1}, Dictionary: []string{"seen at dawn near the river", "heard only"}}},
		}},
	}
	for _, test := range []struct {
		offset   int
		expected []string
	}{
		{0, []string{"seen at dawn near the river", "heard only", "northern"}},
		{AdvanceOffset(data, 0), []string{"column 0"}},
	} {
		canvas := chart.NewCanvas(&theme.Theme{}, width, height)
		Neighborhood{Subject: Member{Dataset: data}, Neighbors: []Member{{Dataset: data, Row: 1, Distance: 0.25}}, Offset: test.offset}.Draw(canvas)
		for _, expected := range test.expected {
			if actual := canvas.String(); !strings.Contains(actual, expected) {
				t.Errorf("offset %d: expected %q in:\n%s", test.offset, expected, actual)
			}
		}
	}
}
