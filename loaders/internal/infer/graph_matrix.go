package infer

import (
	"math"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/notation"
)

// minAdjacencySize is the smallest matrix whose values can show that it is a graph.
const minAdjacencySize = 3

// nodeLayout maps the rows of a table, and its columns from firstColumn on, to nodes.
type nodeLayout struct {
	size, firstColumn int
	rowNodes          []int32
	names             []string
}

// ParseSquareMatrix returns table as a square matrix of numbers, or nil if it is not one. A first
// column may name the rows. A strict triangle may lack its empty row and its empty column.
func ParseSquareMatrix(table *frame.Table) *graph.SquareMatrix {
	const maxExtraColumns = 3 // row names, an omitted row and a trailing delimiter
	rowCount, columns := table.RowCount(), table.Columns
	if rowCount != table.TotalCount || len(columns) < rowCount || len(columns) > rowCount+maxExtraColumns {
		return nil
	}
	if !table.HasNames() && len(columns) == rowCount+1 {
		// The empty row of a blank triangle is a blank line, which the reader has skipped.
		for firstNode := range 2 {
			m := nodeLayout{size: rowCount + 1, rowNodes: dataset.IndexRange(firstNode, firstNode+rowCount)}.fill(columns)
			if m != nil && isStrictTriangle(m) && countMissing(m.Values) == m.Size*(m.Size+1)/2 {
				return m
			}
		}
	}
	if len(columns) > rowCount && isUnnamedAndEmpty(columns[len(columns)-1]) {
		columns = columns[:len(columns)-1]
	}
	layout := nodeLayout{size: rowCount, firstColumn: len(columns) - rowCount, rowNodes: dataset.IndexRange(0, rowCount)}
	if table.HasNames() {
		names := table.Names()[:len(columns)]
		if m := matchRowNames(columns, names[1:]); m != nil {
			return m
		}
		layout.names = names[layout.firstColumn:]
	}
	if layout.firstColumn == 0 || layout.firstColumn == 1 && layout.names != nil && columns[0].Name == "" {
		return layout.fill(columns)
	}
	return nil
}

// matchRowNames returns the matrix whose rows the first of columns names, in any order, or nil.
func matchRowNames(columns []*frame.Column, names []string) *graph.SquareMatrix {
	// R prefixes a numeric column name with X.
	normalize := func(name string) string { return strings.TrimPrefix(name, "X") }
	nodeByName := make(map[string]int32, len(names))
	for node, name := range names {
		nodeByName[normalize(name)] = int32(node)
	}
	layout := nodeLayout{firstColumn: 1, names: slices.Clone(names)}
	for _, cell := range columns[0].Cells {
		name := columns[0].Format(cell)
		node, isKnown := nodeByName[normalize(name)]
		if !isKnown {
			node = int32(len(layout.names))
			layout.names = append(layout.names, name)
		}
		delete(nodeByName, normalize(name))
		layout.rowNodes = append(layout.rowNodes, node)
	}
	layout.size = len(layout.names)
	omittedCount := max(layout.size-len(names), layout.size-len(layout.rowNodes))
	if omittedCount > 1 || omittedCount == 1 && layout.size <= minAdjacencySize {
		return nil
	}
	if m := layout.fill(columns); m != nil && (omittedCount == 0 || isStrictTriangle(m)) {
		return m
	}
	return nil
}

// fill returns the matrix of columns, or nil if a cell is neither a number nor missing.
func (l nodeLayout) fill(columns []*frame.Column) *graph.SquareMatrix {
	values := slices.Repeat([]float64{math.NaN()}, l.size*l.size)
	for j, column := range columns[l.firstColumn:] {
		for i, cell := range column.Cells {
			value, isValid := cell.Number(), !cell.IsVector()
			if cell.IsText() {
				value, isValid = notation.ParseFormattedNumber(column.Format(cell), '.')
				isValid = isValid || notation.IsMissingNumber(column.Format(cell))
			}
			if !isValid {
				return nil
			}
			values[int(l.rowNodes[i])*l.size+j] = value
		}
	}
	return graph.NewSquareMatrix(l.size, values, l.names)
}

func isStrictTriangle(m *graph.SquareMatrix) bool {
	return m.IsDiagonalEmpty && m.IsLowerEmpty != m.IsUpperEmpty
}

func countMissing(values []float64) (count int) {
	for _, value := range values {
		if math.IsNaN(value) {
			count++
		}
	}
	return count
}

func isUnnamedAndEmpty(column *frame.Column) bool {
	return column.Name == "" && !slices.ContainsFunc(column.Cells, func(cell frame.Cell) bool { return cell != frame.MissingCell })
}

// DetectAdjacency reports whether a square matrix is a graph, as opposed to a table. isInPopulation
// says that its file is one of several with similar names.
func DetectAdjacency(m *graph.SquareMatrix, fileName string, opt config.Options, isInPopulation bool) (bool, dataset.Decision) {
	hasGraphStructure := m.IsSymmetric || m.IsLowerEmpty || m.IsDiagonalEmpty || m.IsUpperEmpty
	decision := applyGraphRules(KindSubject, []graphRule{
		{"flag", opt.Kind == dataset.Graphs, adjacencyOutcome, "--kind graphs", ""},
		{"matrix-by-name", IsGraphName(fileName), adjacencyOutcome, "a square matrix whose file name denotes a graph", ""},
		{"matrix-in-population", isInPopulation && m.Names == nil && m.Size >= minAdjacencySize, adjacencyOutcome, "a square matrix among similar files", ""},
		{"matrix-by-values", m.Size >= minAdjacencySize && hasGraphStructure, adjacencyOutcome, "a square matrix that is symmetric, or has an empty diagonal or triangle", "--kind table"},
	})
	return decision.Rule != "", decision
}

// ExtractSquareMatrix returns row i of x as a size × size matrix, which may share memory with x.
func ExtractSquareMatrix(x dataset.Matrix, i, size int) *graph.SquareMatrix {
	if getRow, ok := x.StoredRows[float64](); ok && !x.IsMapped() {
		return graph.NewSquareMatrix(size, getRow(i), nil)
	}
	return graph.NewSquareMatrix(size, x.Row(i, make([]float64, x.Cols())), nil)
}

// IsGraphStack reports whether every row of x, which has the given axes, is a symmetric or a
// triangular matrix, and one of them has an edge.
func IsGraphStack(x dataset.Matrix, axes []int) bool {
	if len(axes) != 2 || axes[0] != axes[1] || axes[0] < minAdjacencySize {
		return false
	}
	hasEdge := false
	for i := range x.Rows() {
		m := ExtractSquareMatrix(x, i, axes[0])
		if !m.IsSymmetric && !m.IsLowerEmpty && !m.IsUpperEmpty {
			return false
		}
		hasEdge = hasEdge || !m.IsLowerEmpty || !m.IsUpperEmpty || !m.IsDiagonalEmpty
	}
	return hasEdge
}
