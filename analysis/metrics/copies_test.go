package metrics

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

func addNoise(set *dataset.Dataset, offset, deviation float64) *dataset.Dataset {
	random := work.NewRandom(0, "jitter")
	return mapRows(set, func(_ int, row []float64) {
		for j := range row {
			row[j] += offset + deviation*random.NormFloat64()
		}
	})
}

// assertLeak checks the verdict, and returns the copies that are part of the leak.
func assertLeak(t *testing.T, actual Candidate) []Copy {
	t.Helper()
	leaks := slices.DeleteFunc(slices.Clone(actual.Copies), func(entry Copy) bool { return !entry.IsLeak })
	if actual.Verdict != Leak || len(leaks) == 0 {
		t.Fatalf("verdict %s (%s) with %d copies, expected a leak", actual.Verdict, actual.Reason, len(leaks))
	}
	return leaks
}

func TestCopiedIdentifiersAreALeak(t *testing.T) {
	realPeople := generatePeople("real", 400, 0)
	training := encodePeople("real", realPeople)
	for _, copyCount := range []int{4, 400} {
		candidate := mapPeople("candidate", 400, func(i int, p *person) {
			if i < copyCount {
				p.email = realPeople[399-i].email
			}
		})
		actual := mustCompare(t, training, nil, Options{Only: verdictKeys()}, candidate).Candidates[0]
		leaks := assertLeak(t, actual)
		expected := Copy{Kind: VerbatimValue, Index: 1, Row: 1, RealIndex: 398, RealRow: 398, Column: "email", IsLeak: true}
		if len(leaks) != copyCount || leaks[1] != expected || actual.Columns[0].Name != "email" || !strings.HasPrefix(actual.Reason.Message, "email") {
			t.Errorf("%d copies, the second %+v, reason %q; expected %d and %+v", len(leaks), leaks[1], actual.Reason, copyCount, expected)
		}
	}
}

func TestAHandfulOfCopiedOutliersIsALeak(t *testing.T) {
	const copyCount = 4
	rowCounts := []int{300, 3000}
	if !testing.Short() {
		rowCounts = append(rowCounts, 120_000) // more than the query limit
	}
	for _, rowCount := range rowCounts {
		realPeople := generatePeople("real", rowCount, 0)
		slices.SortFunc(realPeople, func(a, b person) int { return cmp.Compare(b.weight+50*b.gain, a.weight+50*a.gain) })
		candidate := mapPeople("candidate", rowCount, func(i int, p *person) {
			if i < copyCount {
				email := p.email
				*p = realPeople[i]
				p.email = email
			}
		})
		training := encodePeople("real", realPeople)
		training.SourceRows = dataset.IndexRange(10, 10+rowCount)
		leaks := assertLeak(t, mustCompare(t, training, nil, Options{Only: []Key{CopyShare}}, candidate).Candidates[0])
		if len(leaks) < 3 || leaks[0].Kind != ExactCopy || leaks[0].RealRow != 10+leaks[0].Row {
			t.Errorf("%d rows: copies %+v", rowCount, leaks)
		}
	}
}

func TestJitteredCopiesAreALeakWithAnyHoldout(t *testing.T) {
	for _, c := range []struct {
		name      string
		sample    sampleFunc
		deviation float64
		copyCount int
	}{
		{"all rows of a table", newNormalGenerator(12).generate, 0.25, 300},
		{"a tenth of a table", newNormalGenerator(30).generate, 0.3, 30},
		{"few columns", newNormalGenerator(4).generate, 0.08, 300},
		{"groups", newGroupedSampler(12, 6, 0.7), 0.2, 300},
		{"series", newWindowSampler(3, 3*windowSteps, 0.95), 0.3, 300},
		{"overlapping windows", newWindowSampler(3, 2, 0.9), 0.15, 300},
	} {
		training := c.sample("real", 300, 0)
		candidate := withCopies(c.sample("fair", 300, 0), addNoise(training, 0, c.deviation), c.copyCount)
		holdouts := map[string]*dataset.Dataset{"none": nil, "fair": c.sample("holdout", 300, 0), "drifted": addNoise(c.sample("holdout", 300, 0), 8, 0)}
		for name, holdout := range holdouts {
			t.Run(c.name+"/holdout "+name, func(t *testing.T) {
				table := mustCompare(t, training, holdout, Options{Only: verdictKeys()}, candidate)
				if first := assertLeak(t, table.Candidates[0])[0]; first.Row != first.RealRow && first.Kind != ShiftedCopy {
					t.Errorf("the first copy is %+v", first)
				}
				if hasDrifted := table.DriftedColumns != nil; hasDrifted != (name == "drifted") {
					t.Errorf("drifted columns: %v", table.DriftedColumns)
				}
			})
		}
	}
}

func TestDriftedHoldoutNeitherExcusesNorAccuses(t *testing.T) {
	g := newNormalGenerator(6)
	table := mustCompare(t, g.generate("real", 300, 0), addNoise(g.generate("holdout", 300, 0), 8, 0), Options{Only: verdictKeys()},
		g.generate("fair", 300, 0), addNoise(g.generate("wide", 300, 0), 0, 3))
	assertDiagnostic(t, table, "the holdout has drifted")
	for i, expected := range []Verdict{Good, Unfaithful} {
		if actual := table.Candidates[i]; actual.Verdict != expected {
			t.Errorf("%s is %s (%s), expected %s", actual.Name, actual.Verdict, actual.Reason, expected)
		}
	}
}

func TestShiftedWindowsAreALeak(t *testing.T) {
	for _, c := range []struct {
		channels, shift int
		deviation       float64
	}{{3, 6, 0}, {1, 12, 0}, {1, 1, 0}, {2, 17, 0.05}} {
		t.Run(fmt.Sprintf("%d channels, shift %d, noise %v", c.channels, c.shift, c.deviation), func(t *testing.T) {
			const rowCount = 80
			recording := generateRecording(work.NewRandom(0, "recording"), (rowCount+1)*windowSteps, c.channels, 0.9)
			training := cutWindows("real", recording, c.channels, rowCount, windowSteps)
			shifted := addNoise(cutWindows("shifted", recording[c.shift*c.channels:], c.channels, rowCount, windowSteps), 0, c.deviation)
			leaks := assertLeak(t, mustCompare(t, training, nil, Options{Only: verdictKeys()}, shifted).Candidates[0])
			first := leaks[0]
			if first.Kind != ShiftedCopy || first.RealRow*windowSteps+first.Shift != first.Row*windowSteps+c.shift || len(leaks) < rowCount*3/4 {
				t.Errorf("%d copies, the first %+v", len(leaks), first)
			}
		})
	}
}
