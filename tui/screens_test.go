package tui_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/colorprofile"
	"github.com/rogpeppe/go-internal/diff"

	"elbow/tui/option"
	"elbow/tui/theme"
)

var update = flag.Bool("update", false, "rewrite the golden screens in testdata/screens")

// visitAllScreens shows every view and dialog, each on a demo that suits it.
func visitAllScreens(t *testing.T, terminal theme.Terminal, visit func(e *explorer, name string)) {
	if testing.Short() {
		t.Skip("the demos are too slow under the race detector")
	}
	t.Chdir(t.TempDir())
	var e *explorer
	openPaths := func(settings option.Settings, paths ...string) {
		e = openExplorer(t, terminal, settings, paths...)
		e.waitUntilIdle()
	}
	visitAfter := func(keys, name string) {
		e.pressKeys(keys)
		visit(e, name)
	}
	visitView := func(tab, view, title string) {
		e.pressKeys(tab)
		e.selectView(view)
		visit(e, title+": "+view)
	}
	visitPane := func(tab, title string) {
		e.pressKeys(tab)
		e.forEachView(func(view string) { visit(e, title+": "+view) })
	}

	openPaths(option.Settings{})
	visitPane("1", "digits, Data")
	visitPane("2", "digits, Scree")
	visitPane("3", "digits, KNN")
	visitAfter("o", "options")
	visitAfter("esc ?", "help")
	visitAfter("esc y", "copied command")
	visitAfter("e", "export")
	visitAfter("enter", "export: name")
	visitAfter("enter e enter enter", "export: overwrite")
	visitAfter("n 4", "no candidates")

	openPaths(option.Settings{}, "demo:wine")
	visitAfter("3 space m c p", "wine, KNN: a pin and permutations")

	openPaths(option.Settings{}, "demo:brains")
	visitAfter("2", "brains, Scree: spectrum")
	visitView("2", "graphs", "brains, Scree")
	visitView("3", "dimensions", "brains, KNN")

	var unlabeled option.Settings
	unlabeled.Read.Label = "none"
	openPaths(unlabeled, "demo:wine")
	visitAfter("2 enter right a x", "wine without labels, Scree: recall")

	var regression option.Settings
	regression.Read.Label = "alcohol"
	openPaths(regression, "demo:wine")
	visitAfter("v", "wine, Data: samples")
	visitView("2", "components", "wine, Scree")
	visitView("2", "map", "wine, Scree")
	visitAfter("p ] z right", "wine, Scree: map on components")
	visitView("3", "fit", "wine, KNN")
	visitAfter("v t", "wine, KNN: wrong labels")

	openPaths(option.Settings{}, "demo:checkpoints")
	visitAfter("3 v down", "checkpoints, KNN: ranking")
	visitAfter("end enter 2", "checkpoints, Scree: collapsed")

	openPaths(option.Settings{}, "demo:sine-const")
	visitPane("4", "sine-const, Metrics")
	visitView("2", "components", "sine-const, Scree")

	openPaths(option.Settings{}, writePersonFiles(t)...)
	visitAfter("4 right", "people, Metrics: table")
	visitAfter("d", "people, Metrics: details")
	visitAfter("d v", "people, Metrics: columns")
	visitAfter("enter", "people, Metrics: a numeric column")
	visitAfter("down", "people, Metrics: a categorical column")
	visitAfter("esc left v", "people, Metrics: pairs")
	visitAfter("enter", "people, Metrics: a pair")
	visitAfter("esc right right v", "people, Metrics: copies")
	visitAfter("left v down", "people, Metrics: detector")

	writeFile(t, "visits.csv", generateVisitsCSV())
	openPaths(option.Settings{}, "visits.csv")
	visitAfter("down down", "visits, Data: columns")
	visitAfter("d", "visits, Data: details")
	visitAfter("d v end", "visits, Data: samples")
	visitAfter("v", "visits, Data: data sets")
	visitAfter("3", "visits, KNN: label question")
	visitAfter("enter", "visits, KNN: decisions")

	writeFile(t, "blobs.csv", generateBlobsCSV(60, 0))
	writeFile(t, "new", generateBlobsCSV(45, 1))
	openPaths(option.Settings{}, "blobs.csv")
	visitAfter("3 v left left down", "blobs, KNN: settings by weights")
	visitAfter("t", "blobs, KNN: nothing to predict")
	visitAfter("n n e w enter down", "blobs, KNN: predictions")
	visitAfter("t enter", "blobs, KNN: an applied setting")

	writeFile(t, "species.csv", generateSpeciesCSV())
	openPaths(option.Settings{}, "species.csv")
	visitView("3", "classes", "100 classes, KNN")
	visitAfter("enter", "100 classes, KNN: mistakes of a class")
	visitAfter("t t", "100 classes, KNN: duplicates")

	openPaths(option.Settings{}, "demo:missing")
	visitAfter("3", "error")
}

// roundingNoise matches a number that is zero up to rounding, whose digits differ between CPUs.
var roundingNoise = regexp.MustCompile(` *-?\d(\.\d+)?e-(1[2-9]|[2-9]\d)\b`)

func TestGoldenScreens(t *testing.T) {
	directory, err := filepath.Abs("../testdata/screens")
	if err != nil {
		t.Fatal(err)
	}
	sizes := [][2]int{{60, 18}, {80, 24}, {120, 36}, {200, 55}}
	screens := make([]strings.Builder, len(sizes))
	blankLines := regexp.MustCompile(`\n{4,}`)
	visitAllScreens(t, theme.Terminal{}, func(e *explorer, name string) {
		for i, size := range sizes {
			e.resize(size[0], size[1])
			e.waitUntilIdle()
			screen := roundingNoise.ReplaceAllStringFunc(e.renderScreen(), func(noise string) string { return fmt.Sprintf("%*s", len(noise), "~0") })
			screen = blankLines.ReplaceAllStringFunc(screen, func(match string) string { return fmt.Sprintf("\n(%d blank lines)\n", len(match)-1) })
			fmt.Fprintf(&screens[i], "-- %s --\n%s\n", name, screen)
		}
	})
	for i, size := range sizes {
		actual := &screens[i]
		path := filepath.Join(directory, fmt.Sprintf("%dx%d.txt", size[0], size[1]))
		if *update {
			writeFile(t, path, actual.String())
		}
		if changes := diff.Diff(path, []byte(readFile(t, path)), "now", []byte(actual.String())); changes != nil {
			t.Errorf("if these changes are intended, run go test ./tui -run Golden -update\n%s", changes)
		}
	}
}

func TestASCIIModeDrawsOnlyASCII(t *testing.T) {
	visitAllScreens(t, theme.Terminal{ASCII: true, Profile: colorprofile.TrueColor}, func(e *explorer, name string) {
		e.resize(160, 45)
		screen := e.renderScreen()
		if strings.ContainsFunc(screen, func(r rune) bool { return r > unicode.MaxASCII }) {
			t.Errorf("%s is not ASCII:\n%s", name, screen)
		}
		// A question mark ends a word or names a key. Elsewhere it is a glyph without an ASCII form.
		if unknown := regexp.MustCompile(`\?\?|\d ?\?|\?\w`).FindString(screen); unknown != "" {
			t.Errorf("%s has a glyph with no ASCII form, at %q:\n%s", name, unknown, screen)
		}
	})
}

func TestSmallTerminalGetsANotice(t *testing.T) {
	e := openWithDefaults(t, "demo:wine")
	e.resize(59, 18)
	e.assertScreenContains("at least 60 × 18")
	e.resize(60, 18)
	e.assertScreenContains("demo:wine")
}
