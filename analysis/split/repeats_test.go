package split

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"elbow/analysis/dataset"
)

// rowSampler draws the features and the class of one row.
type rowSampler func(random *rand.Rand) (features []float64, class int)

func sampleTable(seed uint64, rowCount int, sampleRow rowSampler) *dataset.Dataset {
	random := rand.New(rand.NewPCG(seed, 1))
	var values []float64
	labels := newLabels("class", rowCount, func(int) int {
		features, class := sampleRow(random)
		values = append(values, features...)
		return class
	})
	return &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(rowCount, len(values)/rowCount, values), Labels: labels}
}

// sampleColumns draws independent columns, and a class that depends on the first.
func sampleColumns(columnCount int, sampleValue func(*rand.Rand) float64) rowSampler {
	return func(random *rand.Rand) ([]float64, int) {
		features := make([]float64, columnCount)
		for column := range features {
			features[column] = sampleValue(random)
		}
		return features, int(math.Abs(features[0])) % 2
	}
}

func sampleLevel(levelCount int) func(*rand.Rand) float64 {
	return func(random *rand.Rand) float64 { return float64(random.IntN(levelCount)) }
}

func sampleOneHot(columnCount, levelCount int) rowSampler {
	return func(random *rand.Rand) ([]float64, int) {
		features := make([]float64, columnCount*levelCount)
		for column := range columnCount {
			features[column*levelCount+random.IntN(levelCount)] = 1
		}
		return features, int(features[0])
	}
}

// sampleCorrelatedIntegers draws 9 ratings that are mostly near 1 in one class.
func sampleCorrelatedIntegers(random *rand.Rand) ([]float64, int) {
	class := random.IntN(2)
	severity := 0.3 + 4*float64(class)*random.Float64()
	features := make([]float64, 9)
	for column := range features {
		features[column] = min(10, math.Ceil(severity*random.ExpFloat64()))
	}
	return features, class
}

// samplePassenger draws a class of travel, a fare that it determines, a sex and an age in years.
func samplePassenger(random *rand.Rand) ([]float64, int) {
	travelClass := float64(random.IntN(3))
	fare := 7.25 + 20.5*travelClass + 0.65*float64(random.IntN(4))
	return []float64{travelClass, fare, float64(random.IntN(2)), math.Round(30 + 12*random.NormFloat64())}, random.IntN(2)
}

func sampleMixed(random *rand.Rand) ([]float64, int) {
	return []float64{float64(random.IntN(2)), float64(random.IntN(3)), math.Round(1e4 * random.NormFloat64())}, random.IntN(2)
}

// withCopies returns set followed by a copy of every third row.
func withCopies(set *dataset.Dataset) *dataset.Dataset {
	rows := dataset.IndexRange(0, set.Len())
	for row := 0; row < set.Len(); row += 3 {
		rows = append(rows, int32(row))
	}
	return set.Select(rows)
}

func TestCopiesAreDistinguishedFromChanceRepeats(t *testing.T) {
	sampleRounded := func(random *rand.Rand) float64 { return math.Round(6*random.NormFloat64()) / 10 }
	sampleMostlyZero := func(random *rand.Rand) float64 { return float64(random.IntN(5)/4) * random.ExpFloat64() }
	for name, test := range map[string]struct {
		rowCount  int
		sampleRow rowSampler
		// areCopiesDetectable is false where chance alone repeats many rows.
		areCopiesDetectable bool
	}{
		"continuous":            {300, sampleColumns(5, (*rand.Rand).NormFloat64), true},
		"many continuous rows":  {30_000, sampleColumns(3, (*rand.Rand).NormFloat64), true},
		"one continuous column": {600, sampleMixed, true},
		"one decimal":           {150, sampleColumns(4, sampleRounded), true},
		"wide categorical":      {500, sampleColumns(20, sampleLevel(4)), true},
		"pixels":                {300, sampleColumns(200, sampleLevel(17)), true},
		"mostly zero":           {900, sampleColumns(6, sampleMostlyZero), true},
		"few categories":        {500, sampleColumns(3, sampleLevel(2)), false},
		"small integers":        {1000, sampleColumns(4, sampleLevel(6)), false},
		"many integer rows":     {30_000, sampleColumns(5, sampleLevel(10)), false},
		"two integer columns":   {400, sampleColumns(2, sampleLevel(30)), false},
		"binary":                {400, sampleColumns(11, sampleLevel(2)), false},
		"one-hot pairs":         {400, sampleOneHot(8, 2), false},
		"narrow one-hot":        {400, sampleOneHot(4, 4), false},
		"wide one-hot":          {3000, sampleOneHot(3, 40), false},
		"one one-hot column":    {400, sampleOneHot(1, 30), false},
		"correlated integers":   {700, sampleCorrelatedIntegers, false},
		"passengers":            {900, samplePassenger, false},
	} {
		t.Run(name, func(t *testing.T) {
			hasCopies := func(set *dataset.Dataset) bool {
				copyIDs, err := findCopies(t.Context(), []*dataset.Dataset{set})
				if err != nil {
					t.Fatal(err)
				}
				return copyIDs != nil
			}
			for seed := range uint64(3) {
				set := sampleTable(seed, test.rowCount, test.sampleRow)
				if hasCopies(set) {
					t.Errorf("seed %d: independent rows are reported as copies", seed)
				}
				if test.areCopiesDetectable && !hasCopies(withCopies(set)) {
					t.Errorf("seed %d: copies are not reported", seed)
				}
			}
		})
	}
}

