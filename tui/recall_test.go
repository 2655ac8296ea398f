package tui_test

import (
	"strings"
	"testing"
)

func TestRecallLayoutShowsEveryColumn(t *testing.T) {
	const lastColumns = "truncated: float32"
	e := openWithDefaults(t, "demo:wine")
	e.pressKeys("2")
	e.selectView("recall")
	for _, size := range [][2]int{{120, 40}, {200, 55}} {
		e.resize(size[0], size[1])
		e.assertScreenContains("bytes a row", lastColumns)
		if screen := e.renderScreen(); strings.Contains(screen, "›") {
			t.Errorf("a column is hidden:\n%s", screen)
		}
	}
	e.resize(80, 24)
	if screen := e.renderScreen(); strings.Contains(screen, lastColumns) {
		t.Errorf("expected only the plot:\n%s", screen)
	}
	e.pressKeys("t")
	e.assertScreenContains(lastColumns)
}

func TestViewsNameTheOptionsThatTheyOmit(t *testing.T) {
	e := openWithDefaults(t, "demo:wine")
	e.pressKeys("2")
	e.setOption("no-center", "true")
	for _, view := range []string{"recall", "map"} {
		e.selectView(view)
		e.assertScreenContains("--no-center applies only to the spectrum")
	}
}
