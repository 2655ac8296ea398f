package infer

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/graph"
)

// newEdgePreview splits text into rows at spaces, and each row into fields at commas.
func newEdgePreview(fileName, text string) graph.EdgePreview {
	rows := bytes.Fields([]byte(text))
	return graph.EdgePreview{FileName: fileName, RowCount: len(rows), SplitRow: func(fields [][]byte, i int) [][]byte {
		return append(fields, bytes.Split(rows[i], []byte(","))...)
	}}
}

// newTableFromColumns builds a table from columns such as "name:a,b,c".
func newTableFromColumns(columns ...string) *frame.Table {
	table := &frame.Table{}
	for _, column := range columns {
		name, cells, _ := strings.Cut(column, ":")
		table.Columns = append(table.Columns, frame.NewUntypedColumn(name, strings.Split(cells, ",")))
	}
	table.TotalCount = len(table.Columns[0].Cells)
	return table
}

func TestInferEdgeLayout(t *testing.T) {
	type result struct {
		rule                      string
		dataStart, source, target int
		isCertain                 bool
	}
	for _, c := range []struct {
		name, fileName, text, comment string
		isTable                       bool
		opt                           config.Options
		expected                      result
	}{
		{name: "header", text: "Source,Target,Type a,b,u", expected: result{"edges-by-header", 1, 0, 1, true}},
		{name: "header below a title", text: "Trade weight,to,from 2,1,2", expected: result{"edges-by-header", 2, 2, 1, true}},
		{name: "row of units", text: "source,target,weight ,,mm a,b,2", expected: result{"edges-by-header", 2, 0, 1, true}},
		{name: "source is text and target is a number", text: "source,target web,1 app,0", expected: result{"", 1, 0, 1, false}},
		{name: "comment", text: "1,2,3,4 2,3,4,5", comment: "# Nodes: 3 Edges: 2", expected: result{"edges-by-comment", 0, 0, 1, true}},
		{name: "file name", fileName: "my_edges.csv", text: "u,v 1,2 2,3 1,3", expected: result{"edges-by-name", 1, 0, 1, true}},
		{name: "flag", text: "u,v 1,2 2,3 1,3", opt: config.Options{Kind: dataset.Graphs}, expected: result{"flag", 1, 0, 1, true}},
		{name: "ids only", text: "1,2 2,3 1,3", expected: result{"edges-by-values", 0, 0, 1, false}},
		{name: "small adjacency matrix", text: "0,1 1,0", expected: result{"", 0, 0, 1, false}},
		{name: "label is requested", text: "source,target a,b", opt: config.Options{Label: "target"}, expected: result{"", 0, 0, 1, false}},
		{name: "covariate file", fileName: "labels.csv", text: "1,2 2,3 1,3", expected: result{"", 0, 0, 1, false}},
		{name: "table with a weight", text: "from,to,weight a,b,1", isTable: true, expected: result{"edges-by-header", 1, 0, 1, true}},
		{name: "table with other columns", text: "from,to,fee a,b,1", isTable: true, expected: result{"", 1, 0, 1, false}},
		{name: "table of ids", text: "1,2 2,3 1,3", isTable: true, expected: result{"edges-by-values", 0, 0, 1, false}},
	} {
		t.Run(c.name, func(t *testing.T) {
			preview := newEdgePreview(c.fileName, c.text)
			preview.IsTable, preview.Comments = c.isTable, []string{c.comment}
			layout := inferEdgeLayout(preview, c.opt)
			actual := result{layout.Decision.Rule, layout.DataStart, layout.SourceColumn, layout.TargetColumn, layout.IsCertain}
			if actual != c.expected {
				t.Errorf("actual %+v, expected %+v", actual, c.expected)
			}
		})
	}
}

func TestConfirmEdgeList(t *testing.T) {
	for _, c := range []struct {
		name      string
		pairs     [][2]int
		delimiter byte
		expected  bool
	}{
		{"upper triangle", [][2]int{{0, 3}, {1, 4}, {2, 5}}, ',', true},
		{"cycle", [][2]int{{3, 1}, {1, 2}, {2, 3}}, ' ', true},
		{"unsorted cycle with commas", [][2]int{{3, 1}, {1, 2}, {2, 3}}, ',', false},
		{"sorted cycle with commas", [][2]int{{1, 2}, {2, 3}, {3, 1}}, ',', true},
		{"disjoint columns", [][2]int{{170, 60}, {180, 70}, {160, 50}}, ' ', false},
		{"mostly loops", [][2]int{{1, 1}, {2, 2}, {1, 2}}, ' ', false},
		{"mostly repeats", [][2]int{{1, 2}, {2, 1}, {1, 2}, {2, 1}}, ' ', false},
	} {
		t.Run(c.name, func(t *testing.T) {
			var builder graph.Builder
			for _, pair := range c.pairs {
				builder.Edges = append(builder.Edges, graph.Edge{Source: builder.InternNumberedNode(pair[0]), Target: builder.InternNumberedNode(pair[1]), Weight: 1})
			}
			arcs, err := builder.Build(t.Context(), true)
			if err != nil {
				t.Fatal(err)
			}
			isSorted := slices.IsSortedFunc(c.pairs, func(a, b [2]int) int { return a[0] - b[0] })
			listing := graph.EdgeListing{Arcs: arcs, RowCount: len(c.pairs), IDRange: builder.IDRange(), IsSortedBySource: isSorted, Delimiter: c.delimiter}
			if actual, _ := confirmEdgeList(graph.EdgeLayout{}, listing); actual != c.expected {
				t.Errorf("actual %t, expected %t", actual, c.expected)
			}
		})
	}
}

