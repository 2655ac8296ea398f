package array

import (
	"context"

	"elbow/loaders/internal/frame"
)

// Declaration is what a container states about one of its arrays. The zero value states nothing.
type Declaration struct {
	// IsSamples marks the array that holds the samples by the format's definition.
	IsSamples bool
	// FeatureNames has a text for each column.
	FeatureNames *Array
	// ReadAnnotations, if set, returns the selected rows of a table with a row for each sample.
	// The label and the group then come from its columns, and not from the other arrays.
	ReadAnnotations func(ctx context.Context, selection frame.Selection) (*frame.Table, error)
	// Metric is the name of the distance that the vectors are meant for.
	Metric string
	// IsEmbedding says that the columns share one unit.
	IsEmbedding bool
	// IsSingleCell says that the rows are cells and the columns are genes.
	IsSingleCell bool
	// LastAxisFirst is the same array with its last axis moved to the front. A column-major format
	// sets it, because the samples may be along either end.
	LastAxisFirst *Array
}

// IsShardable reports whether Append can add rows to a.
func (a *Array) IsShardable() bool {
	return a.Declared.ReadAnnotations == nil && a.Declared.LastAxisFirst == nil && !a.IsLazyMatrix()
}
