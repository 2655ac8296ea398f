package theme

import (
	"image/color"
	"math"
	"slices"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/lucasb-eyer/go-colorful"
)

// The 6 × 6 × 6 color cube of the xterm palette, which every 256-color terminal shows alike.
const (
	firstCubeIndex = 16
	cubeSize       = 216
)

// extendSeries returns base followed by colors of the xterm cube, SeriesColors in all. Each is the
// one whose CIELAB distance to the earlier colors is largest, among those with a lightness from
// minLightness to maxLightness. Grays are excluded, because they mean muted.
func extendSeries(base []color.Color, minLightness, maxLightness float64) []color.Color {
	type candidate struct {
		color    colorful.Color
		lab      [3]float64
		distance float64
	}
	var candidates []candidate
	for i := range cubeSize {
		rgb, _ := colorful.MakeColor(ansi.IndexedColor(firstCubeIndex + i)) // every color is opaque
		lab := convertToLab(rgb)
		isGray := rgb.R == rgb.G && rgb.G == rgb.B
		if !isGray && lab[0] >= minLightness && lab[0] <= maxLightness {
			candidates = append(candidates, candidate{rgb, lab, math.Inf(1)})
		}
	}
	series := slices.Clone(base)
	for i := 0; len(series) < SeriesColors; i++ {
		added := convertToLab(colorprofile.ANSI256.Convert(series[i]))
		farthest := 0
		for j := range candidates {
			lab := candidates[j].lab
			distance := math.Hypot(lab[0]-added[0], math.Hypot(lab[1]-added[1], lab[2]-added[2]))
			candidates[j].distance = min(candidates[j].distance, distance)
			if candidates[j].distance > candidates[farthest].distance {
				farthest = j
			}
		}
		if i == len(series)-1 {
			series = append(series, candidates[farthest].color)
		}
	}
	return series
}

func convertToLab(c color.Color) [3]float64 {
	rgb, _ := colorful.MakeColor(c) // every color is opaque
	lightness, a, b := rgb.Lab()
	return [3]float64{lightness, a, b}
}
