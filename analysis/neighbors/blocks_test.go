package neighbors

import "testing"

func TestBlockIndexMatchesNaiveSearch(t *testing.T) {
	const rowCount, k = 250, 7
	rows := Points{X: generateMatrix[float32](findDistribution("normal"), 1, rowCount, 20)}
	for row := range rowCount {
		rows.Groups = append(rows.Groups, int32(row%3))
	}
	expected := searchNaively(rows, rows, k, Options{})
	for name, blockRowCount := range map[string]int{"blocks below k": 4, "a short last block": 100, "one block": rowCount} {
		actual, err := BlockIndex{Rows: rows, BlockRowCount: blockRowCount}.Search(t.Context(), rows, k)
		requireNoError(t, err)
		requireEqualLists(t, name, actual, expected)
	}
}
