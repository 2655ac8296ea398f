// Package tu reads the layout of the TU graph benchmarks. A data set is several files, and its
// nodes are numbered from 1 across all graphs, so there is no format.Format for a single file.
package tu

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// The name of the format, and the suffixes of its files.
const (
	Name             = "TU"
	EdgesSuffix      = "_A.txt"
	IndicatorSuffix  = "_graph_indicator.txt"
	LabelsSuffix     = "_graph_labels.txt"
	AttributesSuffix = "_graph_attributes.txt"
)

// Reader collects the graphs. Call ReadIndicator, ReadEdges and BuildGraphs in that order.
type Reader struct {
	builders map[int]*graph.Builder
	nodes    []node
}

// node is a node's graph and its index in that graph.
type node struct {
	builder *graph.Builder
	index   int32
}

// ReadIndicator reads the graph indicator, whose line i has the graph number of node i.
func (r *Reader) ReadIndicator(ctx context.Context, file *source.File) error {
	r.builders = map[int]*graph.Builder{}
	return file.VisitLines(ctx, func(line source.Line) error {
		number, ok := notation.ParseNonNegativeInt(bytes.TrimSpace(line.Text))
		if !ok {
			return fmt.Errorf("%s is not a graph number", message.Quote(line.Text))
		}
		builder := r.builders[number]
		if builder == nil {
			builder = &graph.Builder{}
			r.builders[number] = builder
		}
		r.nodes = append(r.nodes, node{builder, int32(len(builder.IDs))})
		builder.IDs = append(builder.IDs, strconv.Itoa(len(builder.IDs)+1))
		return nil
	})
}

// ReadEdges reads a pair of node numbers from each line.
func (r *Reader) ReadEdges(ctx context.Context, file *source.File) error {
	return file.VisitLines(ctx, func(line source.Line) error {
		first, second, _ := bytes.Cut(line.Text, []byte(","))
		i, j := graph.ParseNodeNumber(bytes.TrimSpace(first))-1, graph.ParseNodeNumber(bytes.TrimSpace(second))-1
		switch {
		case min(i, j) < 0 || max(i, j) >= len(r.nodes):
			return fmt.Errorf("%s is not a pair of the %d nodes", message.Quote(line.Text), len(r.nodes))
		case r.nodes[i].builder != r.nodes[j].builder:
			return fmt.Errorf("the edge %s joins two graphs", message.Quote(line.Text))
		}
		return r.nodes[i].builder.AddEdge(r.nodes[i].index, r.nodes[j].index, 1)
	})
}

// BuildGraphs returns the graphs in the order of their numbers, which are also their names.
func (r *Reader) BuildGraphs(ctx context.Context, isDirected bool) ([]*dataset.Graph, error) {
	numbers := slices.Sorted(maps.Keys(r.builders))
	graphs := make([]*dataset.Graph, len(numbers))
	return graphs, work.ParallelFor(ctx, len(graphs), func(ctx context.Context, _, i int) (err error) {
		if graphs[i], err = r.builders[numbers[i]].Build(ctx, isDirected); err == nil {
			graphs[i].Name = strconv.Itoa(numbers[i])
		}
		return err
	})
}
