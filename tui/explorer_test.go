package tui_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

func TestVotingStartsNoSearch(t *testing.T) {
	e := openWithDefaults(t, "demo:wine")
	e.pressKeys("3")
	clear(e.stages)
	e.pressKeys("right right left shift+left w")
	e.setOption("ties", "lowest")
	e.setOption("k", "25")
	e.assertScreenContains("k = 25", "distance votes", "ties to the lowest")
	if stages := slices.Sorted(maps.Keys(e.stages)); !slices.Equal(stages, []string{"", "voting"}) {
		t.Errorf("k, weights and ties started %q", stages)
	}
	e.pressKeys("m")
	if !e.stages["searching"] {
		t.Error("another metric started no search")
	}
}

func TestCancelAndRetry(t *testing.T) {
	e := openWithDefaults(t, "demo:wine")
	e.send(newKeyPress("3"))
	e.pressKeys("esc")
	e.assertScreenContains("Cancelled")
	e.pressKeys("r")
	e.assertScreenContains("173 / 178")
}

func TestAnErrorLeavesTheExplorerUsable(t *testing.T) {
	t.Chdir(t.TempDir())
	e := openWithDefaults(t, "late.csv")
	e.pressKeys("3")
	e.assertScreenContains("Error", "late.csv")
	writeFile(t, "late.csv", generateBlobsCSV(30, 0))
	e.pressKeys("r")
	e.assertScreenContains("/ 30")
}

func TestExportAsksBeforeOverwriting(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "in.csv", generateBlobsCSV(30, 0))
	writeFile(t, "out.csv", "existing content")
	e := openWithDefaults(t, "in.csv")
	saveAs := func(name string) {
		e.pressKeys("e enter")
		e.submitPrompt(name)
	}
	e.pressKeys("3")

	saveAs("out.csv")
	e.assertScreenContains("Overwrite")
	e.pressKeys("n")
	if readFile(t, "out.csv") != "existing content" {
		t.Error("the file was overwritten after n")
	}
	saveAs("out.csv")
	e.pressKeys("y")
	if !strings.HasPrefix(readFile(t, "out.csv"), "k,") {
		t.Errorf("after y the file contains %q", readFile(t, "out.csv"))
	}
	saveAs("in.csv")
	e.assertScreenContains("Not saved", "input")
	if readFile(t, "in.csv") != generateBlobsCSV(30, 0) {
		t.Error("the input changed")
	}
	if entries, _ := os.ReadDir("."); len(entries) != 2 {
		t.Errorf("the directory contains %v, expected 2 files", entries)
	}
}

func TestEveryViewExportsInEveryFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	// The blank label of the last row gives the predictions page something to export.
	blankLastLabel := func(text string) string { return text[:strings.LastIndex(text, ",")+1] + "\n" }
	writeFile(t, "real.csv", blankLastLabel(generateBlobsCSV(30, 0)))
	writeFile(t, "fake.csv", blankLastLabel(generateBlobsCSV(30, 4)))
	e := openWithDefaults(t, "real.csv", "fake.csv")
	for _, tab := range []string{"1", "2", "3", "4"} {
		e.pressKeys(tab)
		e.forEachView(func(view string) {
			for extension, expected := range map[string]string{".csv": ",", ".json": `"format":1`, ".md": "|", ".svg": "</svg>"} {
				name := tab + view + extension
				e.pressKeys("e enter")
				e.submitPrompt(name)
				if !strings.Contains(readFile(t, name), expected) {
					t.Errorf("%s does not contain %s", name, expected)
				}
			}
		})
	}
}

// clickText presses the left button at the first occurrence of text.
func (e *explorer) clickText(text string) {
	e.t.Helper()
	e.assertScreenContains(text)
	for y, line := range strings.Split(e.renderScreen(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			e.send(tea.MouseClickMsg{X: ansi.StringWidth(before), Y: y, Button: tea.MouseLeft})
			e.waitUntilIdle()
			return
		}
	}
}

func TestMouseSelectsAndScrolls(t *testing.T) {
	t.Chdir(t.TempDir())
	e := openWithDefaults(t)
	e.clickText("demo:wine")
	e.clickText("KNN")
	e.assertScreenContains("k = 11 ", "173 / 178")
	e.send(tea.MouseWheelMsg{Button: tea.MouseWheelDown})
	e.waitUntilIdle()
	e.assertScreenContains("k = 12 ")
	e.clickText("classes")
	if e.Views().Current().Name() != "classes" {
		t.Errorf("the click chose %s", e.Views().Current().Name())
	}
}

func TestReloadSeesAChangedFile(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "in.csv", generateBlobsCSV(30, 0))
	e := openWithDefaults(t, "in.csv")
	e.pressKeys("3")
	e.assertScreenContains("/ 30")
	writeFile(t, "in.csv", generateBlobsCSV(44, 0))
	e.pressKeys("R")
	e.assertScreenContains("/ 44")
}
