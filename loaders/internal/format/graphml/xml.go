package graphml

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

var errMalformed = errors.New("the XML is malformed")

var encodingDeclarationPattern = notation.LazyRegexp(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)

// readDocument returns the file as UTF-8. The encoding in the XML declaration applies unless a
// byte order mark or Options.Encoding has already produced valid UTF-8.
func readDocument(ctx context.Context, request *format.Request) ([]byte, error) {
	text, err := request.File.ReadAllText(ctx)
	if err != nil || utf8.Valid(text) {
		return text, err
	}
	match := encodingDeclarationPattern().FindSubmatch(text)
	if match == nil {
		return text, nil
	}
	encoding, err := htmlindex.Get(string(match[1]))
	if err != nil {
		return nil, fmt.Errorf("the XML declares the unknown encoding %s; specify --encoding", message.Quote(match[1]))
	} else if encoding == unicode.UTF8 {
		return text, nil // replacing the invalid bytes would merge distinct ids
	}
	return encoding.NewDecoder().Bytes(text)
}

// unescape resolves the entity and character references in text.
func unescape(text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return text
	}
	return []byte(html.UnescapeString(string(text)))
}

// tagAttributes holds the attributes of the start tag being read. An absent one is nil.
type tagAttributes struct {
	id, source, target, key, name, domain, valueType, direction []byte
}

func (t *tagAttributes) set(name, value []byte) {
	if len(value) >= 2 && (value[0] == '"' || value[0] == '\'') {
		value = value[1 : len(value)-1]
	}
	value = unescape(value)
	switch string(name) {
	case "id":
		t.id = value
	case "source":
		t.source = value
	case "target":
		t.target = value
	case "key":
		t.key = value
	case "attr.name":
		t.name = value
	case "for":
		t.domain = value
	case "attr.type":
		t.valueType = value
	case "edgedefault", "directed":
		t.direction = value
	}
}

func (p *parser) parseDocument(ctx context.Context, input *parse.Input) (err error) {
	lexer := xml.NewLexer(input)
	for tokenCount := 0; err == nil; tokenCount++ {
		if tokenCount%graph.CancelCheckInterval == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		token, _ := lexer.Next()
		switch token {
		case xml.StartTagToken:
			p.openElements = append(p.openElements, lexer.Text())
			p.tag = tagAttributes{}
			if len(p.openElements) > source.MaxDepth {
				return fmt.Errorf("elements are nested deeper than the limit of %d", source.MaxDepth)
			}
		case xml.AttributeToken:
			p.tag.set(lexer.Text(), lexer.AttrVal())
		case xml.StartTagCloseToken:
			err = p.startElement()
		case xml.StartTagCloseVoidToken:
			if err = p.startElement(); err == nil {
				err = p.endElement(ctx, p.openElements[len(p.openElements)-1], input)
			}
		case xml.EndTagToken:
			err = p.endElement(ctx, lexer.Text(), input)
		case xml.TextToken:
			if p.textUse != textIgnored {
				err = p.storeText(unescape(bytes.TrimSpace(lexer.Text())))
			}
		case xml.CDATAToken:
			err = p.storeText(bytes.TrimSpace(lexer.Text()))
		case xml.ErrorToken:
			return p.checkEnd(lexer.Err())
		}
	}
	return err
}

// getOpenElement returns the local name of the open element that is level steps above the
// innermost one, or nil.
func (p *parser) getOpenElement(level int) []byte {
	if level >= len(p.openElements) {
		return nil
	}
	name := p.openElements[len(p.openElements)-1-level]
	return name[bytes.IndexByte(name, ':')+1:]
}

// endElement closes the innermost element. Directly inside a graph it continues on the fast path.
func (p *parser) endElement(ctx context.Context, name []byte, input *parse.Input) error {
	last := len(p.openElements) - 1
	if last < 0 || !bytes.Equal(name, p.openElements[last]) {
		return fmt.Errorf("the end tag %s matches no start tag; the file may be truncated", message.Quote(name))
	}
	if string(p.getOpenElement(0)) == "graph" && len(p.directedDefaults) > 1 {
		p.directedDefaults = p.directedDefaults[:len(p.directedDefaults)-1]
		p.isDirectedByDefault = p.directedDefaults[len(p.directedDefaults)-1]
	}
	p.openElements = p.openElements[:last]
	p.textUse = textIgnored
	if p.graphCount > 0 && string(p.getOpenElement(0)) == "graph" {
		return p.scanEdges(ctx, input)
	}
	return nil
}

// checkEnd validates the state in which the lexer stopped with lexerError.
func (p *parser) checkEnd(lexerError error) error {
	switch {
	case !errors.Is(lexerError, io.EOF):
		return errMalformed
	case len(p.openElements) > 0:
		return fmt.Errorf("the file is truncated inside <%s>", notation.Sanitize(p.openElements[len(p.openElements)-1]))
	case p.graphCount > 1:
		return fmt.Errorf("the file has %d graphs; save each in a separate file", p.graphCount)
	}
	return nil
}
