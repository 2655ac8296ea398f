package metrics

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/metrics/columns"
	"elbow/analysis/work"
)

func assertDiagnostic(t *testing.T, table *Table, expected string) {
	t.Helper()
	if !slices.ContainsFunc(table.Diagnostics, func(d diagnostic.Diagnostic) bool { return strings.Contains(d.Message, expected) }) {
		t.Errorf("no diagnostic contains %q: %v", expected, table.Diagnostics)
	}
}

func assertFailsFidelity(t *testing.T, actual Candidate, expectedNames ...string) {
	t.Helper()
	if !slices.Contains([]Verdict{Distinguishable, Incomplete, Unfaithful}, actual.Verdict) {
		t.Errorf("verdict %s (%s), expected a failure of fidelity", actual.Verdict, actual.Reason)
	}
	for _, name := range expectedNames {
		if !strings.Contains(actual.Reason.Message, name) {
			t.Errorf("reason %q does not name %s", actual.Reason, name)
		}
	}
}

// mapPeople returns a fresh table of people with edit applied to each row.
func mapPeople(name string, rowCount int, edit func(i int, p *person)) *dataset.Dataset {
	people := generatePeople(name, rowCount, 0)
	for i := range people {
		edit(i, &people[i])
	}
	return encodePeople(name, people)
}

func TestBrokenColumnsAreNamed(t *testing.T) {
	for _, c := range []struct {
		name            string
		edit            func(i int, p *person)
		expectedColumn  string
		expectedProblem columns.ProblemKind
	}{
		{"sparse column is zero", func(_ int, p *person) { p.gain = 0 }, "gain", columns.Shape},
		{"more blanks", func(i int, p *person) { p.age += []float64{0, 0, 0, math.NaN()}[i%4] }, "age", columns.MissingRate},
		{"negative values", func(i int, p *person) { p.age *= float64(cmp.Compare(i%20, 0)*2 - 1) }, "age", columns.OutOfRange},
		{"other unit", func(_ int, p *person) { p.weight /= 1000 }, "weight", columns.OutOfRange},
		{"future dates", func(_ int, p *person) { p.joined += 3e9 }, "joined", columns.OutOfRange},
		{"lost category", func(_ int, p *person) { p.region = strings.Replace(p.region, "east", "north", 1) }, "region", columns.LostCategories},
		{"invented category", func(i int, p *person) { p.region = cmp.Or(map[int]string{0: "moon"}[i%20], p.region) }, "region", columns.InventedCategories},
		{"other class shares", func(i int, p *person) { p.label = []string{"high", "high", "low"}[i%3] }, "label", columns.Shape},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, holdout := range []*dataset.Dataset{nil, samplePeople("holdout", 300, 0)} {
				actual := mustCompare(t, samplePeople("real", 500, 0), holdout, Options{Only: verdictKeys()}, mapPeople("broken", 600, c.edit)).Candidates[0]
				assertFailsFidelity(t, actual, c.expectedColumn)
				worst := actual.Columns[0]
				if worst.Name != c.expectedColumn || len(worst.Problems) == 0 || worst.Problems[0].Kind != c.expectedProblem {
					t.Errorf("worst column %s with %+v, expected %s with %s", worst.Name, worst.Problems, c.expectedColumn, c.expectedProblem)
				}
				if len(actual.Columns) != 10 || len(actual.Columns[1].Problems) > 0 || !(worst.Baseline < 0.2) {
					t.Errorf("%d columns, baseline %v, second worst %+v", len(actual.Columns), worst.Baseline, actual.Columns[1].Problems)
				}
			}
		})
	}
}

func TestBrokenPairsAreNamed(t *testing.T) {
	for _, c := range []struct {
		name     string
		edit     func(i int, p *person)
		expected [2]string
	}{
		{"lost correlation", func(i int, p *person) { p.isMarried = i%2 == 0 }, [2]string{"age", "married"}},
		{"empty subgroup", func(_ int, p *person) { p.label = cmp.Or(map[string]string{"f": "low"}[p.sex], p.label) }, [2]string{"sex", "label"}},
		{"invented U shape", func(_ int, p *person) { p.sex = map[bool]string{true: "f", false: "m"}[math.Abs(p.age-47.5) > 15] }, [2]string{"age", "sex"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			actual := mustCompare(t, samplePeople("real", 600, 0), nil, Options{Only: verdictKeys()}, mapPeople("broken", 600, c.edit)).Candidates[0]
			assertFailsFidelity(t, actual, c.expected[:]...)
			if worst := actual.Pairs.Ranked[0]; worst.Names != c.expected || !worst.IsProblem {
				t.Errorf("worst pair %v with p = %v, expected %v", worst.Names, worst.PValue, c.expected)
			}
		})
	}
}

