// Package matlab holds the conventions that every version of the MAT format shares.
package matlab

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

// The errors of the variables that are not read.
var (
	ErrStructArray = errors.New("the fields of an array of structs are not supported; concatenate the field to a matrix")
	ErrCellMatrix  = errors.New("only a cell array with one row or one column of texts is supported")
	ErrNoArrays    = errors.New("the file has no arrays; scalars, single texts and empty variables are omitted")
)

// NewClassError returns the error for a variable whose class is not read.
func NewClassError(class string) error {
	return fmt.Errorf("the MATLAB class %s is not supported; convert it with table2array, double or cellstr", message.Quote(class))
}

// NewCellError returns the error for the cell with that index, from 0, which is no label.
func NewCellError(index int) error {
	return fmt.Errorf("cell %d holds neither one text nor one number", index+1)
}

// NewUnsupported returns a variable whose reads fail with err.
func NewUnsupported(err error) *array.Array { return array.NewUnsupported(nil, array.Storage{}, err) }

// FindLongAxes returns those of axes that do not have length 1 in shape.
func FindLongAxes(shape []int, axes []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(axes), func(axis int32) bool { return shape[axis] == 1 })
}

// NewNumeric returns a variable that is not a scalar. axes lists the axes of shape in MATLAB's order,
// and transpose returns the array with the given axes. A row or a column becomes one-dimensional.
func NewNumeric(shape []int, axes []int32, transpose func(axes []int32) *array.Array) *array.Array {
	if longAxes := FindLongAxes(shape, axes); len(longAxes) == 1 {
		return transpose(longAxes)
	}
	a, last := transpose(axes), len(axes)-1
	a.Declared.LastAxisFirst = transpose(slices.Concat(axes[last:], axes[:last]))
	return a
}

// NewSparse returns the matrix that is stored by column, whose samples may be along either axis.
func NewSparse(stored array.Compressed) *array.Array {
	transposed := stored
	transposed.RowCount, transposed.ColumnCount, transposed.IsByColumn = stored.ColumnCount, stored.RowCount, false
	a := array.NewSparse(stored)
	a.Declared.LastAxisFirst = array.NewSparse(transposed)
	return a
}

// DecodeText returns one row of a matrix of UTF-16 code units, without its padding.
func DecodeText(units []uint16) string {
	return notation.Sanitize([]byte(strings.TrimRight(string(utf16.Decode(units)), " \x00")))
}
