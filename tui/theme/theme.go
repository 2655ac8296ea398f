// Package theme maps the semantic styles that views use to the colors and glyphs that the
// terminal supports.
package theme

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
)

// Style is the semantic role of a cell. A view never conveys information by Style alone: it also
// uses text or a glyph.
type Style uint16

// The named styles. Series, Heat and Pixels return the indexed styles.
const (
	Plain Style = iota
	Muted
	Strong
	Accent
	Success
	Warn
	Error
	Selected
	// Highlight marks the selected Heat cell, where Selected would have too little contrast.
	Highlight
	firstSeries
	firstHeat  = firstSeries + SeriesColors
	firstPixel = firstHeat + HeatLevels
	firstHue   = firstPixel + GrayLevels*GrayLevels
	styleCount = firstHue + hueCount*shadeCount
)

// The number of values of each indexed style.
const (
	SeriesColors = 100
	HeatLevels   = 7
	GrayLevels   = 6
)

// Series returns the style of curve or class i.
func Series(i int) Style { return firstSeries + Style(i%SeriesColors) }

// Heat returns the style of a heat map cell at level. Level 0 has no background color.
func Heat(level int) Style { return firstHeat + Style(level) }

// Pixels returns the style with the gray levels foreground and background. Level 0 is the
// terminal's background color.
func Pixels(foreground, background int) Style {
	return firstPixel + Style(foreground*GrayLevels+background)
}

// Background is the brightness of the terminal's background color.
type Background string

// The backgrounds. Auto uses colors that are legible on both, until the terminal reports its color.
const (
	Auto  Background = "auto"
	Dark  Background = "dark"
	Light Background = "light"
)

// Terminal describes the capabilities of a terminal.
type Terminal struct {
	Profile    colorprofile.Profile
	Background Background
	ASCII      bool
}

// Theme holds the escape sequence of every Style for one terminal.
type Theme struct {
	Terminal
	sequences [styleCount]string
}

// New builds the theme for terminal.
func New(terminal Terminal) *Theme {
	t := &Theme{Terminal: terminal}
	if t.Profile <= colorprofile.NoTTY {
		return t
	}
	colors := selectPalette(t.Background)
	withForeground := func(rgb color.Color, ansiColor color.Color) lipgloss.Style {
		return lipgloss.NewStyle().Foreground(t.convertColor(rgb, ansiColor))
	}
	t.defineStyle(Muted, withForeground(colors.muted, lipgloss.BrightBlack))
	t.defineStyle(Strong, lipgloss.NewStyle().Bold(true))
	t.defineStyle(Accent, withForeground(colors.series[0], lipgloss.Cyan).Bold(true))
	t.defineStyle(Success, withForeground(colors.series[2], lipgloss.Green))
	t.defineStyle(Warn, withForeground(colors.series[1], lipgloss.Yellow))
	t.defineStyle(Error, withForeground(colors.series[4], lipgloss.Red).Bold(true))
	t.defineStyle(Selected, withForeground(colors.series[0], lipgloss.Cyan).Reverse(true))
	t.defineStyle(Highlight, withForeground(colors.series[1], lipgloss.Yellow).Reverse(true).Bold(true))
	for i, rgb := range colors.series {
		t.defineStyle(Series(i), withForeground(rgb, getANSISeriesColor(i)))
	}
	t.defineHues(colors)
	if t.Has256Colors() {
		t.defineShades(colors)
	}
	return t
}

// getANSISeriesColor returns the color of curve or class i on a 16-color terminal.
func getANSISeriesColor(i int) color.Color {
	ansiColors := []color.Color{
		lipgloss.Cyan, lipgloss.Yellow, lipgloss.Green, lipgloss.Magenta, lipgloss.Red, lipgloss.Blue, lipgloss.NoColor{},
		lipgloss.BrightMagenta, lipgloss.BrightGreen, lipgloss.BrightBlue, lipgloss.BrightRed, lipgloss.BrightCyan, lipgloss.BrightYellow,
	}
	return ansiColors[i%len(ansiColors)]
}

// Has256Colors reports whether the terminal has enough colors for Heat and Pixels. If not, views use glyphs.
func (t *Theme) Has256Colors() bool { return t.Profile >= colorprofile.ANSI256 }

// Sequence returns the escape sequence that enables style, or "" for plain text.
func (t *Theme) Sequence(style Style) string { return t.sequences[style] }

func (t *Theme) defineShades(colors palette) {
	for level, background := range colors.heat {
		textColor := lipgloss.Color("#000000")
		if isDark(background) {
			textColor = lipgloss.Color("#ffffff")
		}
		t.defineStyle(Heat(level+1), lipgloss.NewStyle().Foreground(t.Profile.Convert(textColor)).Background(t.Profile.Convert(background)))
	}
	grays := []color.Color{lipgloss.NoColor{}}
	for _, gray := range lipgloss.Blend1D(GrayLevels-1, colors.gray...) {
		grays = append(grays, t.Profile.Convert(gray))
	}
	for foreground := 1; foreground < GrayLevels; foreground++ {
		for background := range GrayLevels {
			t.defineStyle(Pixels(foreground, background), lipgloss.NewStyle().Foreground(grays[foreground]).Background(grays[background]))
		}
	}
}

// isDark reports whether the approximate luma of c, 0.2 R + 0.7 G + 0.1 B, is below one half.
func isDark(c color.Color) bool {
	const halfIntensity = 0x8000
	r, g, b, _ := c.RGBA()
	return 2*r+7*g+b < 10*halfIntensity
}

// convertColor returns rgb in the terminal's color profile, or ansiColor on a 16-color terminal.
func (t *Theme) convertColor(rgb, ansiColor color.Color) color.Color {
	return lipgloss.Complete(t.Profile)(ansiColor, colorprofile.ANSI256.Convert(rgb), rgb)
}

// defineStyle caches the escape sequence of style for role, because rendering it for each span
// of a frame is too slow.
func (t *Theme) defineStyle(role Style, style lipgloss.Style) {
	t.sequences[role], _, _ = strings.Cut(style.Render("x"), "x")
}
