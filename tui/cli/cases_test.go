package cli_test

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"elbow/analysis/reference"
)

// commandCase is an entry of a cases.json in the reference data.
type commandCase struct {
	Args   []string
	Reason string
	// Assertions holds a key path, an operator and a value for each expectation of the JSON output.
	Assertions [][3]any
	// Error lists the words of the expected error. OrError lists those of an acceptable one.
	Error   []string
	OrError []string `json:"or_error"`
}

func TestReferenceCases(t *testing.T) {
	for _, directory := range []string{"faults", "conformance", "wild"} {
		t.Run(directory, func(t *testing.T) {
			t.Chdir(reference.DataPath(t, directory))
			var cases []commandCase
			if err := json.Unmarshal(must(os.ReadFile("cases.json")), &cases); err != nil || len(cases) == 0 {
				t.Fatalf("read %d cases: %v", len(cases), err)
			}
			for _, test := range cases {
				t.Run(strings.Join(test.Args, " "), test.run)
			}
		})
	}
}

func (c commandCase) run(t *testing.T) {
	t.Log(c.Reason)
	status, stdout, stderr := runCommand(t, "", append(c.Args, "--json")...)
	if status != 0 {
		c.assertError(t, stderr)
		return
	}
	if c.Error != nil {
		t.Fatalf("status 0, expected an error with %q", c.Error)
	}
	d := decodeDocument(t, stdout)
	for _, assertion := range c.Assertions {
		path, operator, expected := assertion[0].(string), assertion[1].(string), assertion[2]
		if actual := d.get(path); !evaluateOperator(operator, actual, expected) {
			t.Errorf("%s = %v, expected %s %v", path, actual, operator, expected)
		}
	}
}

func (c commandCase) assertError(t *testing.T, stderr string) {
	t.Helper()
	if c.Error == nil && c.OrError == nil {
		t.Fatalf("unexpected error: %s", stderr)
	}
	message := strings.ToLower(strings.ReplaceAll(stderr, c.Args[1], ""))
	for _, word := range slices.Concat(c.Error, c.OrError) {
		if !strings.Contains(message, strings.ToLower(word)) {
			t.Errorf("error %q does not contain %q", stderr, word)
		}
	}
}

func evaluateOperator(operator string, actual, expected any) bool {
	switch operator {
	case "equals":
		return reflect.DeepEqual(actual, expected)
	case "in":
		return slices.ContainsFunc(expected.([]any), func(item any) bool { return reflect.DeepEqual(actual, item) })
	case "between":
		number, isNumber := actual.(float64)
		bounds := expected.([]any)
		return isNumber && bounds[0].(float64) <= number && number <= bounds[1].(float64)
	case "contains":
		return strings.Contains(string(must(json.Marshal(actual))), expected.(string))
	}
	return false
}
