package metrics

import (
	"flag"
	"maps"
	"slices"
	"testing"

	"elbow/analysis/dataset"
)

var runsPerKind = flag.Int("runs", 2, "number of fair generators per kind of data in TestFairGeneratorsAreGood")

// listFairSamplers returns 20 kinds of data.
func listFairSamplers() map[string]sampleFunc {
	samplers := map[string]sampleFunc{
		"mixed types":  samplePeople,
		"loose groups": newGroupedSampler(6, 4, 0.3),
		"tight groups": newGroupedSampler(6, 5, 0.95),
		"large groups": func(name string, rowCount int, seed uint64) *dataset.Dataset {
			return newGroupedSampler(20, rowCount/12, 0.6)(name, rowCount, seed)
		},
		"windows, stride 1": newWindowSampler(3, 1, 0.8),
		"adjacent windows":  newWindowSampler(2, windowSteps, 0.95),
		"groups declared only in the real set": func(name string, rowCount int, seed uint64) *dataset.Dataset {
			set := newGroupedSampler(6, 5, 0.7)(name, rowCount, seed)
			if name != "real" {
				set.Groups = nil
			}
			return set
		},
		"shuffled windows": func(name string, rowCount int, seed uint64) *dataset.Dataset {
			return shuffleRows(newWindowSampler(1, 4, 0.9)(name, rowCount, seed), seed)
		},
		"independent windows for overlapping ones": func(name string, rowCount int, seed uint64) *dataset.Dataset {
			if name == "fair" {
				return newWindowSampler(2, 4*windowSteps, 0.9)(name, rowCount, seed)
			}
			return newWindowSampler(2, 2, 0.9)(name, rowCount, seed)
		},
		"independent series": newWindowSampler(4, 3*windowSteps, 0.7),
	}
	for name, g := range listGenerators() {
		samplers[name] = g.generate
	}
	return samplers
}

// With -runs 100 this is the simulation that docs/methods/verdicts.md quotes.
func TestFairGeneratorsAreGood(t *testing.T) {
	// Successive runs vary the sizes, and every other run has a holdout.
	sizes := []struct{ real, synthetic int }{{150, 150}, {40, 40}, {400, 100}, {100, 400}, {500, 500}}
	samplers := listFairSamplers()
	var runCount, falsePositiveCount int
	for _, name := range slices.Sorted(maps.Keys(samplers)) {
		t.Run(name, func(t *testing.T) {
			for run := range *runsPerKind {
				sample, size, seed := samplers[name], sizes[run%len(sizes)], uint64(run)
				var holdout *dataset.Dataset
				if run%2 == 0 {
					holdout = sample("holdout", size.real, seed)
				}
				table := mustCompare(t, sample("real", size.real, seed), holdout, Options{Only: verdictKeys()}, sample("fair", size.synthetic, seed))
				runCount++
				if actual := table.Candidates[0]; actual.Verdict != Good {
					falsePositiveCount++
					t.Logf("run %d, sizes %v: %s (%s)", run, size, actual.Verdict, actual.Reason)
				}
			}
		})
	}
	t.Logf("%d of %d fair generators are not good", falsePositiveCount, runCount)
	if falsePositiveCount > max(1, runCount/100) {
		t.Error("the false positive rate exceeds 1%")
	}
}

// On a lattice, the balls of the real set are a step smaller than those of its halves.
func TestFairSampleOfALatticeIsGood(t *testing.T) {
	const bitCount = 10
	var values []float64
	for code := range 1 << bitCount {
		for bit := range bitCount {
			values = append(values, float64(code>>bit&1))
		}
	}
	lattice := shuffleRows(&dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(1<<bitCount, bitCount, values)}, 0)
	rows := dataset.IndexRange(0, 1<<bitCount)
	actual := mustCompare(t, lattice.Select(rows[:512]), nil, Options{Only: verdictKeys()}, lattice.Select(rows[512:])).Candidates[0]
	if actual.Verdict != Good {
		t.Errorf("verdict %s (%s), expected good", actual.Verdict, actual.Reason)
	}
}
