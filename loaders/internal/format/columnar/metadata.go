package columnar

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
)

const secondsPerDay = 86400

// unmarshalMetadata parses the JSON under key. Metadata that is absent or has another form declares nothing.
func unmarshalMetadata(lookup Metadata, key string, value any) {
	if text, found := lookup(key); found {
		_ = json.Unmarshal([]byte(text), value)
	}
}

// applyPandasMetadata declares the index, categorical and period columns of a DataFrame.
func applyPandasMetadata(lookup Metadata, columnByName map[string]*frame.Column) {
	var metadata struct {
		IndexColumns []any `json:"index_columns"`
		Columns      []struct {
			Name       string `json:"field_name"`
			PandasType string `json:"pandas_type"`
			NumPyType  string `json:"numpy_type"`
		}
	}
	unmarshalMetadata(lookup, "pandas", &metadata)
	for _, index := range metadata.IndexColumns {
		if name, isName := index.(string); isName && columnByName[name] != nil {
			columnByName[name].Declared.Role = dataset.RoleID
		}
	}
	for _, declared := range metadata.Columns {
		column := columnByName[declared.Name]
		frequency, isPeriod := strings.CutPrefix(declared.NumPyType, "period[")
		switch {
		case column == nil || column.Declared.Type == dataset.TypeDatetime || column.Declared.Type == dataset.TypeBoolean:
		case declared.PandasType == "categorical":
			column.Declared.Type = dataset.TypeCategorical
		case isPeriod:
			convertPeriods(column, frequency)
		}
	}
}

var (
	monthsByFrequency  = map[string]float64{"Y": 12, "A": 12, "Q": 3, "M": 1}
	secondsByFrequency = map[string]float64{
		"W": 7 * secondsPerDay, "D": secondsPerDay, "h": 3600, "H": 3600, "min": 60, "T": 60, "s": 1, "S": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9,
	}
)

// convertPeriods converts ordinals, which count periods from 1970, to Unix seconds. frequency is
// the rest of a type such as "period[Q-DEC]". A column with an unknown frequency is ignored.
func convertPeriods(column *frame.Column, frequency string) {
	const firstWeekStart = -10 * secondsPerDay // week 1 is the one that contains 1970-01-01
	unit, _, _ := strings.Cut(strings.Trim(frequency, "0123456789]"), "-")
	months, seconds := monthsByFrequency[unit], secondsByFrequency[unit]
	if months == 0 && seconds == 0 {
		column.Declared.Role = dataset.RoleIgnored
		return
	}
	column.Declared.Type = dataset.TypeDatetime
	for row, cell := range column.Cells {
		value := cell.Number() * seconds
		if unit == "W" {
			value += firstWeekStart
		} else if months > 0 && cell.IsNumber() {
			value = float64(time.Unix(0, 0).UTC().AddDate(0, int(cell.Number()*months), 0).Unix())
		}
		column.Cells[row] = frame.NumberCell(value)
	}
}

// applyHuggingFaceMetadata replaces the codes of each ClassLabel with its class names, and declares
// the label if there is one ClassLabel. A code of -1 is a missing label.
func applyHuggingFaceMetadata(lookup Metadata, columnByName map[string]*frame.Column) {
	var metadata struct {
		Info struct {
			Features map[string]struct {
				Type  string `json:"_type"`
				Names []string
			}
		}
	}
	unmarshalMetadata(lookup, "huggingface", &metadata)
	var labels []*frame.Column
	for name, feature := range metadata.Info.Features {
		column := columnByName[name]
		if feature.Type != "ClassLabel" || column == nil || column.Declared.Type != dataset.TypeNumeric {
			continue
		}
		labels = append(labels, column)
		column.Declared.Type = dataset.TypeCategorical
		// Two classes may have one name, as "crane" does in ImageNet, and then keep their codes.
		if len(slices.Compact(slices.Sorted(slices.Values(feature.Names)))) < len(feature.Names) {
			feature.Names = nil
		}
		for row, cell := range column.Cells {
			if code := cell.Number(); code < 0 {
				column.Cells[row] = frame.MissingCell
			} else if code < float64(len(feature.Names)) && code == math.Trunc(code) {
				column.Cells[row] = column.InternText([]byte(feature.Names[int(code)]))
			}
		}
	}
	if len(labels) == 1 {
		labels[0].Declared.Role = dataset.RoleLabel
	}
}
