package theme

import (
	"image/color"
	"sync"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/lucasb-eyer/go-colorful"
)

// RampLevels is the number of colors of a numeric scale.
const RampLevels = 16

// Hue is the color of a class, or of a level of the numeric scale, on a map.
type Hue int

const hueCount = SeriesColors + RampLevels

// SeriesHue returns the hue of class i, which is the color of Series(i).
func SeriesHue(i int) Hue { return Hue(i % SeriesColors) }

// RampHue returns the hue of a level from 0, the lowest, to RampLevels-1.
func RampHue(level int) Hue { return Hue(SeriesColors + level) }

// Shade is a variant of a Hue.
type Shade int

// The shades. Those for densities differ only in true color, on a known background.
const (
	Sparse Shade = iota
	Normal
	Dense
	Densest
	// Inverse has the hue as its background, for a label.
	Inverse
	shadeCount = iota
)

// Style returns the style of h in shade.
func (h Hue) Style(shade Shade) Style { return firstHue + Style(int(h)*shadeCount+int(shade)) }

// FigureColor returns the color of h in an exported figure, which has a white background.
func (h Hue) FigureColor() color.Color {
	if h < SeriesColors {
		return FigureColor(int(h))
	}
	return getFigureRamp()[h-SeriesColors]
}

// getFigureRamp computes the numeric scale of exported figures once.
var getFigureRamp = sync.OnceValue(func() []color.Color { return buildRamp(Light) })

// buildRamp returns a scale like matplotlib's viridis or plasma. All of it contrasts with
// background, and high values contrast most.
func buildRamp(background Background) []color.Color {
	stops := parseColors("#5a4fcf", "#3b74b8", "#2396a0", "#2fb47c", "#86c232", "#c9b400")
	switch background {
	case Dark:
		stops = parseColors("#5b4bc4", "#3b74b8", "#21a0a0", "#35c779", "#a5db36", "#fdf16b")
	case Light:
		stops = parseColors("#e8b021", "#ed7953", "#cc4778", "#9c179e", "#5302a3", "#0d0887")
	}
	return lipgloss.Blend1D(RampLevels, stops...)
}

func (t *Theme) defineHues(colors palette) {
	ansiRamp := []color.Color{lipgloss.Blue, lipgloss.Cyan, lipgloss.Green, lipgloss.Yellow}
	for i, rgb := range colors.series {
		t.defineHue(SeriesHue(i), rgb, getANSISeriesColor(i))
	}
	for level, rgb := range buildRamp(t.Background) {
		t.defineHue(RampHue(level), rgb, ansiRamp[level*len(ansiRamp)/RampLevels])
	}
}

func (t *Theme) defineHue(hue Hue, rgb, ansiColor color.Color) {
	normal := lipgloss.NewStyle().Foreground(t.convertColor(rgb, ansiColor))
	t.defineStyle(hue.Style(Inverse), normal.Reverse(true).Bold(true))
	t.defineStyle(hue.Style(Normal), normal)
	if t.Profile != colorprofile.TrueColor || t.Background == Auto {
		for _, shade := range []Shade{Sparse, Dense, Densest} {
			t.sequences[hue.Style(shade)] = t.sequences[hue.Style(Normal)]
		}
		return
	}
	const sparseOpacity, denseOpacity, densestOpacity = 0.75, 0.2, 0.36
	// A typical dark background is not black, and a tint must not be darker than it.
	background := colorful.Color{R: 0.08, G: 0.08, B: 0.09}
	if t.Background == Light {
		background = colorful.Color{R: 1, G: 1, B: 1}
	}
	foreground, _ := colorful.MakeColor(rgb) // every color is opaque
	t.defineStyle(hue.Style(Sparse), normal.Foreground(background.BlendRgb(foreground, sparseOpacity)))
	t.defineStyle(hue.Style(Dense), normal.Background(background.BlendRgb(foreground, denseOpacity)))
	t.defineStyle(hue.Style(Densest), normal.Background(background.BlendRgb(foreground, densestOpacity)))
}

// HasColors reports whether the terminal shows any color.
func (t *Theme) HasColors() bool { return t.Profile >= colorprofile.ANSI }