func TestDetectorFindsThreeWayInteraction(t *testing.T) {
	g := newDiscreteGenerator(12, 2)
	training := mapRows(g.generate("real", 1000, 0), func(_ int, row []float64) {
		if row[4] == 1 {
			row[3] = row[2]
		} else {
			row[3] = 1 - row[2]
		}
	})
	actual := mustCompare(t, training, nil, Options{Only: verdictKeys()}, g.generate("independent", 1000, 0)).Candidates[0]
	assertFailsFidelity(t, actual, "boosted trees", "column 3")
	if actual.Pairs.Ranked[0].IsProblem || math.Abs(actual.Detector.AUC-0.75) > 0.05 {
		t.Errorf("worst pair %v, AUC %v; expected no pair and an AUC of 0.75", actual.Pairs.Ranked[0].Names, actual.Detector.AUC)
	}
}

func TestWideTablesAreScreened(t *testing.T) {
	g := newNormalGenerator(200)
	training := mapRows(g.generate("real", 300, 0), func(_ int, row []float64) { row[150] = 0.8*row[31] + 0.6*row[150] })
	table := mustCompare(t, training, nil, Options{Only: verdictKeys()}, g.generate("independent", 300, 0))
	assertFailsFidelity(t, table.Candidates[0], "column 31 × column 150")
	assertDiagnostic(t, table, "screened")
}

func TestFaultsAreFoundInDependentRows(t *testing.T) {
	for name, sample := range map[string]sampleFunc{"groups": newGroupedSampler(6, 8, 0.7), "windows": newWindowSampler(3, 2, 0.9)} {
		t.Run(name, func(t *testing.T) {
			training, fair := sample("real", 500, 0), sample("fair", 500, 0)
			l := newLayout(training)
			dead := mapRows(fair, func(_ int, row []float64) {
				for step := range l.steps {
					row[step*l.features+2] = 0
				}
			})
			assertFailsFidelity(t, mustCompare(t, training, nil, Options{Only: verdictKeys()}, dead).Candidates[0], l.featureName(2))
		})
	}
}

func TestChannelUnitsDoNotHideNoise(t *testing.T) {
	sample, random := newWindowSampler(2, 3*windowSteps, 0.9), work.NewRandom(0, "noise")
	rescale := func(_ int, row []float64) {
		for i := 1; i < len(row); i += 2 {
			row[i] *= 1e6
		}
	}
	noisy := mapRows(sample("noisy", 200, 0), func(_ int, row []float64) {
		for i := 0; i < len(row); i += 2 {
			row[i] = random.NormFloat64()
		}
	})
	table := mustCompare(t, mapRows(sample("real", 200, 0), rescale), nil, Options{}, mapRows(noisy, rescale))
	assertFailsFidelity(t, table.Candidates[0], "channel 0 × channel 0 (previous step)")
	assertDiagnostic(t, table, "channel 1 would dominate")
	if precision := table.Row(Precision); precision.Cells[0].Value > precision.Baseline.Value-0.2 {
		t.Errorf("precision %v is near its baseline %v", precision.Cells[0].Value, precision.Baseline.Value)
	}
}

func TestTrivialDifferenceInAMillionRowsIsGood(t *testing.T) {
	if testing.Short() {
		t.Skip("compares a million rows")
	}
	g := newNormalGenerator(4)
	shifted := mapRows(g.generate("shifted", 1e6, 0), func(_ int, row []float64) {
		row[1] = 1.02*row[1] + 0.03*row[2]
		row[2] += 0.03
	})
	actual := mustCompare(t, g.generate("real", 1e6, 0), nil, Options{Only: verdictKeys()}, shifted).Candidates[0]
	if actual.Verdict != Good || actual.Columns[0].PValue > 1e-9 {
		t.Errorf("verdict %s (%s) with p = %v, expected good although significant", actual.Verdict, actual.Reason, actual.Columns[0].PValue)
	}
}

