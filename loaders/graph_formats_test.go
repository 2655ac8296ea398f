package loaders_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

func TestNodesAreIdentifiedByTheirDeclaredNames(t *testing.T) {
	const nameKey = `<key id="v" for="node" attr.name="name" attr.type="string"/>`
	encodeNodes := func(idPrefix string, names ...string) (text string) {
		for i, name := range names {
			text += fmt.Sprintf(`<node id="%s%d"><data key="v">%s</data></node>`, idPrefix, i, name)
		}
		return text + fmt.Sprintf(`<edge source="%[1]s0" target="%[1]s1"/>`, idPrefix)
	}
	firstToSecond, firstToLast := []float64{0, 1, 0, 1, 0, 0, 0, 0, 0}, []float64{0, 0, 1, 0, 0, 0, 1, 0, 0}
	const gmlNodes = `graph [ node [ id 0 label "x" name "c" ] node [ id 1 label "y" name "a&#233;" ] node [ id 2 label "z" name "b" ] edge [ source 0 target 1 ] ]`
	for _, c := range []struct {
		name, content   string
		expectedIDs     []string
		expectedWeights []float64
	}{
		{"igraph GraphML", encodeGraphML(nameKey, "undirected", encodeNodes("n", "c", "a&amp;", "b")), []string{"a&", "b", "c"}, firstToLast},
		{"repeated names", encodeGraphML(nameKey, "undirected", encodeNodes("n", "c", "a", "a")), []string{"n0", "n1", "n2"}, firstToSecond},
		{"ids that are not positions", encodeGraphML(nameKey, "undirected", encodeNodes("roi", "c", "a", "b")), []string{"roi0", "roi1", "roi2"}, firstToSecond},
		{"igraph GML", "Creator \"igraph version 1.0.1\"\n" + gmlNodes, []string{"aé", "b", "c"}, firstToLast},
		{"NetworkX GML", gmlNodes, []string{"x", "y", "z"}, firstToSecond},
		{"GML node without an id", `graph [ node [ id 1 ] node [ id 2 ] node [ ] edge [ source 1 target 2 ] ]`, []string{"1", "2", "node 3 without an id"}, firstToSecond},
		{
			"declared encoding",
			`<?xml version="1.0" encoding="ISO-8859-1"?><graphml><graph><node id="b"/><node id="` + "\xe9" + `"/><edge source="&#233;" target="a"/></graph></graphml>`,
			[]string{"a", "b", "é"}, firstToLast,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := openGraph(t, "graph.txt", c.content, loaders.Options{})
			assertEqual(t, "ids", g.IDs, c.expectedIDs)
			assertEqual(t, "weights", g.ToDense(), c.expectedWeights)
		})
	}
}

func TestRareFormsOfGraphFormats(t *testing.T) {
	for _, c := range []struct {
		name, content string
		expected      adjacency
	}{
		{
			"nested graph with its own edgedefault",
			encodeGraphML("", "undirected", `<node id="a"><graph edgedefault="directed"><node id="b"/><edge source="b" target="c"/></graph></node><edge source="a" target="b"/>`),
			adjacency{true, []float64{0, 1, 0, 1, 0, 1, 0, 0, 0}},
		},
		{"XML boolean", encodeGraphML("", "undirected", `<edge source="a" target="b" directed="1"/>`), adjacency{true, []float64{0, 1, 0, 0}}},
		{"hexadecimal weight", encodeGraphML(weightKey, "undirected", `<edge source="a" target="b"><data key="w">0x1.8p+1</data></edge>`), adjacency{false, []float64{0, 3, 3, 0}}},
		{"KONECT with timestamps", "% sym positive\n% 2 2 2\n1 2 2 1100000000\n2\t1 3 1100000001\n", adjacency{false, []float64{0, 5, 5, 0}}},
		{"directed KONECT", "% asym unweighted\n1 2\n2 2\n", adjacency{true, []float64{0, 1, 0, 1}}},
		{"bipartite KONECT", "% bip unweighted\n1 1\n2 1\n", adjacency{false, []float64{0, 0, 1, 0, 0, 1, 1, 1, 0}}},
		{"NaN in Matrix Market", "\n%%MatrixMarket matrix array real symmetric\n2 2\nNaN\n2\n-nan\n", adjacency{false, []float64{0, 2, 2, 0}}},
	} {
		assertEqual(t, c.name, toAdjacency(openGraph(t, "out.txt", c.content, loaders.Options{})), c.expected)
	}
}

