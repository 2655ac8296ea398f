//go:build unix

package cli_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"elbow/loaders"
)

const shardHeader = "level,income,rate,site,label\n"

func writeTestFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// writeShards writes three shards and all.csv to directory. The table has a large offset, blanks,
// categories, and a column that dominates only between the shards.
func writeShards(t *testing.T, directory string) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 0))
	all := shardHeader
	for shard := range 3 {
		var rows string
		for row := range 40 + 10*shard {
			rate := fmt.Sprint(random.NormFloat64() + float64(shard))
			if shard > 0 && row%7 == 0 {
				rate = ""
			}
			rows += fmt.Sprintf("%.6f,%v,%s,%c,%c\n", 1e9+random.NormFloat64(), 500*float64(shard)+random.NormFloat64(), rate, 'p'+random.IntN(3), 'x'+row%2)
		}
		writeTestFile(t, filepath.Join(directory, "shards", fmt.Sprint("part", shard, ".csv")), []byte(shardHeader+rows))
		all += rows
	}
	writeTestFile(t, filepath.Join(directory, "all.csv"), []byte(all))
}

func assertSameSpectrum(actual, expected document) {
	actual.t.Helper()
	for _, path := range []string{"rows", "features", "elbows", "standardised", "dominant_column", "suggested_dims", "dims_for_variance"} {
		actual.assertEqual("datasets.0."+path, expected.get("datasets.0."+path))
	}
	for i := range 5 {
		path := fmt.Sprint("datasets.0.singular_values.", i)
		actual.assertNear(path, expected.get(path), 1e-7)
	}
}

func TestParallelMomentsRecipeEqualsOneRun(t *testing.T) {
	requireProgram(t, "parallel")
	blocks := readShellBlocks(t, "docs/methods/shards.md")
	directory := t.TempDir()
	writeShards(t, directory)
	recipe := blocks[slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, "parallel ") })]
	if output, status := runBash(t, directory, recipe); status != 0 || !strings.Contains(output, "3 shards") {
		t.Fatalf("status %d: %s", status, output)
	}
	assertSameSpectrum(runJSON(t, "scree", filepath.Join(directory, "moments")), runJSON(t, "scree --no-estimates", filepath.Join(directory, "all.csv")))
}

func TestMergingMoments(t *testing.T) {
	t.Chdir(t.TempDir())
	writeShards(t, ".")
	writeTestFile(t, "moments/job.log", nil)
	for shard := range 3 {
		mustRun(t, fmt.Sprintf("scree shards/part%d.csv --moments moments/%[1]d.npz", shard))
	}
	first := must(os.ReadFile("moments/0.npz"))
	writeTestFile(t, "moments/again.npz", first)
	mustRun(t, "scree moments --moments merged.npz")
	expected := runJSON(t, "scree all.csv --no-estimates")
	assertSameSpectrum(runJSON(t, "scree moments"), expected)
	assertSameSpectrum(runJSON(t, "scree merged.npz"), expected)
	runJSON(t, "scree moments --scale none").assertNear("datasets.0.norm", runJSON(t, "scree all.csv --scale none").get("datasets.0.norm"), 1e-9)

	saveMoments := func(text, flags string) []byte {
		writeTestFile(t, "other.csv", []byte(text))
		mustRun(t, "scree other.csv --force --moments other.npz "+flags)
		return must(os.ReadFile("other.npz"))
	}
	shard := string(must(os.ReadFile("shards/part1.csv")))
	var newer bytes.Buffer
	if err := loaders.WriteArrays(&newer, []loaders.NamedArray{loaders.NewScalarArray(loaders.MomentsVersionArray, 2)}); err != nil {
		t.Fatal(err)
	}
	for expectedError, content := range map[string][]byte{
		`only the first has the column "income"`: saveMoments(strings.Replace(shard, "income", "wage", 1), ""),
		`only the first has the column "site=r"`: saveMoments(strings.ReplaceAll(shard, ",r,", ",q,"), ""),
		"--scale must be equal":                  saveMoments(shard, "--scale none"),
		"--missing must be equal":                saveMoments(shard, "--missing drop"),
		"run its job again":                      nil,
		"upgrade elbow":                          newer.Bytes(),
		"other.npz":                              first[:len(first)/2],
	} {
		writeTestFile(t, "moments/other.npz", content)
		if status, _, stderr := runCommand(t, "scree moments"); status != 1 || !strings.Contains(stderr, expectedError) {
			t.Errorf("status %d: %s; expected %s", status, stderr, expectedError)
		}
	}
	if status, _, stderr := runCommand(t, "knn merged.npz"); status != 1 || !strings.Contains(stderr, "no samples") {
		t.Errorf("status %d: %s", status, stderr)
	}
}
