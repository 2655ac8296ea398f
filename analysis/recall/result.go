package recall

import (
	"cmp"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
)

// Method is a way to reduce the dimension count.
type Method string

// The methods.
const (
	// PCA keeps the first principal components, not whitened, and compares them by Euclidean distance.
	PCA Method = "pca"
	// Truncate keeps the first columns. Under cosine they are scaled to unit length again.
	Truncate Method = "truncate"
)

// ListMethods returns every Method, in the order of Result.Cells.
func ListMethods() []Method { return []Method{PCA, Truncate} }

// Precision is the encoding of each value.
type Precision string

// The precisions.
const (
	Float32 Precision = "float32"
	// Int8 is one of 256 even steps between the minimum and the maximum of the column.
	Int8 Precision = "int8"
	// Binary is whether the value exceeds the mean of the column.
	Binary Precision = "binary"
)

// ListPrecisions returns every Precision, in the order of Result.Cells.
func ListPrecisions() []Precision { return []Precision{Float32, Int8, Binary} }

// CountBytes returns the size of a row of dimCount values.
func (p Precision) CountBytes(dimCount int) int {
	const float32Bits = 32
	bitCount := map[Precision]int{Float32: float32Bits, Int8: dataset.BitsPerByte, Binary: 1}[p]
	return kernel.CeilDiv(bitCount*dimCount, dataset.BitsPerByte)
}

// Cell is the recall of one way to store the rows.
type Cell struct {
	Method    Method    `json:"method"`
	Dims      int       `json:"dims"`
	Precision Precision `json:"precision"`
	// Bytes is the size of one row.
	Bytes          int     `json:"bytes"`
	Recall         float64 `json:"recall"`
	RerankedRecall float64 `json:"reranked_recall"`
}

// GetRecall returns RerankedRecall if isReranked is set, and otherwise Recall.
func (c Cell) GetRecall(isReranked bool) float64 {
	if isReranked {
		return c.RerankedRecall
	}
	return c.Recall
}

func compareCells(a, b Cell) int {
	return cmp.Or(
		slices.Index(ListMethods(), a.Method)-slices.Index(ListMethods(), b.Method), a.Dims-b.Dims,
		slices.Index(ListPrecisions(), a.Precision)-slices.Index(ListPrecisions(), b.Precision),
	)
}

// Storage is the form of the full vectors, with which the size of a Cell is compared.
type Storage string

// The forms of the full vectors.
const (
	DenseStorage Storage = "float32"
	// SparseStorage has an int32 index and a float32 value for each entry.
	SparseStorage Storage = "sparse float32"
	PackedStorage Storage = "packed bits"
)

// Setup records the resolved settings of a result.
type Setup struct {
	K, Rerank int
	Metric    neighbors.Metric
	// RowCount rows of FeatureCount values are searched by QueryCount queries.
	RowCount, FeatureCount, QueryCount int
	// HasTestQueries reports that the queries are from the test part, and not from the searched rows.
	HasTestQueries bool
	// Group is the name of the column whose rows are left out of each other's search, or is empty.
	Group string
	// FullBytes is the mean size of a full vector in FullStorage.
	FullBytes   int
	FullStorage Storage
	preprocess.Summary
	Diagnostics diagnostic.List
}

// Result is a complete table or a snapshot of a running one. It is immutable.
type Result struct {
	Setup
	// DimCounts is ascending. PCA lacks those that exceed the number of principal components.
	DimCounts []int
	// Elbows are those of the spectrum of the searched rows.
	Elbows []int
	// Cells has the cells that are known, ordered by method, dimension count and precision.
	Cells      []Cell
	IsComplete bool
	// projection has every fitted component. It is nil until the PCA cells are known.
	projection *Projection
}

// FindCell returns the cell with these coordinates, if it is known.
func (r *Result) FindCell(method Method, dimCount int, precision Precision) (cell Cell, isKnown bool) {
	index, isKnown := slices.BinarySearchFunc(r.Cells, Cell{Method: method, Dims: dimCount, Precision: precision}, compareCells)
	if !isKnown {
		return Cell{}, false
	}
	return r.Cells[index], true
}

// SelectSmallest returns the one of cells with the fewest bytes whose recall reaches target. If
// there is none, it returns the one with the highest recall, and isReached is false. cells must not be empty.
func SelectSmallest(cells []Cell, target float64, isReranked bool) (cell Cell, isReached bool) {
	cell = slices.MinFunc(cells, func(a, b Cell) int {
		recallA, recallB := a.GetRecall(isReranked), b.GetRecall(isReranked)
		return cmp.Or(cmp.Compare(min(recallB, target), min(recallA, target)), a.Bytes-b.Bytes, cmp.Compare(recallB, recallA))
	})
	return cell, cell.GetRecall(isReranked) >= target
}

// SizeBytes estimates the memory of r.
func (r *Result) SizeBytes() int {
	const float64Bytes = 8
	if r.projection == nil {
		return 0
	}
	return float64Bytes * r.projection.Components.Rows() * r.projection.Components.Cols()
}
