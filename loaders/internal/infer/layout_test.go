package infer

import (
	"fmt"
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
)

// generateNoiseLines returns 12 lines of columnCount fractions, each after the text of getPrefix.
func generateNoiseLines(columnCount int, getPrefix func(row int) string) []string {
	lines := make([]string, 12)
	for row := range lines {
		lines[row] = getPrefix(row) + fmt.Sprint(drawNormal("cell", row))
		for j := 1; j < columnCount; j++ {
			lines[row] += fmt.Sprint(",", drawNormal(fmt.Sprint("cell ", j), row))
		}
	}
	return lines
}

func TestHeaderRules(t *testing.T) {
	type layout struct {
		Rule                   string
		HeaderIndex, DataStart int
	}
	body := generateNoiseLines(4, func(int) string { return "" })
	indexedBody := generateNoiseLines(4, func(row int) string { return fmt.Sprint(row, ",") })
	isTested := map[string]bool{}
	for _, test := range []struct {
		name       string
		head, body []string
		header     config.Header
		expected   layout
	}{
		{"names", []string{"a,b,c,d"}, body, "", layout{"header-of-names", 0, 1}},
		{"title, names and units", []string{"Trial 7", "a,b,c,d", "cm,cm,kg,kg"}, body, "", layout{"header-of-names", 1, 3}},
		{"pandas series", []string{",kind"}, []string{"0,ant", "1,bee", "2,ant"}, "", layout{"header-of-series", 0, 1}},
		{"numbers above a counter", []string{",7,3,9,2"}, indexedBody, "", layout{"header-above-index", 0, 1}},
		{"frequencies", []string{"125,250,500,1000"}, body, "", layout{"header-of-other-scale", 0, 1}},
		{"pandas column numbers", []string{"0,1,2,3"}, body[:5], "", layout{"header-of-numbers", 0, 1}},
		{"no header", nil, body, "", layout{"", -1, 0}},
		{"header denied", []string{"0,1,2,3"}, body, config.HeaderNo, layout{"", -1, 0}},
		{"header forced", nil, body, config.HeaderYes, layout{"", 0, 1}},
	} {
		isTested[test.expected.Rule] = true
		t.Run(test.name, func(t *testing.T) {
			inferred := inferLayout(parseRecords(slices.Concat(test.head, test.body)...), config.Options{Header: test.header})
			actual := layout{HeaderIndex: inferred.HeaderIndex, DataStart: inferred.DataStart}
			if index := slices.IndexFunc(inferred.Decisions, func(d dataset.Decision) bool { return d.Subject == "header" }); index >= 0 {
				actual.Rule = inferred.Decisions[index].Rule
			}
			assertEqual(t, "layout", actual, test.expected)
		})
	}
	assertEveryRuleIsTested(t, headerRules, func(rule headerRule) string { return rule.name }, isTested)
}
