package svm

import (
	"math"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
	"elbow/analysis/work"
	"elbow/loaders"
)

func newGaussianMatrix(rows, cols int) dataset.Matrix {
	values := make([]float64, rows*cols)
	random := work.NewRandom(uint64(rows), "rows")
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return dataset.NewMatrix(rows, cols, values)
}

func TestMatchesScikitLearn(t *testing.T) {
	type expectedResults struct {
		Cases map[string]struct {
			Real       string
			Candidates map[string]struct {
				Files   string
				Privacy struct {
					Gamma float64
					Tight struct {
						Rho       float64
						Support   int       `json:"n_support"`
						Decisions []float64 `json:"decision_real_first5"`
					} `json:"tight_tol"`
				} `json:"privacy_without_labels"`
			}
		}
	}
	loadMatrix := func(name string) dataset.Matrix {
		data, err := loaders.Open(t.Context(), reference.DataPath(t, "series/"+strings.Replace(name, "{X,y}", "X", 1)), loaders.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return data.X
	}
	for _, testCase := range reference.LoadExpected[expectedResults](t, "metrics.json").Cases {
		for _, candidate := range testCase.Candidates {
			model, err := Fit(t.Context(), loadMatrix(candidate.Files))
			if err != nil {
				t.Fatal(err)
			}
			expected := candidate.Privacy
			if math.Abs(model.gamma/expected.Gamma-1) > 1e-9 || math.Abs(model.rho-expected.Tight.Rho) > 1e-6 || len(model.alpha) != expected.Tight.Support {
				t.Errorf("%s: gamma %g, rho %g, %d support vectors; expected %+v", candidate.Files, model.gamma, model.rho, len(model.alpha), expected)
			}
			decisions, err := model.DecisionFunction(t.Context(), loadMatrix(testCase.Real))
			for i, decision := range expected.Tight.Decisions {
				if err != nil || math.Abs(decisions[i]-decision) > 1e-6 {
					t.Errorf("%s, row %d: decision %g, expected %g (%v)", candidate.Files, i, decisions[i], decision, err)
				}
			}
		}
	}
}

// At the optimum, at most a fraction Nu of the training rows are outliers, and at most 1 - Nu are
// strictly inside the boundary.
func TestNuBoundsTrainingOutlierFraction(t *testing.T) {
	for name, x := range map[string]dataset.Matrix{
		"one row":        newGaussianMatrix(1, 3),
		"two rows":       newGaussianMatrix(2, 3),
		"one column":     newGaussianMatrix(501, 1),
		"twenty columns": newGaussianMatrix(300, 20),
		"identical rows": dataset.NewMatrix(9, 2, make([]uint8, 18)),
	} {
		t.Run(name, func(t *testing.T) {
			model, err := Fit(t.Context(), x)
			if err != nil {
				t.Fatal(err)
			}
			decisions, err := model.DecisionFunction(t.Context(), x)
			if err != nil {
				t.Fatal(err)
			}
			var outlierCount, inlierCount float64
			for _, decision := range decisions {
				if decision < -tolerance || math.IsNaN(decision) {
					outlierCount++
				} else if decision > tolerance {
					inlierCount++
				}
			}
			if rowCount := float64(x.Rows()); outlierCount > Nu*rowCount || inlierCount > (1-Nu)*rowCount {
				t.Errorf("%g outliers and %g inliers in %g rows, expected at most half of each", outlierCount, inlierCount, rowCount)
			}
		})
	}
}

func BenchmarkFit(b *testing.B) {
	x := newGaussianMatrix(5000, 2000)
	for b.Loop() {
		if _, err := Fit(b.Context(), x); err != nil {
			b.Fatal(err)
		}
	}
}
