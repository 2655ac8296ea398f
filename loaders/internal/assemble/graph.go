package assemble

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/edgelist"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/infer"
)

// convertEdgeTable replaces the table of content, which f has read, with a graph if it lists edges.
func convertEdgeTable(ctx context.Context, f *format.Format, request format.Request, content *format.Content) error {
	layout := edgelist.InferTableLayout(&request, content.Table)
	if !layout.IsCandidate {
		return nil
	}
	table := content.Table
	if table.RowCount() < table.TotalCount {
		request.Options.MaxRows = 0 // it samples graphs, not their edges
		complete, err := f.Read(ctx, &request)
		if err != nil {
			return err
		}
		table = complete.Table
	}
	edges, err := edgelist.ReadTable(ctx, &request, table, layout)
	if errors.Is(err, format.ErrMismatch) {
		content.Merge(edges.Log)
		return nil
	} else if err == nil {
		content.Table, content.Graph, content.Log = nil, edges.Graph, edges.Log
	}
	return err
}

// toGraph returns parsed as a graph, or nil if it is not one. It records its decisions in parsed.
// isInPopulation says that the file is one of several with similar names.
func (l Loader) toGraph(ctx context.Context, parsed *parsedFile, isInPopulation bool) (*dataset.Graph, error) {
	if parsed.Graph != nil && !parsed.Graph.IDsImplied {
		isDirected, decision := infer.DetectDeclaredDirection(parsed.Graph.Directed, l.Options.Direction)
		parsed.Decide(decision)
		return graph.Orient(ctx, parsed.Graph, isDirected), ctx.Err()
	}
	if parsed.Graph != nil || !infer.MayBeGraph(parsed.name, l.Options) {
		return parsed.Graph, nil
	}
	var matrix *graph.SquareMatrix
	switch {
	case parsed.Sparse != nil && parsed.Sparse.Rows == parsed.Sparse.Cols:
		return l.convertSparseMatrix(ctx, parsed.Sparse, &parsed.Log)
	case parsed.Table != nil:
		matrix = infer.ParseSquareMatrix(parsed.Table)
	case isSquareArray(parsed.Arrays) && parsed.Arrays[0].IsLazyMatrix():
		return l.convertSparseArray(ctx, parsed)
	case isSquareArray(parsed.Arrays):
		x, err := parsed.Arrays[0].ReadMatrix(ctx, nil)
		if err != nil {
			return nil, err
		}
		values := dataset.CopyValues(x)
		matrix = graph.NewSquareMatrix(x.Rows(), values, nil)
	}
	if matrix == nil {
		return nil, nil
	}
	isGraph, decision := infer.DetectAdjacency(matrix, parsed.name, l.Options, isInPopulation && !parsed.IsEmbedding)
	if !isGraph {
		return nil, nil
	}
	parsed.Log = frame.Log{Decisions: []dataset.Decision{decision}} // the earlier entries were about a table
	return l.convertDenseMatrix(ctx, matrix, &parsed.Log)
}

func isSquareArray(arrays []*array.Array) bool {
	return len(arrays) == 1 && arrays[0].IsNumeric() && arrays[0].Declared.ReadAnnotations == nil && !arrays[0].Declared.IsSingleCell &&
		len(arrays[0].Shape) == 2 && arrays[0].Shape[0] == arrays[0].Shape[1]
}

func (l Loader) convertDenseMatrix(ctx context.Context, matrix *graph.SquareMatrix, log *frame.Log) (*dataset.Graph, error) {
	if err := l.checkWeightName(format.UnnamedWeight); err != nil {
		return nil, err
	}
	isDirected, decision := infer.DetectMatrixDirection(matrix, l.Options.Direction)
	g, diagnostics, err := matrix.ToGraph(ctx, isDirected, l.Options.Weight == config.None)
	log.Decide(decision)
	log.Diagnostics.Add(diagnostics...)
	return g, err
}

func (l Loader) convertSparseMatrix(ctx context.Context, matrix *graph.SparseMatrix, log *frame.Log) (*dataset.Graph, error) {
	if err := l.checkWeightName(format.UnnamedWeight); err != nil {
		return nil, err
	}
	entryCount := len(matrix.Entries.Edges)
	matrix.Entries.Edges = slices.DeleteFunc(matrix.Entries.Edges, func(entry graph.Edge) bool { return math.IsNaN(entry.Weight) })
	if len(matrix.Entries.Edges) < entryCount {
		log.Warnf(graph.MissingCellsMessage)
	}
	matrix.Entries.IDs = graph.GenerateIDs(matrix.Rows)
	arcs, err := matrix.Entries.Compress(ctx)
	if err != nil {
		return nil, err
	}
	undirected, reciprocity := graph.Symmetrize(ctx, arcs)
	isSymmetric := matrix.IsSymmetric || reciprocity.IsSymmetric()
	isDirected, decision := infer.DetectSparseDirection(isSymmetric, l.Options.Direction)
	log.Decide(decision)
	if isDirected && !isSymmetric {
		return arcs, ctx.Err()
	}
	return graph.Orient(ctx, undirected, isDirected), ctx.Err()
}

// checkWeightName fails unless Options.Weight is unset, config.None or one of names.
func (l Loader) checkWeightName(names ...string) error {
	_, _, err := infer.SelectWeight(names, l.Options.Weight)
	return err
}

// CheckGraphOptions fails if an option that applies only to graphs is set, and d is of another kind.
func (l Loader) CheckGraphOptions(d *dataset.Dataset) error {
	opt := l.Options
	for _, option := range []struct {
		flag  string
		isSet bool
	}{
		{"--weight", opt.Weight != ""},
		{"--direction", opt.Direction != ""},
		{"--nodes", opt.Nodes != 0},
		{"--min-edges", opt.MinEdges != 0},
		{"--min-weight", opt.MinWeight != 0},
	} {
		if option.isSet && d.Kind != dataset.Graphs {
			return fmt.Errorf("%s applies only to graphs, and the data is read as %s; omit it, or specify --kind graphs", option.flag, describeShape(d))
		}
	}
	return nil
}

// buildSingleGraph makes a data set of the one graph in parsed.
func (l Loader) buildSingleGraph(ctx context.Context, parsed *parsedFile, g *dataset.Graph) (*dataset.Dataset, error) {
	if l.Options.Kind != "" && l.Options.Kind != dataset.Graphs {
		return nil, newKindError(l.Options.Kind, "a graph")
	}
	g.Name = parsed.name
	if len(parsed.paths) > 0 {
		g.Name = DisplayName(parsed.paths[0])
	}
	d := &dataset.Dataset{Kind: dataset.Graphs, Graphs: []*dataset.Graph{g}}
	if err := l.joinCovariates(ctx, d, nil); err != nil {
		return nil, err
	}
	return l.filterGraphs(d, nil)
}
