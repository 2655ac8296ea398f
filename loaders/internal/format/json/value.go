package json

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"

	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// value is the text of one valid JSON value, or "" for an absent one. It is parsed lazily, so a
// document takes no more memory than its text.
type value string

// parseValue validates text, which must not change while the value is in use.
func parseValue(text []byte) (_ value, errorLine int, err error) {
	text, isTooDeep := standardize(text)
	if isTooDeep {
		return "", 1, fmt.Errorf("the JSON is nested deeper than the limit of %d", source.MaxDepth)
	}
	if gjson.ValidBytes(text) {
		text = bytes.TrimSpace(text)
		return value(unsafe.String(unsafe.SliceData(text), len(text))), 0, nil
	}
	// gjson reports neither the offset nor the cause of an error.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(struct{}))); ok {
		return "", source.LineNumberAt(text, int(syntax.Offset)-1), fmt.Errorf("it is not valid JSON: %w", syntax)
	}
	return "", 1, errors.New("it is not valid JSON")
}

// standardize replaces NaN and Infinity, which Python writes and the standard does not allow. It
// also checks the nesting depth, because gjson recurses without a limit.
func standardize(text []byte) (standard []byte, isTooDeep bool) {
	count := func(token string) int { return bytes.Count(text, []byte(token)) }
	if count("[")+count("{") <= source.MaxDepth && count("NaN")+count("Infinity") == 0 {
		return text, false
	}
	copiedEnd, depth, isQuoted := 0, 0, false
	replace := func(offset int, token, replacement string) {
		if bytes.HasPrefix(text[offset:], []byte(token)) && offset >= copiedEnd {
			standard = append(append(standard, text[copiedEnd:offset]...), replacement...)
			copiedEnd = offset + len(token)
		}
	}
	for offset := 0; offset < len(text) && depth <= source.MaxDepth; offset++ {
		switch c := text[offset]; {
		case c == '"':
			isQuoted = !isQuoted
		case c == '\\':
			offset++
		case isQuoted || c < 'I':
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case c == 'N':
			replace(offset, "NaN", "null")
		case c == 'I':
			replace(offset, "Infinity", "1e999")
		}
	}
	if standard != nil {
		text = append(standard, text[copiedEnd:]...)
	}
	return text, depth > source.MaxDepth
}

func (v value) isObject() bool { return strings.HasPrefix(string(v), "{") }

func (v value) isList() bool { return strings.HasPrefix(string(v), "[") }

func (v value) isString() bool { return strings.HasPrefix(string(v), `"`) }

// visitChildren visits the members of an object, or the items of a list with empty keys.
func (v value) visitChildren(visit func(key string, child value)) {
	if v.isObject() || v.isList() {
		gjson.Result{Type: gjson.JSON, Raw: string(v)}.ForEachRaw(func(key, child string) bool {
			visit(key, value(child))
			return true
		})
	}
}

func (v value) listMembers() (keys []string, values []value) {
	v.visitChildren(func(key string, child value) {
		keys = append(keys, key)
		values = append(values, child)
	})
	return keys, values
}

// listItems returns nil unless v is a list.
func (v value) listItems() (items []value) {
	if v.isList() {
		v.visitChildren(func(_ string, item value) { items = append(items, item) })
	}
	return items
}

// getPath returns the value at a gjson path, or "".
func (v value) getPath(path string) value { return value(gjson.Get(string(v), path).Raw) }

// unquote returns the content of a string, and the source text of any other value.
func (v value) unquote() string {
	if v.isString() {
		return gjson.Parse(string(v)).Str
	}
	return string(v)
}

// parseVector returns nil unless v is a list of numbers and nulls.
func (v value) parseVector() []float64 {
	if !v.isList() {
		return nil
	}
	items := asBytes(string(v[1 : len(v)-1]))
	numbers := make([]float64, 0, bytes.Count(items, []byte(","))+1)
	for item := range bytes.SplitSeq(items, []byte(",")) {
		item = bytes.TrimSpace(item)
		number, ok := notation.ParseFloat(item)
		if string(item) == "null" {
			number = math.NaN()
		} else if !ok {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// asBytes returns text without a copy. The result must not be modified.
func asBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
