package tui_test

import (
	"fmt"
	"strings"
	"testing"
)

// writeSignalFiles writes 90 labeled rows twice. Only the first file's feature separates the classes.
func writeSignalFiles(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, shift := range map[string]int{"a-signal.csv": 1000, "b-noise.csv": 0} {
		writeFile(t, name, formatCSV("x,label", 90, func(i int) string { return fmt.Sprintf("%d.5,%s", i*i*37%181+i%2*shift, []string{"cat", "dog"}[i%2]) }))
	}
	writeFile(t, "c-other.csv", generateBlobsCSV(60, 0))
}

func TestPinIsComparedOnTheSameRows(t *testing.T) {
	e := openWithDefaults(t, "demo:wine")
	e.pressKeys("3 right space")
	e.assertScreenContains("━━ pinned", "euclidean · uniform votes", "change a setting to compare")
	if screen := e.renderScreen(); strings.Contains(screen, "╌") {
		t.Errorf("the style of the training rows' curve is in use:\n%s", screen)
	}
	e.setOption("scale", "none")
	e.assertScreenContains("current: fixes", "p < 0.001 (a real difference)")
	e.setOption("test-size", "0.5")
	e.assertScreenContains("no paired test: its split scores other rows")
	e.pressKeys("u")
	e.assertScreenContains("leave-one-out on training rows")
}

func TestPinSurvivesAChangeOfDataset(t *testing.T) {
	writeSignalFiles(t)
	e := openWithDefaults(t, "a-signal.csv")
	openFile := func(name string) {
		e.pressKeys("1")
		e.selectView("data sets")
		e.pressKeys("/")
		e.submitPrompt(name)
		e.pressKeys("enter 3")
	}
	e.pressKeys("3 space")
	openFile("b-noise")
	e.assertScreenContains("pinned 100.00% at k = 1", "a-signal", "fixes 0, breaks")
	openFile("c-other")
	e.assertScreenContains("pinned 100.00% at k = 1", "no paired test: its data set has other rows or labels")
}

func TestKeysChangeScoringAndPermute(t *testing.T) {
	e := openWithDefaults(t, "demo:wine")
	e.pressKeys("3 c p")
	e.assertScreenContains("balanced accuracy", "p = 0.001: 0 of 999 label permutations", "chance 33.33%")
	e.pressKeys("y")
	e.assertScreenContains("--scoring balanced --permutations 999")
	e.pressKeys("p")
	if screen := e.renderScreen(); strings.Contains(screen, "p = ") {
		t.Errorf("the permutation test remains:\n%s", screen)
	}
}

func TestPinIsComparedWithRereadFile(t *testing.T) {
	writeSignalFiles(t)
	e := openWithDefaults(t, "a-signal.csv")
	e.pressKeys("3 space")
	writeFile(t, "a-signal.csv", readFile(t, "b-noise.csv"))
	e.pressKeys("R")
	e.assertScreenContains("pinned 100.00%", "fixes 0, breaks")
}

func TestOutcomeViewsShowPermutationTest(t *testing.T) {
	e := openWithDefaults(t, "demo:wine")
	e.pressKeys("3 p")
	for _, name := range []string{"classes", "mistakes"} {
		e.selectView(name)
		e.assertScreenContains("p = 0.001: 0 of 999 label permutations")
	}
}

func TestShortCurveOmitsTrainingRows(t *testing.T) {
	const trainingLegend = "leave-one-out on training rows"
	e := openWithDefaults(t, "demo:digits")
	e.resize(120, 36)
	e.pressKeys("3")
	e.assertScreenContains(trainingLegend)
	e.resize(80, 24)
	e.assertScreenContains("suggested", "chance 10.22% (below the axis)")
	if screen := e.renderScreen(); strings.Contains(screen, trainingLegend) {
		t.Errorf("the curve of the training rows is drawn at 80x24:\n%s", screen)
	}
}
