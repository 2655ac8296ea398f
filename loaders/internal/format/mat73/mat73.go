// Package mat73 reads MAT files of version 7.3, which are HDF5 files with the axes of each
// variable in reverse order.
package mat73

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/hdf5"
	"elbow/loaders/internal/format/matlab"
	"elbow/loaders/internal/frame/array"
)

const classAttribute = "MATLAB_class"

var numericClasses = []string{"double", "single", "logical", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"}

// Format lists the variables that are not scalars, and the fields of structs as "name/field".
var Format = hdf5.NewFormat("MAT 7.3", []string{".mat"}, listVariables)

func listVariables(ctx context.Context, root *hdf5.Object) (*format.Content, error) {
	if !slices.ContainsFunc(root.Names(), func(name string) bool { return root.Get(name).HasAttribute(classAttribute) }) {
		return nil, format.ErrMismatch
	}
	content := &format.Content{}
	root.Walk(func(path string, variable *hdf5.Object) bool {
		// Groups such as #refs# hold the contents of cells and objects.
		if strings.HasPrefix(path, "#") || ctx.Err() != nil {
			return false
		}
		if a := parseVariable(variable); a != nil {
			a.Name = path
			content.Arrays = append(content.Arrays, a)
		}
		return variable.Text(classAttribute) == "struct"
	})
	if len(content.Arrays) == 0 {
		return nil, cmp.Or(ctx.Err(), matlab.ErrNoArrays)
	}
	return content, ctx.Err()
}

// parseVariable returns nil for a struct, a scalar, a single text and an empty array.
func parseVariable(variable *hdf5.Object) *array.Array {
	class, stored := variable.Text(classAttribute), variable.Dataset()
	switch {
	case class == "struct" || variable.HasAttribute("MATLAB_empty"):
		return nil
	case variable.HasAttribute("MATLAB_sparse"):
		return parseSparse(variable)
	case class == "" && stored == nil:
		return variable.Array() // a link to another file
	case class == "":
		return matlab.NewUnsupported(matlab.ErrStructArray)
	case stored == nil || class != "cell" && class != "char" && !slices.Contains(numericClasses, class):
		return matlab.NewUnsupported(matlab.NewClassError(class))
	case len(stored.Shape()) < 2:
		return variable.Array()
	case class == "char":
		return parseCharacters(stored)
	}
	// axes lists the stored axes in MATLAB's order.
	axes := dataset.IndexRange(0, len(stored.Shape()))
	slices.Reverse(axes)
	longAxes := matlab.FindLongAxes(stored.Shape(), axes)
	switch {
	case len(longAxes) == 0:
		return nil
	case class == "cell" && len(longAxes) == 1:
		return array.NewTexts(stored.Shape()[longAxes[0]], func(ctx context.Context) ([]string, error) { return readCells(ctx, stored) })
	case class == "cell":
		return matlab.NewUnsupported(matlab.ErrCellMatrix)
	}
	return matlab.NewNumeric(stored.Shape(), axes, stored.Transpose)
}

// parseSparse returns a matrix that is stored by column, or nil if it has no entries.
func parseSparse(variable *hdf5.Object) *array.Array {
	rowCount, offsets := variable.Integers("MATLAB_sparse"), variable.Get("jc").Array()
	if len(rowCount) != 1 || offsets == nil || offsets.RowCount() == 0 || variable.Get("data") == nil {
		return nil
	}
	return matlab.NewSparse(array.Compressed{
		RowCount: rowCount[0], ColumnCount: offsets.RowCount() - 1, IsByColumn: true,
		Offsets: offsets, Indices: variable.Get("ir").Array(), Values: variable.Get("data").Array(),
	})
}

// parseCharacters returns the rows of a character matrix as texts, or nil if it has one row.
func parseCharacters(stored *hdf5.Dataset) *array.Array {
	if len(stored.Shape()) != 2 || stored.Shape()[1] < 2 {
		return nil
	}
	return array.NewTexts(stored.Shape()[1], func(ctx context.Context) ([]string, error) { return readCharacters(ctx, stored) })
}

// readCharacters decodes each row of a matrix of UTF-16 code units, without its padding.
func readCharacters(ctx context.Context, stored *hdf5.Dataset) ([]string, error) {
	x, err := stored.Transpose([]int32{1, 0}).ReadMatrix(ctx, nil)
	if err != nil {
		return nil, err
	}
	texts, row, units := make([]string, x.Rows()), make([]float64, x.Cols()), make([]uint16, x.Cols())
	for i := range texts {
		for j, value := range x.Row(i, row) {
			units[j] = uint16(value)
		}
		texts[i] = matlab.DecodeText(units)
	}
	return texts, nil
}

// readCells returns the text or the number in each cell.
func readCells(ctx context.Context, stored *hdf5.Dataset) ([]string, error) {
	cells, err := stored.ReadReferences(ctx)
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(cells))
	for i, cell := range cells {
		var values []string
		switch content := cell.Dataset(); {
		case cell.HasAttribute("MATLAB_empty"):
			continue
		case content == nil || len(content.Shape()) != 2:
		case cell.Text(classAttribute) == "char":
			values, err = readCharacters(ctx, content)
		case slices.Equal(content.Shape(), []int{1, 1}):
			values, err = cell.Array().ReadTexts(ctx)
		}
		if err != nil || len(values) != 1 {
			return nil, cmp.Or(err, matlab.NewCellError(i))
		}
		texts[i] = values[0]
	}
	return texts, nil
}
