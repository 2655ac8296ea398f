package dataset

import (
	"math"
	"strconv"
	"time"
)

// MissingCode marks a missing cell in Values.Codes.
const MissingCode = Unlabeled

// Values holds the cells of one source column, as numbers, as dictionary-encoded text, or both.
type Values struct {
	// Numbers is set for numeric and boolean columns, and for datetime columns as Unix seconds.
	// NaN is a missing cell, or a date whose notation is not recognized.
	Numbers []float64
	// Codes indexes Dictionary for each row, or is MissingCode. It is set for categorical and
	// text columns, and wherever the spelling matters: ids, labels, and dates given as text.
	Codes      []int32
	Dictionary []string
}

// Len returns the number of cells.
func (v Values) Len() int { return max(len(v.Numbers), len(v.Codes)) }

// IsMissing reports whether the cell in row has no value.
func (v Values) IsMissing(row int) bool {
	if v.Codes != nil {
		return v.Codes[row] == MissingCode
	}
	return v.Numbers == nil || math.IsNaN(v.Numbers[row])
}

// Format returns the cell in row as text, or "" if it is missing.
func (v Values) Format(row int, columnType ColumnType) string {
	switch {
	case v.IsMissing(row):
		return ""
	case v.Codes != nil:
		return v.Dictionary[v.Codes[row]]
	case columnType == TypeBoolean:
		return strconv.FormatBool(v.Numbers[row] != 0)
	case columnType == TypeDatetime:
		return FormatDatetime(v.Numbers[row])
	}
	return strconv.FormatFloat(v.Numbers[row], 'f', -1, 64)
}

// FormatDatetime formats Unix seconds in UTC, without the time of day if that is midnight.
func FormatDatetime(seconds float64) string {
	const secondsPerDay = 24 * 60 * 60
	layout := time.DateTime
	if math.Mod(seconds, secondsPerDay) == 0 {
		layout = time.DateOnly
	}
	return time.Unix(int64(math.Floor(seconds)), 0).UTC().Format(layout)
}

func (v Values) sizeBytes() int {
	const stringHeaderBytes = 16
	size := 8*len(v.Numbers) + 4*len(v.Codes)
	for _, text := range v.Dictionary {
		size += stringHeaderBytes + len(text)
	}
	return size
}

// ColumnValues returns the cells of Schema.Columns[index] for the samples of d, in source
// units, before imputation and scaling. The result is empty for a TypeVector column. The
// caller must not modify it. To read a few rows of a large Dataset, call Select first.
func (d *Dataset) ColumnValues(index int) Values {
	column := &d.Schema.Columns[index]
	values := column.Stored
	switch {
	case column.Type == TypeVector:
		return Values{}
	case values.Len() == 0 && column.FeatureCount == 1:
		x := d.X.Scaled(nil)
		values.Numbers = make([]float64, x.Rows())
		for row := range values.Numbers {
			x.RowSegment(row, column.FirstFeature, values.Numbers[row:row+1])
		}
	case d.storedRows != nil:
		values.Numbers = Gather(values.Numbers, d.storedRows)
		values.Codes = Gather(values.Codes, d.storedRows)
	}
	return values
}
