package spectrum

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/preprocess"
	"elbow/analysis/reference"
)

// drawShardedTable returns a table whose columns have various offsets, scales and dependencies.
func drawShardedTable(t *rapid.T, hasMissing bool) *dataset.Dataset {
	rowCount, columnCount := rapid.IntRange(4, 60).Draw(t, "rows"), rapid.SampledFrom([]int{1, 3, 8, 24, 70}).Draw(t, "columns")
	offset, scale := rapid.SampledFrom([]float64{0, 1e9}).Draw(t, "offset"), rapid.SampledFrom([]float64{1, 1e6}).Draw(t, "scale")
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	values := make([]float64, rowCount*columnCount)
	for i := range values {
		switch row, column := i/columnCount, i%columnCount; {
		case hasMissing && row > 0 && random.IntN(4) == 0:
			values[i] = math.NaN()
		case column == 1:
			values[i] = offset + scale*(float64(row)+random.Float64())
		case column == 2:
			values[i] = 0.1
		case column == 4:
			values[i] = values[i-1]
		default:
			values[i] = offset + math.Abs(random.NormFloat64())
		}
	}
	data := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(rowCount, columnCount, values)}
	if slices.ContainsFunc(values, math.IsNaN) {
		data.X = data.X.WithMissing()
	}
	return data
}

func TestMergedMomentsEqualOneRun(t *testing.T) {
	ctx := t.Context()
	reference.CheckProperty(t, func(t *rapid.T) {
		options := Options{
			Transform: rapid.SampledFrom([]preprocess.Transform{"", "", preprocess.TransformL2, preprocess.TransformLog1p}).Draw(t, "transform"),
			Scale:     rapid.SampledFrom([]preprocess.ScaleMode{"", preprocess.ScaleNone, preprocess.ScaleStandard}).Draw(t, "mode"),
			NoCenter:  rapid.Bool().Draw(t, "no center"),
		}
		data := drawShardedTable(t, options.Transform == "" && rapid.Bool().Draw(t, "missing"))
		var total *Moments
		for _, rows := range splitRange(data.Len(), rapid.IntRange(1, data.Len()).Draw(t, "shard rows")) {
			shard, err := ComputeMoments(ctx, data.Select(dataset.IndexRange(rows.start, rows.end)), options.Config)
			switch {
			case err != nil:
				t.Fatal(err)
			case total == nil:
				total = shard
			default:
				total.Merge(shard)
			}
		}
		actual, err := total.Analyze(ctx, "", options)
		if err != nil {
			t.Fatal(err)
		}
		results, err := Analyze(ctx, data, options)
		if err != nil {
			t.Fatal(err)
		}
		expected := results[0]
		if actual.Preprocessing != expected.Preprocessing || actual.Rows != expected.Rows || len(actual.Values) != len(expected.Values) {
			t.Fatalf("%+v, expected %+v", actual, expected)
		}
		for i, value := range expected.Values {
			if !(math.Abs(actual.Values[i]-value) <= 2*matrixTolerance*expected.Values[0]) {
				t.Fatalf("values %v, expected %v", actual.Values, expected.Values)
			}
		}
	})
}

func TestMomentsRefuseStepsThatNeedAllRows(t *testing.T) {
	data := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(2, 2, []float64{1, 2, math.NaN(), 4}).WithMissing()}
	for expected, config := range map[string]preprocess.Config{
		"median total":  {Transform: preprocess.TransformCounts},
		"missing cells": {Transform: preprocess.TransformL2},
		"other columns": {TopFeatures: 1},
	} {
		if _, err := ComputeMoments(t.Context(), data, config); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%+v: error %v, expected one about %s", config, err, expected)
		}
	}
}

func TestSampleEstimatesTheSpectrum(t *testing.T) {
	const rowCount, columnCount, sampleSize = 16000, 6, 2000
	random := rand.New(rand.NewPCG(1, 0))
	values := make([]float64, rowCount*columnCount)
	for i := range values {
		// The rows are sorted by their spread, so the first rows are no fair sample.
		values[i] = random.NormFloat64() * float64(1+i%columnCount) * (1 + float64(i)/float64(len(values)))
	}
	data := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(rowCount, columnCount, values)}
	expected, err := Analyze(t.Context(), data, Options{})
	if err != nil {
		t.Fatal(err)
	}
	actual, err := AnalyzeSample(t.Context(), data, Options{}, sampleSize)
	if err != nil || actual.Rows != rowCount || actual.SampledRows != sampleSize {
		t.Fatalf("%+v, %v", actual, err)
	}
	for i, value := range expected[0].Values {
		if math.Abs(actual.Values[i]/value-1) > 0.06 {
			t.Errorf("value %d = %v, expected about %v", i, actual.Values[i], value)
		}
	}
	if sizes := ListSampleSizes(data); sizes != nil {
		t.Errorf("small data has samples of %v rows", sizes)
	}
	large := &dataset.Dataset{X: dataset.NewMatrix(1, 384, make([]uint8, 384)).Select(make([]int32, 1_000_000))}
	if actual, expected := ListSampleSizes(large), []int{4096, 32768}; !slices.Equal(actual, expected) {
		t.Errorf("sample sizes %v, expected %v", actual, expected)
	}
}

func TestMomentsOfByteAndSparseShardsMerge(t *testing.T) {
	const rowCount, columnCount, byteRowCount = 400, 20, 150
	random := rand.New(rand.NewPCG(1, 0))
	cells, offsets := make([]uint8, rowCount*columnCount), []int{0}
	var columns []int32
	var values []float64
	for row := range rowCount {
		column, value := random.IntN(columnCount-1), 1+random.IntN(255)
		cells[row*columnCount+column] = uint8(value)
		columns, values, offsets = append(columns, int32(column)), append(values, float64(value)), append(offsets, row+1)
	}
	sparse, err := dataset.NewCSRMatrix(rowCount, columnCount, offsets, columns, values)
	if err != nil {
		t.Fatal(err)
	}
	dense := dataset.NewMatrix(rowCount, columnCount, cells)
	computeMoments := func(x dataset.Matrix, from, to int) *Moments {
		moments, err := ComputeMoments(t.Context(), &dataset.Dataset{Kind: dataset.Table, X: x.Select(dataset.IndexRange(from, to))}, preprocess.Config{})
		if err != nil {
			t.Fatal(err)
		}
		return moments
	}
	merged := computeMoments(dense, 0, byteRowCount)
	merged.Merge(computeMoments(sparse, byteRowCount, rowCount))
	actual, err := merged.Analyze(t.Context(), "", Options{})
	if err != nil {
		t.Fatal(err)
	}
	expected, err := Analyze(t.Context(), &dataset.Dataset{Kind: dataset.Table, X: dense}, Options{})
	if err != nil || !floats.EqualApprox(actual.Values, expected[0].Values, 1e-10) || actual.SignalCount() != expected[0].SignalCount() {
		t.Errorf("values %v, expected %+v (%v)", actual.Values, expected, err)
	}
}
