package arrow

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format/columnar"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// leafReader fills one leaf from record batches.
type leafReader struct {
	*columnar.Leaf
	// fieldIndices has the index of the column, and then that of the field in each enclosing struct.
	fieldIndices []int
	// itemCount counts the items of the current row, at every level.
	itemCount int
}

// position locates a type in a schema.
type position struct {
	path         []string
	fieldIndices []int
	listDepth    int
}

func listLeaves(schema *arrow.Schema) []*leafReader {
	return appendFieldLeaves(nil, schema.Fields(), position{})
}

func appendFieldLeaves(readers []*leafReader, fields []arrow.Field, parent position) []*leafReader {
	for i, field := range fields {
		child := position{append(slices.Clip(parent.path), field.Name), append(slices.Clip(parent.fieldIndices), i), parent.listDepth}
		readers = appendLeaves(readers, field.Type, child)
	}
	return readers
}

// appendLeaves names the levels of lists and maps as Parquet does.
func appendLeaves(readers []*leafReader, dataType arrow.DataType, at position) []*leafReader {
	switch typed := dataType.(type) {
	case arrow.ExtensionType:
		return appendLeaves(readers, typed.StorageType(), at)
	case *arrow.DictionaryType:
		return appendLeaves(readers, typed.ValueType, at)
	case *arrow.RunEndEncodedType:
		return appendLeaves(readers, typed.Encoded(), at)
	case *arrow.StructType:
		return appendFieldLeaves(readers, typed.Fields(), at)
	case *arrow.MapType:
		entry := []arrow.Field{{Name: "key", Type: typed.KeyType()}, {Name: "value", Type: typed.ItemType()}}
		return appendFieldLeaves(readers, entry, position{append(slices.Clip(at.path), "key_value"), at.fieldIndices, at.listDepth + 1})
	case arrow.ListLikeType:
		return appendLeaves(readers, typed.Elem(), position{append(slices.Clip(at.path), "list", "element"), at.fieldIndices, at.listDepth + 1})
	}
	itemType, isSupported := resolveItemType(dataType.ID())
	isFloat32 := slices.Contains([]arrow.Type{arrow.FLOAT32, arrow.FLOAT16, arrow.BOOL}, dataType.ID())
	leaf := columnar.NewLeaf(at.path, at.listDepth, itemType, isFloat32)
	if !isSupported {
		leaf.Column.Declared.Role = dataset.RoleIgnored
	}
	return append(readers, &leafReader{Leaf: leaf, fieldIndices: at.fieldIndices})
}

func (r *leafReader) appendRows(batch arrow.RecordBatch, rows []int) error {
	appendValue, _ := r.newAppender(batch.Column(r.fieldIndices[0]), r.fieldIndices[1:])
	for _, row := range rows {
		r.itemCount = 0
		appendValue(row)
		if !r.IsList() {
			continue
		}
		if r.itemCount > source.MaxColumns {
			return fmt.Errorf("column %s has a list over the limit of %d values", message.Quote(r.Column.Name), source.MaxColumns)
		}
		r.CloseList()
		if err := r.TrackMemory(); err != nil {
			return err
		}
	}
	return r.TrackMemory()
}

func (r *leafReader) appendCell(cell frame.Cell) {
	if r.IsList() {
		r.AppendItem(cell)
	} else {
		r.Column.Cells = append(r.Column.Cells, cell)
	}
}

// newAppender returns the function that appends element i of values to the leaf. hasLists says that
// an element holds a list of the leaf's values.
func (r *leafReader) newAppender(values arrow.Array, fieldIndices []int) (appendValue func(i int), hasLists bool) {
	var appendValid func(i int)
	switch typed := values.(type) {
	case array.ExtensionArray:
		return r.newAppender(typed.Storage(), fieldIndices)
	case *array.RunEndEncoded:
		appendRun, hasLists := r.newAppender(typed.Values(), fieldIndices)
		return func(i int) { appendRun(typed.GetPhysicalIndex(i)) }, hasLists
	case *array.Dictionary:
		var appendEntry func(i int)
		appendEntry, hasLists = r.newAppender(typed.Dictionary(), fieldIndices)
		appendValid = func(i int) { appendEntry(typed.GetValueIndex(i)) }
	case *array.Struct:
		appendValid, hasLists = r.newAppender(typed.Field(fieldIndices[0]), fieldIndices[1:])
	case array.ListLike:
		appendValid, hasLists = r.newListAppender(typed, fieldIndices), true
	default:
		decode := r.newDecoder(values)
		appendValid = func(i int) { r.appendCell(decode(i)) }
	}
	if values.NullN() == 0 {
		return appendValid, hasLists
	}
	return func(i int) {
		if values.IsValid(i) {
			appendValid(i)
		} else if !hasLists { // a null list has no items
			r.appendCell(frame.MissingCell)
		}
	}, hasLists
}

// newListAppender stops appending once a row has more than source.MaxColumns items.
func (r *leafReader) newListAppender(lists array.ListLike, fieldIndices []int) func(i int) {
	appendItem, _ := r.newAppender(lists.ListValues(), fieldIndices)
	floats, isFloat32 := lists.ListValues().(*array.Float32)
	isPlainFloat32 := isFloat32 && r.IsFloat32 && floats.NullN() == 0
	return func(i int) {
		start, end := lists.ValueOffsets(i)
		if r.itemCount += int(min(uint64(end-start), source.MaxColumns+1)); r.itemCount > source.MaxColumns {
			return
		} else if isPlainFloat32 {
			r.ListFloats = append(r.ListFloats, floats.Float32Values()[start:end]...)
			return
		}
		for item := start; item < end; item++ {
			appendItem(int(item))
		}
	}
}
