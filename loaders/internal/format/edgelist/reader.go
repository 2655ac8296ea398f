package edgelist

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

// reader converts rows of fields to a graph.
type reader struct {
	graph.EdgeLayout
	rules     format.Rules
	options   config.Options
	delimiter byte
	// weightColumn is -1 if every edge has weight 1.
	weightColumn int
	// dictionaryKeys lists the keys that NetworkX's attribute dicts have had so far.
	dictionaryKeys  []string
	hasDictionaries bool
	// isBipartite says that the source and the target column number their nodes separately.
	isBipartite bool
	builder     graph.Builder
	content     format.Content
}

// selectWeightColumn sets weightColumn. Without a header, the format's weight is the third field.
func (r *reader) selectWeightColumn() error {
	requested := r.options.Weight
	r.weightColumn = -1
	if r.Header == nil {
		position, err := strconv.Atoi(requested)
		if err == nil && position > r.TargetColumn && position < r.FieldCount {
			r.weightColumn = position
		} else if requested != config.None && (r.FieldCount != 2 || requested != "") {
			r.weightColumn = 2
		}
		return nil
	}
	var names []string
	for j, name := range r.Header {
		if j != r.SourceColumn && j != r.TargetColumn && name != "" {
			names = append(names, name)
		}
	}
	name, decision, err := r.rules.SelectWeight(names, requested)
	if name != "" {
		r.weightColumn = slices.Index(r.Header, name)
	}
	r.content.Decide(decision)
	return err
}

func (r *reader) addRow(fields [][]byte) error {
	fitsHeader := r.Header != nil && len(fields) <= len(r.Header) && len(fields) > r.weightColumn
	if len(fields) != r.FieldCount && !fitsHeader || len(fields) <= max(r.SourceColumn, r.TargetColumn) {
		return message.FieldCountError(len(fields), max(2, r.FieldCount))
	}
	sourceID, targetID := fields[r.SourceColumn], fields[r.TargetColumn]
	if len(sourceID) == 0 || len(targetID) == 0 {
		return errors.New("the source or the target of the edge is empty")
	}
	if r.isBipartite {
		sourceID, targetID = append([]byte("left "), sourceID...), append([]byte("right "), targetID...)
	}
	weight, err := r.parseWeight(fields)
	return cmp.Or(err, r.builder.AddEdge(r.internNode(sourceID), r.internNode(targetID), weight))
}

// dictionaryEntryPattern matches a key and its value in the repr of a Python dict.
var dictionaryEntryPattern = notation.LazyRegexp(`['"]([^'"]+)['"]: *(?:np\.\w+\()?([^,})]+)`)

func (r *reader) parseWeight(fields [][]byte) (float64, error) {
	requested := r.options.Weight
	switch {
	case r.weightColumn < 0:
		return 1, nil
	case r.weightColumn >= len(fields) && requested == "":
		return 0, errors.New("the edge has no weight; --weight none counts every edge as 1")
	case r.weightColumn >= len(fields):
		return 0, fmt.Errorf("--weight %s: the edges have no weights", requested)
	}
	field := fields[r.weightColumn]
	if bytes.HasPrefix(field, []byte("{")) {
		return r.parseDictionary(field)
	}
	if r.delimiter == ';' {
		field = bytes.Replace(field, []byte(","), []byte("."), 1)
	}
	return graph.ParseWeight(field)
}

// parseDictionary returns the weight in a dict of attributes, which is 1 if it has none.
func (r *reader) parseDictionary(field []byte) (float64, error) {
	const maxKeys = 100
	r.hasDictionaries = true
	for _, entry := range dictionaryEntryPattern().FindAllSubmatch(field, -1) {
		key := string(entry[1])
		isWeight := strings.EqualFold(key, cmp.Or(r.options.Weight, format.UnnamedWeight))
		if (isWeight || len(r.dictionaryKeys) < maxKeys) && !slices.Contains(r.dictionaryKeys, key) {
			r.dictionaryKeys = append(r.dictionaryKeys, key)
		}
		if isWeight {
			return graph.ParseWeight(entry[2])
		}
	}
	return 1, nil
}

// checkRequestedWeight fails if a file without a header has no attribute that Options.Weight names.
func (r *reader) checkRequestedWeight() error {
	if r.Header != nil {
		return nil
	}
	names := r.dictionaryKeys
	if !r.hasDictionaries {
		names = []string{format.UnnamedWeight}
		for j := 2; j < r.FieldCount; j++ {
			names = append(names, strconv.Itoa(j))
		}
	}
	_, _, err := r.rules.SelectWeight(names, r.options.Weight)
	return err
}

// internNode treats the ids "7", "07" and "7.0e+00" as one node.
func (r *reader) internNode(id []byte) int32 {
	if number, ok := notation.ParseNonNegativeInt(id); ok {
		var digits [20]byte
		return r.builder.InternNode(strconv.AppendInt(digits[:0], int64(number), 10))
	}
	return r.builder.InternNode(id)
}

// finish builds the graph. If the rows read better as a table, it returns format.ErrMismatch
// with a Content that has only the decision.
func (r *reader) finish(ctx context.Context) (_ *format.Content, err error) {
	if len(r.builder.Edges) == 0 {
		return nil, errors.New("the file lists no edges")
	}
	r.builder.SortNodes()
	listing := graph.EdgeListing{
		RowCount:         len(r.builder.Edges),
		IDRange:          r.builder.IDRange(),
		IsSortedBySource: slices.IsSortedFunc(r.builder.Edges, func(a, b graph.Edge) int { return cmp.Compare(a.Source, b.Source) }),
		Delimiter:        r.delimiter,
	}
	if listing.Arcs, err = r.builder.Compress(ctx); err != nil {
		return nil, err
	}
	isEdgeList, decision := r.rules.ConfirmEdgeList(r.EdgeLayout, listing)
	r.content.Decide(decision)
	if !isEdgeList {
		return &r.content, format.ErrMismatch
	}
	if err := r.checkRequestedWeight(); err != nil {
		return nil, err
	}
	undirected, reciprocity := graph.Symmetrize(ctx, listing.Arcs)
	isDirected, decision := r.rules.InferEdgeDirection(reciprocity, r.DeclaredDirection, r.options.Direction)
	r.content.Decide(decision)
	r.content.Graph = undirected
	if isDirected {
		r.content.Graph = listing.Arcs
	}
	r.content.Graph.IDsImplied = true
	return &r.content, ctx.Err()
}
