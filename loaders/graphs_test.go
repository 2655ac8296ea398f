package loaders_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
	"elbow/loaders"
)

const weightKey = `<key id="w" for="edge" attr.name="weight"/>`

func encodeGraphML(keys, edgeDefault, body string) string {
	return `<?xml version="1.0"?><graphml>` + keys + `<graph edgedefault="` + edgeDefault + `">` + body + `</graph></graphml>`
}

// generateRing returns the edge list of a cycle on the nodes 1 to nodeCount.
func generateRing(nodeCount, weight int) string {
	return generateLines("", nodeCount, func(i int) string { return fmt.Sprint(i+1, (i+1)%nodeCount+1, weight) })
}

// openGraph saves content under name, and returns the only graph in it.
func openGraph(tb testing.TB, name, content string, opt loaders.Options) *dataset.Graph {
	tb.Helper()
	d := mustOpen(tb, writeFile(tb, name, content), opt)
	if len(d.Graphs) != 1 {
		tb.Fatalf("%s is read as %s with %d graphs, expected one graph", name, d.Kind, len(d.Graphs))
	}
	return d.Graphs[0]
}

// adjacency is a graph as a dense matrix in row-major order.
type adjacency struct {
	IsDirected bool
	Weights    []float64
}

func toAdjacency(g *dataset.Graph) adjacency { return adjacency{g.Directed, g.ToDense()} }

func TestEveryFormatGivesTheSameUndirectedGraph(t *testing.T) {
	expected := adjacency{Weights: []float64{0, 2, 0, 0, 2, 0, 3, 0, 0, 3, 0, 0.5, 0, 0, 0.5, 7}}
	for name, content := range map[string]string{
		"a.graphml": encodeGraphML(`<key id="a" for="edge" attr.name="weight" attr.type="int"><default>2</default></key>`+
			`<key id="weight" for="edge" attr.name="length" attr.type="double"/><key id="b" for="edge" attr.name="weight" attr.type="double"/>`, "undirected",
			`<node id="n10"/><node id="n2"/><node id='n1'/><node id="n&#51;"/><edge source="n1" target="n2"/><edge source="n2" target="n1"/>`+
				`<edge source="n2" target="n3"><data key="weight">9</data><data key="b"> 1 </data></edge><!-- parallel --><edge source="n2" target="n3"/>`+
				`<edge source="n10" target="n3"><data key="b"><![CDATA[0.5]]></data></edge><edge source="n10" target="n10"><data key="a">7</data></edge>`),
		"a.gml": "Creator \"x [y]\"\ngraph [ # note\n" + `node [ id 4 ] node [ id 1 graphics [ x 1 ] ] node [ id 2 ] node [ id 3 ]
			edge [ source 1 target 2 value 2 ] edge [ source 3 target 2 value 3 ] edge [ source 3 target 4 value 0.5 ] edge [ source 4 target 4 value 7 ] ]`,
		"plain.txt":          "1 2 2\n3 2 3\n3 10 0.5\n10 10 7\n",
		"both ways.txt":      "# note\n1\t2\t2\n2\t1\t2\n3\t2\t3\n2\t3\t3\n3\t10\t0.5\n10\t3\t0.5\n10\t10\t7\n",
		"savetxt.txt":        "1.0e+00 2.0e+00 2\n3.0e+00 2 3\n3 10 0.5\n10 10 7\n",
		"named.csv":          "Source,Target,Type,Weight\nan a,b,u,2\nb,c,u,3\nc,\"d, e\",u,0.5\n\"d, e\",\"d, e\",u,7\n",
		"python.edges":       "a b {'weight': 2}\nb c {'colour': 1, 'weight': np.float64(3.0)}\nc d {'weight': 0.5}\nd d {'weight': 7}\n",
		"padded.edges":       "a b {'weight': 2} \nb c {'weight': 3} \nc d {'weight': 0.5} \nd d {'weight': 7} \n",
		"sheet.csv":          "Trade,,\n,,\nweight,to,from\n2,1,2\n3,2,3\n,,\n0.5,3,4\n7,4,4\n,,\n",
		"hashtags.csv":       "source,target,weight\n#a,#b,2\n# a,b,9\n#b,c,3\nc,d,0.5\nd,d,7\n",
		"units.csv":          "source,target,weight\n,,mm\na,b,2\nb,c,3\nc,d,0.5\nd,d,7\n",
		"dense.csv":          "0,2,0,0\n2,0,3,0\n0,3,0,0.5\n0,0,0.5,7\n",
		"triangle.txt":       "0 2 0 0\n0 0 3 0\n0 0 0 0.5\n0 0 0 7\n",
		"row names.csv":      ",b,a,c,d\nb,0,2,3,0\na,2,0,0,0\nc,3,0,0,0.5\nd,0,0,0.5,7\n",
		"dense.npy":          encodeNPY("4, 4", expected.Weights...),
		"symmetric.mtx":      "%%MatrixMarket matrix coordinate real symmetric\n% note\n4 4 4\n2 1 2\n3 2 3\n4 3 5e-1\n4  4 7\n",
		"compressed dense.x": compressGzip("%%MatrixMarket matrix array real symmetric\n4 4\n0\n2\n0\n0\n0\n3\n0\n0\n.5\n7\n"),
	} {
		t.Run(name, func(t *testing.T) {
			g := openGraph(t, name, content, loaders.Options{})
			assertEqual(t, "name", g.Name, name)
			assertEqual(t, "graph", toAdjacency(g), expected)
		})
	}
}

