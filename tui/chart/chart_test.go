package chart

import (
	"image"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"elbow/analysis/reference"
	"elbow/tui/theme"
)

func renderLines(widget Widget, width, height int) []string {
	c := NewCanvas(theme.New(theme.Terminal{Profile: colorprofile.NoTTY}), width, height)
	widget.Draw(c)
	return strings.Split(c.String(), "\n")
}

// findGlyph returns the position of the first occurrence of glyph in lines.
func findGlyph(t *testing.T, lines []string, glyph rune) image.Point {
	t.Helper()
	for y, line := range lines {
		if x := slices.Index([]rune(line), glyph); x >= 0 {
			return image.Pt(x, y)
		}
	}
	t.Fatalf("no %c in\n%s", glyph, strings.Join(lines, "\n"))
	return image.Point{}
}

func TestMarkerLabelsNeverTouch(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		plot := Plot{Curves: []Curve{{X: []float64{0, 100}, Y: []float64{10, 0}}}}
		for range 6 {
			x, y := rapid.Float64Range(0, 10).Draw(t, "x"), rapid.Float64Range(0, 10).Draw(t, "y")
			plot.Markers = append(plot.Markers, Marker{X: x, Y: y, Label: "abc", IsHollow: rapid.Bool().Draw(t, "isHollow")})
		}
		screen := strings.Join(renderLines(plot, 40, 8), "\n")
		labels := strings.FieldsFunc(screen, func(r rune) bool { return !strings.ContainsRune("abc", r) })
		if len(labels) == 0 || slices.ContainsFunc(labels, func(label string) bool { return label != "abc" }) {
			t.Fatalf("labels = %q in\n%s", labels, screen)
		}
	})
}

func TestMarkerAlignsWithTicks(t *testing.T) {
	values := make([]float64, 784)
	for i := range values {
		values[i] = 100 * math.Exp(-float64(i)/400)
	}
	values[199] = 60
	lines := renderLines(Plot{X: Axis{IntegerTicks: true}, Y: Axis{IncludeZero: true}, Curves: []Curve{{Y: values}}, Markers: []Marker{{X: 200, Y: 60}}}, 80, 20)
	marker := findGlyph(t, lines, '◆')
	isOnYTick := strings.HasPrefix(strings.TrimSpace(lines[marker.Y]), "60 ┤")
	isOnXTick := []rune(lines[18])[marker.X] == '┬' && lines[19][marker.X-1:marker.X+2] == "200"
	if !isOnYTick || !isOnXTick {
		t.Errorf("marker at %v, expected on the ticks x = 200 and y = 60 in\n%s", marker, strings.Join(lines, "\n"))
	}
}

func TestResamplingPreservesSpike(t *testing.T) {
	for _, spikeIndex := range []int{0, 1, 4321, 9999} {
		values := make([]float64, 10000)
		values[spikeIndex] = 10
		lines := renderLines(Plot{Curves: []Curve{{Y: values}}}, 40, 13)
		if top := lines[0]; !strings.HasPrefix(top, "10 ┤") || !strings.ContainsAny(top, "╭╮") {
			t.Errorf("spike at index %d is missing from\n%s", spikeIndex, strings.Join(lines, "\n"))
		}
	}
}

func TestWideCharactersAlign(t *testing.T) {
	names := []string{"数据", "e\u0301te\u0301", "a\tb"}
	lines := renderLines(Table{Columns: []Column{{AlignLeft: true}, {Title: "n"}}, RowCount: 3, Row: func(i int) []Span { return []Span{Plain(names[i]), Plain("7")} }}, 20, 4)
	for _, line := range lines {
		if ansi.StringWidth(line) != len(`a\tb  7`) {
			t.Errorf("line %q is misaligned", line)
		}
	}
}

func TestSelectedColumnScrollsIntoView(t *testing.T) {
	for selected := 1; selected < 30; selected++ {
		table := Table{FrozenColumns: 1, Columns: []Column{{Title: "name"}}}
		for j := 1; j < 30; j++ {
			table.Columns = append(table.Columns, Column{Title: "c" + strconv.Itoa(j) + ".", Selected: j == selected})
		}
		if header := renderLines(table, 30, 1)[0]; !strings.HasPrefix(header, "name") || !strings.Contains(header, table.Columns[selected].Title) {
			t.Errorf("column %d: %q", selected, header)
		}
	}
}

func TestRowClickMovesCursor(t *testing.T) {
	cursor := 12
	c := NewCanvas(theme.New(theme.Terminal{}), 20, 7)
	Table{Columns: []Column{{}}, RowCount: 50, Cursor: &cursor, Row: func(int) []Span { return []Span{{}} }}.Draw(c)
	c.Click(9, 1)
	if cursor != 10 {
		t.Errorf("cursor = %d, expected 10, the first row of page 3 with 5 rows per page", cursor)
	}
}

func TestWidgetsStayWithinCanvas(t *testing.T) {
	numberGenerator := rapid.OneOf(rapid.Float64(), rapid.Float64Range(0, 1), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1), math.Inf(-1)}))
	axisGenerator := rapid.Custom(func(t *rapid.T) Axis {
		return Axis{Log: rapid.Bool().Draw(t, "log"), Percent: rapid.Bool().Draw(t, "percent"), IntegerTicks: rapid.Bool().Draw(t, "integerTicks"), IncludeZero: rapid.Bool().Draw(t, "zero")}
	})
	reference.CheckProperty(t, func(t *rapid.T) {
		values, text := rapid.SliceOf(numberGenerator).Draw(t, "values"), rapid.String().Draw(t, "text")
		x, y := axisGenerator.Draw(t, "x"), axisGenerator.Draw(t, "y")
		terminal := theme.Terminal{Profile: rapid.SampledFrom([]colorprofile.Profile{colorprofile.ASCII, colorprofile.TrueColor}).Draw(t, "profile"), ASCII: rapid.Bool().Draw(t, "ascii")}
		width, height := rapid.IntRange(1, 90).Draw(t, "width"), rapid.IntRange(1, 30).Draw(t, "height")
		for _, widget := range []Widget{
			Plot{X: x, Y: y, Curves: []Curve{{Name: text, Y: values, Low: values, High: values}, {Y: values, IsMuted: true}}, Markers: []Marker{{X: 1, Y: numberGenerator.Draw(t, "markerY"), Label: text}}, Cursor: &Marker{X: 2}},
			Plot{X: x, Y: y, Scatter: &Scatter{X: values, Y: values}},
			VStack{Text{Plain(text)}, Heading(text), TruncatedText{Plain(text)}, KeyValueList{{text, Text{Plain(text)}}}},
			HeatMap{Rows: []string{text}, Columns: []string{text, text}, Cursor: &image.Point{}, Cell: func(int, int) (string, float64) { return text, numberGenerator.Draw(t, "heat") }},
			Gallery{{Width: 3, Height: 1, Pixels: []float32{0, 0.5, 1}, Caption: Text{Plain(text)}}},
		} {
			c := NewCanvas(theme.New(terminal), width, height)
			widget.Draw(c)
			lines := strings.Split(ansi.Strip(c.String()), "\n")
			for _, line := range lines {
				hasNonASCII := strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' })
				if len(lines) != height || TextWidth(line) > width || terminal.ASCII && hasNonASCII {
					t.Fatalf("%T drew %d lines including %q on a %d × %d canvas", widget, len(lines), line, width, height)
				}
			}
		}
	})
}
