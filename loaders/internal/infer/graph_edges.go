package infer

import (
	"bytes"
	"cmp"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/notation"
)

// The subject and the outcomes of the decision between a graph and a table.
const (
	KindSubject      = "kind"
	edgeListOutcome  = "edge list"
	adjacencyOutcome = "adjacency matrix"
	tableOutcome     = string(dataset.Table)
)

// edgeHeaderRule relies on column names only, so the values can overrule it.
const edgeHeaderRule = "edges-by-header"

// endpointNames are the usual names of the source and the target column.
var endpointNames = [][2]string{
	{"source", "target"}, {"from", "to"}, {"src", "dst"}, {"src", "dest"}, {"src", "trg"}, {"source", "destination"}, {"node1", "node2"},
	{"nodea", "nodeb"}, {"sourceid", "targetid"}, {"fromnode", "tonode"}, {"fromnodeid", "tonodeid"}, {"pre", "post"},
}

// inferEdgeLayout decides from the first rows whether a file can be an edge list.
func inferEdgeLayout(preview graph.EdgePreview, opt config.Options) graph.EdgeLayout {
	layout := graph.EdgeLayout{TargetColumn: 1}
	if preview.RowCount == 0 || !MayBeGraph(preview.FileName, opt) {
		return layout
	}
	hasCountComment := false
	for _, comment := range preview.Comments {
		if hasWord(comment, "directed", "asym") && !hasWord(comment, "false", "not", "no") {
			layout.DeclaredDirection = config.Directed
		}
		hasCountComment = hasCountComment || hasWord(comment, "edges") && hasWord(comment, "nodes")
	}
	if preview.KONECTType != "" && preview.KONECTType != "asym" {
		layout.DeclaredDirection = config.Undirected
	}
	namesEndpoints := findEdgeHeader(preview, &layout)
	layout.FieldCount = len(preview.SplitRow(nil, layout.DataStart))
	hasIDs := hasIDColumns(preview, layout.DataStart)
	if hasIDs && !namesEndpoints && !hasCountComment && preview.KONECTType == "" && isSmallAdjacencyMatrix(preview, layout) {
		return layout
	}
	// Rows with more columns than a weight are samples, such as transfers or pairs of sentences.
	hasOnlyWeight := len(layout.Header) == 2 || len(layout.Header) == 3 && config.FindName(layout.Header, "weight", "value", "count") >= 0
	isText, isRequested, hasGraphName := !preview.IsTable, opt.Kind == dataset.Graphs, IsGraphName(preview.FileName)
	layout.Decision = applyGraphRules(KindSubject, []graphRule{
		{"flag", isRequested && (hasIDs || namesEndpoints), edgeListOutcome, "--kind graphs", ""},
		{"declared", preview.KONECTType != "", edgeListOutcome, "KONECT's header", ""},
		{"edges-by-comment", hasCountComment, edgeListOutcome, "a comment counts nodes and edges", ""},
		{"edges-by-name", HasGraphExtension(preview.FileName) && isText || hasGraphName && (namesEndpoints || isText && hasIDs), edgeListOutcome, "the file name denotes a graph", ""},
		{edgeHeaderRule, namesEndpoints && (isText || hasOnlyWeight), edgeListOutcome, "the header names a source and a target", ""},
		{"edges-by-values", hasIDs && layout.Header == nil, edgeListOutcome, "two columns of ids name the same nodes, and pairs rarely repeat", "--kind table"},
	})
	layout.IsCandidate = layout.Decision.Outcome == edgeListOutcome
	layout.IsCertain = layout.IsCandidate && !layout.Decision.IsSignificant
	return layout
}

// findEdgeHeader sets the header fields of layout, and reports whether the header names the
// source and the target. Only such a header can follow titles.
func findEdgeHeader(preview graph.EdgePreview, layout *graph.EdgeLayout) (namesEndpoints bool) {
	const maxTitleRows = 5
	isEmpty := func(field []byte) bool { return len(field) == 0 }
	for i := 0; i <= maxTitleRows && i+1 < preview.RowCount && !namesEndpoints; i++ {
		row, next := preview.SplitRow(nil, i), preview.SplitRow(nil, i+1)
		dataStart := i + 1
		// A row with an empty field is no evidence. Without endpoints and numbers, it holds units.
		if i+2 < preview.RowCount && slices.ContainsFunc(next, isEmpty) {
			if len(next) > 2 && isEmpty(next[0]) && isEmpty(next[1]) && !slices.ContainsFunc(next, isNumberField) {
				dataStart++
			}
			next = preview.SplitRow(nil, i+2)
		}
		if !slices.ContainsFunc(row, func(field []byte) bool { return !isNumberField(field) }) {
			continue
		}
		names, isAboveNumbers := make([]string, len(row)), false
		for j, field := range row {
			names[j] = notation.Sanitize(field)
			isAboveNumbers = isAboveNumbers || j < len(next) && !isNumberField(field) && isNumberField(next[j])
		}
		namesEndpoints = findEndpointColumns(names, next, layout)
		if namesEndpoints || i == 0 && isAboveNumbers {
			layout.Header, layout.DataStart = names, dataStart
		}
	}
	return namesEndpoints
}

