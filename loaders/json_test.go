package loaders_test

import (
	"strings"
	"testing"

	"elbow/loaders"
)

func TestJSONAcceptsPythonNaNAndInfinity(t *testing.T) {
	for name, content := range map[string]string{
		"records": `[{"a":NaN,"text":"\"NaN\\","b":1.5},{"a":2.5,"text":"x","b":NaN}]`,
		"vectors": `{"vector":[NaN, 1.5]}` + "\n" + `{"vector":[ 2.5,null ]}`,
	} {
		assertEqual(t, name, readRows(mustOpen(t, writeFile(t, "t.json", content), loaders.Options{})), [][]float64{{nan, 1.5}, {2.5, nan}})
	}
	d := mustOpen(t, writeFile(t, "t.json", `[{"a":1.5,"label":"NaN \u00e9"},{"a":NaN,"label":"Infinity!"}]`), loaders.Options{})
	assertEqual(t, "tokens inside strings", labelTexts(d.Labels), []string{"NaN é", "Infinity!"})
	assertOpenError(t, writeFile(t, "t.json", `[{"a":1.5},{"a":-Infinity}]`), loaders.Options{}, "row 1", "infinite")
}

func TestJSONNestingIsLimited(t *testing.T) {
	for _, depth := range []int{400, 20_000} {
		content := "[" + strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) + "]"
		assertOpenError(t, writeFile(t, "t.json", content), loaders.Options{}, "limit of 300")
	}
}

func TestJSONListsMayHaveAHeader(t *testing.T) {
	for name, content := range map[string]string{
		"document": `[["a","b"],[0.5,1.5],[2.5,0.25]]`,
		"lines":    "[\"a\",\"b\"]\n[0.5,1.5]\n[2.5,0.25]\n",
	} {
		t.Run(name, func(t *testing.T) {
			d := mustOpen(t, writeFile(t, "t.json", content), loaders.Options{})
			assertEqual(t, "names", d.FeatureNames, []string{"a", "b"})
			assertEqual(t, "rows", readRows(d), [][]float64{{0.5, 1.5}, {2.5, 0.25}})
		})
	}
}

func TestOrientationOfNestedJSONObjects(t *testing.T) {
	// This is a wide frame in pandas' default orientation, or an embedding by index.
	const ambiguous = `{"a":{"0":1.5,"1":2.5},"b":{"0":3.5,"1":4.5},"c":{"0":5.5,"1":6.5}}`
	wide := [][]float64{{1.5, 3.5, 5.5}, {2.5, 4.5, 6.5}}
	tall := [][]float64{{1.5, 2.5}, {3.5, 4.5}, {5.5, 6.5}}
	for name, test := range map[string]struct {
		content  string
		opt      loaders.Options
		expected [][]float64
	}{
		"more inner keys":          {content: `{"0":{"a":1.5,"b":3.5,"c":5.5},"1":{"c":6.5,"a":2.5,"b":4.5}}`, expected: tall},
		"fractional inner keys":    {content: `{"x":{"0.0":1.5,"0.5":3.5,"1.0":5.5},"z":{"0.0":2.5,"0.5":4.5,"1.0":6.5}}`, expected: tall},
		"years as inner keys":      {content: `{"a":{"1990":1.5,"1991":2.5},"b":{"1990":3.5,"1991":4.5},"c":{"1990":5.5,"1991":6.5}}`, expected: tall},
		"inner cells mix types":    {content: `{"0":{"a":1.5,"b":3.5,"c":5.5,"kind":"x"},"1":{"a":2.5,"b":4.5,"c":6.5,"kind":"x"}}`, expected: wide},
		"shuffled index":           {content: `{"a":{"7":1.5,"4":2.5},"b":{"7":3.5,"4":4.5},"c":{"7":5.5,"4":6.5},"kind":{"7":"x","4":"x"}}`, expected: wide},
		"label as an inner key":    {content: `{"0":{"a":1.5,"b":3.5,"class":5.5},"1":{"a":2.5,"b":4.5,"class":6.5}}`, expected: tall},
		"outer cells mix types":    {content: strings.Replace(ambiguous, "}}", `},"kind":{"0":"x","1":"x"}}`, 1), expected: wide},
		"label as an outer key":    {content: strings.Replace(ambiguous, "}}", `},"label":{"0":0,"1":1}}`, 1), expected: wide},
		"layout of features first": {ambiguous, loaders.Options{Layout: loaders.FeaturesFirst}, wide},
		"layout of steps first":    {ambiguous, loaders.Options{Layout: loaders.StepsFirst}, tall},
	} {
		t.Run(name, func(t *testing.T) {
			assertEqual(t, "rows", readRows(mustOpen(t, writeFile(t, "t.json", test.content), test.opt)), test.expected)
		})
	}
	assertOpenError(t, writeFile(t, "t.json", ambiguous), loaders.Options{}, "2 rows of 3 columns", "--layout")
}
