package metrics

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/synth"
	"elbow/analysis/work"
)

func verdictKeys() []Key { return []Key{CopyShare, AttackAUC, Precision, Recall, Detection} }

// generator samples rows of cols independent values.
type generator struct {
	cols        int
	sampleValue func(random *rand.Rand, column int) float64
}

func newNormalGenerator(cols int) generator {
	return generator{cols, func(random *rand.Rand, _ int) float64 { return random.NormFloat64() }}
}

func newDiscreteGenerator(cols, levels int) generator {
	return generator{cols, func(random *rand.Rand, _ int) float64 { return float64(random.IntN(levels)) }}
}

func (s generator) generate(name string, rows int, seed uint64) *dataset.Dataset {
	random := work.NewRandom(seed, name)
	values, labels := make([]float64, rows*s.cols), make([]string, rows)
	for i := range values {
		values[i] = s.sampleValue(random, i%s.cols)
	}
	for i := range labels {
		labels[i] = strconv.FormatBool(values[i*s.cols]+random.NormFloat64()/4 > 0.5)
	}
	return &dataset.Dataset{Name: name, Kind: dataset.Table, X: dataset.NewMatrix(rows, s.cols, values), Labels: dataset.NewLabels("y", labels)}
}

// mapRows returns a copy of set with edit applied to each row.
func mapRows(set *dataset.Dataset, edit func(i int, row []float64)) *dataset.Dataset {
	copied, cols := *set, set.X.Cols()
	values := make([]float64, set.Len()*cols)
	for i := range set.Len() {
		edit(i, set.X.Row(i, values[i*cols:]))
	}
	copied.X = dataset.NewMatrix(set.Len(), cols, values)
	return &copied
}

func withCopies(candidate, training *dataset.Dataset, count int) *dataset.Dataset {
	return mapRows(candidate, func(i int, row []float64) {
		if i < count {
			training.X.Row(i, row)
		}
	})
}

func listGenerators() map[string]generator {
	return map[string]generator{
		"1 column": newNormalGenerator(1), "2 columns": newNormalGenerator(2), "8 columns": newNormalGenerator(8), "200 columns": newNormalGenerator(200),
		"4 bits": newDiscreteGenerator(4, 2), "9 bits": newDiscreteGenerator(9, 2), "14 bits": newDiscreteGenerator(14, 2), "3 digits": newDiscreteGenerator(3, 10),
		"heavy tails": {6, func(random *rand.Rand, _ int) float64 { return math.Exp(2 * random.NormFloat64()) }},
		"mostly zero": {10, func(random *rand.Rand, _ int) float64 { return max(0, random.NormFloat64()-1.5) }},
	}
}

func TestCopiesAreLeaksInAnyData(t *testing.T) {
	for name, s := range listGenerators() {
		training := s.generate("real", 300, 1)
		duplicated := training.Select(slices.Repeat(dataset.IndexRange(0, 150), 2))
		for _, holdout := range []*dataset.Dataset{s.generate("holdout", 300, 1), nil} {
			for _, set := range []*dataset.Dataset{training, duplicated} {
				if actual := mustCompare(t, set, holdout, Options{Only: verdictKeys()}, set).Candidates[0]; actual.Verdict != Leak {
					t.Errorf("%s, holdout %t: a copy is %s (%s)", name, holdout != nil, actual.Verdict, actual.Reason)
				}
			}
		}
	}
}