// findEndpointColumns sets the source and target columns of layout, if names has them and row has ids in them.
func findEndpointColumns(names []string, row [][]byte, layout *graph.EdgeLayout) bool {
	const maxUnorderedColumns = 4
	findColumn := func(expected string) int {
		return slices.IndexFunc(names[:min(len(names), len(row))], func(name string) bool { return isOneOf(name, expected) })
	}
	// A table of samples can have a source and a target too, but rarely first or next to only a weight.
	allowsAnyOrder := len(names) == 2 || len(names) <= maxUnorderedColumns && findColumn("weight") >= 0
	for _, pair := range endpointNames {
		source, target := findColumn(pair[0]), findColumn(pair[1])
		if min(source, target) >= 0 && (allowsAnyOrder || source < 2 && target == source+1) && isIDPair(row[source], row[target]) {
			layout.SourceColumn, layout.TargetColumn = source, target
			return true
		}
	}
	return false
}

func isNumberField(field []byte) bool {
	_, ok := notation.ParseFloat(field)
	return ok
}

// isIDPair reports whether both fields are integer ids, or both are names.
func isIDPair(source, target []byte) bool {
	const maxIDBytes = 100
	isID := func(field []byte) bool {
		_, isInteger := notation.ParseNonNegativeInt(field)
		return isInteger || len(field) > 0 && len(field) <= maxIDBytes && (!isNumberField(field) || !bytes.ContainsAny(field, ".eE-"))
	}
	return isID(source) && isID(target) && isNumberField(source) == isNumberField(target)
}

// hasIDColumns reports whether each row from dataStart on is two ids and an optional weight.
func hasIDColumns(preview graph.EdgePreview, dataStart int) bool {
	var fields [][]byte
	for i := dataStart; i < preview.RowCount; i++ {
		fields = preview.SplitRow(fields[:0], i)
		hasEdgeWidth := len(fields) == 2 || len(fields) == 3 && (isNumberField(fields[2]) || bytes.HasPrefix(fields[2], []byte("{")))
		if !hasEdgeWidth || !isIDPair(fields[0], fields[1]) {
			return false
		}
	}
	return true
}

// isSmallAdjacencyMatrix reports whether the two or three rows of a file read better as a matrix.
func isSmallAdjacencyMatrix(preview graph.EdgePreview, layout graph.EdgeLayout) bool {
	size := layout.FieldCount
	if preview.RowCount-layout.DataStart != size {
		return false
	}
	var values []float64
	for i := range size {
		for _, field := range preview.SplitRow(nil, layout.DataStart+i) {
			if value, ok := notation.ParseFloat(field); ok {
				values = append(values, value)
			}
		}
	}
	if len(values) != size*size {
		return false
	}
	m := graph.NewSquareMatrix(size, values, nil)
	return m.IsDiagonalEmpty || size > 2 && m.IsSymmetric
}

// confirmEdgeList distinguishes edges from a narrow table. Edges rarely repeat or loop, and their
// two columns name the same nodes.
func confirmEdgeList(layout graph.EdgeLayout, listing graph.EdgeListing) (bool, dataset.Decision) {
	const minMeanRepeats = 4
	if layout.IsCertain && layout.Decision.Rule != edgeHeaderRule {
		return true, layout.Decision
	}
	nodeCount, pairCount, rowCount := listing.Arcs.NodeCount(), len(listing.Arcs.Targets), listing.RowCount
	sharedCount, loopCount, isUpperTriangle := countEndpoints(listing.Arcs)
	// Programs write each pair once, the smaller id first, with consecutive ids.
	isCanonical := isUpperTriangle && pairCount == rowCount && rowCount > 1 && listing.IDRange > 0 && listing.IDRange <= nodeCount+1+nodeCount/10
	isPlausible := 5*sharedCount >= nodeCount && 2*loopCount <= rowCount && 2*pairCount > rowCount
	if listing.Delimiter != ' ' && listing.Delimiter != '\t' && listing.IDRange > 0 {
		// Other delimiters are the convention for tables, so integer ids need more evidence.
		hasFewRepeats := 20*pairCount >= 19*rowCount
		isPlausible = isPlausible && listing.IDRange <= 2*nodeCount && hasFewRepeats && (listing.IsSortedBySource || rowCount >= 3*nodeCount && loopCount == 0)
	}
	rejection := applyGraphRules(KindSubject, []graphRule{
		// A bipartite graph has few repeats, and the columns of a multigraph share nodes.
		{
			"table-by-repeats", layout.IsCertain && sharedCount == 0 && minMeanRepeats*pairCount <= rowCount, tableOutcome,
			"the source and target columns share no value, and a few pairs repeat throughout", "--kind graphs",
		},
		{
			"table-by-values", !layout.IsCertain && !isCanonical && !isPlausible, tableOutcome,
			"the first two columns could be the ends of edges, but their values do not suggest it", "--kind graphs",
		},
	})
	return rejection.Rule == "", cmp.Or(rejection, layout.Decision)
}

// countEndpoints counts the nodes that are both a source and a target, and the loops.
// isUpperTriangle says that every source precedes its target.
func countEndpoints(arcs *dataset.Graph) (sharedCount, loopCount int, isUpperTriangle bool) {
	isTarget := make([]bool, arcs.NodeCount())
	for _, target := range arcs.Targets {
		isTarget[target] = true
	}
	isUpperTriangle = true
	for i := range isTarget {
		targets, _ := arcs.Row(i)
		if len(targets) > 0 && isTarget[i] {
			sharedCount++
		}
		lowerCount, hasLoop := slices.BinarySearch(targets, int32(i))
		if hasLoop {
			loopCount++
		}
		isUpperTriangle = isUpperTriangle && lowerCount == 0 && !hasLoop
	}
	return sharedCount, loopCount, isUpperTriangle
}
