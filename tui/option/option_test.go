package option

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/reference"
)

func TestEveryChoiceRoundTrips(t *testing.T) {
	for _, command := range []Command{Info, Scree, KNN, Sweep, Compare} {
		for _, o := range ForCommand(command) {
			var settings Settings
			for _, choice := range o.Choices {
				if err := o.Set(&settings, choice); err != nil || o.GetOrDefault(&settings) != choice {
					t.Errorf("--%s %s reads back as %q, %v", o.Name, choice, o.GetOrDefault(&settings), err)
				}
			}
			if err := o.Set(&settings, ""); err != nil || o.Get(&settings) != "" {
				t.Errorf("--%s does not reset: %q, %v", o.Name, o.Get(&settings), err)
			}
		}
	}
}

func TestInvocationOmitsDefaultsAndOutputOptions(t *testing.T) {
	var settings Settings
	for name, value := range map[string]string{"k": "3", "cv": "loo", "no-shuffle": "true", "weights": "uniform", "elbows": "5", "ascii": "true", "dims": "40"} {
		if err := Lookup(Explorer, name).Set(&settings, value); err != nil {
			t.Fatal(err)
		}
	}
	expected := "elbow knn './-a b.csv' --k 3 --dims 40 --cv loo --no-shuffle"
	if actual := (Invocation{KNN, []string{"-a b.csv"}, settings}).String(); actual != expected {
		t.Errorf("actual  %s\nwant %s", actual, expected)
	}
}

func TestQuotedWordsRoundTripThroughBash(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	word := rapid.StringOf(rapid.SampledFrom([]rune("a7 '\"\\$`!*~#=;&|<(){}\n\t\x1bé数")))
	reference.CheckProperty(t, func(t *rapid.T) {
		words, script := rapid.SliceOfN(word, 1, 8).Draw(t, "words"), `printf '%s\0'`
		for _, w := range words {
			script += " " + quoteShellWord(w)
		}
		out, err := exec.Command("bash", "-c", script).Output()
		if actual := strings.Split(string(out), "\x00"); err != nil || !slices.Equal(actual[:len(actual)-1], words) || strings.ContainsAny(script, "\n\x1b") {
			t.Fatalf("%q gave %q, %v", script, actual, err)
		}
	})
}