func TestVerdictsOnInjectedFaults(t *testing.T) {
	s, random := newNormalGenerator(12), work.NewRandom(0, "faults")
	training := s.generate("real", 400, 0)
	holdout := s.generate("holdout", 400, 0)
	fair := s.generate("fair", 400, 0)
	scaled := func(set *dataset.Dataset, factor, noise float64) *dataset.Dataset {
		return mapRows(set, func(_ int, row []float64) {
			for j := range row {
				row[j] = factor*row[j] + noise*random.NormFloat64()
			}
		})
	}
	// Three of every four rows are zero, so most exact matches occur by chance.
	padded := func(set *dataset.Dataset) *dataset.Dataset {
		return mapRows(set, func(i int, row []float64) {
			if i%4 > 0 {
				clear(row)
			}
		})
	}
	oneClass := *fair
	oneClass.Labels = dataset.NewLabels("y", slices.Repeat([]string{"true"}, 400))
	for name, c := range map[string]struct {
		training, holdout, candidate *dataset.Dataset
		expected                     Verdict
	}{
		"four copied rows":        {candidate: withCopies(fair, training, 4), expected: Leak},
		"blurred copy":            {candidate: scaled(training, 0.9, 0.4), expected: Leak},
		"copies among duplicates": {padded(training), padded(holdout), padded(withCopies(fair, training, 40)), Leak},
		"duplicates alone":        {padded(training), padded(holdout), padded(fair), Good},
		"shifted holdout":         {holdout: scaled(holdout, 1.2, 0), candidate: fair, expected: Good},
		"too wide":                {candidate: scaled(fair, 2, 0), expected: Unfaithful},
		"too narrow":              {candidate: scaled(fair, 0.5, 0), expected: Incomplete},
		"one class":               {candidate: &oneClass, expected: Incomplete},
		"twenty rows":             {candidate: fair.Select(dataset.IndexRange(0, 20)), expected: Inconclusive},
	} {
		actual := mustCompare(t, cmp.Or(c.training, training), cmp.Or(c.holdout, holdout), Options{Only: verdictKeys()}, c.candidate).Candidates[0]
		if actual.Verdict != c.expected {
			t.Errorf("%s: %s (%s), expected %s", name, actual.Verdict, actual.Reason, c.expected)
		}
	}
}

func TestTheDemoShowsThreeVerdicts(t *testing.T) {
	var sets []*dataset.Dataset
	for _, variant := range []synth.Variant{synth.Real, synth.Copy, synth.Fresh, synth.Noise} {
		set, err := synth.GenerateSineConstDemo(variant)
		if err != nil {
			t.Fatal(err)
		}
		sets = append(sets, set)
	}
	table := mustCompare(t, sets[0], nil, Options{}, sets[1:]...)
	for i, expected := range []Verdict{Leak, Good, Unfaithful} {
		if actual := table.Candidates[i]; actual.Verdict != expected {
			t.Errorf("%s: %s (%s), expected %s", actual.Name, actual.Verdict, actual.Reason, expected)
		}
		for _, row := range table.Rows {
			if row.Cells[i].Best != (expected == Good) {
				t.Errorf("%s of a %s candidate: best is %t", row.Key, expected, row.Cells[i].Best)
			}
		}
	}
}

func TestVerdictsOnLabelFaults(t *testing.T) {
	// label computes a row's label from its first value and Gaussian noise.
	generateLabeled := func(name string, label func(v, noise float64) any) *dataset.Dataset {
		set, random := newNormalGenerator(3).generate(name, 500, 0), work.NewRandom(0, name+" labels")
		texts := make([]string, set.Len())
		for i := range texts {
			texts[i] = fmt.Sprint(label(set.X.Row(i, make([]float64, 3))[0], random.NormFloat64()))
		}
		set.Labels = dataset.NewLabels("y", texts)
		return set
	}
	class := func(v, noise float64) any { return v+noise/4 > 0 }
	quantity := func(v, noise float64) any { return 5 + v + noise/4 }
	randomClass := func(_, noise float64) any { return noise > 0 }
	for name, c := range map[string]struct {
		realLabel, synthetic func(v, noise float64) any
		expected             Verdict
	}{
		"fair classes":         {class, class, Good},
		"fair quantities":      {quantity, quantity, Good},
		"nothing to learn":     {randomClass, randomClass, Good},
		"shuffled classes":     {class, randomClass, Unfaithful},
		"swapped classes":      {class, func(v, _ float64) any { return v < 0 }, Unfaithful},
		"other shares":         {randomClass, func(_, noise float64) any { return noise > 1.5 }, Distinguishable},
		"shuffled quantities":  {quantity, func(_, noise float64) any { return 5 + noise }, Unfaithful},
		"quantities in grams":  {quantity, func(v, _ float64) any { return 1000 * (5 + v) }, Unfaithful},
		"always the same mean": {quantity, func(_, _ float64) any { return 5 }, Unfaithful},
	} {
		for _, holdout := range []*dataset.Dataset{nil, generateLabeled("holdout", c.realLabel)} {
			actual := mustCompare(t, generateLabeled("real", c.realLabel), holdout, Options{Only: verdictKeys()}, generateLabeled("candidate", c.synthetic)).Candidates[0]
			if actual.Verdict != c.expected {
				t.Errorf("%s, holdout %t: %s (%s), expected %s", name, holdout != nil, actual.Verdict, actual.Reason, c.expected)
			}
		}
	}
}

