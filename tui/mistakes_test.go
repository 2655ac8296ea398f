package tui_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// generateSpeciesCSV returns 100 classes on a grid, with ids and text. Row 500 has the label of
// class 99 instead of class 0, and row 700 has the features of row 600.
func generateSpeciesCSV() string {
	const classCount, wrongRow, originalRow, duplicateRow = 100, 500, 600, 700
	return formatCSV("id,note,length,weight,species", 12*classCount, func(row int) string {
		class, seed := row%classCount, uint64(row)
		if row == duplicateRow {
			seed = originalRow
		}
		random := rand.New(rand.NewPCG(seed, 0))
		length, weight := float64(class%10)+random.NormFloat64()/5, float64(class/10)+random.NormFloat64()/5
		if row == wrongRow {
			class = classCount - 1
		}
		return fmt.Sprintf("obs-%04d,seen by the lake on day %d of the survey,%.4f,%.4f,lesser spotted warbler %d", row, row, length, weight, class)
	})
}

func TestAuditPagesMatchTheirCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "species.csv", generateSpeciesCSV())
	e := openWithDefaults(t, "species.csv")
	e.pressKeys("3")
	e.selectView("mistakes")
	e.pressKeys("t")
	e.assertScreenContains("row 500 (obs-0500) is labelled lesser spotted warbler 99", "suggested", "on day 500")
	e.pressKeys("t")
	e.assertScreenContains("row 700 (obs-0700) has the same features as row 600 (obs-0600)")
	if !e.assertMatchesCommand() {
		t.Errorf("no result:\n%s", e.renderScreen())
	}
}

func TestEnterOnAClassListsItsMistakesAfterAnAudit(t *testing.T) {
	e := openWithDefaults(t, "demo:wine")
	e.pressKeys("3")
	e.selectView("mistakes")
	e.pressKeys("t V n enter")
	e.assertScreenContains(", predicted as", "neighbours predict")
}

func TestAuditNeedsNoLabels(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "plain.csv", formatCSV("a,b", 30, func(row int) string { return fmt.Sprintf("%d.5,%d.25", row%29*7%31, row%29*row%29) }))
	e := openWithDefaults(t, "plain.csv")
	e.pressKeys("3")
	e.selectView("mistakes")
	e.assertScreenContains("row 29 has the same features as row 0")
}
