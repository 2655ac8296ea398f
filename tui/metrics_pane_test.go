package tui_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"elbow/tui/export"
)

type personRow struct {
	email, region string
	age, income   int
	isMarried     bool
}

// writePersonFiles writes a real table and three candidates, from best to worst: one without the
// association of age and marriage, one with two broken columns, and one with real email addresses.
func writePersonFiles(t *testing.T) (paths []string) {
	const rowCount = 200
	emails := make([]string, rowCount)
	for seed, file := range []struct {
		path   string
		modify func(i int, row *personRow)
	}{
		{"real.csv", func(i int, row *personRow) { emails[i] = row.email }},
		{"unrelated.csv", func(i int, row *personRow) { row.isMarried = i%2 == 0 }},
		{"broken.csv", func(i int, row *personRow) {
			row.region = strings.Replace(row.region, "east", "north", 1)
			row.income -= 90000 * (i % 2)
		}},
		{"leaked.csv", func(i int, row *personRow) { row.email = emails[rowCount-1-i] }},
	} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		writeFile(t, file.path, formatCSV("email,age,income,region,married", rowCount, func(i int) string {
			row := personRow{
				email: fmt.Sprintf("u%d@example.org", random.Uint32()), region: []string{"north", "north", "south", "east"}[random.IntN(4)],
				age: 18 + random.IntN(60), income: 20000 + random.IntN(30000) + random.IntN(30000),
			}
			row.isMarried = row.age+random.IntN(20) > 57
			file.modify(i, &row)
			return fmt.Sprintf("%s,%d,%d,%s,%t", row.email, row.age, row.income, row.region, row.isMarried)
		}))
		paths = append(paths, file.path)
	}
	return paths
}

func TestCopiesExportPairsEachRowWithTheRealRow(t *testing.T) {
	t.Chdir(t.TempDir())
	e := openWithDefaults(t, writePersonFiles(t)...)
	e.pressKeys("4 right right V V")
	e.assertScreenContains("[copies]", "200 of 200 rows leaked", "The same email")
	var exported strings.Builder
	if err := e.Page().Content.Write(&exported, export.CSV); err != nil {
		t.Fatal(err)
	}
	realRows := strings.Split(readFile(t, "real.csv"), "\n")[1:]
	email, _, _ := strings.Cut(realRows[199], ",")
	for _, expected := range []string{"row,real_row,kind,distance,leak,email,real email,age,real age,", "\n0,199,verbatim,0,yes," + email + "," + email + ","} {
		if !strings.Contains(exported.String(), expected) {
			t.Errorf("expected %q in:\n%.400s", expected, &exported)
		}
	}
}

func TestSelectedReasonIsWholeOnTheSmallestScreen(t *testing.T) {
	t.Chdir(t.TempDir())
	e := openWithDefaults(t, writePersonFiles(t)...)
	e.resize(60, 18)
	e.pressKeys("4")
	verdicts := e.Page().Content.Summary()
	for i := range verdicts.RowCount {
		expected := strings.Join(strings.Fields(verdicts.Row(i)[3].(string)), " ")
		if actual := strings.Join(strings.Fields(e.renderScreen()), " "); !strings.Contains(actual, expected) {
			t.Errorf("expected %q in:\n%s", expected, e.renderScreen())
		}
		e.pressKeys("right")
	}
}

func TestRandomInputInEachMetricsView(t *testing.T) {
	t.Chdir(t.TempDir())
	paths := writePersonFiles(t)
	for seed := range *seedCount {
		m := newRandomUser(t, uint64(seed), paths...)
		m.pressKeys("4")
		m.forEachView(func(name string) {
			for range 40 {
				var keys []string
				for _, binding := range m.Page().Bindings {
					if binding.Help().Key != "m" { // it would start a new comparison
						keys = append(keys, binding.Keys()...)
					}
				}
				m.send(newKeyPress(pickRandom(m, keys...)))
				m.Views().Select(name)
				m.width, m.height = pickRandom(m, 60, 80, 118, 200), pickRandom(m, 18, 24, 55)
				m.resize(m.width, m.height)
				m.checkScreen()
			}
			m.checkView(name)
		})
	}
}
