package loaders_test

import (
	"os"
	"path/filepath"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
	"elbow/loaders"
)

func TestReferencePopulations(t *testing.T) {
	type graphSummary struct {
		NodeCount int
		Stats     dataset.GraphStats
	}
	type population struct {
		Graphs []struct {
			File         string
			Nodes, Edges int
			MaxDegree    int     `json:"max_degree"`
			TotalWeight  float64 `json:"total_weight"`
		}
	}
	for _, name := range []string{"kki2009", "mrn114", "hnu1", "mice", "mutag", "drosophila", "celegans", "karate"} {
		expected := reference.LoadExpected[population](t, "scree-"+name+".json").Graphs
		d := mustOpen(t, reference.DataPath(t, "graphs/"+name), loaders.Options{})
		assertEqual(t, name, *d.LoadInfo.Report, dataset.LoadReport{Found: len(expected), Remaining: len(expected)})
		actual := map[string]graphSummary{}
		for _, g := range d.Graphs {
			actual[g.Name] = graphSummary{g.NodeCount(), g.ComputeStats()}
		}
		for _, g := range expected {
			assertEqual(t, g.File, actual[g.File], graphSummary{g.Nodes, dataset.GraphStats{EdgeCount: g.Edges, MaxDegree: g.MaxDegree, TotalWeight: g.TotalWeight}})
		}
	}
}

func TestConnectomeIsRecognizedWithoutItsFileName(t *testing.T) {
	directory := reference.DataPath(t, "graphs/hnu1")
	for _, g := range mustOpen(t, directory, loaders.Options{}).Graphs {
		content, err := os.Open(filepath.Join(directory, g.Name))
		requireNoError(t, err)
		alone := mustOpen(t, loaders.Stdin, loaders.Options{Streams: loaders.NewStreams(content)})
		assertEqual(t, g.Name, alone.Graphs[0].ComputeStats(), g.ComputeStats())
		requireNoError(t, content.Close())
	}
}

func TestScansOfOneSubjectAreAGroup(t *testing.T) {
	directory := reference.DataPath(t, "graphs/kki2009")
	bySex := mustOpen(t, directory, loaders.Options{Label: "sex"})
	assertEqual(t, "class and group counts", []int{len(bySex.Labels.Classes), len(bySex.Groups.Classes)}, []int{2, 21})
	assertEqual(t, "group of subject", labelName(mustOpen(t, directory, loaders.Options{Label: "subject"}).Groups), "")
	assertEqual(t, "group none", labelName(mustOpen(t, directory, loaders.Options{Label: "sex", Group: loaders.None}).Groups), "")

	byPart := mustOpen(t, directory, loaders.Options{Label: "Sex", Labels: filepath.Join(directory, "kki42_subjectinformation.csv")})
	assertEqual(t, "joined on a part of the name", labelTexts(byPart.Labels), labelTexts(bySex.Labels))
	assertEqual(t, "its group", labelTexts(byPart.Groups), labelTexts(bySex.Groups))
	assertEqual(t, "mice", mustOpen(t, reference.DataPath(t, "graphs/mice"), loaders.Options{Label: "genotype"}).Labels.CountClasses(), []int{8, 8, 8, 8})
}
