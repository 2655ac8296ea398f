// Package matrixmarket reads the Matrix Market exchange format, in coordinate and array form.
package matrixmarket

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/delimited"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// Format produces Content.Sparse.
var Format = format.Format{Name: "Matrix Market", Extensions: []string{".mtx"}, Detect: detect, Describe: describe, Read: read}

func detect(_ context.Context, request *format.Request) bool {
	const banner = "%matrixmarket"
	text := request.Text
	if bytes.HasPrefix(text, []byte("%%")) {
		text = text[1:]
	}
	return len(text) >= len(banner) && strings.EqualFold(string(text[:len(banner)]), banner)
}

func describe(ctx context.Context, request *format.Request) (description format.Description, _ error) {
	if lines := request.PreviewBody(ctx); len(lines) > 0 {
		sizes := bytes.Fields(lines[0].Text)
		if len(sizes) > 1 && bytes.Equal(sizes[0], sizes[1]) {
			description.Kind = dataset.Graphs
		}
	}
	return description, nil
}

type parser struct {
	graph.SparseMatrix
	// The properties that the banner declares. A skew-symmetric matrix also has IsSymmetric.
	isDense, isPattern, isSkew bool
	isUnweighted               bool
	hasBanner, hasSize         bool
	declaredCount, entryCount  int
	// nextRow and nextColumn locate the next value of a dense matrix.
	nextRow, nextColumn int
	fields              [][]byte
}

func read(ctx context.Context, request *format.Request) (*format.Content, error) {
	// Nodes cost memory, so a size line cannot declare many more than the entries use.
	const freeNodeCount, maxNodesPerEntry = 1 << 21, 16
	p := &parser{isUnweighted: request.Options.Weight == config.None}
	err := request.File.VisitLines(ctx, func(line source.Line) error {
		switch {
		case !p.hasBanner:
			return p.parseBanner(strings.ToLower(string(line.Text)))
		case line.Text[0] == '%' || line.Text[0] == '#':
			return nil
		case !p.hasSize:
			return p.parseSize(bytes.Fields(line.Text))
		case p.isDense:
			return p.parseDenseValue(bytes.TrimSpace(line.Text))
		}
		return p.parseCoordinateEntry(line.Text)
	})
	switch {
	case err != nil:
		return nil, err
	case !p.hasSize:
		return nil, errors.New("the file is truncated before its size line")
	case p.entryCount != p.declaredCount:
		return nil, fmt.Errorf("the header declares %d entries and the file has %d", p.declaredCount, p.entryCount)
	case max(p.Rows, p.Cols) > freeNodeCount+maxNodesPerEntry*p.entryCount:
		return nil, fmt.Errorf("the header declares %d × %d cells for %d entries, which is over the limit", p.Rows, p.Cols, p.entryCount)
	}
	p.IsSymmetric = p.IsSymmetric && !p.isSkew
	return &format.Content{Sparse: &p.SparseMatrix}, nil
}

func (p *parser) parseBanner(banner string) error {
	if strings.Contains(banner, "complex") {
		return errors.New("complex numbers are not supported; save their absolute values or real parts")
	}
	p.hasBanner = true
	p.isDense = strings.Contains(banner, "array")
	p.isPattern = strings.Contains(banner, "pattern")
	p.isSkew = strings.Contains(banner, "skew")
	p.IsSymmetric = strings.Contains(banner, "symmetric") || strings.Contains(banner, "hermitian")
	return nil
}

func (p *parser) parseSize(fields [][]byte) error {
	sizes := []*int{&p.Rows, &p.Cols, &p.declaredCount}
	if p.isDense {
		sizes = sizes[:2]
	}
	if len(fields) != len(sizes) {
		return fmt.Errorf("the size line has %d numbers where %d are expected", len(fields), len(sizes))
	}
	for k, field := range fields {
		size, ok := notation.ParseNonNegativeInt(field)
		if !ok || size == 0 && k < 2 {
			return fmt.Errorf("the size %s is not from 1 to the limit of %d", message.Quote(field), source.MaxRows)
		}
		*sizes[k] = size
	}
	p.hasSize = true
	switch {
	case p.IsSymmetric && p.Rows != p.Cols:
		return fmt.Errorf("a symmetric matrix cannot be %d × %d", p.Rows, p.Cols)
	case p.isDense && p.IsSymmetric:
		p.nextRow = p.findFirstRow(0)
		p.declaredCount = (p.Rows - p.nextRow) * (p.Rows - p.nextRow + 1) / 2
	case p.isDense:
		p.declaredCount = p.Rows * p.Cols
	}
	return nil
}

// findFirstRow returns the first row that a dense file stores for column.
func (p *parser) findFirstRow(column int) int {
	switch {
	case p.isSkew:
		return column + 1
	case p.IsSymmetric:
		return column
	}
	return 0
}

// parseDenseValue parses the next value of a dense matrix, which is in column-major order.
func (p *parser) parseDenseValue(text []byte) error {
	p.entryCount++
	value, err := parseValue(text)
	if err != nil || p.entryCount > p.declaredCount {
		return err
	}
	err = p.addEntry(p.nextRow, p.nextColumn, value)
	p.nextRow++
	if p.nextRow == p.Rows {
		p.nextColumn++
		p.nextRow = p.findFirstRow(p.nextColumn)
	}
	return err
}

func (p *parser) parseCoordinateEntry(line []byte) (err error) {
	p.entryCount++
	fieldCount := 3
	if p.isPattern {
		fieldCount = 2
	}
	row, column, value, ok := graph.ParseNumericEdge(line, ' ', fieldCount)
	if !ok {
		p.fields = delimited.SplitFields(p.fields[:0], line, ' ')
		if len(p.fields) != fieldCount {
			return message.FieldCountError(len(p.fields), fieldCount)
		}
		row, column, value = graph.ParseNodeNumber(p.fields[0]), graph.ParseNodeNumber(p.fields[1]), 1
		if !p.isPattern {
			value, err = parseValue(p.fields[2])
		}
	}
	if row < 1 || row > p.Rows || column < 1 || column > p.Cols {
		return fmt.Errorf("the entry %s is outside the %d × %d matrix", message.Quote(line), p.Rows, p.Cols)
	}
	return cmp.Or(err, p.addEntry(row-1, column-1, value))
}

// parseValue parses a finite number, or NaN for a missing value.
func parseValue(text []byte) (float64, error) {
	if bytes.EqualFold(bytes.TrimLeft(text, "+-"), []byte("nan")) || string(text) == "NA" {
		return math.NaN(), nil
	}
	return graph.ParseWeight(text)
}

// addEntry stores an entry, and the negated mirror image that a skew-symmetric file omits.
func (p *parser) addEntry(row, column int, value float64) error {
	if p.isUnweighted && value != 0 && !math.IsNaN(value) {
		value = 1
	}
	err := p.Entries.AddEdge(int32(row), int32(column), value)
	if err == nil && p.isSkew && p.IsSymmetric && row != column {
		err = p.Entries.AddEdge(int32(column), int32(row), -value)
	}
	return err
}