func newContinuousTable(rowCount int) *dataset.Dataset {
	return sampleTable(1, rowCount, sampleColumns(3, (*rand.Rand).NormFloat64))
}

func TestCopiesAreNeverSeparated(t *testing.T) {
	const originalCount = 240
	for name, test := range map[string]struct {
		getGroup           func(row int) int
		expectedDiagnostic string
	}{
		"no group column":           {nil, "80 rows repeat another row"},
		"copies connect some pairs": {func(row int) int { return row / 2 }, "copies stay on one side"},
		"copies connect all groups": {func(row int) int { return row % 7 }, "are excluded"},
	} {
		t.Run(name, func(t *testing.T) {
			set := withCopies(newContinuousTable(originalCount))
			if test.getGroup != nil {
				set.Groups = newLabels("subject", set.Len(), test.getGroup)
			}
			for _, options := range []Options{{}, {CV: 5}, {CV: CVLeaveOneOut}} {
				split := mustSplit(t, set, options)
				assertSeparated(t, split, func(a, b int32) bool {
					return set.SourceRow(int(a)) == set.SourceRow(int(b)) || test.getGroup != nil && test.getGroup(int(a)) == test.getGroup(int(b))
				})
				if !hasDiagnostic(split, test.expectedDiagnostic) {
					t.Errorf("Diagnostics = %q, expected one with %q", split.Diagnostics, test.expectedDiagnostic)
				}
			}
		})
	}
}

func TestCopiesOfTestRowsDoNotTrain(t *testing.T) {
	all := newContinuousTable(300)
	set := all.Select(dataset.IndexRange(0, 220))
	set.Test = all.Select(dataset.IndexRange(200, 300))
	split := mustSplit(t, set, Options{})
	if !slices.Equal(split.Train, dataset.IndexRange(0, 200)) || len(split.Test) != 100 || !hasDiagnostic(split, "20 training rows that repeat a test row") {
		t.Errorf("sizes = %+v with %q, expected the first 200 training rows and all test rows", getSizes(split), split.Diagnostics)
	}
	if split := mustSplit(t, set, Options{AllowCopies: true}); len(split.Train) != 220 || split.Diagnostics != nil {
		t.Errorf("with AllowCopies, sizes = %+v with %q, expected all 220 training rows", getSizes(split), split.Diagnostics)
	}
}

func TestDefaultRowsAreNotOneGroup(t *testing.T) {
	set := withCopies(sampleTable(1, 600, func(random *rand.Rand) ([]float64, int) {
		scale := float64(min(1, random.IntN(3)))
		return []float64{scale * random.NormFloat64(), scale * random.NormFloat64()}, random.IntN(2)
	}))
	split := mustSplit(t, set, Options{CV: CVLeaveOneOut})
	if !hasDiagnostic(split, "copies stay on one side") || split.FoldCount <= 600 {
		t.Errorf("%d groups with %q, expected one for each all-zero row and each other distinct row", split.FoldCount, split.Diagnostics)
	}
}
