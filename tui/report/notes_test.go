package report

import (
	"slices"
	"strconv"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/tui/chart"
	"elbow/tui/theme"
)

func newDecision(subject, outcome string) dataset.Decision {
	return dataset.Decision{Subject: subject, Outcome: outcome, Rule: "rule", Evidence: "evidence", Flag: "--flag", IsSignificant: true}
}

func TestFormatLoadNotes(t *testing.T) {
	var repeated diagnostic.List
	for i := range 64 {
		repeated.Addf("column %s is numeric except for %d cells, read as missing", "name"+string(rune('a'+i%26))+strconv.Itoa(i), i+2)
	}
	for _, test := range []struct {
		name     string
		info     dataset.LoadInfo
		expected []string
	}{
		{
			name: "significant decisions precede diagnostics",
			info: dataset.LoadInfo{
				Decisions:   []dataset.Decision{{Subject: "obvious"}, newDecision("site", "group")},
				Diagnostics: diagnostic.List{diagnostic.New("3 missing cells").WithFix(diagnostic.Missing, "drop", "")},
			},
			expected: []string{"site: group (evidence); --flag overrides this", "3 missing cells; use --missing drop"},
		},
		{
			name:     "equal outcomes share a sentence",
			info:     dataset.LoadInfo{Decisions: []dataset.Decision{newDecision("a", "ignored"), newDecision("b", "label"), newDecision("c", "ignored")}},
			expected: []string{"a, c: ignored (evidence); --flag overrides this", "b: label (evidence); --flag overrides this"},
		},
		{
			name:     "many outcomes of one rule",
			info:     dataset.LoadInfo{Decisions: []dataset.Decision{newDecision("a", "1"), newDecision("b", "2"), newDecision("c", "3"), newDecision("d", "4")}},
			expected: []string{"a: 1 (evidence); --flag overrides this; likewise b, c, d"},
		},
		{
			name:     "repeated diagnostics",
			info:     dataset.LoadInfo{Diagnostics: slices.Insert(repeated, 1, diagnostic.New("5 missing cells in 2 rows"))},
			expected: []string{"column namea0 is numeric except for 2 cells, read as missing (and 63 similar notes)", "5 missing cells in 2 rows"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			if actual := FormatLoadNotes(&test.info); !slices.Equal(actual, test.expected) {
				t.Errorf("notes = %q, expected %q", actual, test.expected)
			}
		})
	}
}

func TestDatasetsShareTheirCommonDecisions(t *testing.T) {
	shared := newDecision("site", "group")
	datasets := []*dataset.Dataset{
		{Name: "real", LoadInfo: dataset.LoadInfo{Decisions: []dataset.Decision{shared}}},
		{Name: "fake", LoadInfo: dataset.LoadInfo{Decisions: []dataset.Decision{shared, newDecision("footer", "skipped")}}},
	}
	expectedNotes := []string{"real, fake: site: group (evidence); --flag overrides this", "fake: footer: skipped (evidence); --flag overrides this"}
	if actual := FormatDatasetNotes(datasets); !slices.Equal(actual, expectedNotes) {
		t.Errorf("notes = %q, expected %q", actual, expectedNotes)
	}
	const expectedLine = "inferred: site → group · fake: footer → skipped"
	if actual := ansi.Strip(chart.FormatLine(theme.New(theme.Terminal{}), DecisionLine(datasets))); actual != expectedLine {
		t.Errorf("line = %q, expected %q", actual, expectedLine)
	}
}
