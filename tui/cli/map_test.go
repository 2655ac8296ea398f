package cli_test

import (
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// writeSitesCSV writes two clusters. Row 1 has a missing cell.
func writeSitesCSV(t *testing.T) {
	t.Chdir(t.TempDir())
	writeRandomCSV(t, "sites.csv", "a,b,c,site,label", 1, 40, func(i int, random *rand.Rand) string {
		first := fmt.Sprintf("%.3f", float64(i%2*9)+random.Float64())
		if i == 1 {
			first = ""
		}
		return fmt.Sprintf("%s,%.3f,%.3f,%s,%s", first, random.Float64(), random.Float64(), []string{"north", "south"}[i/20], []string{"<b>&", "plain"}[i%2])
	})
}

func TestMapJSON(t *testing.T) {
	writeSitesCSV(t)
	for args, expectedByKey := range map[string]map[string]any{
		"":                              {"method": "umap", "rows": 40.0, "neighbors": 15.0, "min_dist": 0.1, "color": "label", "components": nil},
		"--min-dist 0 --neighbors 5":    {"min_dist": 0.0, "neighbors": 5.0, "recall_neighbors": 15.0},
		"--metric cosine --color site":  {"metric": "cosine", "color": "site"},
		"--method pca --ignore c,site":  {"method": "pca", "neighbor_recall": 1.0, "min_dist": nil},
		"--missing drop --color none":   {"rows": 39.0, "color": nil},
		"--ignore c --color c --seed 3": {"color": "c", "seed": 3.0},
	} {
		t.Run(args, func(t *testing.T) {
			actual := runJSON(t, "map sites.csv "+args)
			for key, expected := range expectedByKey {
				actual.assertEqual(key, expected)
			}
		})
	}
}

func TestMapRejectsFlagsThatCannotApply(t *testing.T) {
	writeSitesCSV(t)
	for args, expected := range map[string]string{
		"--method pca --neighbors 5":     "--neighbors",
		"--method pca --min-dist 0":      "--min-dist",
		"--components 1,3":               "--method pca",
		"--method pca --components 1,30": "--components must be at most",
		"--method pca --components 2,2":  "two different",
		"--neighbors 40":                 "--neighbors must be less than the 40 rows",
		"--min-dist NaN":                 "from 0 to 1",
		"--edges rank":                   "applies only to graphs",
		"--color town":                   "choose from none, label, a",
		"--projection map.npz":           ".npy, .csv",
	} {
		t.Run(args, func(t *testing.T) {
			status, _, stderr := runCommand(t, "map sites.csv "+args)
			if status == 0 {
				t.Error("the command succeeded")
			}
			assertContains(t, stderr, expected)
		})
	}
}

func TestMapSavesCoordinatesAndFigure(t *testing.T) {
	writeSitesCSV(t)
	mustRun(t, "map sites.csv --missing drop --projection map.csv --out map.svg")
	lines := strings.Split(strings.TrimSpace(string(must(os.ReadFile("map.csv")))), "\n")
	if len(lines) != 40 || lines[0] != "row,x,y" || !strings.HasPrefix(lines[2], "2,") {
		t.Errorf("expected a header and every source row but 1, not %q", lines)
	}
	var figure struct {
		Texts []string `xml:"g>text"`
	}
	svg := must(os.ReadFile("map.svg"))
	if err := xml.Unmarshal(svg, &figure); err != nil {
		t.Fatal(err)
	}
	assertContains(t, strings.Join(figure.Texts, "\n"), "<b>&", "UMAP keeps")
	if actual := strings.Count(string(svg), "h0"); actual != 39 {
		t.Errorf("the figure has %d points, expected 39", actual)
	}
	assertContains(t, mustRun(t, "map sites.csv --missing drop --projection map.npy"), "omits rows of the file")
	runJSON(t, "info map.npy").assertEqual("rows", 39.0)
}

func TestHTMLMapHasRealPointsOnlyOnRequest(t *testing.T) {
	t.Chdir(t.TempDir())
	const rowCount = 150
	for seed, path := range []string{"real.csv", "synthetic.csv"} {
		writeRandomCSV(t, path, "a,b,c", uint64(seed), rowCount, func(_ int, random *rand.Rand) string {
			return fmt.Sprintf("%.4f,%.4f,%.4f", random.Float64(), random.Float64(), random.Float64())
		})
	}
	for flags, expected := range map[string]int{"": rowCount, "--show-rows": 2 * rowCount} {
		if actual := strings.Count(saveComparison(t, "real.csv synthetic.csv "+flags, "report.html"), "h0"); actual != expected {
			t.Errorf("flags %q: the map has %d points, expected %d", flags, actual, expected)
		}
	}
}