func TestMinMaxScalingIsReported(t *testing.T) {
	sample := newWindowSampler(2, 3*windowSteps, 0.9)
	transform := func(name string, offset, factor float64) *dataset.Dataset {
		return mapRows(sample(name, 60, 0), func(_ int, row []float64) {
			for i := range row {
				row[i] = offset + factor*row[i]
			}
		})
	}
	table := mustCompare(t, transform("real", 100, 10), nil, Options{Only: verdictKeys()}, transform("scaled", 0.5, 0.12), transform("fair", 100, 10))
	assertDiagnostic(t, table, "scaled looks min-max scaled")
	if !table.Candidates[0].IsMinMaxScaled || table.Candidates[1].IsMinMaxScaled {
		t.Errorf("IsMinMaxScaled is %t and %t, expected true and false", table.Candidates[0].IsMinMaxScaled, table.Candidates[1].IsMinMaxScaled)
	}
	if table = mustCompare(t, transform("real", 0.5, 0.12), nil, Options{Only: verdictKeys()}, transform("scaled", 0.5, 0.12)); table.Candidates[0].IsMinMaxScaled {
		t.Error("scaling is reported although the real set is scaled too")
	}
}

func TestUnlabeledSeriesAreScoredByForecast(t *testing.T) {
	// The best forecast of an AR(1) process has R² equal to its squared autocorrelation.
	const autocorrelation = 0.8
	sample := newWindowSampler(2, 2*windowSteps, autocorrelation)
	noise := newWindowSampler(2, windowSteps, 0)("noise", 300, 0)
	for _, holdout := range []*dataset.Dataset{nil, sample("holdout", 300, 0)} {
		row := mustCompare(t, sample("real", 300, 0), holdout, Options{Only: utilityKeys()}, sample("fair", 300, 0), noise).Row(TrainOnSynthetic)
		expected := []float64{autocorrelation * autocorrelation, autocorrelation * autocorrelation, 0}
		for i, actual := range []float64{row.Baseline.Value, row.Cells[0].Value, row.Cells[1].Value} {
			if !(math.Abs(actual-expected[i]) < 0.06) {
				t.Errorf("holdout %t: score %d is %v, expected %v", holdout != nil, i, actual, expected[i])
			}
		}
	}
}

func TestOverlayUsesTheRealComponents(t *testing.T) {
	training := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(4, 3, []float64{0, 2, 0, 0, -2, 0, 0, 0, 1, 0, 0, -1})}
	candidate := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(1, 3, []float64{9, 3, -4})}
	overlay := mustCompare(t, training, nil, Options{}, candidate).Candidates[0].Overlay
	expected := []float64{0.8, 0.2, 3, -4}
	for i, actual := range slices.Concat(overlay.VarianceShares[:], overlay.Synthetic[0][:]) {
		if math.Abs(actual-expected[i]) > 1e-6 {
			t.Errorf("value %d is %v, expected %v", i, actual, expected[i])
		}
	}
}

func TestColumnShuffleIsRankedLastAndNeverBest(t *testing.T) {
	correlate := func(name string, offset float64) *dataset.Dataset {
		set := mapRows(newNormalGenerator(6).generate(name, 600, 0), func(_ int, row []float64) {
			for j := 1; j < len(row); j++ {
				row[j] = 0.5*row[j-1] + 0.87*row[j]
			}
			row[5] += offset
		})
		set.Labels = nil
		return set
	}
	training, buffer := correlate("real", 0), make([]float64, 6)
	shuffled := mapRows(training, func(i int, row []float64) {
		for j := range row {
			row[j] = training.X.Row((i+97*j)%training.Len(), buffer)[j]
		}
	})
	table := mustCompare(t, training, nil, Options{}, shuffled, correlate("biased", 0.5), correlate("fair", 0))
	for i, expected := range []int{3, 2, 1} {
		if actual := table.Candidates[i]; actual.Rank != expected {
			t.Errorf("candidate %d (%s) has rank %d, expected %d", i, actual.Verdict, actual.Rank, expected)
		}
	}
	for _, row := range table.Rows {
		if row.Cells[0].Best || row.Cells[1].Best {
			t.Errorf("a failed candidate is best at %s", row.Key)
		}
	}
}

func BenchmarkColumnsAndPairs(b *testing.B) {
	g := newNormalGenerator(9)
	c, err := newComparison(b.Context(), g.generate("real", 26_000, 0), nil, []*dataset.Dataset{g.generate("fair", 26_000, 0)}, Options{})
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		c.columnData = nil
		if _, err := c.compareColumnsAndPairs(work.WithThreads(b.Context(), 1), 0); err != nil {
			b.Fatal(err)
		}
	}
}
