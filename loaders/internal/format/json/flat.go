package json

import (
	"bytes"
	"slices"
	"unsafe"

	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/notation"
)

// flatParser validates and parses, in one pass, the usual line of JSON Lines: an object of scalars
// and lists of numbers, without escapes. It gives the same cells as parseValue and parseRow,
// which read every line that it declines.
type flatParser struct {
	text   []byte
	offset int
}

// parseFlatObject appends the fields of the object in line to record, which must be empty. It
// leaves record empty and returns false if line has any other form.
func parseFlatObject(line []byte, record *frame.Record) bool {
	p := flatParser{text: line}
	if bytes.IndexByte(line, '\\') < 0 && p.accept('{') && p.parseFields(record) && p.accept('}') && p.offset == len(line) {
		return true
	}
	record.Clear()
	return false
}

// accept consumes the byte expected, with the spaces after it.
func (p *flatParser) accept(expected byte) bool {
	if p.offset >= len(p.text) || p.text[p.offset] != expected {
		return false
	}
	for p.offset++; p.offset < len(p.text) && p.text[p.offset] == ' '; {
		p.offset++
	}
	return true
}

func (p *flatParser) parseFields(record *frame.Record) bool {
	for {
		key, ok := p.parseString()
		if !ok || !p.accept(':') || !p.parseCell(record) {
			return false
		}
		record.Keys = append(record.Keys, unsafe.String(unsafe.SliceData(key), len(key)))
		if !p.accept(',') {
			return true
		}
	}
}

func (p *flatParser) parseString() (content []byte, ok bool) {
	rest := p.text[p.offset:]
	if len(rest) == 0 || rest[0] != '"' {
		return nil, false
	}
	for end := 1; end < len(rest) && rest[end] >= ' '; end++ {
		if rest[end] == '"' {
			p.offset += end + 1
			return rest[1:end], true
		}
	}
	return nil, false
}

func (p *flatParser) parseCell(record *frame.Record) bool {
	rest := p.text[p.offset:]
	if len(rest) == 0 {
		return false
	}
	switch rest[0] {
	case '"':
		content, ok := p.parseString()
		record.AddUntyped(content, '.')
		return ok
	case '[':
		return p.parseVector(record)
	case 'n', 't', 'f':
		for _, literal := range [...]string{"null", "true", "false"} {
			if len(rest) >= len(literal) && string(rest[:len(literal)]) == literal {
				p.offset += len(literal)
				addCell(record, value(literal))
				return true
			}
		}
		return false
	}
	number, length := parseNumber(rest)
	p.offset += length
	record.AddNumber(number)
	return length > 0 && !notation.IsParsedDigitCode(rest[:length], number)
}

func (p *flatParser) parseVector(record *frame.Record) bool {
	items, _, _ := bytes.Cut(p.text[p.offset:], []byte("]"))
	numbers := make([]float64, 0, bytes.Count(items, []byte(","))+1)
	for hasItem := p.accept('['); hasItem; hasItem = p.accept(',') {
		number, length := parseNumber(p.text[p.offset:])
		if length == 0 {
			return false
		}
		p.offset += length
		numbers = append(numbers, number)
	}
	record.AddVector(frame.Vector{Float64: slices.Clip(numbers)})
	return p.accept(']')
}

// parseNumber is notation.ParseFloatPrefix, without the forms that JSON forbids: 01, .5 and 1.
func parseNumber(text []byte) (number float64, length int) {
	number, length = notation.ParseFloatPrefix(text, '.')
	if length == 0 {
		return 0, 0
	}
	digits := text[notation.CountSignBytes(text):length]
	integerLength := 0
	for integerLength < len(digits) && digits[integerLength]-'0' <= 9 {
		integerLength++
	}
	rest := digits[integerLength:]
	hasEmptyFraction := len(rest) > 0 && rest[0] == '.' && (len(rest) == 1 || rest[1]-'0' > 9)
	if integerLength == 0 || integerLength > 1 && digits[0] == '0' || hasEmptyFraction {
		return 0, 0
	}
	return number, length
}
