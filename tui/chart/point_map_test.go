package chart

import (
	"fmt"
	"image"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/reference"
	"elbow/tui/colorscale"
	"elbow/tui/theme"
)

// generateTwoSquares returns a dense square of class "left" and a sparser one of class "right".
func generateTwoSquares() PointMap {
	var points []Point
	var classes []int32
	for class, sideCount := range []int{300, 100} {
		for i := range sideCount * sideCount {
			points = append(points, Point{float64(2*class) + float64(i%sideCount)/float64(sideCount), float64(i/sideCount) / float64(sideCount)})
			classes = append(classes, int32(class))
		}
	}
	return PointMap{Points: points, Coloring: colorscale.NewClasses("side", []string{"left", "right"}, classes)}
}

func drawPointMap(terminal theme.Terminal, pointMap PointMap) Canvas {
	canvas := NewCanvas(theme.New(terminal), 62, 14)
	pointMap.Draw(canvas)
	return canvas
}

func TestPointMapShowsDensityAt100000Points(t *testing.T) {
	for _, c := range []struct {
		name          string
		isASCII       bool
		dense, sparse string
	}{{"braille", false, "⣿", ""}, {"ascii", true, "#", ":"}} {
		t.Run(c.name, func(t *testing.T) {
			row := []rune(strings.Split(drawPointMap(theme.Terminal{ASCII: c.isASCII}, generateTwoSquares()).String(), "\n")[3])
			left, right := string(row[5:18]), string(row[44:57])
			if !strings.Contains(left, c.dense) || strings.Contains(right, c.dense) || !strings.Contains(right, c.sparse) {
				t.Errorf("the dense square is %q, and the sparse one %q", left, right)
			}
		})
	}
}

func TestPointMapNamesClassesOnTheirClusters(t *testing.T) {
	labels := generateTwoSquares().Rasterize(60, 12).ListLabels(nil)
	squares := map[string]image.Rectangle{"left": image.Rect(3, 3, 19, 9), "right": image.Rect(41, 3, 57, 9)}
	if len(labels) != len(squares) {
		t.Fatalf("labels %v, expected two", labels)
	}
	for _, label := range labels {
		if !label.Area.In(squares[label.Text]) {
			t.Errorf("label %s is at %v, outside %v", label.Text, label.Area, squares[label.Text])
		}
	}
}

func TestPointMapClickSelectsTheNearestPoint(t *testing.T) {
	actual := NoPoint
	canvas := drawPointMap(theme.Terminal{}, PointMap{Points: []Point{{0, 0}, {4, 0}, {0, 2}, {4, 2}}, OnSelect: func(index int) { actual = index }})
	for expected, cell := range []image.Point{{2, 12}, {59, 12}, {2, 1}, {59, 1}} {
		if canvas.Click(cell.X, cell.Y); actual != expected {
			t.Errorf("a click at %v selected point %d, expected %d", cell, actual, expected)
		}
	}
}

func TestCursorStaysVisibleAndMovesInItsDirection(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		generatePoint := rapid.Custom(func(t *rapid.T) Point {
			return Point{float64(rapid.IntRange(-50, 50).Draw(t, "x")), float64(rapid.IntRange(-3, 3).Draw(t, "y"))}
		})
		points := rapid.SliceOfN(generatePoint, 1, 30).Draw(t, "points")
		direction := rapid.SampledFrom([]Point{{-1, 0}, {1, 0}, {0, 1}, {0, -1}}).Draw(t, "direction")
		window := Window{}.Zoom(rapid.IntRange(0, maxZoomLevel).Draw(t, "zoom"), points, 0)
		next := window.FindNextPoint(points, 0, direction)
		if progress := (points[next][0]-points[0][0])*direction[0] + (points[next][1]-points[0][1])*direction[1]; next != 0 && progress <= 0 {
			t.Fatalf("the cursor moved from %v to %v", points[0], points[next])
		}
		screen := drawPointMap(theme.Terminal{}, PointMap{Points: points, Window: window.Reveal(points, next), Cursor: &next}).String()
		if !strings.Contains(screen, CursorGlyph) {
			t.Fatalf("the cursor is not visible:\n%s", screen)
		}
	})
}

func TestRampLegendIgnoresOutliers(t *testing.T) {
	values := make([]float64, 102)
	for i := range values {
		values[i] = float64(i)
	}
	values[100], values[101] = 1e9, math.NaN()
	scale := colorscale.NewRamp("dose", values, func(value float64) string { return fmt.Sprint(value) })
	actual := Print(theme.New(theme.Terminal{}), MapLegend{Coloring: scale}, 80)
	if expected := "dose  2 or less 0011233455667889 98 or more  ● missing\n"; actual != expected {
		t.Errorf("legend %q, expected %q", actual, expected)
	}
}
