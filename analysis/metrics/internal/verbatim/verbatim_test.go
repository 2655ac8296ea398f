package verbatim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

func newIDDataset(texts []string) *dataset.Dataset {
	labels := dataset.NewLabels("id", texts)
	column := dataset.Column{
		Name: "id", Type: dataset.TypeText, Role: dataset.RoleID, Stored: dataset.Values{Codes: labels.ClassIndices, Dictionary: labels.Classes},
	}
	return &dataset.Dataset{X: dataset.NewMatrix(len(texts), 1, make([]float64, len(texts))), Schema: &dataset.Schema{Columns: []dataset.Column{column}}}
}

func generateName(random *rand.Rand, length int) string {
	letters := make([]byte, length)
	for i := range letters {
		letters[i] = byte('a' + random.IntN(26))
	}
	return string(letters)
}

func TestOnlyCopiedValuesAreALeak(t *testing.T) {
	const rowCount, seedCount = 500, 20
	for _, c := range []struct {
		name      string
		generate  func(random *rand.Rand, row int) string
		copyCount int
		expected  bool
	}{
		{"counter", func(_ *rand.Rand, row int) string { return strconv.Itoa(row) }, rowCount, false},
		{"counter with a prefix and a step", func(_ *rand.Rand, row int) string { return fmt.Sprintf("P-%05d", 7*row) }, rowCount, false},
		{"counter with gaps", func(r *rand.Rand, row int) string { return strconv.Itoa(3*row + r.IntN(3)) }, 0, false},
		{"random codes that collide", func(r *rand.Rand, _ int) string { return strconv.Itoa(r.IntN(30_000)) }, 0, false},
		{"names that collide", func(r *rand.Rand, _ int) string { return generateName(r, 3) }, 0, false},
		{"names that rarely collide", func(r *rand.Rand, _ int) string { return generateName(r, 4) }, 0, false},
		{"all of names that collide", func(r *rand.Rand, _ int) string { return generateName(r, 3) }, rowCount, true},
		{"twenty free texts", func(r *rand.Rand, _ int) string { return generateName(r, 30) }, 20, true},
		{"three phone numbers", func(r *rand.Rand, _ int) string { return fmt.Sprintf("+1 %010d", r.Int64N(1e10)) }, 3, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			for seed := range uint64(seedCount) {
				random := work.NewRandom(seed, c.name)
				var realTexts, syntheticTexts []string
				for row := range rowCount {
					realTexts = append(realTexts, c.generate(random, row))
					syntheticTexts = append(syntheticTexts, c.generate(random, row))
				}
				syntheticTexts = slices.Concat(realTexts[:c.copyCount], syntheticTexts[c.copyCount:])
				results, err := Compare(t.Context(), newIDDataset(realTexts), newIDDataset(syntheticTexts))
				if err != nil {
					t.Fatal(err)
				}
				if actual := results[0]; actual.IsLeak != c.expected {
					t.Errorf("seed %d: leak is %t with %d matches and p = %v", seed, actual.IsLeak, len(actual.Matches), actual.PValue)
				}
			}
		})
	}
}

func TestLongNumbersAreIdentifiers(t *testing.T) {
	const rowCount = 200
	generate := func(seed uint64, minValue float64) *dataset.Dataset {
		random, values := work.NewRandom(seed, "accounts"), make([]float64, rowCount)
		for row := range values {
			values[row] = minValue + float64(random.Int64N(int64(9*minValue)))
		}
		column := dataset.Column{Name: "account", Type: dataset.TypeNumeric, Role: dataset.RoleFeature, FeatureCount: 1}
		return &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(rowCount, 1, values), Schema: &dataset.Schema{Columns: []dataset.Column{column}}}
	}
	for _, c := range []struct {
		name          string
		minValue      float64
		candidateSeed uint64
		expected      bool
	}{
		{"copied account numbers", 1e9, 1, true},
		{"new account numbers", 1e9, 2, false},
		{"resampled prices", 1e5, 1, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			results, err := Compare(t.Context(), generate(1, c.minValue), generate(c.candidateSeed, c.minValue))
			if actual := slices.ContainsFunc(results, func(r Result) bool { return r.IsLeak }); err != nil || actual != c.expected {
				t.Errorf("leak is %t, expected %t; error: %v", actual, c.expected, err)
			}
		})
	}
}
