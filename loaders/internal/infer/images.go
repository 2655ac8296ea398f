package infer

import (
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
)

// ImageBytesSuffix ends the name of the field in which Hugging Face stores an encoded image.
const ImageBytesSuffix = ".bytes"

// SelectImageColumn returns the image column that Options.Array names, or else the first that is not
// ignored. It returns nil if the table has an embedding, unless Options.Kind requests images.
func SelectImageColumn(table *frame.Table, opt config.Options) *frame.Column {
	isNamed := func(column *frame.Column, names ...string) bool {
		return config.FindName(names, column.Name, strings.TrimSuffix(column.Name, ImageBytesSuffix)) >= 0
	}
	index := slices.IndexFunc(table.Columns, func(column *frame.Column) bool {
		return column.Declared.HasImages && !isNamed(column, opt.IgnoredNames()...) && (opt.Array == "" || isNamed(column, opt.Array))
	})
	if index < 0 || opt.Array == "" && opt.Kind != dataset.Images && slices.ContainsFunc(table.Columns, isEmbeddingColumn) {
		return nil
	}
	return table.Columns[index]
}

// isEmbeddingColumn tells an embedding from a bounding box, or from a list of varying length.
func isEmbeddingColumn(column *frame.Column) bool {
	const minLength = 16
	if len(column.Vectors) == 0 {
		return false
	}
	length := column.Vectors[0].Len()
	hasOtherLength := func(vector frame.Vector) bool { return vector.Len() != length }
	return length >= minLength && !slices.ContainsFunc(column.Vectors, hasOtherLength)
}
