package arff

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// minVectorAttributes is the number of numeric attributes from which a sparse file is read as a
// sparse vector column. Below it, a column for each attribute needs little memory.
const minVectorAttributes = 256

// visitSparseValues calls visit with each attribute index and value of a sparse row.
func (h *header) visitSparseValues(text []byte, visit func(attributeIndex int, value []byte) error) error {
	end := indexUnquoted(text, '}')
	if end < 0 {
		return errors.New("a brace opens and never closes")
	}
	for text = bytes.TrimSpace(text[1:end]); len(text) > 0; {
		token, rest := notation.CutToken(text)
		attributeIndex, ok := notation.ParseNonNegativeInt(token)
		if !ok || attributeIndex >= len(h.attributes) {
			return fmt.Errorf("%s is not one of the %d attribute numbers", message.Quote(token), len(h.attributes))
		}
		var value []byte
		value, text, _ = cutValue(rest, ',')
		if err := visit(attributeIndex, value); err != nil {
			return err
		}
	}
	return nil
}

// startsWithSparseRow reports whether the next data line is sparse, without consuming it.
func (h *header) startsWithSparseRow(lines *source.Lines) (bool, error) {
	for {
		batch, err := lines.ReadBatch()
		if len(batch) == 0 {
			return false, err
		}
		if i := slices.IndexFunc(batch, func(line source.Line) bool { return !h.isComment(line) }); i >= 0 {
			lines.Unread(batch[i:])
			return bytes.HasPrefix(bytes.TrimSpace(batch[i].Text), []byte("{")), nil
		}
	}
}

// vectorLayout reads the numeric attributes as the elements of one sparse vector column, and each
// other attribute as a column.
type vectorLayout struct {
	*header
	// elementIndices has each attribute's index in the vector, or -1 if it is a column.
	elementIndices []int32
	// columnAttributes has the attribute of each column, in ascending order. The vector column has
	// the attribute of its first element.
	columnAttributes []int
	vectorColumn     *frame.Column
}

// newVectorLayout returns nil if the attributes or the options require a column for each attribute.
func newVectorLayout(h *header, request *format.Request) *vectorLayout {
	optionNames := append(request.Options.IgnoredNames(), request.Options.Label, request.Options.Group)
	if slices.ContainsFunc(h.attributes, attribute.isRelational) || slices.ContainsFunc(optionNames, isPosition) {
		return nil
	}
	layout := &vectorLayout{header: h, elementIndices: slices.Repeat([]int32{-1}, len(h.attributes))}
	optionNames = slices.DeleteFunc(optionNames, func(name string) bool { return name == "" || name == config.None })
	var elementNames []string
	nominalCount := 0
	for attributeIndex, column := range h.columns {
		isNamedByOption := config.FindName(optionNames, column.Name) >= 0
		isColumn := isNamedByOption || !h.attributes[attributeIndex].isNumeric() || h.mayBeClass(attributeIndex, request.Rules)
		if isColumn || elementNames == nil {
			layout.columnAttributes = append(layout.columnAttributes, attributeIndex)
		}
		if !isColumn {
			layout.elementIndices[attributeIndex] = int32(len(elementNames))
			elementNames = append(elementNames, column.Name)
		} else if !isNamedByOption && column.Declared.Type == dataset.TypeCategorical {
			nominalCount++
		}
	}
	// One nominal attribute is the class. Any other is a feature, which needs a one-hot encoding.
	if len(elementNames) < minVectorAttributes || nominalCount > 1 {
		return nil
	}
	layout.vectorColumn = &frame.Column{Name: "numeric attributes", Declared: frame.Declaration{Type: dataset.TypeVector, IsSparse: true, ElementNames: elementNames}}
	return layout
}

// isPosition reports whether name selects a column by position, which a vector would shift.
func isPosition(name string) bool {
	_, err := strconv.Atoi(name)
	return err == nil
}

// mayBeClass reports whether an attribute is the first or the last, and is the default label or is
// named like a label.
func (h *header) mayBeClass(attributeIndex int, rules format.Rules) bool {
	column := h.columns[attributeIndex]
	return (attributeIndex == 0 || attributeIndex == len(h.attributes)-1) && (column.Declared.IsDefaultLabel || rules.IsLabelName(column.Name))
}

func (l *vectorLayout) listColumns() []*frame.Column {
	columns := make([]*frame.Column, len(l.columnAttributes))
	for j, attributeIndex := range l.columnAttributes {
		columns[j] = l.columns[attributeIndex]
		if l.elementIndices[attributeIndex] >= 0 {
			columns[j] = l.vectorColumn
		}
	}
	return columns
}

func (l *vectorLayout) parseLine(_ int, text []byte, record *frame.Record) error {
	text = l.trimLine(text)
	pairCount := 1 + bytes.Count(text, []byte(","))
	vector := frame.Vector{Float64: make([]float64, 0, pairCount), Indices: make([]int32, 0, pairCount)}
	columnValues := make([][]byte, len(l.columnAttributes))
	for j, attributeIndex := range l.columnAttributes {
		columnValues[j] = l.attributes[attributeIndex].sparseDefault
	}
	err := l.visitValues(text, func(attributeIndex int, value []byte) error {
		if l.elementIndices[attributeIndex] < 0 {
			j, _ := slices.BinarySearch(l.columnAttributes, attributeIndex)
			columnValues[j] = value
			return nil
		}
		number, isNumber := notation.ParseFloat(value)
		if value == nil {
			number = math.NaN()
		} else if !isNumber {
			return fmt.Errorf("%s is %s, not a number", l.columns[attributeIndex].Name, message.Quote(value))
		}
		vector.Indices, vector.Float64 = append(vector.Indices, l.elementIndices[attributeIndex]), append(vector.Float64, number)
		return nil
	})
	if err != nil {
		return err
	}
	for j, attributeIndex := range l.columnAttributes {
		if l.elementIndices[attributeIndex] >= 0 {
			record.AddVector(vector)
		} else {
			l.attributes[attributeIndex].addValue(record, columnValues[j])
		}
	}
	return nil
}

// visitValues is visitSparseValues for a row that may be dense.
func (h *header) visitValues(text []byte, visit func(attributeIndex int, value []byte) error) error {
	if bytes.HasPrefix(text, []byte("{")) {
		return h.visitSparseValues(text, visit)
	}
	values, err := splitDenseRow(text, len(h.attributes))
	for attributeIndex := 0; attributeIndex < len(values) && err == nil; attributeIndex++ {
		err = visit(attributeIndex, values[attributeIndex])
	}
	return err
}
