package app

import (
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/spectrum"
)

func TestEstimatesHaveTheirOwnKeys(t *testing.T) {
	const rowCount, columnCount = 300_000, 128
	values := make([]uint8, 3*columnCount)
	values[0], values[columnCount+1] = 5, 9
	rows := make([]int32, rowCount)
	for row := range rows {
		rows[row] = int32(row % 3)
	}
	input := &Input{Dataset: &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(3, columnCount, values).Select(rows)}}
	var estimates []*Spectrum
	publishEstimates(t.Context(), input, spectrum.Options{}, "exact", func(spectra []*Spectrum) { estimates = append(estimates, spectra...) })
	if len(estimates) != 2 || estimates[0].SampledRows >= estimates[1].SampledRows || estimates[0].Key == estimates[1].Key {
		t.Fatalf("%d estimates, expected 2 with growing samples and distinct keys", len(estimates))
	}
	if last := estimates[1]; last.Rows != rowCount || last.Rank() != 2 || len(last.Diagnostics) != 1 {
		t.Errorf("%+v, expected %d rows, rank 2 and a note", last.Result, rowCount)
	}
}
