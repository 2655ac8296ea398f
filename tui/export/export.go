// Package export writes the content of a view in the format that the file extension selects.
package export

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"elbow/tui/chart"
)

// Format is a file name's extension, without the dot.
type Format string

// The formats. HTML is for the report of a comparison, and NPY and NPZ are for arrays.
const (
	CSV      Format = "csv"
	JSON     Format = "json"
	Markdown Format = "md"
	SVG      Format = "svg"
	HTML     Format = "html"
	NPY      Format = "npy"
	NPZ      Format = "npz"
)

// ViewFormats returns the formats that every view supports.
func ViewFormats() []Format { return []Format{CSV, JSON, Markdown, SVG} }

// DetectFormat returns the format in allowed that matches the extension of path, ignoring case.
func DetectFormat(path string, allowed ...Format) (Format, error) {
	extensions := make([]string, len(allowed))
	for i, format := range allowed {
		extensions[i] = "." + string(format)
		if strings.EqualFold(filepath.Ext(path), extensions[i]) {
			return format, nil
		}
	}
	return "", fmt.Errorf("%s: the file extension must be one of %s", path, strings.Join(extensions, ", "))
}

// Content holds the exportable representations of a view.
type Content struct {
	Title string
	// Table is evaluated lazily, because a Content is built for every frame.
	Table func() Table
	// Summary, if set, precedes Table in Markdown.
	Summary func() Table
	// Figure is a chart.Plot, a chart.HeatMap or a chart.PointMap. If it is nil, the SVG shows Table.
	Figure chart.Widget
	// Document writes the command's JSON. If it is nil, the JSON contains the rows of Table.
	Document func(io.Writer) error
}

// Write encodes c to w in format.
func (c Content) Write(w io.Writer, format Format) error {
	switch {
	case format == CSV:
		return c.Table().writeCSV(w)
	case format == Markdown:
		return c.writeMarkdown(w)
	case format == SVG:
		return c.writeSVG(w)
	case c.Document != nil:
		return c.Document(w)
	}
	return c.Table().writeJSON(w)
}
