package cli_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// writeRows writes a CSV file of header and rowCount rows, and returns its path.
func writeRows(t *testing.T, header string, rowCount int, formatRow func(row int) string) string {
	t.Helper()
	lines := []string{header}
	for row := range rowCount {
		lines = append(lines, formatRow(row))
	}
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// formatNoise returns two random cells that depend on seed only.
func formatNoise(seed int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	return fmt.Sprintf("%.4f,%.4f", random.NormFloat64(), random.NormFloat64())
}

func TestPredictionsHaveSourceRows(t *testing.T) {
	// The target of each row is its row number plus 0.5.
	path := writeRows(t, "a,b,target", 60, func(row int) string {
		if row%4 == 1 {
			return fmt.Sprintf(",1,%d.5", row)
		}
		return fmt.Sprintf("%s,%d.5", formatNoise(row), row)
	})
	for flags, expectedCount := range map[string]int{"--missing drop": 45, "--max-rows 20": 20} {
		t.Run(flags, func(t *testing.T) {
			output := filepath.Join(t.TempDir(), "predictions.csv")
			mustRun(t, "knn "+flags+" --predictions", output, path)
			records := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(output))))).ReadAll())[1:]
			if len(records) != expectedCount {
				t.Errorf("%d predictions, expected %d", len(records), expectedCount)
			}
			for _, record := range records {
				if row, name, truth := record[0], record[1], record[2]; truth != row+".5" || name != "#"+row {
					t.Errorf("row %s, named %s, has the target %s", row, name, truth)
				}
			}
		})
	}
}

func TestKPastTheCurveIsObeyed(t *testing.T) {
	actual := runJSON(t, "knn demo:wine --k 100")
	actual.assertEqual("k", 100)
	actual.assertEqual("correct", runJSON(t, "knn demo:wine --max-k 100").get("curve.99.correct"))
}

func TestGroupNoneSeparatesCopies(t *testing.T) {
	path := writeRows(t, "a,b,label", 120, func(row int) string { return formatNoise(row%60) + "," + strconv.Itoa(row%2) })
	for _, command := range []string{"knn", "sweep"} {
		if notes := runJSON(t, command, path).get("notes.0").(string); !strings.Contains(notes, "60 rows repeat") || !strings.Contains(notes, "--group none") {
			t.Errorf("%s: the first note is %q, expected one about the 60 copies", command, notes)
		}
	}
	runJSON(t, "knn --k 1", path).assertEqual("duplicates", 0)
	runJSON(t, "knn --k 1 --group none", path).assertEqual("accuracy", 1)
}

func TestInapplicableKNNFlagsAreErrors(t *testing.T) {
	path := writeRows(t, "a,b,label", 30, func(row int) string { return formatNoise(row) + "," + strconv.Itoa(row%2) })
	unlabeledPath := writeRows(t, "a,b", 10, func(row int) string { return formatNoise(100 + row) })
	for _, test := range []struct {
		flags    string
		paths    []string
		expected []string
	}{
		{"--test", []string{unlabeledPath}, []string{"--test", "label"}},
		{"--cv 3 --test", []string{path}, []string{"--cv", "--test"}},
		{"--k 30", nil, []string{"--k", "29"}},
		{"--dims 3", nil, []string{"--dims", "2"}},
		{"--cv 31", nil, []string{"--cv", "30"}},
		{"--window 3", nil, []string{"--window"}},
		{"--features spectrum", nil, []string{"--features"}},
		{"--triangle upper", nil, []string{"--triangle"}},
		{"--ties lowest --task regress", nil, []string{"--ties"}},
		{"--scoring f1 --task regress", nil, []string{"--scoring"}},
		{"--permutations 0", nil, []string{"--permutations"}},
		{"--no-shuffle", nil, []string{"--no-shuffle"}},
	} {
		for _, command := range []string{"knn", "sweep"} {
			status, _, stderr := runCommand(t, command+" "+test.flags, append(test.paths, path)...)
			for _, expected := range test.expected {
				if status == 0 || !strings.Contains(stderr, expected) {
					t.Errorf("%s %s: status %d with %q, expected an error with %q", command, test.flags, status, stderr, expected)
				}
			}
		}
	}
}
