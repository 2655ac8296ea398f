package graphml

import (
	"context"
	"math"
	"slices"

	"github.com/tdewolff/parse/v2"

	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/notation"
)

// scanEdges consumes edges for as long as they are written as igraph and NetworkX write them.
// It leaves any other text, and so every error, to the lexer. BenchmarkRead compares the two.
func (p *parser) scanEdges(ctx context.Context, input *parse.Input) error {
	for count := 1; count%graph.CancelCheckInterval != 0 || ctx.Err() == nil; count++ {
		s := scanner{text: input.Bytes(), offset: input.Offset()}
		sourceID, targetID, weight, ok := p.scanEdge(&s)
		if !ok {
			return nil
		}
		input.Move(s.offset - input.Offset())
		input.Skip()
		if err := p.addEdge(sourceID, targetID, weight, p.isDirectedByDefault); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (p *parser) scanEdge(s *scanner) (sourceID, targetID []byte, weight float64, ok bool) {
	if !s.consume("<edge ") {
		return nil, nil, 0, false
	}
	s.readAttribute(`id="`)
	sourceID = s.readAttribute(`source="`)
	targetID = s.readAttribute(`target="`)
	s.readAttribute(`id="`)
	weight = p.defaultWeight
	ok = sourceID != nil && targetID != nil
	if !ok || s.consume("/>") {
		return sourceID, targetID, weight, ok
	}
	for ok = s.consume(">"); ok && !s.consume("</edge>"); {
		var value []byte
		key := s.readAttribute(`<data key="`)
		if key != nil && s.consume(">") {
			value = s.readUntil('<')
		}
		ok = value != nil && s.consume("/data>")
		if ok && slices.Contains(p.weightKeyIDs, string(key)) {
			weight, ok = notation.ParseFloat(value)
		}
	}
	return sourceID, targetID, weight, ok && !math.IsNaN(weight) && !math.IsInf(weight, 0)
}

// scanner is an offset in XML text.
type scanner struct {
	text   []byte
	offset int
}

// consume skips white space, and then literal if it is next.
func (s *scanner) consume(literal string) bool {
	offset := s.offset
	for offset < len(s.text) && s.text[offset] <= ' ' && s.text[offset] != 0 {
		offset++
	}
	s.offset = offset
	if len(s.text)-offset < len(literal) || s.text[offset] != literal[0] || string(s.text[offset:offset+len(literal)]) != literal {
		return false
	}
	s.offset += len(literal)
	return true
}

// readUntil consumes the text up to and including terminator, and returns it without the
// terminator. At an entity or a control character it returns nil and moves to the end of the text.
func (s *scanner) readUntil(terminator byte) []byte {
	rest := s.text[s.offset:]
	for length, c := range rest {
		if c == terminator {
			s.offset += length + 1
			return rest[:length]
		}
		if c == '&' || c < ' ' {
			break
		}
	}
	s.offset = len(s.text)
	return nil
}

// readAttribute returns the value between prefix and the closing quote, or nil.
func (s *scanner) readAttribute(prefix string) []byte {
	if !s.consume(prefix) {
		return nil
	}
	return s.readUntil('"')
}
