package recall

import (
	"cmp"
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/work"
)

// searchProblem holds the full vectors of the searched rows and of the queries, after preprocessing.
type searchProblem struct {
	Setup
	// If both have Groups, a row is left out of the search of a query with the same group ID.
	rows, queries neighbors.Points
	pipeline      *preprocess.Pipeline
}

// newSearchProblem selects the queries, and fits the preprocessing on the searched rows. options has its defaults.
func newSearchProblem(ctx context.Context, data *dataset.Dataset, options Options) (*searchProblem, error) {
	p := &searchProblem{
		K: options.K, Rerank: options.Rerank, Metric: cmp.Or(options.Metric, knn.SelectDefaultMetric(data)),
		RowCount: data.Len(), HasTestQueries: data.Test != nil && data.Test.Len() > 0,
	}
	if err := p.checkRowCount(data.Kind); err != nil {
		return nil, err
	}
	var err error
	if data.Kind == dataset.Graphs {
		if data, err = vectorizeGraphs(ctx, data, options.Adjacency); err != nil {
			return nil, err
		}
	}
	if data.Ragged != nil {
		p.Diagnostics.Addf("series of unequal length are resampled to the longest")
	}
	querySet := data
	if p.HasTestQueries {
		querySet = data.Test
	}
	queryRows := dataset.IndexRange(0, min(options.QueryCount, querySet.Len()))
	if !options.NoShuffle {
		queryRows = work.SampleIndices(work.NewRandom(options.Seed, "recall queries"), querySet.Len(), options.QueryCount)
	}
	if !p.HasTestQueries {
		p.rows.Groups = p.assignGroups(data.Groups)
		p.queries.Groups = dataset.Gather(p.rows.Groups, queryRows)
	}
	if p.pipeline, p.Summary, err = preprocess.Fit(ctx, data, options.Config); err != nil {
		return nil, err
	}
	if p.rows.X, err = p.pipeline.Apply(ctx, data.X); err != nil {
		return nil, err
	}
	p.QueryCount, p.FeatureCount = len(queryRows), p.rows.X.Cols()
	p.FullBytes, p.FullStorage = measureFullVectors(p.rows.X)
	p.queries.X, err = p.pipeline.Apply(ctx, querySet.X.Select(queryRows))
	return p, err
}

// checkRowCount returns an error if a search would return every eligible row.
func (p *searchProblem) checkRowCount(kind dataset.Kind) error {
	minRowCount := p.K + 1
	if !p.HasTestQueries {
		minRowCount++ // the query itself
	}
	if p.RowCount >= minRowCount {
		return nil
	}
	noun := "rows"
	if kind == dataset.Graphs {
		noun = "graphs"
	}
	err := diagnostic.New("the recall of %d neighbours needs at least %d %s, but the data set has %d", p.K, minRowCount, noun, p.RowCount)
	if p.K-(minRowCount-p.RowCount) >= 1 {
		return err.WithFix(diagnostic.K, "", "sets fewer neighbours")
	}
	return err
}

// assignGroups returns a group ID for each row. A row without a group has an ID of its own, and so
// has every row if some group leaves no more than K others to search.
func (p *searchProblem) assignGroups(groups *dataset.Labels) []int32 {
	ids := dataset.IndexRange(0, p.RowCount)
	if groups == nil {
		return ids
	}
	sizes := map[int32]int{}
	for row, group := range groups.ClassIndices {
		if group != dataset.Unlabeled {
			ids[row] = -1 - group
			sizes[group]++
			if p.RowCount-sizes[group] <= p.K {
				p.Diagnostics.Addf("nearly all rows have the same %s, so only the query itself is left out of its search", groups.Name)
				return dataset.IndexRange(0, p.RowCount)
			}
		}
	}
	p.Group = groups.Name
	return ids
}

func measureFullVectors(x dataset.Matrix) (byteCount int, storage Storage) {
	if x.IsPackedBits() {
		return Binary.CountBytes(x.Cols()), PackedStorage
	}
	const bytesPerEntry = 8
	denseBytes := Float32.CountBytes(x.Cols())
	if sparseBytes := kernel.CeilDiv(bytesPerEntry*x.EntryCount(), x.Rows()); sparseBytes < denseBytes {
		return max(sparseBytes, 1), SparseStorage
	}
	return denseBytes, DenseStorage
}

// vectorizeGraphs returns a table with the adjacency matrix of each graph of data in a row.
func vectorizeGraphs(ctx context.Context, data *dataset.Dataset, options dataset.AdjacencyOptions) (*dataset.Dataset, error) {
	graphs := data.Graphs
	if data.Test != nil {
		graphs = slices.Concat(graphs, data.Test.Graphs)
	}
	nodeCounts := dataset.ListNodeCounts(graphs)
	if atlasCount := len(dataset.ClusterByNodeCount(nodeCounts)); atlasCount > 1 && !data.IsSinglePopulation {
		return nil, diagnostic.New("the graphs come from %d atlases, whose edges cannot be compared", atlasCount).WithFix(diagnostic.Nodes, "N", "")
	}
	x, err := dataset.BuildAdjacencyMatrix(ctx, graphs, options)
	if err != nil {
		return nil, err
	}
	table := &dataset.Dataset{Kind: dataset.Table, HasCommonUnit: true, X: x.Select(dataset.IndexRange(0, data.Len())), Groups: data.Groups}
	table.Test = &dataset.Dataset{Kind: dataset.Table, X: x.Select(dataset.IndexRange(data.Len(), x.Rows()))}
	return table, nil
}
