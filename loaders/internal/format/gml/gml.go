// Package gml reads the Graph Modelling Language.
package gml

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"html"
	"slices"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// Format produces Content.Graph.
var Format = format.Format{Name: "GML", Extensions: []string{".gml"}, Detect: detect, Describe: format.DescribeGraph, Read: read}

var graphStartPattern = notation.LazyRegexp(`(?:^|[\r\n])\s*graph\s*\[`)

func detect(_ context.Context, request *format.Request) bool {
	head := request.Text[:min(len(request.Text), 4<<10)]
	return bytes.Contains(head, []byte("graph")) && graphStartPattern().Match(head)
}

func read(ctx context.Context, request *format.Request) (*format.Content, error) {
	text, err := request.File.ReadAllText(ctx)
	if err != nil {
		return nil, err
	}
	p := &parser{text: text}
	root, err := p.parseList(ctx, 0)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), message.AtLine(source.LineNumberAt(text, p.offset), "%w", err))
	}
	if p.graphCount > 1 {
		return nil, fmt.Errorf("the file has %d graphs; save each in a separate file", p.graphCount)
	}
	content := &format.Content{}
	nameKey, names := findNodeNames(p.nodes, bytes.HasPrefix(root.find("Creator"), []byte("igraph")))
	if nameKey != "id" {
		content.Decide(format.DecideNodeNames(nameKey))
	}
	var builder graph.Builder
	indexByID := make(map[string]int32, len(p.nodes))
	for i, node := range p.nodes {
		index, id := builder.InternNode([]byte(names[i])), node.find("id")
		if _, isRepeated := indexByID[string(id)]; isRepeated {
			return nil, fmt.Errorf("node %d repeats the id %s", i+1, message.Quote(id))
		}
		if len(id) > 0 {
			indexByID[string(id)] = index
		}
	}
	weightKey, decision, err := request.Rules.SelectWeight(listNumericKeys(p.edges), request.Options.Weight)
	if err != nil {
		return nil, err
	}
	content.Decide(decision)
	for e, edge := range p.edges {
		sourceIndex, hasSource := indexByID[string(edge.find("source"))]
		targetIndex, hasTarget := indexByID[string(edge.find("target"))]
		if !hasSource || !hasTarget {
			return nil, fmt.Errorf("edge %d joins a node that the file does not declare", e+1)
		}
		weight := 1.0
		if text := edge.find(weightKey); text != nil {
			weight, err = graph.ParseWeight(text)
		}
		if err = cmp.Or(err, builder.AddEdge(sourceIndex, targetIndex, weight)); err != nil {
			return nil, fmt.Errorf("edge %d: %w", e+1, err)
		}
	}
	content.Graph, err = builder.Build(ctx, p.isDirected)
	return content, err
}

// findNodeNames returns the key that identifies a node across files, and its value for each node.
// NetworkX and igraph number the ids by position, and store the identity as label and as name.
func findNodeNames(nodes []attributes, isFromIgraph bool) (key string, names []string) {
	keys := []string{"label", "name"}
	if isFromIgraph {
		slices.Reverse(keys)
	}
	names = make([]string, len(nodes))
	for _, key := range keys {
		for i, node := range nodes {
			names[i] = html.UnescapeString(string(node.find(key)))
		}
		if graph.AreDistinctNames(names) {
			return key, names
		}
	}
	// The format lets an isolated node omit its id.
	for i, node := range nodes {
		if names[i] = string(node.find("id")); names[i] == "" {
			names[i] = fmt.Sprintf("node %d without an id", i+1)
		}
	}
	return "id", names
}

// listNumericKeys returns the keys of edges that have a number as their value, except structural ones.
func listNumericKeys(edges []attributes) (keys []string) {
	const maxKeys = 100
	for _, edge := range edges {
		for _, attribute := range edge {
			key := string(attribute.key)
			if slices.Contains([]string{"source", "target", "id", "key", "label"}, key) || slices.Contains(keys, key) {
				continue
			}
			if _, isNumber := notation.ParseFloat(attribute.value); isNumber && len(keys) < maxKeys {
				keys = append(keys, string(attribute.key))
			}
		}
	}
	return keys
}