func TestUnsupportedFormsOfGraphFormats(t *testing.T) {
	for expected, content := range map[string]string{
		"hyperedge":      encodeGraphML("", "undirected", `<node id="a"/><hyperedge><endpoint node="a"/></hyperedge>`),
		"has 2 graphs":   strings.Repeat("graph [ node [ id 1 ] ]\n", 2),
		"repeats the id": "graph [ node [ id 1 ] node [ id 1 ] ]",
		"encoding":       `<?xml version="1.0" encoding="nosuch"?><graphml><graph><node id="` + "\xe9" + `"/></graph></graphml>`,
	} {
		assertOpenError(t, writeFile(t, "a.txt", content), loaders.Options{}, expected)
	}
}

func TestNaNInAMatrixMarketTableIsMissing(t *testing.T) {
	d := mustOpen(t, writeFile(t, "a.mtx", "%%MatrixMarket matrix array real general\n3 2\n1.5\nNaN\n3\n4\n5\n6\n"), loaders.Options{})
	assertEqual(t, "missing cells", d.LoadInfo.MissingCells, 1)
}

func TestSourceAndTargetHeaderYieldsToTheValues(t *testing.T) {
	for _, c := range []struct {
		name     string
		getPair  func(i int) (source, target string)
		expected dataset.Kind
	}{
		{"few pairs of disjoint values", func(i int) (string, string) { return fmt.Sprint("shop", i%3), fmt.Sprint("action", i%2) }, dataset.Table},
		{"bipartite graph", func(i int) (string, string) { return fmt.Sprint("user", i%7), fmt.Sprint("item", i%11) }, dataset.Graphs},
		{"multigraph", func(i int) (string, string) { return fmt.Sprint("host", i%3), fmt.Sprint("host", i%2) }, dataset.Graphs},
	} {
		content := generateLines("source,target,value", 60, func(i int) string {
			source, target := c.getPair(i)
			return joinCells(source, target, measurement(i))
		})
		assertEqual(t, c.name, openCSV(t, content).Kind, c.expected)
		assertEqual(t, c.name+" with the flag", mustOpen(t, writeFile(t, "t.csv", content), loaders.Options{Kind: dataset.Graphs}).Kind, dataset.Graphs)
	}
}

// encodeTriangle writes the cells (i, j) of a symmetric matrix that isWritten selects, and leaves the others blank.
func encodeTriangle(size int, hasNames bool, getWeight func(i, j int) float64, isWritten func(i, j int) bool) string {
	header := ""
	for j := 0; j < size && hasNames; j++ {
		header += fmt.Sprint(",r", j)
	}
	return generateLines(header, size, func(i int) string {
		cells := make([]string, size)
		for j := range cells {
			if isWritten(i, j) {
				cells[j] = fmt.Sprint(getWeight(i, j))
			}
		}
		if hasNames {
			return fmt.Sprint("r", i, ",", strings.Join(cells, ","))
		}
		return strings.Join(cells, ",")
	})
}

func TestTriangleWithBlankCellsIsOneGraph(t *testing.T) {
	getWeight := func(i, j int) float64 { return measurement(100*max(i, j) + min(i, j)) }
	for name, isWritten := range map[string]func(i, j int) bool{
		"strict lower": func(i, j int) bool { return j < i },
		"strict upper": func(i, j int) bool { return j > i },
		"lower":        func(i, j int) bool { return j <= i },
		"upper":        func(i, j int) bool { return j >= i },
	} {
		for _, size := range []int{4, 5, 30, 210} {
			expected := make([]float64, size*size)
			for index := range expected {
				if i, j := index/size, index%size; isWritten(i, j) || isWritten(j, i) {
					expected[index] = getWeight(i, j)
				}
			}
			for _, hasNames := range []bool{true, false} {
				t.Run(fmt.Sprintf("%s, size %d, names %t", name, size, hasNames), func(t *testing.T) {
					g := openGraph(t, "t.csv", encodeTriangle(size, hasNames, getWeight, isWritten), loaders.Options{})
					if g.Directed || !slices.Equal(g.ToDense(), expected) {
						t.Errorf("actual graph has %d nodes and Directed %t, expected the mirrored triangle", g.NodeCount(), g.Directed)
					}
				})
			}
		}
	}
}

