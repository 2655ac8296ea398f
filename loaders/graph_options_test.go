package loaders_test

import (
	"testing"

	"elbow/loaders"
)

// writeSingleEdgeGraphs returns, for each format, the path of a graph with one edge of weight 1.
func writeSingleEdgeGraphs(t *testing.T) map[string]string {
	t.Helper()
	return map[string]string{
		"GraphML":          writeFile(t, "a.graphml", encodeGraphML("", "undirected", `<edge source="a" target="b"/>`)),
		"directed GraphML": writeFile(t, "a.graphml", encodeGraphML("", "directed", `<edge source="a" target="b"/><edge source="b" target="a"/>`)),
		"GML":              writeFile(t, "a.gml", "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ] ]"),
		"edge list":        writeFile(t, "a.edges", "1 2 1\n2 1 1\n"),
		"dicts":            writeFile(t, "a.edges", "1 2 {'weight': 1}\n2 1 {}\n"),
		"empty dicts":      writeFile(t, "a.edges", "1 2 {}\n2 1 {}\n"),
		"header":           writeFile(t, "a.csv", "source,target\na,b\nb,a\n"),
		"dense matrix":     writeFile(t, "adj.csv", "0,1\n1,0\n"),
		"Matrix Market":    writeFile(t, "a.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n"),
		"TU":               writeFiles(t, "D_A.txt", "1, 2\n2, 1\n", "D_graph_indicator.txt", "1\n1\n"),
	}
}

func TestGraphOptionsApplyToEveryFormat(t *testing.T) {
	for name, path := range writeSingleEdgeGraphs(t) {
		t.Run(name, func(t *testing.T) {
			for _, direction := range []loaders.Direction{loaders.Directed, loaders.Undirected} {
				g := mustOpen(t, path, loaders.Options{Direction: direction, Weight: loaders.None}).Graphs[0]
				assertEqual(t, string(direction), toAdjacency(g), adjacency{direction == loaders.Directed, []float64{0, 1, 1, 0}})
			}
			assertOpenError(t, path, loaders.Options{Weight: "nosuch"}, "--weight nosuch")
			assertOpenError(t, path, loaders.Options{Nodes: 3}, "--nodes")
			assertOpenError(t, path, loaders.Options{MinEdges: 3}, "--min-edges")
			assertOpenError(t, path, loaders.Options{MinWeight: 3}, "--min-weight")
		})
	}
}

func TestWeightSelectsAnUnnamedColumnOrADictKey(t *testing.T) {
	for _, c := range []struct {
		content, weight string
		expected        float64
	}{
		{"a b 2 5\n", "weight", 2},
		{"a b 2 5\n", "3", 5},
		{"a b {'weight': 2, 'length': 7}\n", "length", 7},
	} {
		assertEqual(t, "--weight "+c.weight, openGraph(t, "a.edges", c.content, loaders.Options{Weight: c.weight}).Weights, []float64{c.expected, c.expected})
	}
}

func TestGraphOptionsOnOtherDataAreErrors(t *testing.T) {
	path := writeFile(t, "t.csv", generateLines("a,b", 9, func(i int) string { return joinCells(measurement(i), measurement(i+9)) }))
	for flag, opt := range map[string]loaders.Options{
		"--weight": {Weight: "a"}, "--direction": {Direction: loaders.Directed}, "--nodes": {Nodes: 3}, "--min-edges": {MinEdges: 1}, "--min-weight": {MinWeight: 0.5},
	} {
		assertOpenError(t, path, opt, flag, "only to graphs")
		assertOpenError(t, "demo:wine", opt, flag)
	}
}

func TestLabelFileProvidesTheLabelChoices(t *testing.T) {
	ring := generateRing(4, 1)
	directory := writeFiles(t, "x/g1.edges", ring, "x/g2.edges", ring, "y/g3.edges", ring, "y/g4.edges", ring)
	for _, c := range []struct {
		name, labels, expectedLabel string
		expectedChoices             []string
	}{
		{"one class column", "file,sex\ng1,F\ng2,M\ng3,F\ng4,M\n", "sex", nil},
		{"one measurement", "file,age\ng1,20.5\ng2,31\ng3,44\ng4,52\n", "age", nil},
		{"several columns", "file,age,sex,hand\ng1,20.5,F,L\ng2,31,M,R\ng3,44,F,R\ng4,52,M,R\n", "", []string{"sex", "hand", "age"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := mustOpen(t, directory, loaders.Options{Labels: writeFile(t, "l.csv", c.labels)})
			assertEqual(t, "label", labelName(d.Labels), c.expectedLabel)
			assertEqual(t, "choices", d.LoadInfo.LabelChoices, c.expectedChoices)
		})
	}
}
