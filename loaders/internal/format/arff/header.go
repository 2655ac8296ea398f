package arff

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format/delimited"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// attribute is what one @attribute line declares.
type attribute struct {
	name string
	// columnType is empty for a number, and TypeVector for a relational attribute.
	columnType dataset.ColumnType
	// sparseDefault is the value where a sparse row omits the attribute.
	sparseDefault []byte
	dateLayout    string
	// isBinary marks the nominal type {0,1}.
	isBinary bool
}

func (a attribute) isRelational() bool { return a.columnType == dataset.TypeVector }

func (a attribute) isNumeric() bool { return a.columnType == "" || a.isBinary }

func (a attribute) isDate() bool { return a.columnType == dataset.TypeDatetime }

type header struct {
	// nested are the attributes of the relational attribute.
	attributes, nested []attribute
	// columns has a column for each of attributes, once the header is read.
	columns            []*frame.Column
	isInsideRelational bool
	// hasUnquotedPercent says that a nominal value such as 50% is declared without quotes, so
	// that % cannot start a comment within a row.
	hasUnquotedPercent bool
	memory             source.MemoryTracker
}

func (h *header) parseDirective(keyword string, arguments []byte) error {
	const bytesPerAttribute = 512
	if keyword != "@attribute" {
		h.isInsideRelational = h.isInsideRelational && keyword != "@end"
		return nil
	}
	a, err := h.parseAttribute(arguments)
	switch {
	case err != nil:
		return err
	case a.isRelational() && slices.ContainsFunc(h.attributes, attribute.isRelational):
		return errors.New("only one relational attribute is supported")
	case h.isInsideRelational:
		h.nested = append(h.nested, a)
	default:
		h.attributes = append(h.attributes, a)
		h.isInsideRelational = a.isRelational()
	}
	return h.memory.Add(bytesPerAttribute + len(arguments))
}

// javaDateReplacer converts a pattern of Java's SimpleDateFormat to a layout of package time.
var javaDateReplacer = strings.NewReplacer(
	"'", "", "yyyy", "2006", "yy", "06", "MMMM", "January", "MMM", "Jan", "MM", "01", "M", "1", "dd", "02", "d", "2",
	"HH", "15", "H", "15", "hh", "03", "h", "3", "mm", "04", "ss", "05", "SSS", "000", "a", "PM", "XXX", "Z07:00", "Z", "-0700",
)

func (h *header) parseAttribute(arguments []byte) (attribute, error) {
	name, typeText, _ := cutValue(arguments, ' ')
	if before, _, found := bytes.Cut(name, []byte("{")); found && bytes.HasPrefix(arguments, before) {
		name, typeText = before, arguments[len(before):]
	}
	typeText = bytes.TrimSpace(typeText)
	a := attribute{name: notation.Sanitize(name), sparseDefault: []byte("0")}
	if list, isNominal := bytes.CutPrefix(typeText, []byte("{")); isNominal {
		if end := indexUnquoted(list, '}'); end >= 0 {
			list = list[:end]
		}
		first, _, _ := cutValue(list, ',')
		a.columnType, a.sparseDefault = dataset.TypeCategorical, bytes.Clone(first)
		a.isBinary = string(bytes.Join(bytes.Fields(list), nil)) == "0,1"
		h.hasUnquotedPercent = h.hasUnquotedPercent || indexUnquoted(list, '%') >= 0
		return a, nil
	}
	typeText, _, _ = bytes.Cut(typeText, []byte("%"))
	typeName, rest := notation.CutToken(typeText)
	switch strings.ToLower(string(typeName)) {
	case "numeric", "real", "integer":
	case "string":
		a.columnType = dataset.TypeText
	case "date":
		pattern, _, _ := cutValue(rest, '\n')
		a.columnType, a.dateLayout = dataset.TypeDatetime, javaDateReplacer.Replace(cmp.Or(string(pattern), "yyyy-MM-dd'T'HH:mm:ss"))
	case "relational":
		a.columnType = dataset.TypeVector
	default:
		return a, fmt.Errorf("the attribute type %s is unknown", message.Quote(typeText))
	}
	return a, nil
}

// cutValue returns the value at the start of text, which may be in single or double quotes. An
// unquoted ? is a missing value, and is returned as nil.
func cutValue(text []byte, delimiter byte) (value, rest []byte, hasMore bool) {
	dialect := delimited.Dialect{Delimiter: delimiter, Quote: '\'', HasBackslashEscapes: true}
	start := dialect.SkipPadding(text, 0)
	if start < len(text) && text[start] == '"' {
		dialect.Quote = '"'
	}
	value, end := dialect.CutField(text, 0)
	value = bytes.TrimSpace(value)
	if string(value) == "?" && text[start] == '?' {
		value = nil
	}
	return value, text[min(end+1, len(text)):], end < len(text)
}

// indexUnquoted returns the index of the first target in text that is outside quotes, or -1. A
// quote opens only at the start of a value.
func indexUnquoted(text []byte, target byte) int {
	if bytes.IndexByte(text, target) < 0 {
		return -1
	}
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == target:
			return i
		case (c == '\'' || c == '"') && (i == 0 || strings.IndexByte(" \t,{", text[i-1]) >= 0):
			quote = c
		}
	}
	return -1
}
