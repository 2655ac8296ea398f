package dataset

import (
	"errors"
	"slices"
	"testing"

	"elbow/analysis/diagnostic"
)

func TestAdjacencyAlignsNodesByID(t *testing.T) {
	// twoNodes has the edge b-c and a self-loop at b. threeNodes has the edges a-b and b-c.
	twoNodes := &Graph{IDs: []string{"b", "c"}, RowOffsets: []int{0, 2, 3}, Targets: []int32{0, 1, 0}, Weights: []float64{9, 5, 5}}
	threeNodes := &Graph{IDs: []string{"a", "b", "c"}, RowOffsets: []int{0, 1, 3, 4}, Targets: []int32{1, 0, 2, 1}, Weights: []float64{2, 2, 7, 7}}
	directed := &Graph{IDs: twoNodes.IDs, Directed: true, RowOffsets: []int{0, 0, 1}, Targets: []int32{0}, Weights: []float64{3}}
	for name, test := range map[string]struct {
		graphs   []*Graph
		expected [][]float64
	}{
		"undirected": {[]*Graph{twoNodes, threeNodes}, [][]float64{{5, 0}, {7, 2}}},
		"directed":   {[]*Graph{twoNodes, directed}, [][]float64{{5, 5}, {0, 3}}},
		"no edges":   {[]*Graph{{IDs: []string{"a"}, RowOffsets: []int{0, 0}}}, [][]float64{{0}}},
	} {
		t.Run(name, func(t *testing.T) {
			x, err := BuildAdjacencyMatrix(t.Context(), test.graphs, AdjacencyOptions{})
			if err != nil {
				t.Fatal(err)
			}
			for i, expected := range test.expected {
				if actual := x.Row(i, make([]float64, x.Cols())); !slices.Equal(actual, expected) {
					t.Errorf("row %d = %v, expected %v", i, actual, expected)
				}
			}
		})
	}
}

func TestAdjacencyTooLargeErrorHasCauseAndFixes(t *testing.T) {
	err := newAdjacencyTooLargeError(1024)
	actual, _ := errors.AsType[diagnostic.Diagnostic](err)
	expected := []diagnostic.Fix{{Option: diagnostic.Features, Value: "spectrum"}, {Option: diagnostic.MaxRows}}
	if !errors.Is(err, ErrAdjacencyTooLarge) || !slices.Equal(actual.Fixes, expected) {
		t.Errorf("actual %#v, expected the cause ErrAdjacencyTooLarge and the fixes %+v", actual, expected)
	}
}
