// Package config holds the options that override the loaders' inference.
package config

import (
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/source"
)

// None disables an inference, as the value of Label, Group, Ignore or Weight.
const None = "none"

// The enumerated options. The zero value of each lets the content decide, except for Missing,
// whose zero value means MissingMean.
type (
	// Layout is the order of the axes in an array of series or images.
	Layout string
	// Missing is the treatment of a row with a missing cell.
	Missing string
	// Header says whether the first row of a table names its columns.
	Header string
	// Decimal is the decimal separator.
	Decimal string
	// Spelling says whether classes that differ only in case or punctuation are merged.
	Spelling string
	// Direction says whether an edge list or an adjacency matrix is directed.
	Direction string
)

// The values of the enumerated options, as their flags spell them.
const (
	StepsFirst    Layout    = "steps-first"
	FeaturesFirst Layout    = "features-first"
	MissingMean   Missing   = "mean"
	MissingDrop   Missing   = "drop"
	HeaderYes     Header    = "yes"
	HeaderNo      Header    = "no"
	DecimalPoint  Decimal   = "point"
	DecimalComma  Decimal   = "comma"
	SpellingMerge Spelling  = "merge"
	SpellingKeep  Spelling  = "keep"
	Directed      Direction = "directed"
	Undirected    Direction = "undirected"
)

// Options override inference. The zero value lets the content decide everything.
type Options struct {
	// Label and Group are a column, key or array name, a position from 0, or None.
	Label, Group string
	// Labels is a file with a label for each sample, or a table of covariates for graphs.
	Labels string
	// Ignore is a comma-separated list of columns. None in it keeps ids as features.
	Ignore string
	// Keep is a comma-separated list of columns that are features, with their values as they are.
	Keep string
	Kind dataset.Kind
	// Transpose says that the samples are in the columns.
	Transpose bool
	// Array selects a tensor, a sheet or a vector column.
	Array    string
	Layout   Layout
	Missing  Missing
	Encoding string
	Header   Header
	Decimal  Decimal
	Spelling Spelling
	// ImageSize is the height and the width to which encoded images are resized.
	ImageSize int
	// MaxRows keeps a sample of that many rows, drawn with Seed.
	MaxRows int
	Seed    uint64

	// Steps cuts each recording into windows of that many rows, whose starts are Stride rows
	// apart. A Stride of 0 means 1.
	Steps, Stride int
	// Sequence is the column that names the series of each row, and Time the one that orders them.
	Sequence, Time string

	// Nodes, MinEdges and MinWeight exclude graphs from a population.
	Nodes, MinEdges int
	MinWeight       float64
	// Weight is the edge attribute or column that holds the weights, or None.
	Weight    string
	Direction Direction

	// Streams supplies standard input and caches pipes, so that both can be reopened.
	Streams *source.Streams
}

// IgnoredNames returns the column names in Ignore.
func (o Options) IgnoredNames() []string {
	return slices.DeleteFunc(splitList(o.Ignore), func(name string) bool { return name == None })
}

// KeptNames returns the column names in Keep.
func (o Options) KeptNames() []string { return splitList(o.Keep) }

// HasRecordings reports whether the rows of the file are time steps and not samples.
func (o Options) HasRecordings() bool { return o.Steps > 0 || o.Sequence != "" }

// KeepsIDs reports whether Ignore contains None, so that only the columns it names are ignored.
func (o Options) KeepsIDs() bool { return slices.Contains(splitList(o.Ignore), None) }

// RequestedColumn returns the column that Label, or else Group, names, or "".
func (o Options) RequestedColumn() string {
	for _, name := range []string{o.Label, o.Group} {
		if name != "" && name != None {
			return name
		}
	}
	return ""
}

// SourceOptions returns the options of source.Open.
func (o Options) SourceOptions() source.Options {
	return source.Options{Streams: o.Streams, Encoding: o.Encoding, SpoolToDisk: o.MaxRows > 0}
}

// FindName returns the index in names of the first of the candidates that is present, or -1.
// An exact match takes precedence over a case-insensitive one.
func FindName(names []string, candidates ...string) int {
	for _, candidate := range candidates {
		if index := slices.Index(names, candidate); index >= 0 {
			return index
		}
		if index := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, candidate) }); index >= 0 {
			return index
		}
	}
	return -1
}

func splitList(list string) (names []string) {
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}
