// Package graphml reads GraphML.
package graphml

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tdewolff/parse/v2"

	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// Format produces Content.Graph.
var Format = format.Format{Name: "GraphML", Extensions: []string{".graphml", ".xml"}, Detect: detect, Describe: format.DescribeGraph, Read: read}

func detect(_ context.Context, request *format.Request) bool {
	text := request.Text
	return bytes.HasPrefix(text, []byte("<")) && (bytes.Contains(text, []byte("<graphml")) || bytes.Contains(text, []byte(":graphml")))
}

// edgeKey is a <key> element that declares an attribute of edges.
type edgeKey struct {
	id, name, defaultValue string
	isText                 bool
}

// textUse says what the text of the innermost element is read as.
type textUse int

const (
	textIgnored textUse = iota
	textAsWeight
	textAsDefault
	textAsNodeName
)

type parser struct {
	request *format.Request
	content format.Content
	builder graph.Builder

	openElements [][]byte
	tag          tagAttributes
	textUse      textUse

	edgeKeys []edgeKey
	// isInEdgeKey says that the <key> being read is the last of edgeKeys.
	isInEdgeKey   bool
	weightKeyIDs  []string
	defaultWeight float64

	nodeNames nodeNames

	graphCount int
	// directedDefaults has the edgedefault of each open graph, and isDirectedByDefault that of the
	// innermost one, or of the last one that was closed.
	directedDefaults    []bool
	isDirectedByDefault bool
	// isArc marks each edge that is directed.
	isArc []bool
}

func read(ctx context.Context, request *format.Request) (*format.Content, error) {
	const typicalEdgeBytes = 64
	text, err := readDocument(ctx, request)
	if err != nil {
		return nil, err
	}
	p := &parser{request: request, isArc: make([]bool, 0, len(text)/typicalEdgeBytes)}
	p.builder.Edges = make([]graph.Edge, 0, cap(p.isArc))
	input := parse.NewInputBytes(text)
	if err := p.parseDocument(ctx, input); err != nil {
		return nil, cmp.Or(ctx.Err(), message.AtLine(source.LineNumberAt(text, input.Offset()), "%w", err))
	}
	isDirected := slices.Contains(p.isArc, true) || p.isDirectedByDefault && len(p.isArc) == 0
	// In a mixed graph, an undirected edge is an arc in each direction.
	for e, isArc := range p.isArc {
		if edge := p.builder.Edges[e]; isDirected && !isArc && edge.Source != edge.Target {
			p.builder.Edges = append(p.builder.Edges, graph.Edge{Source: edge.Target, Target: edge.Source, Weight: edge.Weight})
		}
	}
	if attribute, names := p.nodeNames.selectNames(p.builder.IDs); names != nil {
		p.builder.IDs = names
		p.content.Decide(format.DecideNodeNames(attribute))
	}
	p.content.Graph, err = p.builder.Build(ctx, isDirected)
	return &p.content, err
}

// startElement handles the start tag of the innermost element.
func (p *parser) startElement() error {
	p.textUse = textIgnored
	parent := string(p.getOpenElement(1))
	switch string(p.getOpenElement(0)) {
	case "":
		return errMalformed
	case "data":
		if parent == "edge" && slices.Contains(p.weightKeyIDs, string(p.tag.key)) {
			p.textUse = textAsWeight
		} else if parent == "node" && p.nodeNames.startValue(p.tag.key) {
			p.textUse = textAsNodeName
		}
	case "hyperedge":
		return errors.New("a hyperedge has no adjacency matrix; replace it with edges")
	case "edge":
		if p.tag.source == nil || p.tag.target == nil || p.graphCount == 0 {
			return errors.New("an edge lacks its source, its target or its graph")
		}
		return p.addEdge(p.tag.source, p.tag.target, p.defaultWeight, p.isTagDirected())
	case "node":
		if p.tag.id == nil {
			return errors.New("a node has no id")
		}
		p.nodeNames.nodeIndex = p.builder.InternNode(p.tag.id)
	case "key":
		p.declareKey()
	case "default":
		if p.isInEdgeKey && parent == "key" {
			p.textUse = textAsDefault
		}
	case "graph":
		p.isDirectedByDefault = p.isTagDirected()
		p.directedDefaults = append(p.directedDefaults, p.isDirectedByDefault)
		if parent == "graphml" {
			p.graphCount++
			return p.selectWeightKeys()
		}
	}
	return nil
}

// isTagDirected returns the direction that the current tag states, or else the inherited one.
func (p *parser) isTagDirected() bool {
	switch string(p.tag.direction) {
	case "directed", "true", "1":
		return true
	case "undirected", "false", "0":
		return false
	}
	return p.isDirectedByDefault
}

func (p *parser) declareKey() {
	if slices.Contains([]string{"node", "all", ""}, string(p.tag.domain)) {
		p.nodeNames.declareKey(string(p.tag.id), string(p.tag.name))
	}
	p.isInEdgeKey = slices.Contains([]string{"edge", "all", ""}, string(p.tag.domain))
	if p.isInEdgeKey {
		p.edgeKeys = append(p.edgeKeys, edgeKey{
			id:     string(p.tag.id),
			name:   cmp.Or(string(p.tag.name), string(p.tag.id)),
			isText: p.tag.valueType == nil || string(p.tag.valueType) == "string",
		})
	}
}

// selectWeightKeys finds the keys of the weight attribute. NetworkX declares one for each value type.
func (p *parser) selectWeightKeys() error {
	requestedName := p.request.Options.Weight
	var names []string
	for _, key := range p.edgeKeys {
		if !slices.Contains(names, key.name) && (!key.isText || config.FindName([]string{"weight", requestedName}, key.name) >= 0) {
			names = append(names, key.name)
		}
	}
	name, decision, err := p.request.Rules.SelectWeight(names, requestedName)
	p.content.Decide(decision)
	p.defaultWeight = 1
	for _, key := range p.edgeKeys {
		if err == nil && name != "" && key.name == name {
			p.weightKeyIDs = append(p.weightKeyIDs, key.id)
			if key.defaultValue != "" {
				p.defaultWeight, err = graph.ParseWeight([]byte(key.defaultValue))
			}
		}
	}
	return err
}

func (p *parser) addEdge(sourceID, targetID []byte, weight float64, isArc bool) error {
	p.isArc = append(p.isArc, isArc)
	return p.builder.AddEdge(p.builder.InternNode(sourceID), p.builder.InternNode(targetID), weight)
}

// storeText applies p.textUse to the text of the innermost element.
func (p *parser) storeText(text []byte) (err error) {
	switch {
	case len(text) == 0:
	case p.textUse == textAsDefault:
		p.edgeKeys[len(p.edgeKeys)-1].defaultValue = string(text)
	case p.textUse == textAsNodeName:
		p.nodeNames.setValue(frame.NormalizeText(text))
	case p.textUse == textAsWeight:
		p.builder.Edges[len(p.builder.Edges)-1].Weight, err = graph.ParseWeight(text)
	}
	return err
}
