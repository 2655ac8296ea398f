package assemble

import (
	"cmp"
	"context"
	"os"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format/tu"
	"elbow/loaders/internal/source"
)

// IsTUEdgeFile reports whether path is the edge file of a TU collection.
func IsTUEdgeFile(path string) bool { return findTUFile(path, tu.IndicatorSuffix) != "" }

// findTUFile returns the file with the given suffix in the collection of edgePath, or "".
func findTUFile(edgePath, suffix string) string {
	if !strings.HasSuffix(source.TrimCompressionSuffix(edgePath), tu.EdgesSuffix) {
		return ""
	}
	stem, compressionSuffix, _ := strings.CutLast(edgePath, tu.EdgesSuffix)
	return findRegularFile(stem+suffix+compressionSuffix, stem+suffix)
}

// findRegularFile returns the first of paths that is a regular file, or "".
func findRegularFile(paths ...string) string {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}

func (l Loader) readTU(ctx context.Context, edgePath string) (*dataset.Dataset, error) {
	if err := l.checkWeightName(); err != nil {
		return nil, err
	}
	var reader tu.Reader
	if err := l.WithFile(ctx, findTUFile(edgePath, tu.IndicatorSuffix), reader.ReadIndicator); err != nil {
		return nil, err
	}
	if err := l.WithFile(ctx, edgePath, reader.ReadEdges); err != nil {
		return nil, err
	}
	graphs, err := reader.BuildGraphs(ctx, l.Options.Direction == config.Directed)
	if err != nil {
		return nil, err
	}
	d := &dataset.Dataset{Kind: dataset.Graphs, Graphs: graphs, IsSinglePopulation: true, LoadInfo: dataset.LoadInfo{Format: tu.Name}}
	labelPath := cmp.Or(l.Options.Labels, findTUFile(edgePath, tu.LabelsSuffix), findTUFile(edgePath, tu.AttributesSuffix))
	if labelPath != "" && l.Options.Label != config.None {
		if l.Options.Labels == "" {
			l.Options.Label = ""
		}
		if err := l.attachLabelsInOrder(ctx, d, labelPath); err != nil {
			return nil, err
		}
	}
	return l.filterGraphs(l.sampleGraphs(d), nil)
}
