package audit_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/audit"
	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/reference"
	"elbow/analysis/work"
)

// copyRow overwrites row of dst with sourceRow of source, plus offset in each column.
func copyRow(dst []float64, row int, source []float64, sourceRow int, offset float64) {
	for column := range columnCount {
		dst[row*columnCount+column] = source[sourceRow*columnCount+column] + offset
	}
}

func TestDuplicatesAcrossTheSplitComeFirst(t *testing.T) {
	const trainCount = 400
	random := newRandom(7)
	trainValues, trainLabels := generateClusters(random, 5, trainCount/2, trainCount/2)
	testValues, testLabels := generateClusters(random, 5, 50, 50)
	copyRow(trainValues, 300, trainValues, 10, 0)
	copyRow(testValues, 3, trainValues, 20, 0.01)
	data := newTable(trainValues, trainLabels)
	data.Test = newTable(testValues, testLabels)
	actual := runAudit(t, data).Duplicates
	for i := range actual {
		actual[i].Distance = math.Round(1000*actual[i].Distance) / 1000
	}
	expected := []audit.Duplicate{
		{Row: trainCount + 3, Original: 20, Distance: 0.028, IsAcrossSplit: true},
		{Row: 300, Original: 10, IsExact: true, HasOtherLabel: true},
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("duplicates = %+v, expected %+v", actual, expected)
	}
}

func TestManyCopiesAndAnOutlierAreFoundWithoutLabels(t *testing.T) {
	const copyCount, outlierRow = 50, 200
	values, _ := generateClusters(newRandom(8), 0, 500)
	for row := 1; row <= copyCount; row++ {
		copyRow(values, row, values, 0, 0)
	}
	copyRow(values, outlierRow, values, outlierRow, 4)
	result := runAudit(t, newTable(values, nil))
	if result.Labels != nil || len(result.Duplicates) != copyCount {
		t.Errorf("labels %v and %d duplicates, expected no labels and %d duplicates", result.Labels, len(result.Duplicates), copyCount)
	}
	if result.CountOutliers() != 1 || result.Outliers[0].Row != outlierRow {
		t.Errorf("%d outliers, of which the first is %+v, expected only row %d", result.CountOutliers(), result.Outliers[0], outlierRow)
	}
}

func TestChancePairsAreNoDuplicates(t *testing.T) {
	const rowCount = 2000
	for _, dimCount := range []int{1, 2, 3, columnCount} {
		random := newRandom(9)
		values := make([]float64, rowCount*columnCount)
		for i := range values {
			if i%columnCount < dimCount {
				values[i] = random.NormFloat64()
			}
		}
		if actual := runAudit(t, newTable(values, nil)).Duplicates; len(actual) > 1 {
			t.Errorf("%d dimensions: %d duplicates, expected at most 1", dimCount, len(actual))
		}
	}
}

func TestDiscriminabilityMatchesNumPy(t *testing.T) {
	// The mean, over ordered pairs of scans of one subject, of the share of the other subjects'
	// scans that are farther, by scipy's pdist on the upper triangles.
	const expected = 0.8311722843167985
	actual := runAudit(t, openReference(t, "graphs/hnu1")).Discriminability
	if actual == nil || math.Abs(actual.Value-expected) > 1e-12 || actual.GroupCount != 30 {
		t.Errorf("discriminability = %+v, expected %g for 30 subjects", actual, expected)
	}
}

func TestDegenerateDataIsAnError(t *testing.T) {
	for name, test := range map[string]struct {
		rowCount int
		expected string
	}{"no rows": {0, "at least 5 rows"}, "three rows": {3, "at least 5 rows"}, "constant rows": {20, "identical"}} {
		_, err := audit.Run(t.Context(), newTable(make([]float64, test.rowCount*columnCount), nil), knn.Options{})
		if err == nil || !strings.Contains(err.Error(), test.expected) {
			t.Errorf("%s: error %v, expected %q", name, err, test.expected)
		}
	}
}

func drawTable(t *rapid.T) *dataset.Dataset {
	rowCount := rapid.IntRange(5, 60).Draw(t, "rowCount")
	random := newRandom(rapid.Uint64().Draw(t, "seed"))
	levelCount, classCount := rapid.IntRange(1, 4).Draw(t, "levelCount"), rapid.IntRange(1, 6).Draw(t, "classCount")
	values, labels, groups := make([]float64, rowCount*columnCount), make([]string, rowCount), make([]string, rowCount)
	for row := range rowCount {
		values[row*columnCount], values[row*columnCount+1] = float64(random.IntN(levelCount)), float64(random.IntN(levelCount))
		groups[row] = strconv.Itoa(random.IntN(classCount))
		if row == 0 || random.IntN(10) > 0 {
			labels[row] = strconv.Itoa(random.IntN(classCount))
		}
	}
	values[2] = 1
	data := newTable(values, labels)
	if rapid.Bool().Draw(t, "hasGroups") {
		data.Groups = dataset.NewLabels("group", groups)
	}
	return data
}

func TestTiedDataHasOrderedFiniteScoresOnAnyThreadCount(t *testing.T) {
	ctx := t.Context()
	reference.CheckProperty(t, func(t *rapid.T) {
		data := drawTable(t)
		options := knn.Options{
			Task:   rapid.SampledFrom([]knn.Task{knn.Classify, knn.Regress}).Draw(t, "task"),
			Metric: rapid.SampledFrom([]neighbors.Metric{neighbors.Euclidean, neighbors.Cosine}).Draw(t, "metric"),
		}
		var outputs []string
		for _, threadCount := range []int{1, 3} {
			result, err := audit.Run(work.WithThreads(ctx, threadCount), data, options)
			if err != nil {
				t.Fatal(err)
			}
			var issues []audit.LabelIssue
			if result.Labels != nil {
				issues = result.Labels.Issues
			}
			previousScore := 1.0
			for _, issue := range issues {
				if !(issue.Score >= 0 && issue.Score <= previousScore) || issue.IsProbablyWrong && issue.Score <= 0.5 {
					t.Fatalf("issue %+v follows the score %g", issue, previousScore)
				}
				previousScore = issue.Score
			}
			if len(result.Outliers) != data.Len() || result.CountOutliers() < 0 || math.IsNaN(result.Outliers[data.Len()-1].Score) {
				t.Fatalf("outliers = %+v, expected a score for each row", result.Outliers)
			}
			outputs = append(outputs, fmt.Sprint(issues, result.Duplicates, result.Outliers))
		}
		if outputs[0] != outputs[1] {
			t.Fatalf("the result depends on the thread count:\n%s\n%s", outputs[0], outputs[1])
		}
	})
}
