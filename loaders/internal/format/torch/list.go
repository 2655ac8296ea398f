package torch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"elbow/analysis/work"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/notation"
)

// The limits on a decoded pickle, in which a container can occur many times or within itself.
const (
	maxVisitedValues = 1 << 25
	maxArrayCount    = 1 << 17
	maxPathBytes     = 512
)

// lister collects the arrays in a decoded pickle.
type lister struct {
	arrays       []*array.Array
	visitedCount int
}

// listArrays returns the tensors and the lists of labels in root, named by their keys and indices.
func listArrays(root any) ([]*array.Array, error) {
	var l lister
	if err := l.addValue("", root); err != nil {
		return nil, err
	} else if len(l.arrays) == 0 {
		return nil, errors.New("the file has no tensors, other than scalars and empty ones")
	}
	return l.arrays, nil
}

func (l *lister) addValue(path string, value any) error {
	if l.visitedCount++; l.visitedCount > maxVisitedValues || len(l.arrays) > maxArrayCount || len(path) > maxPathBytes {
		return errors.New("its containers are cyclic, or over the limit of nesting or of size; stack the tensors into one")
	}
	switch typed := value.(type) {
	case *tensor:
		if len(typed.shape) == 0 || slices.Contains(typed.shape, 0) {
			return nil
		}
		a, err := typed.toArray()
		return l.addArray(path, a, err)
	case *dict:
		for pair := range slices.Chunk(typed.items, 2) {
			key := formatScalar(pair[0])
			if err := l.addValue(joinPath(path, key), pair[1]); err != nil {
				return err
			}
		}
	case *list:
		return l.addSequence(path, typed.items)
	case tuple:
		return l.addSequence(path, typed)
	}
	return nil
}

func (l *lister) addArray(path string, a *array.Array, err error) error {
	if err == nil {
		a.Name = path
		l.arrays = append(l.arrays, a)
	}
	return err
}

// addSequence lists items as one array if they are labels or the rows of a matrix, and else one by one.
func (l *lister) addSequence(path string, items []any) error {
	l.visitedCount += len(items)
	if areMatrixRows(items) {
		a, err := stackRows(items)
		return l.addArray(path, a, err)
	} else if len(items) > 1 && !slices.ContainsFunc(items, isNotScalar) {
		return l.addArray(path, newLabels(items), nil)
	}
	for i, item := range items {
		if err := l.addValue(joinPath(path, strconv.Itoa(i)), item); err != nil {
			return err
		}
	}
	return nil
}

func joinPath(path, key string) string {
	if key == "" {
		key = "?" // every level lengthens the path, which bounds the nesting
	}
	if path == "" {
		return key
	}
	return path + "/" + key
}

func isNotScalar(value any) bool {
	switch value.(type) {
	case nil, bool, int, float64, string:
		return false
	}
	return true
}

// formatScalar returns a key or a label as a text, which is "" for any other value.
func formatScalar(value any) string {
	const maxTextBytes = 256
	if text, isText := value.(string); isText {
		return notation.Sanitize([]byte(text[:min(len(text), maxTextBytes)]))
	} else if value == nil || isNotScalar(value) {
		return ""
	}
	return fmt.Sprint(value)
}

func newLabels(items []any) *array.Array {
	return array.NewTexts(len(items), func(context.Context) ([]string, error) {
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = formatScalar(item)
		}
		return texts, nil
	})
}

// areMatrixRows reports whether items are at least three tensors of one dtype and one shape, which
// is that of a vector or of a batch of one vector.
func areMatrixRows(items []any) bool {
	const minRowCount = 3
	if len(items) < minRowCount {
		return false
	}
	first, isTensor := items[0].(*tensor)
	if !isTensor || len(first.shape) != 1 && (len(first.shape) != 2 || first.shape[0] != 1) || slices.Contains(first.shape, 0) {
		return false
	}
	return !slices.ContainsFunc(items, func(item any) bool {
		row, isTensor := item.(*tensor)
		return !isTensor || row.dtype != first.dtype || !slices.Equal(row.shape, first.shape)
	})
}

// stackRows returns the matrix of items, for which areMatrixRows holds.
func stackRows(items []any) (*array.Array, error) {
	views := make([]array.Strided, len(items))
	for i, item := range items {
		view, err := item.(*tensor).toView()
		if err != nil {
			return nil, err
		}
		views[i] = view.Transpose([]int32{int32(len(view.Shape) - 1)})
	}
	width, dtype := views[0].Shape[0], views[0].DType
	return array.NewLazy([]int{len(views), width}, array.Storage{DType: dtype}, func(ctx context.Context, ranges []array.RowRange, destination []byte) error {
		ctx = work.WithoutProgress(ctx)
		for _, r := range ranges {
			for _, view := range views[r.Start:r.End] {
				if err := view.ReadRows(ctx, []array.RowRange{{End: width}}, destination[:width*dtype.Size]); err != nil {
					return err
				}
				destination = destination[width*dtype.Size:]
			}
		}
		return nil
	}), nil
}
