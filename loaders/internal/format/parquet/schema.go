package parquet

import (
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format/columnar"
)

const secondsPerDay = 86400

// leaf is the encoding of one leaf column of the schema.
type leaf struct {
	kind            parquet.Kind
	definitionLevel byte
	// itemLevel is the least definition level of an item. A lower one is a null or empty list.
	itemLevel             byte
	isUnsigned, isFloat16 bool
	// divisor converts a stored integer to a decimal number or to seconds. It is 0 for a plain integer.
	divisor float64
}

// newColumnReaders returns a reader for each leaf, with the column that the schema declares.
func newColumnReaders(file *parquet.File) []*columnReader {
	// parquet-go's schema omits float16, which only the footer's elements show.
	elements := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(element format.SchemaElement) bool { return !element.Type.Valid })
	var readers []*columnReader
	for j, path := range file.Schema().Columns() {
		node, _ := file.Schema().Lookup(path...)
		reader := &columnReader{kind: node.Node.Type().Kind(), definitionLevel: byte(node.MaxDefinitionLevel)}
		if node.MaxRepetitionLevel > 0 {
			reader.itemLevel = findItemLevel(file.Schema(), path)
		}
		_, reader.isFloat16 = elements[j].LogicalType.Value.(*format.Float16Type)
		itemType := reader.resolveType(node.Node.Type().LogicalType())
		isFloat32 := reader.kind == parquet.Float || reader.kind == parquet.Boolean || reader.isFloat16
		reader.Leaf = columnar.NewLeaf(path, node.MaxRepetitionLevel, itemType, isFloat32)
		readers = append(readers, reader)
	}
	return readers
}

// findItemLevel returns the definition level of the last repeated node on path below node.
func findItemLevel(node parquet.Node, path []string) (itemLevel byte) {
	level := byte(0)
	for _, name := range path {
		fields := node.Fields()
		node = fields[slices.IndexFunc(fields, func(field parquet.Field) bool { return field.Name() == name })]
		if !node.Required() {
			level++
		}
		if node.Repeated() {
			itemLevel = level
		}
	}
	return itemLevel
}

// resolveType completes l from its logical type, which may be nil, and returns the type of a value.
func (l *leaf) resolveType(logicalType *format.LogicalType) dataset.ColumnType {
	isDatetime := l.kind == parquet.Int96
	if logicalType != nil {
		switch logical := logicalType.Value.(type) {
		case *format.DateType:
			isDatetime, l.divisor = true, 1.0/secondsPerDay
		case *format.TimeType:
			isDatetime, l.divisor = true, 1/logical.Unit.Value.Duration().Seconds()
		case *format.TimestampType:
			isDatetime, l.divisor = true, 1/logical.Unit.Value.Duration().Seconds()
		case *format.IntType:
			l.isUnsigned = !logical.IsSigned
		case *format.DecimalType:
			l.divisor = math.Pow10(int(logical.Scale))
		}
	}
	if l.divisor > 1 {
		l.divisor = math.Round(l.divisor)
	}
	switch {
	case (l.kind == parquet.ByteArray || l.kind == parquet.FixedLenByteArray) && l.divisor == 0 && !l.isFloat16:
		return dataset.TypeText
	case isDatetime:
		return dataset.TypeDatetime
	case l.kind == parquet.Boolean:
		return dataset.TypeBoolean
	}
	return dataset.TypeNumeric
}
