package loaders_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

func TestPopulation(t *testing.T) {
	directory := writeFiles(t,
		"a/sub-10_ses-1.txt", generateRing(6, 1), "a/sub-10_ses-2.txt", generateRing(5, 9), "a/sub-11_ses-1.txt", generateRing(6, 1),
		"a/sub-2_ses-1.txt", generateRing(6, 9), "a/sub-2_ses-2.txt", "1 2 1\n",
		"a/sub-3_ses-1.txt", "", "a/sub-4_ses-1.txt", "1 2 3\n2 3\n3 1 1\n", "README.txt", "About", "plot.png", "\x89PNG",
		"people.tsv", "participant\tsex\n010\tF\n002\tM\n011\tM\n")
	d := mustOpen(t, directory, loaders.Options{})
	var names []string
	for _, g := range d.Graphs {
		names = append(names, g.Name)
		assertEqual(t, "ids of "+g.Name, g.IDs, []string{"1", "2", "3", "4", "5", "6"})
	}
	assertEqual(t, "names", names, []string{"a/sub-2_ses-1.txt", "a/sub-2_ses-2.txt", "a/sub-10_ses-1.txt", "a/sub-10_ses-2.txt", "a/sub-11_ses-1.txt"})
	assertEqual(t, "labels", labelTexts(d.Labels), []string{"M", "M", "F", "F", "M"})
	assertEqual(t, "groups", labelTexts(d.Groups), []string{"2", "2", "10", "10", "11"})
	assertEqual(t, "schema", d.Schema.Names(), []string{"participant", "sex", "subject"})
	assertEqual(t, "report", *d.LoadInfo.Report, dataset.LoadReport{Found: 7, Failed: 2, Remaining: 5, Rejected: []dataset.Rejection{
		{File: "a/sub-3_ses-1.txt", Reason: "the file is empty"},
		{File: "a/sub-4_ses-1.txt", Reason: "line 2: found 2 fields where 3 are expected"},
	}})

	d = mustOpen(t, directory, loaders.Options{MinEdges: 2, MinWeight: 10})
	assertEqual(t, "too small", d.LoadInfo.Report.TooSmall, 3)
	assertEqual(t, "filtered labels", labelTexts(d.Labels), []string{"M", "F"})
	assertEqual(t, "source rows", d.SourceRows, []int32{0, 3})
	assertOpenError(t, directory, loaders.Options{Nodes: 7}, "5 of the wrong size")
}

func TestEdgeListsOfDifferentAtlasesKeepTheirIDs(t *testing.T) {
	directory := writeFiles(t, "a.edges", generateRing(20, 1), "b.edges", generateRing(19, 1), "c.edges", generateRing(50, 1), "d.edges", generateRing(49, 1), "e.edges", "3 7\n")
	var nodeCounts []int
	for _, g := range mustOpen(t, directory, loaders.Options{}).Graphs {
		nodeCounts = append(nodeCounts, g.NodeCount())
	}
	assertEqual(t, "node counts", nodeCounts, []int{20, 20, 50, 50, 20})
}

func TestLabelsAndGroupsFromPaths(t *testing.T) {
	matrix := encodeNPY("3, 3", sequence(9)...)
	d := mustOpen(t, writeFiles(t, "ill/sub-1_run-1.npy", matrix, "ill/sub-1_run-2.npy", matrix, "well/sub-2_run-1.npy", matrix, "well/sub-3_run-1.npy", matrix), loaders.Options{})
	assertEqual(t, "labels", labelTexts(d.Labels), []string{"ill", "ill", "well", "well"})
	assertEqual(t, "groups", labelTexts(d.Groups), []string{"sub-1", "sub-1", "sub-2", "sub-3"})
}

func TestUnrelatedTableIsNotJoined(t *testing.T) {
	ring := generateRing(4, 1)
	regions := generateLines("index,lobe", 20, func(i int) string { return joinCells(i+1, "lobe"+strconv.Itoa(i%2)) })
	d := mustOpen(t, writeFiles(t, "ann_1.edges", ring, "ann_2.edges", ring, "bob_1.edges", ring, "regions.csv", regions), loaders.Options{})
	assertEqual(t, "label", labelName(d.Labels), "")
	assertContains(t, formatLog(d), "regions.csv; not used")
}

func TestNumericTableIsJoinedAsCovariates(t *testing.T) {
	ring := generateRing(4, 1)
	d := mustOpen(t, writeFiles(t, "1.edges", ring, "2.edges", ring, "3.edges", ring, "graph_labels.csv", "graph,class\n3,1\n1,2\n2,1\n"), loaders.Options{})
	assertEqual(t, "labels", labelTexts(d.Labels), []string{"2", "1", "1"})
}

func TestRepeatedDecisionsAppearOnceWithACount(t *testing.T) {
	const triangle = "0,1,2\n0,0,3\n0,0,0\n"
	d := mustOpen(t, writeFiles(t, "s1.csv", triangle, "s2.csv", triangle, "s3.csv", triangle), loaders.Options{})
	decisions := slices.DeleteFunc(d.LoadInfo.Decisions, func(decision dataset.Decision) bool { return decision.Rule != "empty-triangle" })
	assertEqual(t, "decision count", len(decisions), 1)
	assertContains(t, formatLog(d), "3 graphs: one triangle")
}

func TestInfiniteDiagonalIsNoLoop(t *testing.T) {
	const fisherZ = "inf,0.5,-1\n0.5,inf,2\n-1,2,inf\n"
	d := mustOpen(t, writeFiles(t, "sub-1_z.csv", fisherZ, "sub-2_z.csv", fisherZ), loaders.Options{})
	assertEqual(t, "graph", d.Graphs[1].ToDense(), []float64{0, 0.5, -1, 0.5, 0, 2, -1, 2, 0})
	assertContains(t, formatLog(d), "2 graphs: the infinite diagonal")
}

func TestTUDirectory(t *testing.T) {
	directory := writeFiles(t, "raw/D_A.txt", "1, 2\n2, 1\n3, 5\n5, 3\n", "raw/D_graph_indicator.txt", "1\n1\n2\n2\n2\n", "raw/D_graph_labels.txt", "1\n-1\n")
	d := mustOpen(t, directory, loaders.Options{})
	assertEqual(t, "IsSinglePopulation", d.IsSinglePopulation, true)
	assertEqual(t, "name", d.Graphs[1].Name, "2")
	assertEqual(t, "graph", d.Graphs[1].ToDense(), []float64{0, 0, 1, 0, 0, 0, 1, 0, 0})
	assertEqual(t, "labels", labelTexts(d.Labels), []string{"1", "-1"})
	assertOpenError(t, writeFiles(t, "D_A.txt", "1, 2\n", "D_graph_indicator.txt", "1\n2\n"), loaders.Options{}, "D_A.txt", "line 1", "two graphs")
}

func TestTUDirectoryBesideOtherDataIsAmbiguous(t *testing.T) {
	directory := writeFiles(t, "tu/D_A.txt", "1, 2\n2, 1\n", "tu/D_graph_indicator.txt", "1\n1\n", "other/a.csv", "x,y\n1,2\n3,4\n")
	if _, err := loaders.Open(t.Context(), directory, loaders.Options{}); err == nil || !strings.Contains(err.Error(), "tu or other") {
		t.Errorf("actual error %v, expected one that names both directories", err)
	}
}
