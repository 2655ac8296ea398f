package theme

import (
	"image/color"
	"sync"

	"charm.land/lipgloss/v2"
)

// palette holds the color-blind-safe hues of Okabe and Ito, with their lightness adjusted to the
// background, further hues for many classes, and gradients that vary in both lightness and hue. The
// heat colors are in the xterm 256-color palette, so conversion to that palette preserves their order.
type palette struct {
	muted      color.Color
	series     []color.Color
	heat, gray []color.Color // from low to high
}

func selectPalette(background Background) palette {
	darkHeat := parseColors("#303030", "#005f87", "#0087af", "#00afd7", "#5fd7ff", "#d7ffff")
	switch background {
	case Dark:
		return palette{
			muted:  lipgloss.Color("#8a8a8a"),
			series: extendSeries(parseColors("#56b4e9", "#e69f00", "#1fbf8f", "#cc79a7", "#f2711c", "#8c9eff", "#f0e442"), 0.48, 0.92),
			heat:   darkHeat,
			gray:   parseColors("#3a3a3a", "#ffffff"),
		}
	case Light:
		return palette{
			muted:  lipgloss.Color("#6c6c6c"),
			series: extendSeries(parseColors("#0072b2", "#a86a00", "#007a5a", "#a64d82", "#cc2900", "#4b3fc4", "#6b6400"), 0.2, 0.66),
			heat:   parseColors("#eeeeee", "#afd7ff", "#87afd7", "#5f87af", "#005f87", "#00005f"),
			gray:   parseColors("#c8c8c8", "#000000"),
		}
	default:
		return palette{
			muted:  lipgloss.Color("#808080"),
			series: extendSeries(parseColors("#2b93d1", "#c98600", "#009e73", "#c0679a", "#d55e00", "#7b7be8", "#948c1e"), 0.38, 0.74),
			heat:   darkHeat,
			gray:   parseColors("#444444", "#c6c6c6"),
		}
	}
}

// getFigurePalette computes the palette of exported figures once.
var getFigurePalette = sync.OnceValue(func() palette { return selectPalette(Light) })

// FigureColor returns the color of curve or class i in an exported figure, which has a white background.
func FigureColor(i int) color.Color { return getFigurePalette().series[i%SeriesColors] }

// FigureGradient returns a gradient of n colors, from low to high, for an exported heat map.
func FigureGradient(n int) []color.Color { return lipgloss.Blend1D(n, getFigurePalette().heat...) }

func parseColors(hexCodes ...string) []color.Color {
	colors := make([]color.Color, len(hexCodes))
	for i, code := range hexCodes {
		colors[i] = lipgloss.Color(code)
	}
	return colors
}
