package gml

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// attributes are the keys of a list that have a scalar value.
type attributes []attribute

type attribute struct{ key, value []byte }

// find returns the first value of key, or nil.
func (a attributes) find(key string) []byte {
	for _, attribute := range a {
		if string(attribute.key) == key {
			return attribute.value
		}
	}
	return nil
}

type parser struct {
	text   []byte
	offset int

	graphCount   int
	isDirected   bool
	nodes, edges []attributes
}

// readToken returns the next bracket, bare token or quoted string. It is empty at the end of the text.
func (p *parser) readToken() []byte {
	for p.offset < len(p.text) && (p.text[p.offset] <= ' ' || p.text[p.offset] == '#') {
		if p.text[p.offset] == '#' {
			p.skipToAny("\r\n")
		} else {
			p.offset++
		}
	}
	start := p.offset
	switch {
	case start == len(p.text):
	case p.text[start] == '[' || p.text[start] == ']':
		p.offset++
	case p.text[start] == '"':
		p.offset++
		p.skipToAny(`"`)
		p.offset = min(p.offset+1, len(p.text))
	default:
		p.skipToAny(" \t\r\n[]")
	}
	return p.text[start:p.offset]
}

func (p *parser) skipToAny(characters string) {
	if distance := bytes.IndexAny(p.text[p.offset:], characters); distance >= 0 {
		p.offset += distance
	} else {
		p.offset = len(p.text)
	}
}

// parseList parses up to the closing bracket, and collects the nodes and edges that it finds.
func (p *parser) parseList(ctx context.Context, depth int) (list attributes, err error) {
	if depth > source.MaxDepth {
		return nil, fmt.Errorf("lists are nested deeper than the limit of %d", source.MaxDepth)
	}
	for ctx.Err() == nil {
		key := p.readToken()
		if len(key) == 0 && depth == 0 || string(key) == "]" && depth > 0 {
			return list, nil
		}
		value := p.readToken()
		switch {
		case len(value) == 0:
			return nil, errors.New("the file is truncated, or its brackets are unbalanced")
		case string(value) == "]" || key[0] == '[' || key[0] == ']':
			return nil, fmt.Errorf("%s is not followed by a value", message.Quote(key))
		case string(value) != "[":
			list = append(list, attribute{key, bytes.Trim(value, `"`)})
		default:
			inner, err := p.parseList(ctx, depth+1)
			if err != nil {
				return nil, err
			}
			p.collectList(string(key), depth, inner)
		}
	}
	return nil, ctx.Err()
}

func (p *parser) collectList(key string, depth int, list attributes) {
	switch {
	case depth == 0 && key == "graph":
		p.graphCount++
		p.isDirected = string(list.find("directed")) == "1"
	case depth == 1 && key == "node":
		p.nodes = append(p.nodes, list)
	case depth == 1 && key == "edge":
		p.edges = append(p.edges, list)
	}
}
