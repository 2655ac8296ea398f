package cli_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"elbow/analysis/work"
)

// writeCountFiles writes the same sparse counts of three classes as LIBSVM and as CSV.
func writeCountFiles(t *testing.T) (sparsePath, densePath string) {
	t.Helper()
	const rowCount, columnCount, classCount = 60, 150, 3
	random := work.NewRandom(0, "counts")
	var sparse, dense strings.Builder
	for column := range columnCount {
		fmt.Fprintf(&dense, "w%d,", column)
	}
	dense.WriteString("label\n")
	for row := range rowCount {
		fmt.Fprint(&sparse, row%classCount)
		for column := range columnCount {
			count := 0
			if random.Float64() < 0.02 || column%15 == row%classCount && random.Float64() < 0.2 || row == 0 && column == columnCount-1 {
				count = 1 + random.IntN(999)
				fmt.Fprintf(&sparse, " %d:%d", column+1, count)
			}
			fmt.Fprintf(&dense, "%d,", count)
		}
		fmt.Fprintln(&sparse)
		fmt.Fprintln(&dense, row%classCount)
	}
	return writeTempFile(t, "counts.libsvm", sparse.String()), writeTempFile(t, "counts.csv", dense.String())
}

func TestSparseFileGivesTheResultsOfDenseFile(t *testing.T) {
	sparsePath, densePath := writeCountFiles(t)
	for _, flags := range []string{"", "--scale standard", "--transform log1p", "--transform counts --top-features 100"} {
		for _, test := range []struct{ command, key string }{
			{"scree", "datasets.0.singular_values.1"},
			{"scree", "datasets.0.estimates.twonn"},
			{"knn --metric cosine --cv 3", "accuracy"},
			{"sweep --dims 4 --cv 3", "suggested.accuracy"},
		} {
			line := test.command + " " + flags
			t.Run(line, func(t *testing.T) {
				actual, expected := runJSON(t, line, sparsePath).get(test.key).(float64), runJSON(t, line, densePath).get(test.key).(float64)
				if math.Abs(actual-expected) > 1e-9*expected {
					t.Errorf("%s = %v, expected %v", test.key, actual, expected)
				}
			})
		}
	}
}

func TestResultsReportTheirPreprocessing(t *testing.T) {
	const flags = " --transform l2 --top-features 40"
	path, _ := writeCountFiles(t)
	for _, command := range []string{"scree", "knn --cv 3", "sweep --cv 3 --dims 2"} {
		if text := mustRun(t, command+flags, path); !strings.Contains(text, "rows of length 1 · top 40 of 150 features") {
			t.Errorf("%s does not show its preprocessing:\n%s", command, text)
		}
	}
	for _, result := range []document{
		runJSON(t, "knn --cv 3"+flags, path), runJSON(t, "sweep --cv 3 --dims 2"+flags, path), runJSON(t, "compare --only ks"+flags, path, path),
	} {
		result.assertEqual("transform", "l2")
		result.assertEqual("top_features", 40)
	}
	savedText := mustRun(t, "scree --json"+flags, path)
	computed := decodeDocument(t, savedText)
	computed.assertEqual("datasets.0.options.transform", "l2")
	computed.assertEqual("datasets.0.total_values", 40)
	runJSON(t, "scree"+flags, writeTempFile(t, "saved.json", savedText)).assertEqual("datasets.0", computed.get("datasets.0"))
}

func TestInapplicablePreprocessingIsAnError(t *testing.T) {
	negativePath := writeTempFile(t, "negative.csv", "age,balance\n1.5,2\n3,-4\n2,7\n")
	savedPath := writeTempFile(t, "saved.json", mustRun(t, "scree --json", negativePath))
	for _, test := range []struct{ line, path, expected string }{
		{"scree --transform log1p", negativePath, "--transform log1p needs values of at least 0, but balance has -4"},
		{"scree --transform l2", savedPath, "--transform needs the data"},
		{"scree --top-features 5 --max-rows 4", "demo:brains", "--top-features does not apply to graphs"},
		{"knn --transform l2", "demo:brains", "--transform l2 does not apply to graphs"},
		{"knn --metric dtw --top-features 5", "demo:sine-const", "--top-features removes steps"},
		{"compare --top-features 5 demo:sine-const", "demo:sine-const/copy", "--top-features applies only to tables"},
	} {
		t.Run(test.line, func(t *testing.T) {
			if status, _, stderr := runCommand(t, test.line, test.path); status == 0 || !strings.Contains(stderr, test.expected) {
				t.Errorf("status %d with %q, expected a failure with %q", status, stderr, test.expected)
			}
		})
	}
}

func TestSparseComparisonEqualsDense(t *testing.T) {
	sparsePath, densePath := writeCountFiles(t)
	const line = "compare --scale standard --only distance,mmd2,ks,svm_outlier_share"
	actual, expected := runJSON(t, line, sparsePath, sparsePath), runJSON(t, line, densePath, densePath)
	for _, key := range []string{"baseline.distance", "baseline.mmd2", "baseline.ks", "candidates.0.metrics.svm_outlier_share"} {
		actual.assertNear(key, expected.get(key), 1e-9)
	}
}
