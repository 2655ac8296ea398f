package graph

import (
	"context"
	"fmt"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// MissingCellsMessage is the diagnostic for an adjacency matrix with missing cells.
const MissingCellsMessage = "missing cells of the matrix are read as no edge"

// SquareMatrix is a dense Size × Size matrix, with the structure that NewSquareMatrix found.
type SquareMatrix struct {
	Size int
	// Values is in row-major order. NaN is a missing cell.
	Values []float64
	// Names is nil if the nodes are numbered from 1.
	Names []string
	// IsSymmetric says that the matrix equals its transpose, to single precision.
	IsSymmetric bool
	// These say that the strict lower triangle, the diagonal and the strict upper triangle have no edge.
	IsLowerEmpty, IsDiagonalEmpty, IsUpperEmpty bool
}

// NewSquareMatrix analyzes size × size values. names may be nil.
func NewSquareMatrix(size int, values []float64, names []string) *SquareMatrix {
	m := &SquareMatrix{
		Size: size, Values: values, Names: names,
		IsSymmetric: isSymmetric(size, values), IsLowerEmpty: true, IsDiagonalEmpty: true, IsUpperEmpty: true,
	}
	for i := range size {
		row := values[i*size:][:size]
		m.IsLowerEmpty = m.IsLowerEmpty && !slices.ContainsFunc(row[:i], isEdge)
		m.IsDiagonalEmpty = m.IsDiagonalEmpty && (!isEdge(row[i]) || math.IsInf(row[i], 0))
		m.IsUpperEmpty = m.IsUpperEmpty && !slices.ContainsFunc(row[i+1:], isEdge)
	}
	return m
}

func isEdge(value float64) bool { return value != 0 && !math.IsNaN(value) }

func isSymmetric(size int, values []float64) bool {
	const tolerance = 1e-6
	for i := range size {
		for j := range i {
			lower, upper := values[i*size+j], values[j*size+i]
			if math.Abs(lower-upper) > tolerance*math.Abs(lower) || math.IsNaN(lower) != math.IsNaN(upper) {
				return false
			}
		}
	}
	return true
}

// ToGraph reads m as an adjacency matrix with a row for each source node. If isUnweighted,
// every non-zero cell has weight 1.
func (m *SquareMatrix) ToGraph(ctx context.Context, isDirected, isUnweighted bool) (*dataset.Graph, diagnostic.List, error) {
	const bytesPerEntry = 12
	builder := Builder{IDs: m.Names}
	if m.Names == nil {
		builder.IDs = GenerateIDs(m.Size)
	}
	canCopyRows := m.Names == nil && !isUnweighted && (m.IsSymmetric || isDirected)
	if canCopyRows && notation.AllFinite(m.Values) && source.CheckMemory(bytesPerEntry*float64(len(m.Values))) == nil {
		return dataset.NewGraphFromDense(builder.IDs, isDirected, m.Values), nil, ctx.Err()
	}
	skipsLower := m.IsSymmetric && !isDirected
	var hasInfiniteDiagonal, hasMissingCell bool
	for i := range m.Size {
		for j, value := range m.Values[i*m.Size:][:m.Size] {
			switch {
			case i == j && math.IsInf(value, 0):
				hasInfiniteDiagonal = true
			case math.IsNaN(value):
				hasMissingCell = true
			case math.IsInf(value, 0) && !isUnweighted:
				return nil, nil, fmt.Errorf("row %d, column %d: the weight is %v", i, j, value)
			case value != 0 && (j >= i || !skipsLower):
				if isUnweighted {
					value = 1
				}
				if err := builder.AddEdge(int32(i), int32(j), value); err != nil {
					return nil, nil, err
				}
			}
		}
	}
	var diagnostics diagnostic.List
	if hasInfiniteDiagonal {
		diagnostics.Addf("the infinite diagonal, as of Fisher's z, is read as no loops")
	}
	if hasMissingCell {
		diagnostics.Addf(MissingCellsMessage)
	}
	g, err := builder.Build(ctx, isDirected)
	return g, diagnostics, err
}
