package metrics

import (
	"math"
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics/columns"
	"elbow/analysis/reference"
	"elbow/loaders"
)

// The expected values are 1 minus KSComplement and TVComplement of SDMetrics 0.28.0.
func TestColumnDistancesMatchSDMetrics(t *testing.T) {
	training, err := loaders.Open(t.Context(), reference.DataPath(t, "faults/people/real.csv"), loaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for name, expectedDistances := range map[string]map[string]float64{
		"fair": {
			"joined": 0.047333333, "age": 0.021333333, "sex": 0.002666667, "married": 0.028666667, "school": 0.026, "region": 0.007333333,
			"job": 0.045333333, "hours": 0.04, "gain": 0.016, "weight": 0.028666667, "label": 0.018666667,
		},
		"missing-age":  {"age": 0.027321637},
		"negative-age": {"age": 0.053333333},
		"new-category": {"region": 0.058666666},
		"one-region":   {"region": 0.147333333},
		"zero-gain":    {"gain": 0.094666667},
	} {
		t.Run(name, func(t *testing.T) {
			candidate, err := loaders.OpenWithSchema(t.Context(), reference.DataPath(t, "faults/people/"+name+".csv"), training, loaders.Options{})
			if err != nil {
				t.Fatal(err)
			}
			c, err := newComparison(t.Context(), training, nil, []*dataset.Dataset{candidate}, Options{})
			if err == nil {
				_, err = c.compareColumnsAndPairs(t.Context(), 0)
			}
			if err != nil {
				t.Fatal(err)
			}
			results := c.table.Candidates[0].Columns
			for column, expected := range expectedDistances {
				i := slices.IndexFunc(results, func(result columns.Result) bool { return result.Name == column })
				if i < 0 {
					t.Fatalf("no result for %s", column)
				}
				if actual := results[i].Distance; math.Abs(actual-expected) > 1e-8 {
					t.Errorf("%s: distance %v, expected %v", column, actual, expected)
				}
			}
		})
	}
}

func TestColumnIgnoredByTheUserIsNotTested(t *testing.T) {
	opt := loaders.Options{Ignore: "joined"}
	training, err := loaders.Open(t.Context(), reference.DataPath(t, "faults/people/real.csv"), opt)
	if err != nil {
		t.Fatal(err)
	}
	candidate, err := loaders.OpenWithSchema(t.Context(), reference.DataPath(t, "faults/people/future-dates.csv"), training, opt)
	if err != nil {
		t.Fatal(err)
	}
	if actual := mustCompare(t, training, nil, Options{Only: verdictKeys()}, candidate).Candidates[0]; actual.Verdict != Good {
		t.Errorf("verdict %s (%s), expected good", actual.Verdict, actual.Reason)
	}
}
