package export

import (
	"encoding/xml"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"elbow/tui/chart"
)

func newSpecialCharacterTable() Table {
	return NewTable([]string{"@name", "value"}, [][]any{{"=1+1", -0.5}, {"-1", math.NaN()}, {"a|<b>", 7}})
}

func TestWriteEscapesText(t *testing.T) {
	for _, test := range []struct {
		format   Format
		expected string
	}{
		{CSV, "'@name,value\n'=1+1,-0.5\n-1,\na|<b>,7\n"},
		{Markdown, "### t\n\n| @name | value |\n| --- | --- |\n| =1+1 | -0.5 |\n| -1 |  |\n| a\\|\\<b\\> | 7 |\n"},
		{JSON, `{"format":1,"columns":["@name","value"],"rows":[["=1+1",-0.5],["-1",null],["a|<b>",7]]}` + "\n"},
	} {
		t.Run(string(test.format), func(t *testing.T) {
			var actual strings.Builder
			err := Content{Title: "t", Table: newSpecialCharacterTable}.Write(&actual, test.format)
			if err != nil || actual.String() != test.expected {
				t.Errorf("actual %q with error %v, expected %q", actual.String(), err, test.expected)
			}
		})
	}
}

func TestSVGIsWellFormed(t *testing.T) {
	const text = "<a>&\x1b"
	logAxis := chart.Axis{Log: true}
	for name, figure := range map[string]chart.Widget{
		"table": nil,
		"zero and NaN on a log axis": chart.Plot{
			Y: logAxis, Curves: []chart.Curve{{Name: text, Y: []float64{3, 1, 0, math.NaN()}}}, Markers: []chart.Marker{{X: 3, Label: text}},
		},
		"no plottable point": chart.Plot{X: logAxis, Y: logAxis, Curves: []chart.Curve{{Y: []float64{0}}}},
		"constant curve":     chart.Plot{Y: logAxis, Curves: []chart.Curve{{Y: []float64{0.5, 0.5}}}},
		"scatter plot":       chart.Plot{Scatter: &chart.Scatter{X: []float64{1, 2}, Y: []float64{1, 1}, Class: []int32{-1, 0}, Names: []string{text}}},
		"heat map":           chart.HeatMap{Rows: []string{text}, Columns: []string{"x"}, Cell: func(int, int) (string, float64) { return "1", 1 }},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			if err := (Content{Title: text, Table: newSpecialCharacterTable, Figure: figure}).Write(&out, SVG); err != nil {
				t.Fatal(err)
			}
			var root struct{ XMLName xml.Name }
			if err := xml.Unmarshal([]byte(out.String()), &root); err != nil || root.XMLName.Local != "svg" {
				t.Errorf("root element %q with error %v, expected svg", root.XMLName.Local, err)
			}
			if strings.Contains(out.String(), "NaN") {
				t.Error("the SVG contains NaN")
			}
		})
	}
}

func TestSaveIsAtomicAndProtectsInputs(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, "out.csv")
	newWriter := func(text string, writeError error) func(io.Writer) error {
		return func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, writeError)
		}
	}
	if err := (File{Path: path}).Save(newWriter("first", nil)); err != nil {
		t.Fatal(err)
	}
	if err := (File{Path: path}).Save(newWriter("second", nil)); !errors.Is(err, ErrExists) {
		t.Errorf("Overwrite = false: error %v, expected ErrExists", err)
	}
	if err := (File{Path: path, Overwrite: true}).Save(newWriter("partial", syscall.ENOSPC)); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("failed write: error %v, expected ENOSPC", err)
	}
	for _, input := range []string{path, directory} {
		if err := (File{Path: path, Overwrite: true, Inputs: []string{input}}).Save(newWriter("input", nil)); err == nil {
			t.Errorf("overwrote the input %s", input)
		}
	}
	text, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(directory); string(text) != "first" || len(entries) != 1 {
		t.Errorf("file content %q and directory entries %v, expected the first content and one entry", text, entries)
	}
}
