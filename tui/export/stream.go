package export

import (
	"bytes"
	"io"
)

// JSONListWriter writes a JSON object with one list that is too long to hold in memory.
type JSONListWriter struct {
	w io.Writer
	// key must need no escapes.
	key       string
	isStarted bool
}

// NewJSONListWriter returns a writer of an object whose first member is the list called key.
func NewJSONListWriter(w io.Writer, key string) *JSONListWriter {
	return &JSONListWriter{w: w, key: key}
}

// Append adds elements, which must not be empty, to the list.
func (l *JSONListWriter) Append[T any](elements []T) error {
	prefix := ","
	if !l.isStarted {
		prefix, l.isStarted = `{"`+l.key+`":[`, true
	}
	return l.writeInterior(prefix, elements, "")
}

// Close ends the list, which must have an element, and adds the members of the struct remainder.
func (l *JSONListWriter) Close(remainder any) error { return l.writeInterior("],", remainder, "}\n") }

// writeInterior writes the encoding of value, without its outer brackets, between prefix and suffix.
func (l *JSONListWriter) writeInterior(prefix string, value any, suffix string) error {
	var buffer bytes.Buffer
	if err := WriteJSON(&buffer, value); err != nil {
		return err
	}
	encoded := bytes.TrimSpace(buffer.Bytes())
	_, err := io.WriteString(l.w, prefix+string(encoded[1:len(encoded)-1])+suffix)
	return err
}
