package preprocess

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/sparsetest"
	"elbow/analysis/work"
)

func newTable(cols int, cells ...float64) *dataset.Dataset {
	return &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(len(cells)/cols, cols, cells)}
}

// fitAndApply fits config on train, and returns the preprocessed x.
func fitAndApply(t *testing.T, train *dataset.Dataset, config Config, x dataset.Matrix) (dataset.Matrix, Summary) {
	t.Helper()
	pipeline, summary, err := Fit(t.Context(), train, config)
	if err != nil {
		t.Fatal(err)
	}
	return mustApply(t, pipeline, x), summary
}

func mustApply(t *testing.T, pipeline *Pipeline, x dataset.Matrix) dataset.Matrix {
	t.Helper()
	applied, err := pipeline.Apply(t.Context(), x)
	if err != nil {
		t.Fatal(err)
	}
	return applied
}

func readCells(x dataset.Matrix) []float64 {
	var cells []float64
	for i := range x.Rows() {
		cells = append(cells, x.Row(i, make([]float64, x.Cols()))...)
	}
	return cells
}

func TestStepsAreFittedOnTrainingRows(t *testing.T) {
	// The positive totals are 2, 10, 30 and 8, and the column variances 10.24, 0.56 and 102.56.
	train := newTable(3, 1, 1, 0, 9, 1, 0, 0, 0, 0, 2, 2, 26, 2, 0, 6)
	heldOut := newTable(3, 0, 300, 400, 0, 0, 0).X
	for _, test := range []struct {
		name     string
		config   Config
		expected []float64
	}{
		{"log1p", Config{Transform: TransformLog1p, Scale: ScaleNone}, []float64{0, math.Log(301), math.Log(401), 0, 0, 0}},
		{"l2", Config{Transform: TransformL2}, []float64{0, 0.6, 0.8, 0, 0, 0}},
		{"counts", Config{Transform: TransformCounts}, []float64{0, math.Log(1 + 27.0/7), math.Log(1 + 36.0/7), 0, 0, 0}},
		{"top features in source order", Config{TopFeatures: 2, Scale: ScaleNone}, []float64{0, 400, 0, 0}},
		{"more top features than columns", Config{TopFeatures: 4, Scale: ScaleNone}, []float64{0, 300, 400, 0, 0, 0}},
		{"selection after the transform", Config{Transform: TransformL2, TopFeatures: 1}, []float64{0.8, 0}},
		{"standardization after selection", Config{TopFeatures: 1, Scale: ScaleStandard}, []float64{393.6 / math.Sqrt(101.44), -6.4 / math.Sqrt(101.44)}},
	} {
		t.Run(test.name, func(t *testing.T) {
			actual, _ := fitAndApply(t, train, test.config, heldOut)
			if cells := readCells(actual); !floats.EqualApprox(cells, test.expected, 1e-12) {
				t.Errorf("cells = %v, expected %v", cells, test.expected)
			}
		})
	}
}

func TestImputationPrecedesTheTransform(t *testing.T) {
	train := newTable(2, 2, 1, 4, 1, math.NaN(), 4)
	train.X = train.X.WithMissing()
	actual, _ := fitAndApply(t, train, Config{Transform: TransformL2}, train.X.Select([]int32{2}))
	if cells := readCells(actual); !floats.EqualApprox(cells, []float64{0.6, 0.8}, 1e-15) || actual.HasMissing() {
		t.Errorf("cells = %v, expected [0.6 0.8]", cells)
	}
}

func TestAutomaticTransform(t *testing.T) {
	for _, test := range []struct {
		name         string
		isSingleCell bool
		lastValue    float64
		requested    Transform
		expected     Transform
	}{
		{"single-cell counts", true, 3, "", TransformCounts},
		{"counts in another container", false, 3, TransformAuto, TransformNone},
		{"fractions", true, 0.5, "", TransformNone},
		{"negative integers", true, -1, "", TransformNone},
		{"disabled", true, 3, TransformNone, TransformNone},
	} {
		t.Run(test.name, func(t *testing.T) {
			data := newTable(2, 0, 1, 2, test.lastValue)
			data.IsSingleCell = test.isSingleCell
			if _, summary := fitAndApply(t, data, Config{Transform: test.requested}, data.X); summary.Transform != test.expected {
				t.Errorf("transform = %q, expected %q", summary.Transform, test.expected)
			}
		})
	}
}

func TestLogarithmRejectsNegativeValues(t *testing.T) {
	train := newTable(2, 1, 2, 3, 4)
	train.FeatureNames = []string{"age", "balance"}
	negative := newTable(2, 1, 1, 0, -0.5).X
	for _, transform := range []Transform{TransformLog1p, TransformCounts} {
		pipeline, _, err := Fit(t.Context(), train, Config{Transform: transform})
		if err != nil {
			t.Fatal(err)
		}
		for _, x := range []dataset.Matrix{negative, sparsetest.ConvertToCSR(t, negative)} {
			if _, err := pipeline.Apply(t.Context(), x); err == nil || !strings.Contains(err.Error(), "balance has -0.5") {
				t.Errorf("%s: error = %v, expected one that names the column and the value", transform, err)
			}
		}
	}
}

func TestSparsePipelineEqualsDense(t *testing.T) {
	transforms := []Transform{TransformNone, TransformLog1p, TransformL2, TransformCounts}
	for seed := range uint64(48) {
		random := work.NewRandom(seed, "pipeline")
		dense := sparsetest.GenerateDense(random, 30, 25, 0.1, func(random *rand.Rand) float64 { return float64(1 + random.IntN(3)) })
		sparse := sparsetest.ConvertToCSR(t, dense)
		config := Config{Transform: transforms[seed%4], TopFeatures: random.IntN(20), Scale: []ScaleMode{ScaleAuto, ScaleNone, ScaleStandard}[seed%3]}
		trainRows := dataset.IndexRange(0, 20)
		expected, expectedSummary := fitAndApply(t, &dataset.Dataset{Kind: dataset.Table, X: dense.Select(trainRows)}, config, dense)
		actual, summary := fitAndApply(t, &dataset.Dataset{Kind: dataset.Table, X: sparse.Select(trainRows)}, config, sparse)
		if !actual.IsSparse() || summary != expectedSummary || !slices.EqualFunc(readCells(actual), readCells(expected), func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("seed %d, %+v: the sparse result (IsSparse = %t, %+v) differs from the dense one (%+v)", seed, config, actual.IsSparse(), summary, expectedSummary)
		}
	}
}
