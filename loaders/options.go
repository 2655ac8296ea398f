package loaders

import (
	"io"

	"elbow/loaders/internal/config"
	"elbow/loaders/internal/source"
)

type (
	// Options override inference. The zero value lets the content decide everything.
	Options = config.Options
	// Layout is the order of the axes in an array of series or images.
	Layout = config.Layout
	// Missing is the treatment of a row with a missing cell.
	Missing = config.Missing
	// Header says whether the first row of a table names its columns.
	Header = config.Header
	// Decimal is the decimal separator.
	Decimal = config.Decimal
	// Spelling says whether classes that differ only in case or punctuation are merged.
	Spelling = config.Spelling
	// Direction says whether an edge list or an adjacency matrix is directed.
	Direction = config.Direction
	// Streams caches standard input and pipes, so that they can be reopened.
	Streams = source.Streams
)

// The values of the options, as their flags spell them.
const (
	None          = config.None
	StepsFirst    = config.StepsFirst
	FeaturesFirst = config.FeaturesFirst
	MissingMean   = config.MissingMean
	MissingDrop   = config.MissingDrop
	HeaderYes     = config.HeaderYes
	HeaderNo      = config.HeaderNo
	DecimalPoint  = config.DecimalPoint
	DecimalComma  = config.DecimalComma
	SpellingMerge = config.SpellingMerge
	SpellingKeep  = config.SpellingKeep
	Directed      = config.Directed
	Undirected    = config.Undirected
)

// Stdin is the path that stands for standard input.
const Stdin = source.Stdin

// NewStreams returns Streams that read stdin when Stdin is first opened.
func NewStreams(stdin io.Reader) *Streams { return source.NewStreams(stdin) }