func TestRowsOfAMatrixAreMatchedByName(t *testing.T) {
	expected := adjacency{false, []float64{0, 1, 2, 4, 1, 0, 3, 5, 2, 3, 0, 6, 4, 5, 6, 0}}
	for name, content := range map[string]string{
		"another order":          ",a,b,c,d\nc,2,3,0,6\na,0,1,2,4\nd,4,5,6,0\nb,1,0,3,5\n",
		"no empty row or column": ",a,b,c\nb,1,,\nc,2,3,\nd,4,5,6\n",
	} {
		assertEqual(t, name, toAdjacency(openGraph(t, "t.csv", content, loaders.Options{})), expected)
	}
}

func TestStacksOfGraphs(t *testing.T) {
	const size, graphCount = 3, 2
	lower := []float64{0, 0, 0, 1, 0, 0, 2, 3, 0, 0, 0, 0, 4, 0, 0, 5, 6, 0}
	symmetric := []float64{0, 1, 2, 1, 0, 3, 2, 3, 0, 0, 4, 5, 4, 0, 6, 5, 6, 0}
	moveGraphAxisLast := func(values []float64) []float64 {
		moved := make([]float64, len(values))
		for index, value := range values {
			moved[index%(size*size)*graphCount+index/(size*size)] = value
		}
		return moved
	}
	for _, c := range []struct {
		name, content string
		opt           loaders.Options
		expected      []float64
	}{
		{"lower triangles", encodeNPY("2, 3, 3", lower...), loaders.Options{}, symmetric},
		{"graphs last", encodeNPY("3, 3, 2", moveGraphAxisLast(symmetric)...), loaders.Options{}, symmetric},
		{"graphs last in Fortran order", encodeTypedNPY("'<f8'", "True", "3, 3, 2", encodeLittleEndian(symmetric)), loaders.Options{}, symmetric},
		{"directed graphs last", encodeNPY("3, 3, 2", moveGraphAxisLast(sequence(18))...), loaders.Options{Kind: dataset.Graphs}, sequence(18)},
		{"archive", compressZip("X.npy", encodeNPY("3, 3, 2", moveGraphAxisLast(symmetric)...), "y.npy", encodeNPY("2,", 0, 1)), loaders.Options{}, symmetric},
	} {
		var actual []float64
		for _, g := range mustOpen(t, writeFile(t, "stack.npy", c.content), c.opt).Graphs {
			actual = append(actual, g.ToDense()...)
		}
		assertEqual(t, c.name, actual, c.expected)
	}
	assertEqual(t, "kind of asymmetric planes", mustOpen(t, writeFile(t, "a.npy", encodeNPY("3, 3, 2", sequence(18)...)), loaders.Options{}).Kind, dataset.Series)
}

func TestSpellingsOfANodeIDAreOneNode(t *testing.T) {
	g := openGraph(t, "t.csv", "source,target\nChlo\u00e9,A\nChloe\u0301,B\n\uff21,B\n", loaders.Options{})
	assertEqual(t, "ids", g.IDs, []string{"A", "B", "Chlo\u00e9"})
}

func TestEdgeListWithoutAHeaderInAnyTable(t *testing.T) {
	for name, content := range map[string]string{
		"title.csv":         "Exported on Monday\n\n0,1,0.5\n0,2,1.5\n1,2,2.5\n2,3,3.5\n",
		"decimal comma.csv": "0;1;0,5\n0;2;1,5\n1;2;2,5\n2;3;3,5\n",
		"rows.json":         "[[0,1,0.5],[0,2,1.5],[1,2,2.5],[2,3,3.5]]",
	} {
		assertEqual(t, name, openGraph(t, name, content, loaders.Options{}).ComputeStats(), dataset.GraphStats{EdgeCount: 4, MaxDegree: 3, TotalWeight: 8})
	}
}
