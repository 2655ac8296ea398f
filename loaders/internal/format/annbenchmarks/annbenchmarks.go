// Package annbenchmarks reads the HDF5 files of ann-benchmarks: training vectors, queries and
// the name of their distance.
package annbenchmarks

import (
	"context"
	"errors"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/hdf5"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/message"
)

// Format lists train and test. It omits neighbors and distances, which are answers and not labels.
var Format = hdf5.NewFormat("ann-benchmarks", nil, listArrays)

// metricByDistance maps the distance attribute to a metric with the same nearest neighbors.
var metricByDistance = map[string]string{"angular": "cosine", "cosine": "cosine", "euclidean": "euclidean", "hamming": "hamming"}

func listArrays(_ context.Context, root *hdf5.Object) (*format.Content, error) {
	train, test, distance := root.Get("train").Array(), root.Get("test").Array(), root.Text("distance")
	if train == nil || test == nil || root.Get("neighbors") == nil {
		return nil, format.ErrMismatch
	}
	if root.Text("type") == "sparse" {
		return nil, errors.New("the sets of an ann-benchmarks file for the Jaccard distance are not supported")
	}
	content := &format.Content{Arrays: []*array.Array{train, test}, IsEmbedding: true}
	metric, isKnown := metricByDistance[distance]
	if !isKnown && distance != "" {
		content.Warnf("the file declares the distance %s, which is not available; --metric selects another", message.Quote(distance))
	}
	train.Name, train.Declared = "train", array.Declaration{IsSamples: true, Metric: metric}
	test.Name, test.Declared = "test", array.Declaration{Metric: metric}
	return content, nil
}
