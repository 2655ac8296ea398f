// Package scipy reads the sparse matrices that scipy.sparse.save_npz writes.
package scipy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"elbow/analysis/work"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/npy"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// Format reads the CSR, CSC, COO, DIA and BSR layouts into a sparse matrix. It also reads a CSR
// matrix whose four arrays were saved with numpy.savez, together with other arrays such as labels.
var Format = format.ArrayFormat{
	Name:       "sparse npz",
	Extensions: []string{".npz"},
	Detect: func(ctx context.Context, request *format.Request) bool {
		return request.HasZipEntry(ctx, "shape.npy") && (request.HasZipEntry(ctx, "format.npy") || request.HasZipEntry(ctx, "indptr.npy"))
	},
	ReadHeaders: readHeaders,
}.ToFormat()

// partNames are the arrays that encode a sparse matrix.
var partNames = []string{"format", "shape", "data", "indices", "indptr", "row", "col", "coords", "offsets", "_is_array"}

// storedMatrix is the arrays of a sparse matrix.
type storedMatrix struct {
	rowCount, columnCount int
	partByName            map[string]*array.Array
}

func readHeaders(ctx context.Context, file *source.File) ([]*array.Array, error) {
	arrays, err := npy.ReadArchiveHeaders(ctx, file)
	if err != nil {
		return nil, err
	}
	m := storedMatrix{partByName: map[string]*array.Array{}}
	var others []*array.Array
	for _, a := range arrays {
		if slices.Contains(partNames, a.Name) {
			m.partByName[a.Name] = a
		} else {
			others = append(others, a)
		}
	}
	if !m.hasParts("shape", "data") || !m.hasParts("indptr") && !m.hasParts("row") && !m.hasParts("coords") && !m.hasParts("offsets") {
		return nil, format.ErrMismatch
	}
	matrix, err := m.toArray(work.WithoutProgress(ctx))
	if err != nil {
		return nil, err
	}
	if len(others) > 0 {
		matrix.Name = "data"
	}
	return append([]*array.Array{matrix}, others...), nil
}

func (m *storedMatrix) hasParts(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return m.partByName[name] == nil })
}

func (m *storedMatrix) toArray(ctx context.Context) (*array.Array, error) {
	if err := m.readShape(ctx); err != nil {
		return nil, err
	}
	layout := "csr"
	if m.hasParts("format") {
		texts, err := m.partByName["format"].ReadTexts(ctx)
		if err != nil {
			return nil, fmt.Errorf("array format: %w", err)
		}
		layout = texts[0]
	}
	switch layout {
	case "csr", "csc":
		return array.NewSparse(array.Compressed{
			RowCount: m.rowCount, ColumnCount: m.columnCount, IsByColumn: layout == "csc",
			Offsets: m.partByName["indptr"], Indices: m.partByName["indices"], Values: m.partByName["data"],
		}), nil
	case "coo":
		if m.hasParts("coords") {
			return m.convertEntries(m.visitStackedCoordinates, "coords")
		}
		return m.convertEntries(m.visitCoordinates, "row", "col")
	case "dia":
		return m.convertEntries(m.visitDiagonals, "offsets")
	case "bsr":
		return m.convertEntries(m.visitBlocks, "indptr", "indices")
	}
	return nil, fmt.Errorf("the sparse format %s is not supported; save matrix.tocsr()", message.Quote(layout))
}

func (m *storedMatrix) readShape(ctx context.Context) error {
	if stored := m.partByName["shape"]; !slices.Equal(stored.Shape, []int{2}) {
		return errors.New("only a sparse array with two axes is supported; reshape it to samples × features")
	}
	shape, err := m.readPart(ctx, "shape")
	if err != nil {
		return err
	} else if !isIndex(shape[0], source.MaxRows) || !isIndex(shape[1], source.MaxColumns+1) {
		return fmt.Errorf("the sparse matrix declares the shape %.0f × %.0f, outside the limits of %d × %d", shape[0], shape[1], source.MaxRows, source.MaxColumns)
	}
	m.rowCount, m.columnCount = int(shape[0]), int(shape[1])
	return nil
}

// readPart returns the elements of the array with that name, in C order.
func (m *storedMatrix) readPart(ctx context.Context, name string) ([]float64, error) {
	part := m.partByName[name]
	if part.RowCount() == 0 {
		return nil, nil
	}
	x, err := part.ReadMatrix(ctx, nil)
	if err == nil {
		err = source.CheckMemory(8 * float64(x.Rows()) * float64(x.Cols()))
	}
	if err != nil {
		return nil, fmt.Errorf("array %s: %w", name, err)
	}
	values := make([]float64, x.Rows()*x.Cols())
	for i := range x.Rows() {
		row := values[i*x.Cols():][:x.Cols()]
		copy(row, x.Row(i, row))
	}
	return values, nil
}
