package knn

import (
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// Column 0 separates the classes. Column 1 is noise, and has the larger variance only because of
// row 0, so the fold that holds out row 0 must select column 0.
func TestTopFeaturesAreSelectedInEachFold(t *testing.T) {
	const rowCount = 20
	random := work.NewRandom(0, "top features")
	var cells []float64
	var classes []string
	for row := range rowCount {
		cells = append(cells, float64(row%2)*10+random.Float64(), random.Float64())
		classes = append(classes, []string{"even", "odd"}[row%2])
	}
	cells[1], cells[3] = 1000, 1 // in column 1, row 1 is the nearest to row 0
	set := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(rowCount, 2, cells), Labels: dataset.NewLabels("label", classes)}
	result, err := Search(t.Context(), set, Options{TopFeatures: 1, CV: LeaveOneOut, MaxK: 1}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if result.FeatureCount != 1 || result.InputCount != 2 {
		t.Errorf("%d of %d features, expected 1 of 2", result.FeatureCount, result.InputCount)
	}
	for i, query := range result.scored.queries {
		if rows, distances := result.scored.getNeighbors(i); query == 0 && (rows[0]%2 != 0 || distances[0] > 1) {
			t.Errorf("the neighbor of row 0 is row %d at distance %g, expected an even row within 1", rows[0], distances[0])
		}
	}
}