func TestEveryFormatGivesTheSameDirectedGraph(t *testing.T) {
	for name, content := range map[string]string{
		"a.graphml": encodeGraphML(weightKey, "directed",
			`<edge source="1" target="2"/><edge source="2" target="1"><data key="w">2</data></edge><edge source="2" target="3" directed="false"/>`),
		"a.txt": "1 2 1\n2 1 2\n2 3 1\n3 2 1\n",
		"a.mtx": "%%MatrixMarket matrix coordinate integer general\n3 3 4\n1 2 1\n2 1 2\n2 3 1\n3 2 1\n",
		"a.csv": "0,1,0\n2,0,1\n0,1,0\n",
	} {
		assertEqual(t, name, toAdjacency(openGraph(t, name, content, loaders.Options{})), adjacency{true, []float64{0, 1, 0, 2, 0, 1, 0, 1, 0}})
	}
}

func TestSkewSymmetricMatrixIsMirroredWithNegation(t *testing.T) {
	for name, content := range map[string]string{
		"array":      "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n",
		"coordinate": "%%MatrixMarket matrix coordinate real skew-symmetric\n3 3 3\n2 1 1\n3 1 2\n3 2 3\n",
	} {
		assertEqual(t, name, toAdjacency(openGraph(t, "a.mtx", content, loaders.Options{})), adjacency{true, []float64{0, -1, -2, 1, 0, -3, 2, 3, 0}})
	}
}

func TestNarrowTablesAreNotEdgeLists(t *testing.T) {
	for name, content := range map[string]string{
		"disjoint ranges": generateLines("", 60, func(i int) string { return joinCells(150+i*7%41, 50+i*11%37, i%2) }),
		"unsorted":        generateLines("", 60, func(i int) string { return joinCells(i*7%41, i*11%37, i%2) }),
		"repeated pairs":  generateLines("", 60, func(i int) string { return fmt.Sprint(i%3, i%4) }),
		"mixed types":     generateLines("source,target,size", 60, func(i int) string { return joinCells("web", i%2, measurement(i)) }),
	} {
		assertEqual(t, name, openCSV(t, content).Kind, dataset.Table)
	}
}

func TestEdgeListEqualsTheSumOfItsRows(t *testing.T) {
	const nodeCount = 6
	reference.CheckProperty(t, func(r *rapid.T) {
		var arcs [nodeCount][nodeCount]float64
		text := generateLines("", nodeCount, func(i int) string { return fmt.Sprint(i, i, 0) })
		for range rapid.IntRange(0, 30).Draw(r, "edge count") {
			i, j := rapid.IntRange(0, nodeCount-1).Draw(r, "source"), rapid.IntRange(0, nodeCount-1).Draw(r, "target")
			weight := rapid.IntRange(-2, 2).Draw(r, "weight")
			arcs[i][j] += float64(weight)
			text += fmt.Sprintln(i, j, weight)
		}
		for _, direction := range []loaders.Direction{loaders.Directed, loaders.Undirected} {
			expected := make([]float64, nodeCount*nodeCount)
			for index := range expected {
				i, j := index/nodeCount, index%nodeCount
				expected[index] = arcs[i][j]
				if direction == loaders.Undirected && arcs[i][j] != arcs[j][i] {
					expected[index] += arcs[j][i]
				}
			}
			opt := loaders.Options{Kind: dataset.Graphs, Direction: direction, Streams: loaders.NewStreams(strings.NewReader(text))}
			g := mustOpen(t, loaders.Stdin, opt).Graphs[0]
			if !slices.Equal(g.ToDense(), expected) || slices.Contains(g.Weights, 0) {
				r.Fatalf("%s: actual %v, expected %v", direction, g.ToDense(), expected)
			}
		}
	})
}

