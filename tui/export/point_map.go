package export

import (
	"fmt"
	"html"
	"image/color"
	"math"
	"slices"
	"strings"

	"elbow/tui/chart"
	"elbow/tui/colorscale"
	"elbow/tui/format"
	"elbow/tui/theme"
)

// The geometry of a map in an SVG: a grid of cells, each in pixels.
const (
	mapColumns, mapRows         = 110, 38
	mapCellWidth, mapCellHeight = 8, 16
	mapWidth, mapHeight         = mapColumns * mapCellWidth, mapRows * mapCellHeight
	mapMargin, mapTitleHeight   = 28, 40
	missingColor                = "#bbbbbb"
)

// mapFigure writes a chart.PointMap as SVG. It does not use gonum/plot, whose element for each point
// takes twenty times the bytes of a path segment.
type mapFigure struct {
	strings.Builder
	source chart.PointMap
	raster *chart.Raster
}

// renderMapSVG returns the svg element of source.
func renderMapSVG(source chart.PointMap, title string) string {
	f := &mapFigure{source: source, raster: source.Rasterize(mapColumns, mapRows)}
	f.writeAxisNames()
	f.writePoints()
	for _, label := range f.raster.ListLabels(nil) {
		x, y := (label.Area.Min.X+label.Area.Max.X)*mapCellWidth/2, label.Area.Max.Y*mapCellHeight-3
		f.writeText(x, y, label.Text, `text-anchor="middle" font-size="15" font-weight="bold" stroke="#fff" stroke-width="4" stroke-linejoin="round" paint-order="stroke"`)
	}
	bottom := f.writeLegend(mapHeight + mapMargin + mapCellHeight)
	f.writeText(0, -mapCellHeight, title, `font-size="15"`)
	width, height := mapWidth+2*mapMargin, mapTitleHeight+bottom+mapCellHeight
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="#fff"/>
<g transform="translate(%d %d)" fill="#222">
<rect width="%d" height="%d" rx="6" fill="none" stroke="#ddd"/>
%s</g>
</svg>
`, width, height, mapMargin, mapTitleHeight, mapWidth, mapHeight, f.String())
}

// MapTile is a shaded rectangle behind the points of a map. Intensity is from 0 to 1.
type MapTile struct {
	Min, Max  chart.Point
	Hue       theme.Hue
	Intensity float64
}

// RenderInlineMap returns source over tiles as an svg element without text, for an HTML page. source must have a Coloring.
func RenderInlineMap(source chart.PointMap, tiles []MapTile) string {
	const minOpacity, opacityRange = 0.12, 0.45
	// The corners extend the visible range. They are in no class, so they are not drawn.
	source.Points = slices.Clone(source.Points)
	for _, tile := range tiles {
		source.Points = append(source.Points, tile.Min, tile.Max)
	}
	f := &mapFigure{source: source, raster: source.Rasterize(mapColumns, mapRows)}
	for _, tile := range tiles {
		left, bottom := f.raster.Locate(tile.Min)
		right, top := f.raster.Locate(tile.Max)
		fmt.Fprintf(&f.Builder, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"3\" stroke=\"#fff\" fill=\"%s\" fill-opacity=\"%.2f\"/>\n",
			left*mapCellWidth, top*mapCellHeight, (right-left)*mapCellWidth, (bottom-top)*mapCellHeight,
			formatColor(tile.Hue.FigureColor()), minOpacity+opacityRange*tile.Intensity)
	}
	f.writePoints()
	return fmt.Sprintf("<svg viewBox=\"0 0 %d %d\">\n%s</svg>", mapWidth, mapHeight, f.String())
}

func (f *mapFigure) writeText(x, y int, text, attributes string) {
	escaped := html.EscapeString(strings.ToValidUTF8(format.EscapeControls(text), "?"))
	fmt.Fprintf(&f.Builder, "<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, y, attributes, escaped)
}

func (f *mapFigure) writeAxisNames() {
	if names := f.source.AxisNames; names != [2]string{} {
		f.writeText(mapWidth/2, mapHeight+mapCellHeight+2, names[0], `text-anchor="middle"`)
		f.writeText(-mapHeight/2, -mapCellWidth, names[1], `text-anchor="middle" transform="rotate(-90)"`)
	}
}

func formatColor(c color.Color) string {
	rgb := color.RGBAModel.Convert(c).(color.RGBA)
	return fmt.Sprintf("#%02x%02x%02x", rgb.R, rgb.G, rgb.B)
}

// listGroups returns the point indices of each color.
func (f *mapFigure) listGroups() (colors []string, members [][]int32) {
	coloring := f.source.Coloring
	if coloring == nil {
		members = make([][]int32, theme.RampLevels)
		for i, point := range f.source.Points {
			if f.raster.Contains(f.raster.Locate(point)) {
				level := f.raster.GetDensityHue(point) - theme.RampHue(0)
				members[level] = append(members[level], int32(i))
			}
		}
		coloring = &colorscale.Scale{Members: members}
	}
	colors, members = []string{missingColor}, append([][]int32{coloring.Missing}, coloring.Members...)
	for group := range coloring.Members {
		isMuted := f.source.FocusedClass != nil && *f.source.FocusedClass != group
		colors = append(colors, format.SelectText(isMuted, missingColor, formatColor(coloring.GetHue(group).FigureColor())))
	}
	return colors, members
}

// writePoints draws each point as a path segment of length 0 with round caps. The colors alternate
// in translucent layers, so that none hides the others, and dense regions are darker.
func (f *mapFigure) writePoints() {
	const layerCount, minDiameter, maxDiameter, totalArea = 6, 1.6, 7, 90_000
	diameter := max(minDiameter, min(math.Sqrt(totalArea/float64(len(f.source.Points)))*f.source.Window.GetScale(), maxDiameter))
	fmt.Fprintf(&f.Builder, "<g fill=\"none\" stroke-linecap=\"round\" stroke-opacity=\"0.7\" stroke-width=\"%.1f\">\n", diameter)
	colors, members := f.listGroups()
	var segments []byte
	for layer := range layerCount {
		for group, indices := range members {
			segments = segments[:0]
			for i := layer; i < len(indices); i += layerCount {
				if x, y := f.raster.Locate(f.source.Points[indices[i]]); f.raster.Contains(x, y) {
					segments = fmt.Appendf(segments, "M%.1f %.1fh0", x*mapCellWidth, y*mapCellHeight)
				}
			}
			if len(segments) > 0 {
				fmt.Fprintf(&f.Builder, "<path stroke=\"%s\" d=\"%s\"/>\n", colors[group], segments)
			}
		}
	}
	f.WriteString("</g>\n")
}

// writeLegend writes the legend from the baseline y, and returns its last baseline.
func (f *mapFigure) writeLegend(y int) int {
	const maxClasses, maxNameWidth, swatchSize, lineHeight = 100, 32, 12, 20
	coloring := f.source.Coloring
	if coloring == nil {
		coloring = colorscale.DescribeDensity()
	}
	x := 0
	writeEntry := func(text string) {
		f.writeText(x, y, text, "")
		x += (chart.TextWidth(text) + 1) * mapCellWidth
	}
	writeSwatch := func(fill string) {
		fmt.Fprintf(&f.Builder, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%[3]d\" fill=\"%s\"/>\n", x, y-swatchSize+1, swatchSize, fill)
		x += swatchSize
	}
	writeClass := func(name, fill string) {
		name = chart.TruncateMiddle(name, maxNameWidth)
		if x+(chart.TextWidth(name)+2)*mapCellWidth > mapWidth {
			x, y = 0, y+lineHeight
		}
		writeSwatch(fill)
		x += mapCellWidth / 2
		writeEntry(name)
	}
	writeEntry(chart.TruncateMiddle(coloring.Name, maxNameWidth) + ":")
	if coloring.IsRamp() {
		writeEntry(coloring.LowLabel)
		for level := range theme.RampLevels {
			writeSwatch(formatColor(theme.RampHue(level).FigureColor()))
		}
		x += mapCellWidth
		writeEntry(coloring.HighLabel)
	}
	for class, name := range coloring.Classes {
		if len(coloring.Classes) <= maxClasses && len(coloring.Members[class]) > 0 {
			writeClass(name, formatColor(coloring.GetHue(class).FigureColor()))
		}
	}
	if len(coloring.Missing) > 0 {
		writeClass("missing", missingColor)
	}
	return y
}
