package audit_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
)

func TestChangedMNISTLabelsRankFirst(t *testing.T) {
	if testing.Short() {
		t.Skip("searches 10,000 images")
	}
	images := openReference(t, "mnist").Test
	random := newRandom(1)
	shiftEvery := func(stride int, getShift func() int) func(int) int {
		return func(row int) int {
			if row%stride != 0 {
				return 0
			}
			return getShift()
		}
	}
	toNextClass, toAnyClass := func() int { return 1 }, func() int { return 1 + random.IntN(9) }
	for _, test := range []struct {
		name     string
		getShift func(row int) int
		minimum  detection
	}{
		{"every 20th to the next class", shiftEvery(20, toNextClass), detection{0.92, 0.85, 0.8}},
		{"every 20th to any class", shiftEvery(20, toAnyClass), detection{0.92, 0.85, 0.8}},
		{"every 5th to the next class", shiftEvery(5, toNextClass), detection{0.95, 0.9, 0.8}},
	} {
		t.Run(test.name, func(t *testing.T) {
			changed, isChanged := changeLabels(images, test.getShift)
			measureDetection(runAudit(t, changed).Labels, isChanged).assertAtLeast(t, test.minimum)
		})
	}
}

func TestChangedLabelsOfImbalancedClassesAreFound(t *testing.T) {
	random := newRandom(2)
	data := newTable(generateClusters(random, 4, 1000, 200, 60))
	changed, isChanged := changeLabels(data, func(int) int {
		if random.Float64() < 0.1 {
			return 1 + random.IntN(2)
		}
		return 0
	})
	labels := runAudit(t, changed).Labels
	measureDetection(labels, isChanged).assertAtLeast(t, detection{0.95, 0.9, 0.8})
	for _, issue := range labels.Issues[:50] {
		if expected := data.Labels.ClassIndices[issue.Row]; issue.SuggestedClass != expected {
			t.Errorf("row %d: suggested class %d, expected %d", issue.Row, issue.SuggestedClass, expected)
		}
	}
}

func TestCorrectLabelsAreNotReportedAsWrong(t *testing.T) {
	for name, test := range map[string]struct {
		separation float64
		classSizes []int
	}{
		"separate classes":              {6, []int{300, 300, 300}},
		"overlapping classes":           {1.2, []int{600, 600}},
		"labels unrelated to the rows":  {0, []int{600, 600}},
		"a rare class that overlaps":    {1.5, []int{1200, 50}},
		"a rare class without a region": {0, []int{1200, 50}},
		"a class of three rows":         {6, []int{500, 3}},
	} {
		t.Run(name, func(t *testing.T) {
			data := newTable(generateClusters(newRandom(3), test.separation, test.classSizes...))
			wrongCounts := make([]int, len(test.classSizes))
			for _, issue := range runAudit(t, data).Labels.Issues {
				if issue.IsProbablyWrong {
					wrongCounts[data.Labels.ClassIndices[issue.Row]]++
				}
			}
			for class, size := range test.classSizes {
				if maxCount := min(size/10, data.Len()/100); wrongCounts[class] > maxCount {
					t.Errorf("%d of the %d rows of class %d are probably wrong, expected at most %d", wrongCounts[class], size, class, maxCount)
				}
			}
		})
	}
}

func TestOwnGroupDoesNotVote(t *testing.T) {
	const repeatCount = 40
	random := newRandom(4)
	centers, centerLabels := generateClusters(random, 8, 15, 15)
	centerLabels[0] = "1"
	var values []float64
	var labels, subjects []string
	for subject, label := range centerLabels {
		for range repeatCount {
			for _, value := range centers[subject*columnCount:][:columnCount] {
				values = append(values, value+0.05*random.NormFloat64())
			}
			labels, subjects = append(labels, label), append(subjects, strconv.Itoa(subject))
		}
	}
	data := newTable(values, labels)
	data.Groups = dataset.NewLabels("subject", subjects)
	result := runAudit(t, data)
	for _, issue := range result.Labels.Issues[:repeatCount] {
		voters, _ := result.Labels.ListVoters(issue.Row)
		if issue.Row >= repeatCount || issue.SuggestedClass != 0 || slices.Min(voters) < repeatCount {
			t.Fatalf("issue %+v has the voters %v, expected a row of subject 0 and no voter of that subject", issue, voters)
		}
	}
	if len(result.Duplicates) > 0 {
		t.Errorf("duplicates = %+v, expected none among the repeats of one subject", result.Duplicates)
	}
}

func TestClassOfOneRowScoresZero(t *testing.T) {
	values, labels := generateClusters(newRandom(5), 6, 40, 40)
	labels[0], labels[1] = "2", ""
	result := runAudit(t, newTable(values, labels))
	if len(result.Labels.Issues) != len(labels)-1 || len(result.Diagnostics) != 2 {
		t.Errorf("%d issues and diagnostics %v, expected the unlabeled row to be excluded and both rows to be reported", len(result.Labels.Issues), result.Diagnostics)
	}
	if result.Labels.ContradictedCount != 0 {
		t.Errorf("the first issue is %+v, expected no contradicted label", result.Labels.Issues[0])
	}
}

func TestWrongRegressionTargetsAreFound(t *testing.T) {
	const rowCount, stride = 1000, 50
	random := newRandom(6)
	values, labels, isChanged := make([]float64, rowCount*columnCount), make([]string, rowCount), make([]bool, rowCount)
	getTarget := func(row int) float64 { return 3*values[row*columnCount] + math.Sin(6*values[row*columnCount+1]) }
	for row := range rowCount {
		values[row*columnCount], values[row*columnCount+1] = random.Float64(), random.Float64()
		target := getTarget(row) + 0.1*random.NormFloat64()
		if isChanged[row] = row%stride == 0; isChanged[row] {
			target += 2
		}
		labels[row] = strconv.FormatFloat(target, 'g', -1, 64)
	}
	result := runAudit(t, newTable(values, labels))
	measureDetection(result.Labels, isChanged).assertAtLeast(t, detection{0.99, 0.95, 0.8})
	first := result.Labels.Issues[0]
	if expected := getTarget(int(first.Row)); result.Task != knn.Regress || math.Abs(first.SuggestedValue-expected) > 0.3 {
		t.Errorf("task %s suggests %g, expected a regression that suggests about %g", result.Task, first.SuggestedValue, expected)
	}
}
