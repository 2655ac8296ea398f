package tui_test

import (
	"strings"
	"testing"

	"elbow/tui/chart"
)

func TestMapKeys(t *testing.T) {
	e := openWithDefaults(t, "demo:wine")
	e.resize(140, 40)
	e.pressKeys("2")
	e.selectView("map")
	e.assertScreenContains("UMAP keeps", chart.CursorGlyph+" row 0", "15 true nearest neighbours", "row 20") // the nearest row, by scikit-learn
	e.pressKeys("g")
	e.submitPrompt("177")
	e.assertScreenContains(chart.CursorGlyph + " row 177")
	e.pressKeys("c z z")
	e.assertScreenContains("alcohol 14.13", "or more", "zoom 4×")
	e.pressKeys("p ] y")
	e.assertScreenContains("PCA keeps", "component 3: 11.1% of variance", "elbow map demo:wine --method pca --components 3,2 --color alcohol")
	e.pressKeys("p C n y")
	e.assertScreenContains("UMAP keeps", "59 points, the others muted")
	if screen := e.renderScreen(); strings.Contains(screen, "--components") {
		t.Errorf("the command of UMAP has an option of PCA:\n%s", screen)
	}
}

func TestRandomInputInTheMap(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "visits.csv", generateVisitsCSV())
	for seed := range *seedCount {
		m := newRandomUser(t, uint64(seed), "visits.csv")
		m.pressKeys("2")
		m.selectView("map")
		for range 80 {
			var keys []string
			for _, binding := range m.Page().Bindings {
				if binding.Help().Key != "g" { // it would open a prompt
					keys = append(keys, binding.Keys()...)
				}
			}
			m.pressKeys(pickRandom(m, keys...))
			m.width, m.height = pickRandom(m, 60, 80, 118, 200), pickRandom(m, 18, 24, 55)
			m.resize(m.width, m.height)
			m.checkScreen()
		}
		m.checkView("map")
	}
}
