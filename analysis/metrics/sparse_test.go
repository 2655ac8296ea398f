package metrics

import (
	"math/rand/v2"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/sparsetest"
	"elbow/analysis/work"
)

func TestChanceCooccurrencesInSparseDataAreNoProblem(t *testing.T) {
	const rowCount, columnCount, density = 100, 1000, 0.003
	generate := func(name string) *dataset.Dataset {
		x := sparsetest.GenerateDense(work.NewRandom(0, name), rowCount, columnCount, density, (*rand.Rand).Float64)
		return &dataset.Dataset{Name: name, Kind: dataset.Table, X: sparsetest.ConvertToCSR(t, x)}
	}
	table, err := Compare(t.Context(), generate("real"), nil, []*dataset.Dataset{generate("fresh")}, Options{Only: []Key{Detection}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if worst := table.Candidates[0].Pairs.Ranked[0]; worst.IsProblem {
		t.Errorf("the pair %v is a problem, with correlations %g and %g", worst.Names, worst.Real, worst.Synthetic)
	}
}