func TestSelectWeight(t *testing.T) {
	for _, c := range []struct {
		name, requested            string
		names                      []string
		expectedName, expectedRule string
	}{
		{"usual name", "", []string{"length", "count", "Weight"}, "Weight", "weight-by-name"},
		{"requested", "length", []string{"length", "weight"}, "length", "flag"},
		{"none", config.None, []string{"none", "weight"}, "", "flag"},
		{"no attribute", "", nil, "", "no-attribute"},
		{"other names", "", []string{"length"}, "", "no-weight-name"},
		{"unknown name", "nosuch", []string{"weight"}, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			name, decision, err := SelectWeight(c.names, c.requested)
			if name != c.expectedName || decision.Rule != c.expectedRule || (err != nil) != (c.expectedRule == "") {
				t.Errorf("actual %q by %q with error %v, expected %q by %q", name, decision.Rule, err, c.expectedName, c.expectedRule)
			}
		})
	}
}

func TestInferEdgeDirection(t *testing.T) {
	for _, c := range []struct {
		name                string
		reciprocity         graph.Reciprocity
		declared, requested config.Direction
		expected            bool
		expectedRule        string
	}{
		{"listed once", graph.Reciprocity{OneWay: 9}, "", "", false, "consistent-pairs"},
		{"comment", graph.Reciprocity{OneWay: 9}, config.Directed, "", true, "declared"},
		{"comment on a symmetric graph", graph.Reciprocity{Equal: 8}, config.Directed, "", false, "consistent-pairs"},
		{"declared undirected", graph.Reciprocity{Unequal: 2}, config.Undirected, "", false, "declared"},
		{"unequal weights", graph.Reciprocity{Equal: 2, Unequal: 2}, "", "", true, "unequal-pairs"},
		{"some listed both ways", graph.Reciprocity{OneWay: 3, Equal: 2}, "", "", false, "mixed-pairs"},
		{"flag", graph.Reciprocity{Unequal: 2}, config.Directed, config.Undirected, false, "flag"},
	} {
		t.Run(c.name, func(t *testing.T) {
			actual, decision := inferEdgeDirection(c.reciprocity, c.declared, c.requested)
			if actual != c.expected || decision.Rule != c.expectedRule {
				t.Errorf("actual %t by %q, expected %t by %q", actual, decision.Rule, c.expected, c.expectedRule)
			}
		})
	}
}

func TestMatrixRules(t *testing.T) {
	asymmetric := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}
	type result struct{ kindRule, directionRule string }
	for _, c := range []struct {
		name, fileName string
		values         []float64
		opt            config.Options
		isInPopulation bool
		expected       result
	}{
		{name: "symmetric", values: []float64{1, 2, 3, 2, 1, 4, 3, 4, 1}, expected: result{"matrix-by-values", "symmetric"}},
		{name: "triangle", values: []float64{1, 2, 3, 0, 1, 4, 0, 0, 1}, expected: result{"matrix-by-values", "empty-triangle"}},
		{name: "empty diagonal", values: []float64{0, 2, 3, 4, 0, 6, 7, 8, 0}, expected: result{"matrix-by-values", "asymmetric"}},
		{name: "table", values: asymmetric, expected: result{"", "asymmetric"}},
		{name: "file name", fileName: "adj.csv", values: asymmetric, expected: result{"matrix-by-name", "asymmetric"}},
		{name: "population", values: asymmetric, isInPopulation: true, expected: result{"matrix-in-population", "asymmetric"}},
		{name: "flags", values: asymmetric, opt: config.Options{Kind: dataset.Graphs, Direction: config.Undirected}, expected: result{"flag", "flag"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			matrix := graph.NewSquareMatrix(3, c.values, nil)
			_, kind := DetectAdjacency(matrix, c.fileName, c.opt, c.isInPopulation)
			_, direction := DetectMatrixDirection(matrix, c.opt.Direction)
			if actual := (result{kind.Rule, direction.Rule}); actual != c.expected {
				t.Errorf("actual %+v, expected %+v", actual, c.expected)
			}
		})
	}
}

