package assemble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// populationFile is a file in the directory of a population. At most one of graph, table and err is set.
type populationFile struct {
	// name is the path within the directory.
	name, format string
	graph        *dataset.Graph
	table        *frame.Table
	err          error
	log          frame.Log
}

// withGraphOptions returns the Loader for one file of a population, which has no label or group.
func (l Loader) withGraphOptions(kind dataset.Kind) Loader {
	return l.withOptions(config.Options{Kind: kind, Weight: l.Options.Weight, Direction: l.Options.Direction})
}

func (l Loader) openPopulationFile(ctx context.Context, path string) populationFile {
	file, err := source.Open(ctx, path, l.Options.SourceOptions())
	if err != nil {
		return populationFile{err: err}
	}
	defer source.Close(file)
	return l.readPopulationFile(ctx, file, true)
}

func (l Loader) readPopulationFile(ctx context.Context, file *source.File, isInPopulation bool) populationFile {
	parsed, err := l.parseFile(ctx, file, 0)
	if err != nil {
		return populationFile{err: err}
	}
	g, err := l.toGraph(ctx, parsed, isInPopulation)
	switch {
	case err != nil:
		return populationFile{err: err}
	case g != nil:
		return populationFile{format: parsed.Format, graph: g, log: parsed.Log}
	}
	return populationFile{table: parsed.Table}
}

// readPopulation reads the graphs in tree, and joins the tables among its files as covariates.
func (l Loader) readPopulation(ctx context.Context, tree *FileTree) (*dataset.Dataset, error) {
	slices.SortFunc(tree.Files, dataset.CompareNatural)
	files, err := l.readPopulationFiles(ctx, tree)
	if err == nil {
		err = l.reclassifyFiles(ctx, tree, files)
	}
	if err != nil {
		return nil, err
	}
	d := &dataset.Dataset{Kind: dataset.Graphs}
	var tables []populationFile
	var failures []dataset.Rejection
	var logs []frame.Log
	for i, file := range files {
		file.name = filepath.ToSlash(tree.Files[i])
		switch {
		case file.graph != nil:
			file.graph.Name = file.name
			d.Graphs = append(d.Graphs, file.graph)
			d.LoadInfo.Format = cmp.Or(d.LoadInfo.Format, file.format)
			logs = append(logs, file.log)
		case file.err != nil:
			failures = append(failures, dataset.Rejection{File: file.name, Reason: file.err.Error()})
		case file.table != nil:
			tables = append(tables, file)
		}
	}
	log := summarizeLogs(logs)
	for i := range log.Decisions {
		// Many files that agree leave no doubt about their kind.
		log.Decisions[i].IsSignificant = log.Decisions[i].IsSignificant && log.Decisions[i].Subject != infer.KindSubject
	}
	if tree.unreadable != nil {
		log.Warnf("these directories could not be listed: %s", message.List(tree.unreadable))
	}
	addLog(d, log)
	graph.UnifyIDs(d.Graphs)
	if err := l.joinCovariates(ctx, d, tables); err != nil {
		return nil, err
	}
	return l.filterGraphs(l.sampleGraphs(d), failures)
}

func (l Loader) readPopulationFiles(ctx context.Context, tree *FileTree) ([]populationFile, error) {
	// Requiring a fraction of the memory used so far leaves room for the remaining files.
	const bytesPerEdge, headroomDivisor = 12, 8
	files, loader := make([]populationFile, len(tree.Files)), l.withGraphOptions("")
	var totalBytes atomic.Int64
	return files, work.ParallelForWithProgress(ctx, len(files), func(ctx context.Context, _, i int) error {
		files[i] = loader.openPopulationFile(ctx, filepath.Join(tree.Root, tree.Files[i]))
		if files[i].graph == nil {
			return nil
		}
		usedBytes := totalBytes.Add(int64(bytesPerEdge * len(files[i].graph.Targets)))
		return source.CheckMemory(float64(usedBytes) / headroomDivisor)
	})
}

// reclassifyFiles rereads as a graph each other file that is named like the graphs, and clears
// the errors of unrelated files.
func (l Loader) reclassifyFiles(ctx context.Context, tree *FileTree, files []populationFile) error {
	if !slices.ContainsFunc(files, func(file populationFile) bool { return file.graph == nil }) {
		return nil
	}
	isGraphKey, isGraphExtension := map[string]bool{}, map[string]bool{}
	for i, path := range tree.Files {
		if files[i].graph != nil {
			isGraphKey[infer.GraphFileKey(path)] = true
			isGraphExtension[infer.Extension(path)] = true
		}
	}
	return work.ParallelFor(ctx, len(files), func(ctx context.Context, _, i int) error {
		file, path := &files[i], tree.Files[i]
		if file.graph != nil {
			return nil
		}
		hasGraphName := infer.HasGraphExtension(path) || isGraphKey[infer.GraphFileKey(path)]
		isRequested := l.Options.Kind == dataset.Graphs && file.table != nil && !file.table.HasNames()
		if file.err == nil && (hasGraphName || isRequested) {
			*file = l.withGraphOptions(dataset.Graphs).openPopulationFile(ctx, filepath.Join(tree.Root, path))
			if file.graph == nil && file.err == nil {
				*file = populationFile{err: errors.New("it is neither an edge list nor a square matrix")}
			}
		} else if !hasGraphName && !isGraphExtension[infer.Extension(path)] {
			file.err = nil
		}
		return nil
	})
}

// summarizeLogs merges a log for each graph. Each distinct entry appears once, with its count.
func summarizeLogs(logs []frame.Log) (summary frame.Log) {
	decisionCounts, diagnosticCounts := map[dataset.Decision]int{}, map[string]int{}
	for _, log := range logs {
		for _, decision := range log.Decisions {
			if decisionCounts[decision] == 0 {
				summary.Decide(decision)
			}
			decisionCounts[decision]++
		}
		for _, diagnostic := range log.Diagnostics {
			summary.Diagnostics.Add(diagnostic)
			diagnosticCounts[diagnostic.Message]++
		}
	}
	for i, decision := range summary.Decisions {
		summary.Decisions[i].Evidence = fmt.Sprintf("%s: %s", message.Count(decisionCounts[decision], "graph"), decision.Evidence)
	}
	for i, diagnostic := range summary.Diagnostics {
		summary.Diagnostics[i].Message = fmt.Sprintf("%s: %s", message.Count(diagnosticCounts[diagnostic.Message], "graph"), diagnostic.Message)
	}
	return summary
}
