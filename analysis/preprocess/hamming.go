package preprocess

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
)

// Packing says whether each value of a row holds 8 bits.
type Packing string

// The packings. The zero value decides by the values.
const (
	Packed   Packing = "yes"
	Unpacked Packing = "no"
)

// oneHotValue replaces the 1 of a one-hot column, so that a different category adds 1 to the distance and not 2.
const oneHotValue = 0.5

// HammingEncoder maps rows to columns on which the Hamming distance counts the bits, or the source
// columns, that differ. It estimates no parameter from the rows. The zero value is the identity.
type HammingEncoder struct {
	isPacked bool
	// isOneHot has an element for each feature. It is nil if no feature is a one-hot column.
	isOneHot []bool
}

// Apply encodes the rows of x.
func (e HammingEncoder) Apply(ctx context.Context, x dataset.Matrix) (dataset.Matrix, error) {
	if e.isPacked {
		values, err := dataset.ComputeValueRange(ctx, x)
		if err == nil && (x.HasMissing() || !isByteRange(values)) {
			err = diagnostic.ForOption(diagnostic.Packed, "%s needs a byte in every cell, an integer from 0 to 255 or from -128 to 127", Packed)
		}
		return dataset.UnpackBits(x), err
	}
	if e.isOneHot == nil {
		return x, nil
	}
	encoded, err := dataset.MapRows(ctx, x, func(columns []int32, values []float64) error {
		for i, column := range columns {
			if e.isOneHot[column] {
				values[i] *= oneHotValue
			}
		}
		return nil
	}, nil)
	if x.HasMissing() {
		encoded = encoded.WithMissing()
	}
	return encoded, err
}

func isByteRange(values dataset.ValueRange) bool {
	return !values.HasFraction && (values.IsWithin(0, math.MaxUint8) || values.IsWithin(math.MinInt8, math.MaxInt8))
}

// NewHammingEncoder returns the encoder of data, which must not hold graphs, and the decision
// whether its values are packed bits, without its Flag. Unless packing is given, they are if the columns have no
// meaningful names, and the values are bytes that span more than 127.
func NewHammingEncoder(ctx context.Context, data *dataset.Dataset, packing Packing) (HammingEncoder, dataset.Decision, error) {
	values, err := dataset.ComputeValueRange(ctx, data.X)
	if err != nil {
		return HammingEncoder{}, dataset.Decision{}, err
	}
	if values.HasFraction {
		return HammingEncoder{}, dataset.Decision{}, diagnostic.ForOption(diagnostic.Metric, "hamming counts the bits or categories that differ, but %s has fractional values", findFractionalFeature(data)).
			WithFix(diagnostic.Ignore, "", "leaves out a column")
	}
	encoder := HammingEncoder{isOneHot: markOneHotFeatures(data)}
	isUnnamed := encoder.isOneHot == nil && !hasMeaningfulNames(data.FeatureNames)
	decision := dataset.Decision{
		Subject: "values", Rule: "packed-bits", Evidence: fmt.Sprintf("integers from %g to %g", values.Min, values.Max),
		IsSignificant: packing == "" && isUnnamed && !values.IsBinary(),
	}
	if packing != "" {
		decision.Rule = "flag"
	}
	encoder.isPacked = packing == Packed || packing == "" && isUnnamed && isByteRange(values) && values.Max-values.Min > math.MaxInt8
	decision.Outcome = "compared whole, not as packed bits"
	if encoder.isPacked {
		decision.Outcome = "packed bits, 8 in each byte"
	}
	return encoder, decision, nil
}

// findFractionalFeature returns the name of the first feature in which a row has a fractional value.
func findFractionalFeature(data *dataset.Dataset) string {
	buffer, column := make([]float64, data.X.Cols()), -1
	for i := 0; i < data.X.Rows() && column < 0; i++ {
		column = slices.IndexFunc(data.X.Row(i, buffer), func(value float64) bool { return math.Floor(value) < value })
	}
	return data.FeatureName(max(column, 0))
}

// markOneHotFeatures returns HammingEncoder.isOneHot.
func markOneHotFeatures(data *dataset.Dataset) (isOneHot []bool) {
	if data.Kind != dataset.Table {
		return nil
	}
	for _, column := range cmp.Or(data.Schema, &dataset.Schema{}).Columns {
		if column.Type != dataset.TypeCategorical || column.FeatureCount < 2 {
			continue
		}
		if isOneHot == nil {
			isOneHot = make([]bool, data.X.Cols())
		}
		for j := range column.FeatureCount {
			isOneHot[column.FirstFeature+j] = true
		}
	}
	return isOneHot
}

// Encode returns a copy of data, and of its test part, whose X is encoded and is not standardized by default.
func (e HammingEncoder) Encode(ctx context.Context, data *dataset.Dataset) (*dataset.Dataset, error) {
	encoded := *data
	encoded.HasCommonUnit = true
	if e.isPacked {
		encoded.Kind, encoded.Shape, encoded.Schema, encoded.Ragged, encoded.FeatureNames = dataset.Table, dataset.Shape{}, nil, nil, nil
	}
	var err error
	if encoded.X, err = e.Apply(ctx, data.X); err == nil && data.Test != nil {
		encoded.Test, err = e.Encode(ctx, data.Test)
	}
	return &encoded, err
}
