package export

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"math"
)

// JSONFormat is the "format" of every JSON object that elbow writes.
const JSONFormat = 1

func (t Table) writeJSON(w io.Writer) error {
	rows := make([][]any, t.RowCount)
	for i := range rows {
		rows[i] = append(rows[i], t.Row(i)...)
	}
	return WriteJSON(w, struct {
		Format  int      `json:"format"`
		Columns []string `json:"columns"`
		Rows    [][]any  `json:"rows"`
	}{JSONFormat, t.Columns, rows})
}

// WriteJSON writes document to w on one line. NaN and infinity become null, and a nil slice becomes [].
func WriteJSON(w io.Writer, document any) error {
	// A file name can contain invalid UTF-8.
	encoded, err := json.Marshal(document, jsontext.AllowInvalidUTF8(true), json.Deterministic(true), json.WithMarshalers(json.MarshalToFunc(encodeNonFiniteAsNull)))
	if err == nil {
		_, err = w.Write(append(encoded, '\n'))
	}
	return err
}

func encodeNonFiniteAsNull(encoder *jsontext.Encoder, value float64) error {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return encoder.WriteToken(jsontext.Null)
	}
	return errors.ErrUnsupported // selects the default encoding
}

// NilIfZero returns a pointer to value, or nil, which encodes as JSON null, if value is the zero value.
func NilIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
