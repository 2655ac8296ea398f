package tui_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestRankingTabHasSettingsAndPredictions(t *testing.T) {
	writeSignalFiles(t)
	e := openWithDefaults(t, "a-signal.csv", "b-noise.csv")
	e.pressKeys("3")
	e.selectView("ranking")
	e.pressKeys("t")
	e.assertScreenContains("Best of 300")
	e.pressKeys("t n")
	e.submitPrompt("b-noise.csv")
	e.assertScreenContains("Predicted 90 rows of b-noise.csv")
}

func TestWideScreenShowsWholePredictedClassNames(t *testing.T) {
	const className = "southern mountain gorilla"
	t.Chdir(t.TempDir())
	labels := []string{"", className, "northern poison dart frog"}
	writeFile(t, "animals.csv", formatCSV("x,label", 30, func(i int) string { return fmt.Sprintf("%d.5,%s", i+i%3*100, labels[i%3]) }))
	e := openWithDefaults(t, "animals.csv")
	e.resize(200, 55)
	e.pressKeys("3")
	e.selectView("settings")
	e.pressKeys("t")
	if screen := e.renderScreen(); !strings.Contains(screen, "\n "+className) {
		t.Errorf("the table of predicted classes lacks %q:\n%s", className, screen)
	}
}
