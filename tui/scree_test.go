package tui_test

import (
	"fmt"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/preprocess"
	"elbow/tui/option"
	"elbow/tui/theme"
)

func TestScreeCursorStartsOnSuggestedDims(t *testing.T) {
	t.Chdir(t.TempDir())
	// Two values are above the noise level of 3, and the first elbow is after the third.
	writeFile(t, "saved.json", `{"format":1,"datasets":[{"name":"weak","kind":"table","rows":50,"features":6,"options":{"elbows":3},
		"noise_level":3,"singular_values":[3.2,3.1,2.9,0.3,0.2,0.1],"total_values":6,"norm":5.33}]}`)
	e := openWithDefaults(t, "saved.json")
	e.pressKeys("2")
	e.assertScreenContains("2 dimensions", "● dimension 2", "in the noise")
	e.pressKeys("n")
	e.assertScreenContains("● dimension 3")
}

func TestScreeViewsOfIdenticalRows(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "identical.csv", strings.Repeat("1.5,2.5,3.5\n", 20))
	e := openWithDefaults(t, "identical.csv")
	e.pressKeys("2 n right")
	e.assertScreenContains("all rows are identical")
	e.forEachView(func(view string) {
		if screen := e.renderScreen(); strings.Contains(screen, "Error") {
			t.Errorf("view %s failed:\n%s", view, screen)
		}
	})
}

func TestScreeWarnsOfInapplicableFlag(t *testing.T) {
	e := openExplorer(t, theme.Terminal{}, option.Settings{Adjacency: dataset.AdjacencyOptions{Edges: dataset.EdgesBinary}}, "demo:wine")
	e.waitUntilIdle()
	e.pressKeys("2")
	e.assertScreenContains("3 dimensions", "--edges binary applies only to graphs")
}

func TestComponentsViewNamesTheLargestLoadings(t *testing.T) {
	t.Chdir(t.TempDir())
	// The first component is (0, 0.8, -0.6, 0), and the second is the last column.
	writeFile(t, "shapes.csv", formatCSV("constant,height,width,depth", 40, func(i int) string {
		size := float64(i/2) + 0.5
		return fmt.Sprintf("1,%g,%g,%g", 4*size, -3*size, 10.5*float64(i%2))
	}))
	var settings option.Settings
	settings.Scale, settings.TopFeatures, settings.Read.Label = preprocess.ScaleNone, 3, "none"
	e := openExplorer(t, theme.Terminal{}, settings, "shapes.csv")
	e.waitUntilIdle()
	e.pressKeys("2 V left left")
	e.assertScreenContains("component 1 loads most on height, width", "+0.800", "-0.600", "36.0%")
	e.pressKeys("right")
	e.assertScreenContains("component 2 loads most on depth")
	e.pressKeys("right")
	e.assertScreenContains("do not vary along component 3")
}