func TestChanceLabelDistanceIsTheMeanOverAllPairs(t *testing.T) {
	shares := []float64{0.1, 0, 0.4, 0.2, 0.3}
	for _, continuous := range []bool{false, true} {
		metric, expected := (&comparison{hasContinuousLabel: continuous}).newLabelDistance(shares), 0.0
		for a, p := range shares {
			for b, q := range shares {
				expected += p * q * metric.between(int32(a), int32(b))
			}
		}
		if math.Abs(metric.chanceMean-expected) > 1e-12 {
			t.Errorf("continuous %t: %v, expected %v", continuous, metric.chanceMean, expected)
		}
	}
}

func TestGroupsWithOneLabelCountAsOneRow(t *testing.T) {
	const subjects, visits = 30, 15
	cohort := func(name string, seed uint64, sick float64) *dataset.Dataset {
		set, random := newNormalGenerator(3).generate(name, subjects*visits, seed), work.NewRandom(seed, name+" labels")
		var labels, groups []string
		for subject := range subjects {
			labels = append(labels, slices.Repeat([]string{fmt.Sprint(random.Float64() < sick)}, visits)...)
			groups = append(groups, slices.Repeat([]string{fmt.Sprint(subject)}, visits)...)
		}
		set.Labels, set.Groups = dataset.NewLabels("sick", labels), dataset.NewLabels("subject", groups)
		return set
	}
	evaluate := func(training, candidate *dataset.Dataset) Candidate {
		return mustCompare(t, training, nil, Options{Only: verdictKeys()}, candidate).Candidates[0]
	}
	for seed := range uint64(20) {
		if actual := evaluate(cohort("real", seed, 0.5), cohort("fair", seed, 0.5)); actual.Verdict != Good {
			t.Errorf("seed %d: a fair generator is %s: %s", seed, actual.Verdict, actual.Reason)
		}
	}
	if actual := evaluate(cohort("real", 0, 0.2), cohort("skewed", 0, 0.9)); actual.Verdict == Good {
		t.Errorf("skewed class shares were not detected: %s", actual.Reason)
	}
}

func TestShuffledLabelsAreDetectedWithFewGroups(t *testing.T) {
	const subjects, visits = 10, 50
	cohort := func(name string, sick func(first float64) bool) *dataset.Dataset {
		set := newNormalGenerator(3).generate(name, subjects*visits, 0)
		labels, groups := make([]string, set.Len()), make([]string, set.Len())
		for i := range labels {
			first := set.X.Row(i, make([]float64, 3))[0]
			labels[i], groups[i] = fmt.Sprint(sick(first)), fmt.Sprint(first > 0, i%(subjects/2))
		}
		set.Labels, set.Groups = dataset.NewLabels("sick", labels), dataset.NewLabels("subject", groups)
		return set
	}
	random := work.NewRandom(0, "shuffled")
	training, shuffled := cohort("real", func(first float64) bool { return first > 0 }), cohort("shuffled", func(float64) bool { return random.IntN(2) == 0 })
	if actual := mustCompare(t, training, nil, Options{Only: verdictKeys()}, shuffled).Candidates[0]; actual.Verdict != Unfaithful {
		t.Errorf("%s: %s", actual.Verdict, actual.Reason)
	}
}
