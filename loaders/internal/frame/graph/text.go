package graph

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

// EdgePreview is the start of a text file or a table that may list edges.
type EdgePreview struct {
	FileName string
	// IsTable says that another format has parsed the rows.
	IsTable bool
	// Comments are the comment lines above the first row.
	Comments []string
	// KONECTType is "sym", "asym" or "bip" if the file starts with KONECT's header.
	KONECTType string
	RowCount   int
	// SplitRow appends the fields of row i to fields.
	SplitRow func(fields [][]byte, i int) [][]byte
}

// EdgeLayout is the position of the edges in an EdgePreview.
type EdgeLayout struct {
	// Header is nil if the columns have no names.
	Header []string
	// DataStart is the first row with an edge, and FieldCount is its number of fields.
	DataStart, FieldCount      int
	SourceColumn, TargetColumn int
	// DeclaredDirection is what a comment states, or is empty.
	DeclaredDirection config.Direction
	// IsCandidate says that the rows may be edges. Unless IsCertain, their values decide.
	IsCandidate, IsCertain bool
	// Decision gives the evidence. Its Rule is empty if nothing suggests edges.
	Decision dataset.Decision
}

// EdgeListing describes how a file lists its edges.
type EdgeListing struct {
	// Arcs is the directed graph of the rows, in which repeated pairs are merged.
	Arcs     *dataset.Graph
	RowCount int
	// IDRange is Builder.IDRange.
	IDRange          int
	IsSortedBySource bool
	Delimiter        byte
}

// ParseWeight parses a finite number, in decimal or, as graph-tool writes it, in hexadecimal.
func ParseWeight(text []byte) (float64, error) {
	weight, ok := notation.ParseFloat(text)
	if !ok && bytes.ContainsAny(text, "xX") {
		var err error
		weight, err = strconv.ParseFloat(string(text), 64)
		ok = err == nil
	}
	if !ok || math.IsNaN(weight) || math.IsInf(weight, 0) {
		return 0, fmt.Errorf("the weight %s is not a finite number", message.Quote(text))
	}
	return weight, nil
}

// ParseNumericEdge is the fast path for a line of two small integers and, if fieldCount is 3,
// a weight. ok is false for any other line.
func ParseNumericEdge(line []byte, delimiter byte, fieldCount int) (sourceID, targetID int, weight float64, ok bool) {
	sourceID, length := parseSmallIntPrefix(line)
	if length == 0 || length == len(line) || line[length] != delimiter {
		return 0, 0, 0, false
	}
	line = line[length+1:]
	targetID, length = parseSmallIntPrefix(line)
	if length == 0 || length == len(line) || line[length] != delimiter {
		return sourceID, targetID, 1, fieldCount == 2 && length > 0 && length == len(line)
	}
	line = line[length+1:]
	weight, length = notation.ParseFloatPrefix(line, '.')
	return sourceID, targetID, weight, fieldCount == 3 && length > 0 && length == len(line)
}

// parseSmallIntPrefix parses the digits at the start of text. length is 0 unless the number is
// small enough to index a lookup table.
func parseSmallIntPrefix(text []byte) (number, length int) {
	const maxDigits = 7
	for ; length < len(text) && text[length]-'0' <= 9; length++ {
		number = number*10 + int(text[length]-'0')
	}
	if length > maxDigits {
		return 0, 0
	}
	return number, length
}

// ParseNodeNumber parses a node number that counts from 1. It returns 0 for any other text.
func ParseNodeNumber(text []byte) int {
	if number, ok := notation.ParseNonNegativeInt(text); ok {
		return number
	}
	return 0
}
