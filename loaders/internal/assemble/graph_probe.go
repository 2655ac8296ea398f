package assemble

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/delimited"
	"elbow/loaders/internal/format/edgelist"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/source"
)

// The largest files that are read in full only to find out whether they are graphs: in general,
// and for a binary table whose name does not denote a graph.
const maxProbeBytes, maxBinaryTableProbeBytes = 8 << 20, 128 << 10

// HoldsGraphs reports whether paths are a population of graphs, judging by their names and a few of the files.
func (l Loader) HoldsGraphs(ctx context.Context, paths []string) bool {
	const maxProbes = 8
	// Matrix Market also stores tables.
	if slices.ContainsFunc(paths, func(path string) bool { return infer.HasGraphExtension(path) && infer.Extension(path) != ".mtx" }) {
		return true
	}
	similar := selectSimilarFiles(paths)
	isInPopulation := len(similar) > 1 && infer.GraphFileKey(similar[0]) == infer.GraphFileKey(similar[1])
	graphCount := 0
	for _, path := range similar[:min(len(similar), maxProbes)] {
		if file, err := source.Open(ctx, path, source.Options{Encoding: l.Options.Encoding}); err == nil {
			if l.probeGraph(ctx, file, isInPopulation) {
				graphCount++
			}
			source.Close(file)
		}
		if graphCount == 2 || graphCount == 1 && len(similar) <= 2 {
			return true
		}
	}
	return false
}

// SelectPopulationFiles returns the graph files among names: those with a graph extension, else
// the largest set of similar names.
func SelectPopulationFiles(names []string) []string {
	if selected := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !infer.HasGraphExtension(name) }); len(selected) > 0 {
		return selected
	}
	return selectSimilarFiles(names)
}

// selectSimilarFiles returns the paths with the most frequent infer.GraphFileKey, or keys in a tie.
func selectSimilarFiles(paths []string) (selected []string) {
	keys, counts, maxCount := make([]string, len(paths)), map[string]int{}, 0
	for i, path := range paths {
		keys[i] = infer.GraphFileKey(path)
		counts[keys[i]]++
		maxCount = max(maxCount, counts[keys[i]])
	}
	for i, path := range paths {
		if counts[keys[i]] == maxCount {
			selected = append(selected, path)
		}
	}
	return selected
}

// IsGraph reports whether file, on its own, is read as a graph.
func (l Loader) IsGraph(ctx context.Context, file *source.File) bool {
	return l.probeGraph(ctx, file, false)
}

// probeGraph reads file in full only if its start allows a graph without proving one.
func (l Loader) probeGraph(ctx context.Context, file *source.File, isInPopulation bool) bool {
	ctx, l = work.WithoutProgress(ctx), l.withOptions(config.Options{Kind: l.Options.Kind})
	hasGraphName := infer.IsGraphName(file.Name)
	var isCertain, isPossible bool
	err := l.Detect(ctx, file, func(f *format.Format, request *format.Request) (err error) {
		if f.Name == delimited.Format.Name {
			isPossible = mayBeSquare(ctx, request)
			return nil
		}
		var description format.Description
		if f.Describe != nil {
			description, err = f.Describe(ctx, request)
		}
		isCertain = description.Kind == dataset.Graphs
		isBinaryTable := request.Text == nil && description.Arrays == nil
		isPossible = f.Name == edgelist.Format.Name || isSquareArray(description.Arrays) ||
			isBinaryTable && (hasGraphName || l.Options.Kind == dataset.Graphs || isInPopulation && file.StoredSize <= maxBinaryTableProbeBytes)
		return err
	})
	switch {
	case err != nil || isCertain || !isPossible:
		return err == nil && isCertain
	case file.StoredSize > maxProbeBytes:
		return isInPopulation || hasGraphName
	}
	return l.readPopulationFile(ctx, file, isInPopulation).graph != nil
}

// mayBeSquare reports whether a text table is numeric and has about as many rows as columns.
func mayBeSquare(ctx context.Context, request *format.Request) bool {
	preview, err := delimited.ReadPreview(ctx, request)
	if err != nil {
		return false
	}
	width, rowCount := preview.Layout.Width, preview.EstimateRowCount()
	return width > 0 && preview.Layout.IsNumeric[width/2] && (rowCount == 0 || rowCount >= width*2/3 && rowCount <= width*3/2)
}