func TestInvalidGraphFiles(t *testing.T) {
	const patternBanner = "%%MatrixMarket matrix coordinate pattern general\n"
	valid := encodeGraphML(weightKey, "undirected", "\n"+`<edge source="a" target="b"><data key="w">1</data></edge>`)
	for _, c := range []struct {
		name, content string
		expected      []string
	}{
		{"truncated GraphML", valid[:len(valid)-20], []string{"line 2", "truncated"}},
		{"text as weight", strings.Replace(valid, ">1<", ">heavy<", 1), []string{"line 2", "heavy"}},
		{"deep nesting", "<graphml>" + strings.Repeat("<a>", 400), []string{"nested"}},
		{"undeclared node", "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", []string{"edge 1"}},
		{"truncated GML", "graph [ node [ id 1 ]", []string{"truncated"}},
		{"empty target", "source,target,weight\n1,,3\n2,3,1\n", []string{"line 2", "empty"}},
		{"NaN weight", "source,target,weight\n1,2,3\n2,3,nan\n", []string{"line 3", "nan"}},
		{"footer", generateLines("source,target", 9, func(i int) string { return joinCells(i, i+1) }) + "end\n", []string{"line 11", "1 field"}},
		{"too few entries", patternBanner + "2 2 2\n1 2", []string{"2 entries", "1"}},
		{"entry out of range", patternBanner + "2 2 1\n1 3", []string{"line 3", "outside"}},
		{"size over the limit", patternBanner + "2000000000 2000000000 1\n1 3", []string{"limit"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			assertOpenError(t, writeFile(t, "bad.txt", c.content), loaders.Options{}, c.expected...)
		})
	}
	assertOpenError(t, writeFile(t, "a.graphml", valid), loaders.Options{Weight: "length"}, "--weight length", "weight")
}

// The fast path reads only double-quoted attributes, so single quotes select the lexer.
func TestGraphMLFastPathEqualsTheLexer(t *testing.T) {
	const edges = `<node id="a"/><edge source="a" target="b"><data key="w">3</data></edge> <edge id="e" source="b" target="c" />
<edge source="c" target="a&amp;"><data key="x">9</data><data key="w">5</data></edge><edge source="c" target="b" directed="true"/>
<edge source="a" target="c"><data key="w"> 4 </data></edge><edge source="a" target="a"><data key="w"></data></edge>`
	for _, edgeDefault := range []string{"directed", "undirected"} {
		text := encodeGraphML(`<key id="w" for="edge" attr.name="weight"><default>2</default></key>`, edgeDefault, edges)
		expected := openGraph(t, "g.graphml", strings.ReplaceAll(text, `"`, "'"), loaders.Options{})
		assertEqual(t, edgeDefault, openGraph(t, "g.graphml", text, loaders.Options{}), expected)
		assertOpenError(t, writeFile(t, "g.graphml", strings.Replace(text, ">3<", ">inf<", 1)), loaders.Options{}, "inf", "finite")
	}
}

func TestTypedTablesCanListEdges(t *testing.T) {
	type edge struct {
		Source string  `parquet:"source"`
		Target string  `parquet:"target"`
		Weight float64 `parquet:"weight"`
	}
	for name, content := range map[string]string{
		"k.parquet": encodeParquet(t, []edge{{"a", "b", 2}, {"b", "c", 0.5}}),
		"k.json":    `[{"source":"a","target":"b","weight":2},{"source":"b","target":"c","weight":0.5}]`,
	} {
		assertEqual(t, name, openGraph(t, name, content, loaders.Options{MaxRows: 1}).ToDense(), []float64{0, 2, 0, 2, 0, 0.5, 0, 0.5, 0})
		assertEqual(t, name+" as a table", mustOpen(t, writeFile(t, name, content), loaders.Options{Kind: dataset.Table}).Len(), 2)
	}
}

func TestTableWithEndpointsAndOtherColumnsIsATable(t *testing.T) {
	path := writeFile(t, "t.json", `[{"from":"a","to":"b","fee":2.5,"label":"ok"},{"from":"b","to":"c","fee":0.5,"label":"fraud"}]`)
	assertEqual(t, "kind", mustOpen(t, path, loaders.Options{}).Kind, dataset.Table)
	log := formatLog(mustOpen(t, path, loaders.Options{Kind: dataset.Graphs}))
	assertContains(t, log, "no attribute is named weight")
	assertEqual(t, "line breaks in the log", strings.Count(log, "\n"), 0)
}
