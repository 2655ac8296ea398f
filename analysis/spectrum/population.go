package spectrum

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// Graph holds the spectrum and the statistics of one graph. Edges, MaxDegree and Density describe
// the graph as loaded, before Options.Adjacency is applied.
type Graph struct {
	File string
	IDs  []string
	// IDsImplied marks an edge list, whose IDs are extended to the union over its population.
	IDsImplied bool
	Directed   bool

	Nodes, Isolated  int
	Edges, MaxDegree int
	Density          float64
	// MedianSimilarity is the cosine between the adjacency matrix and the median of each cell over
	// the atlas, after Options.Adjacency is applied. It is nil if there is no such median graph.
	MedianSimilarity *float64

	Curve
}

// Population holds the graphs of one atlas.
type Population struct {
	// Report covers the whole directory, including its other atlases.
	Report dataset.LoadReport
	Graphs []Graph
	// SampleIndices has the index of each graph in the analyzed Dataset. It is nil for a saved result.
	SampleIndices []int32
	// IsSinglePopulation disables the partition into atlases by node count, as for molecules.
	IsSinglePopulation bool
	// ElbowSpread summarizes each elbow over the graphs that have it.
	ElbowSpread []Spread

	bands map[Axis]Band
}

func analyzeGraphs(ctx context.Context, data *dataset.Dataset, options Options) ([]*Result, error) {
	if len(data.Graphs) == 0 {
		return nil, errEmpty
	}
	graphs := make([]Graph, len(data.Graphs))
	ctx = work.WithProgressRange(ctx, "decomposing", 0, 1)
	err := work.ParallelForWithProgress(ctx, len(graphs), func(taskCtx context.Context, _, i int) (err error) {
		if len(graphs) == 1 {
			taskCtx = ctx // a single graph reports its own progress
		}
		graphs[i], err = analyzeGraph(taskCtx, data.Graphs[i], options)
		if err != nil && taskCtx.Err() == nil {
			return fmt.Errorf("%s: %w", data.Graphs[i].Name, err)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	report := cmp.Or(data.LoadInfo.Report, &dataset.LoadReport{Found: len(graphs), Remaining: len(graphs)})
	population := Population{Report: *report, Graphs: graphs, IsSinglePopulation: data.IsSinglePopulation}
	atlases := findAtlases(data)
	results := population.summarizeAtlases(data.Name, options, atlases)
	for i, result := range results {
		result.Population.SampleIndices = atlases[i]
		if !data.IsSinglePopulation {
			if err := setMedianSimilarities(ctx, result.Population.Graphs, dataset.Gather(data.Graphs, atlases[i]), options.Adjacency); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

func analyzeGraph(ctx context.Context, graph *dataset.Graph, options Options) (Graph, error) {
	compact := newCompactGraph(graph.Transform(options.Adjacency))
	leadingCount, err := options.chooseLeadingCount(compact.nodeCount())
	if err != nil {
		return Graph{}, err
	}
	curve, err := compact.computeCurve(ctx, leadingCount)
	stats := graph.ComputeStats()
	return Graph{
		File: graph.Name, IDs: graph.IDs, IDsImplied: graph.IDsImplied, Directed: graph.Directed,
		Nodes: graph.NodeCount(), Isolated: graph.NodeCount() - compact.nodeCount(),
		Edges: stats.EdgeCount, MaxDegree: stats.MaxDegree,
		Density: dataset.Density(graph.NodeCount(), stats.EdgeCount, graph.Directed),
		Curve:   curve,
	}, err
}

// findAtlases returns the sample indices of each atlas in data.
func findAtlases(data *dataset.Dataset) [][]int32 {
	return partitionByNodeCount(len(data.Graphs), data.IsSinglePopulation, func(i int) int { return data.Graphs[i].NodeCount() })
}

// partitionByNodeCount returns the graph indices of each atlas.
func partitionByNodeCount(graphCount int, isSinglePopulation bool, getNodeCount func(i int) int) [][]int32 {
	if isSinglePopulation {
		return [][]int32{dataset.IndexRange(0, graphCount)}
	}
	nodeCounts := make([]int, graphCount)
	for i := range nodeCounts {
		nodeCounts[i] = max(getNodeCount(i), 1)
	}
	return dataset.ClusterByNodeCount(nodeCounts)
}

// summarizeAtlases returns one result for each list of graph indices in atlases.
func (p Population) summarizeAtlases(name string, options Options, atlases [][]int32) []*Result {
	results := make([]*Result, len(atlases))
	for i, atlas := range atlases {
		subset := p
		subset.Graphs = dataset.Gather(p.Graphs, atlas)
		results[i] = Summarize(name, subset, options)
		if len(atlases) > 1 {
			results[i].Name = fmt.Sprintf("%s (%d nodes)", name, results[i].Features)
		}
	}
	return results
}

// Summarize computes the result of population, which must have at least one graph, from the
// singular values of its graphs. Smaller graphs are padded with 0, and the mean curve is
// truncated to the length of the shortest partial spectrum.
func Summarize(name string, population Population, options Options) *Result {
	options = options.withDefaults()
	graphCount := float64(len(population.Graphs))
	maxNodeCount, connectedNodeSum := 0, 0
	curveLength := math.MaxInt
	meanNorm := 0.0
	for _, graph := range population.Graphs {
		maxNodeCount = max(maxNodeCount, graph.Nodes)
		connectedNodeSum += graph.Nodes - graph.Isolated
		meanNorm += graph.Norm / graphCount
		if graph.IsPartial() {
			curveLength = min(curveLength, len(graph.Values))
		}
	}
	population.bands = map[Axis]Band{}
	for _, axis := range []Axis{AxisValue, AxisVariance, AxisCumulativeVariance, AxisCumulativeValue} {
		population.bands[axis] = newBand(population.Graphs, axis, min(maxNodeCount, curveLength))
	}
	meanCurve := Curve{Values: population.bands[AxisValue].Mean, TotalCount: maxNodeCount, Norm: meanNorm}
	if !meanCurve.IsPartial() {
		meanCurve.Norm = floats.Norm(meanCurve.Values, 2)
	}
	effectiveSize := int(math.Round(float64(connectedNodeSum) / graphCount))
	result := &Result{
		Name: name, Kind: dataset.Graphs, Rows: len(population.Graphs), Features: maxNodeCount, Options: options,
		Curve: meanCurve, Estimates: computeEstimates(meanCurve, effectiveSize, effectiveSize), Population: &population,
	}
	return result.WithElbows(options.Elbows)
}

// Band returns the statistics of the graphs' coordinates on axis. The caller must not modify them.
func (p *Population) Band(axis Axis) Band { return p.bands[cmp.Or(axis, AxisValue)] }

// withElbows returns a copy of p with up to maxCount elbows in each graph, and the elbows of the
// population: the means over the graphs, rounded up and limited to curveLength.
func (p *Population) withElbows(maxCount, curveLength int) (*Population, []int) {
	updated := *p
	updated.Graphs = slices.Clone(p.Graphs)
	updated.ElbowSpread = nil
	for i, graph := range p.Graphs {
		updated.Graphs[i].Elbows = findElbowsInSorted(graph.Values, maxCount)
	}
	var meanElbows []int
	for i := range maxCount {
		var graphElbows []float64
		for _, graph := range updated.Graphs {
			if i < len(graph.Elbows) {
				graphElbows = append(graphElbows, float64(graph.Elbows[i]))
			}
		}
		if len(graphElbows) == 0 {
			break
		}
		spread := newSpread(graphElbows)
		updated.ElbowSpread = append(updated.ElbowSpread, spread)
		meanElbows = append(meanElbows, min(int(math.Ceil(spread.Mean)), curveLength))
	}
	return &updated, meanElbows
}
