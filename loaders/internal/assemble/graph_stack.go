package assemble

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/infer"
)

// moveGraphAxisFirst replaces each node × node × graph array of parsed, the usual order in MATLAB,
// with a view that has a graph in each row. It judges by the first few matrices.
func (l Loader) moveGraphAxisFirst(ctx context.Context, parsed *parsedFile) {
	const probeCount = 8
	isGraphStack := func(a *array.Array) bool {
		if a.Shape[1] != a.Shape[2] {
			return false
		}
		x, err := a.ReadMatrix(work.WithoutProgress(ctx), dataset.IndexRange(0, min(probeCount, a.RowCount())))
		return err == nil && infer.IsGraphStack(x, a.Shape[1:]) // the full read reports an error
	}
	kind := l.Options.Kind
	for i, a := range parsed.Arrays {
		if len(a.Shape) != 3 || a.Shape[0] != a.Shape[1] || !a.IsNumeric() || kind != "" && kind != dataset.Graphs {
			continue
		}
		reversed := a.ReverseAxes()
		isRequested := kind == dataset.Graphs && a.Shape[1] != a.Shape[2]
		if reversed != nil && (isRequested || !isGraphStack(a) && isGraphStack(reversed)) {
			parsed.Arrays[i] = reversed
			parsed.Decide(dataset.Decision{
				Subject: "axes", Outcome: "node × node × graph", Rule: "graphs-on-last-axis", Flag: "--kind", IsSignificant: !isRequested,
				Evidence: "the first two axes of " + a.FormatShape() + " form adjacency matrices",
			})
		}
	}
}

// buildGraphStack converts each sample of d, a square matrix, to a graph.
func (l Loader) buildGraphStack(ctx context.Context, d *unshapedDataset) (*dataset.Dataset, error) {
	if len(d.axes) != 2 || d.axes[0] != d.axes[1] {
		return nil, newKindError(dataset.Graphs, fmt.Sprintf("%d rows of %d values, which are neither an edge list nor square matrices", d.X.Rows(), d.X.Cols()))
	}
	d.Graphs = make([]*dataset.Graph, d.X.Rows())
	logs := make([]frame.Log, len(d.Graphs))
	err := work.ParallelFor(ctx, len(d.Graphs), func(ctx context.Context, _, i int) error {
		g, err := l.convertDenseMatrix(ctx, infer.ExtractSquareMatrix(d.X, i, d.axes[0]), &logs[i])
		if err != nil {
			return fmt.Errorf("matrix %d: %w", d.SourceRow(i), err)
		}
		g.Name = strconv.Itoa(d.SourceRow(i) + 1)
		d.Graphs[i] = g
		return nil
	})
	if err != nil {
		return nil, err
	}
	addLog(d.Dataset, summarizeLogs(logs))
	d.X, d.IsEmbedding, d.IsSinglePopulation = dataset.Matrix{}, false, true
	d.Schema = &dataset.Schema{Columns: slices.DeleteFunc(slices.Clone(d.Schema.Columns), func(c dataset.Column) bool { return c.Role == dataset.RoleFeature })}
	return l.filterGraphs(d.Dataset, nil)
}
