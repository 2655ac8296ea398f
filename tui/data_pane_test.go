package tui_test

import (
	"strings"
	"testing"

	"elbow/tui/option"
	"elbow/tui/theme"
)

func openVisits(t *testing.T, settings option.Settings) *explorer {
	t.Chdir(t.TempDir())
	writeFile(t, "visits.csv", generateVisitsCSV())
	e := openExplorer(t, theme.Terminal{}, settings, "visits.csv")
	e.waitUntilIdle()
	return e
}

func (e *explorer) selectColumn(name string) {
	e.pressKeys("/")
	e.submitPrompt(name)
}

func TestRoleKeysSetTheReadingOptions(t *testing.T) {
	e := openVisits(t, option.Settings{})
	e.assertScreenContains("id numeric id 0", "weight numeric feature 7", "date datetime ignored")
	for _, step := range []struct{ column, key, expectedRow, expectedFlags string }{
		{"outcome", "l", "outcome categorical label", "--label outcome"},
		{"site", "g", "site categorical group", "--label outcome --group site"},
		{"age", "i", "age numeric ignored", "--label outcome --group site --ignore age"},
		{"id", "f", "id numeric feature", "--label outcome --group site --ignore age --keep id"},
		{"site", "f", "site categorical feature", "--label outcome --group none --ignore age --keep id,site"},
		{"age", "backspace", "age numeric feature", "--label outcome --keep id,site"},
	} {
		e.selectColumn(step.column)
		e.pressKeys(step.key)
		e.assertScreenContains(step.expectedRow)
		if !e.assertMatchesCommand() || e.clipboard != "elbow info visits.csv "+step.expectedFlags {
			t.Fatalf("%s on %s: copied %q, expected the flags %s", step.key, step.column, e.clipboard, step.expectedFlags)
		}
	}
}

func TestARoleThatFailsToLoadCanBeUndone(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "in.csv", "x,label\n1.5,a\n2.5,b\n0.5,a\n")
	e := openWithDefaults(t, "in.csv")
	e.pressKeys("i")
	e.assertScreenContains("Error", "x numeric")
	e.pressKeys("backspace")
	e.assertScreenContains("which k?", "x numeric feature")
}

func TestKNNOffersEveryLabelChoice(t *testing.T) {
	e := openVisits(t, option.Settings{})
	e.pressKeys("3")
	e.assertScreenContains("Which column is the label?", "outcome", "class")
	e.clickText("outcome")
	e.pressKeys("enter y")
	e.assertScreenContains("k = ", "--label outcome")
}

func TestSignificantDecisionsAppearWithEveryResult(t *testing.T) {
	const expected = "inferred: 1 row above the data → skipped"
	var settings option.Settings
	settings.Read.Label = "outcome"
	e := openVisits(t, settings)
	for _, tab := range []string{"2", "3"} {
		e.pressKeys(tab)
		e.forEachView(func(string) { e.assertScreenContains(expected) })
	}
	e.pressKeys("?")
	e.assertScreenContains("How the data was read", "visits.csv: 1 row above the data: skipped")
	for _, command := range []string{"scree", "knn", "sweep", "compare visits.csv"} {
		if output := string(runShell(t, "LC_ALL=C.UTF-8 elbow "+command+" visits.csv --label outcome")); !strings.Contains(output, expected) {
			t.Errorf("the output of %s does not contain %q:\n%s", command, expected, output)
		}
	}
}

func TestSamplesHaveSourceColumnsAndSourceRows(t *testing.T) {
	var settings option.Settings
	settings.Read.Missing = "drop"
	e := openVisits(t, settings)
	e.resize(160, 30)
	e.pressKeys("v")
	e.assertScreenContains("row 2 1002 2024-03-03 24 64.5 north came back after 2 days with no new symptoms well c row 4 1004")
	e.pressKeys("end")
	e.assertScreenContains("▸ row 119 1119")
	e.pressKeys("g")
	e.submitPrompt("3")
	e.assertScreenContains("row 3 is not in the data set")
	e.submitPrompt("80")
	e.assertScreenContains("▸ row 80 1080")
}

func TestBrowserListsFilesBeforeDemos(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "own.csv", generateBlobsCSV(30, 0))
	e := openWithDefaults(t)
	e.assertScreenContains("▸ own.csv")
	e.pressKeys("down")
	e.assertScreenContains("▸ demo:digits")

	e = openWithDefaults(t, "demo:digits")
	e.pressKeys("esc")
	e.assertScreenContains("own.csv", "▸ demo:digits")
}

func TestScrollingStopsAtTheEnd(t *testing.T) {
	e := openWithDefaults(t, "demo:digits")
	e.resize(60, 18)
	e.pressKeys("d end down")
	bottom := e.renderScreen()
	e.pressKeys("up")
	if e.renderScreen() == bottom {
		t.Errorf("up after end did not scroll:\n%s", bottom)
	}
}

func TestEnterOpensAnArrayOfAContainer(t *testing.T) {
	content := readFile(t, "../loaders/testdata/containers/version-7.mat")
	t.Chdir(t.TempDir())
	writeFile(t, "cells.mat", content)
	writeFile(t, "frame.rds", "X\n")
	e := openWithDefaults(t)
	e.pressKeys("down")
	e.assertScreenContains("frame.rds RDS not supported", "readRDS")
	e.pressKeys("up")
	e.assertScreenContains("dense 6 × 4 default", "by_column 4 × 6")
	e.pressKeys("enter")
	e.assertScreenContains("5 arrays in cells.mat", "dense 6 × 4 ● open")
	e.pressKeys("down down down down enter")
	e.assertScreenContains("complex numbers")
	e.pressKeys("a up enter")
	e.assertScreenContains("outer/inner/single vector feature")
	if !e.assertMatchesCommand() || e.clipboard != "elbow info cells.mat --array outer/inner/single" {
		t.Errorf("copied %q, expected --array outer/inner/single", e.clipboard)
	}
}
