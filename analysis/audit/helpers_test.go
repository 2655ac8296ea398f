package audit_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"elbow/analysis/audit"
	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/reference"
	"elbow/loaders"
)

const columnCount = 8

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// generateClusters returns a unit Gaussian of each of classSizes rows. Class c is shifted by
// separation along column c.
func generateClusters(random *rand.Rand, separation float64, classSizes ...int) (values []float64, labels []string) {
	for class, size := range classSizes {
		for range size {
			for range columnCount {
				values = append(values, random.NormFloat64())
			}
			values[len(values)-columnCount+class] += separation
			labels = append(labels, strconv.Itoa(class))
		}
	}
	return values, labels
}

// newTable has no labels if labels is nil.
func newTable(values []float64, labels []string) *dataset.Dataset {
	data := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(len(values)/columnCount, columnCount, values)}
	if labels != nil {
		data.Labels = dataset.NewLabels("label", labels)
	}
	return data
}

func openReference(t *testing.T, name string) *dataset.Dataset {
	t.Helper()
	data, err := loaders.Open(t.Context(), reference.DataPath(t, name), loaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func runAudit(t *testing.T, data *dataset.Dataset) *audit.Result {
	t.Helper()
	result, err := audit.Run(t.Context(), data, knn.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// changeLabels returns a copy of data in which each row has the class index + getShift(row), modulo the class count.
func changeLabels(data *dataset.Dataset, getShift func(row int) int) (changed *dataset.Dataset, isChanged []bool) {
	changed = data.Select(dataset.IndexRange(0, data.Len()))
	changed.Labels.ClassIndices = slices.Clone(data.Labels.ClassIndices)
	isChanged = make([]bool, data.Len())
	for row, class := range data.Labels.ClassIndices {
		shift := getShift(row)
		changed.Labels.ClassIndices[row] = (class + int32(shift)) % int32(len(data.Labels.Classes))
		isChanged[row] = shift != 0
	}
	return changed, isChanged
}

// detection measures a LabelAudit against the rows that were changed. precision and recall are
// those of IsProbablyWrong.
type detection struct{ averagePrecision, precision, recall float64 }

func measureDetection(labels *audit.LabelAudit, isChanged []bool) detection {
	var precisionSum, foundCount, markedCount float64
	for rank, issue := range labels.Issues {
		if !isChanged[issue.Row] {
			continue
		}
		foundCount++
		precisionSum += foundCount / float64(rank+1)
		if issue.IsProbablyWrong {
			markedCount++
		}
	}
	return detection{precisionSum / foundCount, markedCount / float64(labels.ProbablyWrongCount), markedCount / foundCount}
}

func (actual detection) assertAtLeast(t *testing.T, minimum detection) {
	t.Helper()
	t.Logf("%+v", actual)
	if !(actual.averagePrecision >= minimum.averagePrecision && actual.precision >= minimum.precision && actual.recall >= minimum.recall) {
		t.Errorf("expected at least %+v", minimum)
	}
}
