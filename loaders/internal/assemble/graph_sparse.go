package assemble

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame/graph"
)

// convertSparseArray returns the only array of parsed, which is sparse and square, as a graph. It
// returns nil if the pattern of entries is not symmetric, unless the options call for a graph.
func (l Loader) convertSparseArray(ctx context.Context, parsed *parsedFile) (*dataset.Graph, error) {
	x, err := parsed.Arrays[0].ReadMatrix(ctx, nil)
	if err != nil || !x.IsSparse() {
		return nil, err
	}
	if l.Options.Kind != dataset.Graphs && l.Options.Direction == "" {
		if !hasSymmetricPattern(x) {
			return nil, nil
		}
		parsed.Decide(dataset.Decision{
			Subject: "kind", Outcome: string(dataset.Graphs), Rule: "symmetric-sparse", Flag: "--kind table", IsSignificant: true,
			Evidence: "a square sparse matrix whose entries mirror each other",
		})
	}
	matrix := &graph.SparseMatrix{Rows: x.Rows(), Cols: x.Cols()}
	matrix.Entries.Edges = make([]graph.Edge, 0, x.EntryCount())
	var buffer []float64
	for row := range x.Rows() {
		columns, values := x.SparseRow(row, &buffer)
		for k, column := range columns {
			matrix.Entries.Edges = append(matrix.Entries.Edges, graph.Edge{Source: int32(row), Target: column, Weight: values[k]})
		}
	}
	return l.convertSparseMatrix(ctx, matrix, &parsed.Log)
}

// hasSymmetricPattern reports whether x has entries off its diagonal, each of which has a mirror image.
func hasSymmetricPattern(x dataset.Matrix) bool {
	hasEdge := false
	for row := range x.Rows() {
		for _, column := range x.SparseIndices(row) {
			if _, found := slices.BinarySearch(x.SparseIndices(int(column)), int32(row)); !found {
				return false
			}
			hasEdge = hasEdge || int(column) != row
		}
	}
	return hasEdge
}