func TestParseSquareMatrix(t *testing.T) {
	values := []float64{0, 3, 2, 1}
	for _, c := range []struct {
		name     string
		columns  []string
		expected *graph.SquareMatrix
	}{
		{"no names", []string{":0,2", ":3,1"}, graph.NewSquareMatrix(2, values, nil)},
		{"trailing delimiter", []string{":0,2", ":3,1", ":,"}, graph.NewSquareMatrix(2, values, nil)},
		{"row names", []string{"node:a,b", "a:0,2", "b:3,1"}, graph.NewSquareMatrix(2, values, []string{"a", "b"})},
		{"names from R", []string{"node:1,2", "X1:0,2", "X2:3,1"}, graph.NewSquareMatrix(2, values, []string{"X1", "X2"})},
		{"other row names", []string{"node:c,d", "a:0,2", "b:3,1"}, nil},
		{"text", []string{":0,x", ":3,1"}, nil},
		{"not square", []string{":0,2,4", ":3,1,5"}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			if actual := ParseSquareMatrix(newTableFromColumns(c.columns...)); !reflect.DeepEqual(actual, c.expected) {
				t.Errorf("actual %+v, expected %+v", actual, c.expected)
			}
		})
	}
}

func TestMatchTable(t *testing.T) {
	index := NewPathIndex([]string{"a/sub-10_ses-1.txt", "a/sub-10_ses-2.txt", "b/sub-27_ses-1.txt"})
	for _, c := range []struct {
		name           string
		columns        []string
		expectedColumn int
		expectedRows   [][]int32
	}{
		{"part of the name", []string{"sex:M,F", "participant:027,010"}, 1, [][]int32{{1}, {1}, {0}}},
		{"file name outranks subject", []string{"subject:10,10", "file:sub-10_ses-2.txt.gz,sub-10_ses-1.txt.gz"}, 1, [][]int32{{1}, {0}, nil}},
		{"short numbers match by chance", []string{"region:1,2,3,4,5,6"}, 0, nil},
		{"no match", []string{"name:ann,bob"}, 0, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			match, decision := index.MatchTable("t.csv", newTableFromColumns(c.columns...))
			if decision.IsSignificant != (c.expectedRows == nil) || (match == nil) != (c.expectedRows == nil) {
				t.Fatalf("actual %+v with %+v, expected rows %v", match, decision, c.expectedRows)
			}
			if match != nil && (match.Column != c.expectedColumn || !reflect.DeepEqual(match.Rows, c.expectedRows)) {
				t.Errorf("actual %+v, expected column %d and rows %v", match, c.expectedColumn, c.expectedRows)
			}
		})
	}
}

func TestIsGraphStack(t *testing.T) {
	for _, c := range []struct {
		name     string
		values   []float64
		expected bool
	}{
		{"symmetric", []float64{0, 1, 2, 1, 0, 3, 2, 3, 0}, true},
		{"lower triangle", []float64{0, 0, 0, 1, 0, 0, 2, 3, 0}, true},
		{"asymmetric", []float64{0, 1, 2, 4, 0, 3, 2, 3, 0}, false},
		{"no edge", make([]float64, 9), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if actual := IsGraphStack(dataset.NewMatrix(1, 9, c.values), []int{3, 3}); actual != c.expected {
				t.Errorf("actual %t, expected %t", actual, c.expected)
			}
		})
	}
}

func TestInferCovariateRoles(t *testing.T) {
	type result struct {
		Label, Group string
		Choices      []string
	}
	const subject, session, sex = "subject:a,a,b,b,c,c", "session:1,2,1,2,1,2", "sex:F,F,M,M,F,F"
	for _, c := range []struct {
		name     string
		columns  []string
		expected result
	}{
		{"label name", []string{sex, "diagnosis:x,y,y,x,x,x"}, result{Label: "diagnosis"}},
		{"only class column", []string{subject, session, sex}, result{Label: "sex", Group: "subject"}},
		{"two class columns", []string{sex, "hand:L,R,R,R,L,L"}, result{Choices: []string{"sex", "hand"}}},
		{"no class column", []string{subject, session}, result{Group: "subject", Choices: []string{"subject", "session"}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			table, err := NewTable(t.Context(), newTableFromColumns(c.columns...), config.Options{})
			if err == nil {
				err = table.InferCovariateRoles(t.Context())
			}
			if err != nil {
				t.Fatal(err)
			}
			var actual result
			if table.Label != nil {
				actual.Label = table.Label.Key
			}
			if table.Group != nil {
				actual.Group = table.Group.Key
			}
			for _, column := range table.LabelChoices {
				actual.Choices = append(actual.Choices, column.Key)
			}
			if !reflect.DeepEqual(actual, c.expected) {
				t.Errorf("actual %+v, expected %+v", actual, c.expected)
			}
		})
	}
}
