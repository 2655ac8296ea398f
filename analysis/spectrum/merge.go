package spectrum

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
)

// Merge combines the graphs of parts and partitions them into atlases, with the same results as
// one Analyze call on all of their files. A duplicate graph counts once. It is an error if the
// options of parts differ. unreadable lists the saved results that count as failed files.
func Merge(name string, parts []*Result, unreadable []dataset.Rejection) ([]*Result, error) {
	if len(parts) == 0 {
		return nil, errEmpty
	}
	merger := populationMerger{IsSinglePopulation: true, seenGraphs: map[graphKey]bool{}, seenRejections: map[dataset.Rejection]bool{}}
	for _, part := range parts {
		if part.Population == nil {
			return nil, fmt.Errorf("cannot merge %s: it is not a population of graphs", part.Name)
		}
		if err := diagnostic.CheckEqualOptions(parts[0].Name, parts[0].collectGraphOptions(), part.Name, part.collectGraphOptions()); err != nil {
			return nil, err
		}
		merger.addGraphs(part.Population)
		merger.addRejections(part.Population.Report)
	}
	merger.addRejections(dataset.LoadReport{Failed: len(unreadable), Rejected: unreadable})
	slices.SortStableFunc(merger.Graphs, func(a, b Graph) int { return dataset.CompareNatural(a.File, b.File) })
	report := &merger.Report
	report.Remaining = len(merger.Graphs)
	report.Found = report.Remaining + report.Failed + report.WrongSize + report.TooSmall

	unifyNodeIDs(merger.Graphs)
	atlases := partitionByNodeCount(len(merger.Graphs), merger.IsSinglePopulation, func(i int) int { return merger.Graphs[i].Nodes })
	results := merger.summarizeAtlases(name, parts[0].Options, atlases)
	for _, result := range results {
		result.dropPartialSimilarities(parts)
		result.LoadOptions = parts[0].LoadOptions
		if len(merger.duplicateFiles) > 0 {
			result.Diagnostics.Addf("graphs saved more than once count once: %d left out, such as %s",
				len(merger.duplicateFiles), merger.duplicateFiles[0])
		}
	}
	return results, nil
}

// collectGraphOptions returns the value of each option that changes a population's result.
func (r *Result) collectGraphOptions() map[string]string {
	options := r.Options.withDefaults()
	values := map[string]string{
		string(diagnostic.Edges):    string(options.Adjacency.Edges),
		string(diagnostic.Triangle): string(options.Adjacency.Triangle),
		string(diagnostic.Elbows):   strconv.Itoa(options.Elbows),
	}
	if options.Top > 0 {
		values[string(diagnostic.Top)] = strconv.Itoa(options.Top)
	}
	maps.Copy(values, r.LoadOptions)
	return values
}

// populationMerger accumulates populations without duplicates.
type populationMerger struct {
	Population
	seenGraphs     map[graphKey]bool
	seenRejections map[dataset.Rejection]bool
	duplicateFiles []string
}

// graphKey identifies a graph across runs, in which its directory, its isolated nodes and its
// rounding errors may differ. fileName alone is not unique: each subject's directory may contain
// a graph.graphml.
type graphKey struct {
	fileName string
	// fingerprint has the norm and the largest singular value, to 9 significant digits.
	fingerprint string
	edgeCount   int
}

func newGraphKey(graph *Graph) graphKey {
	return graphKey{
		fileName:    path.Base(graph.File),
		fingerprint: fmt.Sprintf("%.9g %.9g", graph.Norm, graph.Values[:min(1, len(graph.Values))]),
		edgeCount:   graph.Edges,
	}
}

// addGraphs adds the graphs of part that no earlier part contains.
func (m *populationMerger) addGraphs(part *Population) {
	m.IsSinglePopulation = m.IsSinglePopulation && part.IsSinglePopulation
	for _, graph := range part.Graphs {
		if m.seenGraphs[newGraphKey(&graph)] {
			m.duplicateFiles = append(m.duplicateFiles, graph.File)
		} else {
			m.Graphs = append(m.Graphs, graph)
		}
	}
	for _, graph := range part.Graphs {
		m.seenGraphs[newGraphKey(&graph)] = true
	}
}

// addRejections adds the rejected files of report, unless m already contains all of them. The
// atlases of one run have the same report.
func (m *populationMerger) addRejections(report dataset.LoadReport) {
	previousCount := len(m.seenRejections)
	for _, rejection := range report.Rejected {
		m.seenRejections[rejection] = true
	}
	if len(m.seenRejections) > previousCount {
		m.Report.Failed += report.Failed
		m.Report.WrongSize += report.WrongSize
		m.Report.TooSmall += report.TooSmall
		m.Report.Rejected = append(m.Report.Rejected, report.Rejected...)
	}
}

// unifyNodeIDs extends each edge list in graphs to the union of their node IDs. Each added node
// is isolated, and adds a singular value of 0.
func unifyNodeIDs(graphs []Graph) {
	var edgeLists []*Graph
	var idLists [][]string
	for i := range graphs {
		if graphs[i].IDsImplied {
			edgeLists = append(edgeLists, &graphs[i])
			idLists = append(idLists, graphs[i].IDs)
		}
	}
	for i, ids := range dataset.UnionIDs(idLists) {
		graph := edgeLists[i]
		addedCount := max(0, len(ids)-graph.Nodes)
		if !graph.IsPartial() {
			graph.Values = slices.Concat(graph.Values, make([]float64, addedCount))
		}
		graph.IDs = ids
		graph.Nodes += addedCount
		graph.Isolated += addedCount
		graph.TotalCount += addedCount
		graph.Density = dataset.Density(graph.Nodes, graph.Edges, graph.Directed)
	}
}
