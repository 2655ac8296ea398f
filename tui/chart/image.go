package chart

import (
	"elbow/tui/theme"
)

// Image is a grayscale image, drawn with two vertical pixels per cell and scaled to fit.
type Image struct {
	Caption Text
	// Subtitles are further lines between the caption and the image.
	Subtitles     []Text
	Width, Height int
	// Pixels are from 0 to 1, in row-major order.
	Pixels []float32
}

// upscaleBelowWidth is the width in pixels below which an image is drawn at twice its size if it fits.
const upscaleBelowWidth = 16

// fitWidth returns the width in cells at which the image fits in maxColumns × maxRows.
func (img Image) fitWidth(maxColumns, maxRows int) int {
	width := min(maxColumns, 2*maxRows*img.Width/img.Height)
	switch {
	case img.Width < upscaleBelowWidth && width >= 2*img.Width:
		return 2 * img.Width
	case width >= img.Width:
		return img.Width
	}
	return max(width, 1)
}

// countRows returns the height in cells of the image when it is width cells wide.
func (img Image) countRows(width int) int { return max(1, (width*img.Height/img.Width+1)/2) }

// Extent implements Widget.
func (img Image) Extent(width int) Extent {
	const unlimitedRows = 1 << 16
	return Extent{MinHeight: 3, PreferredHeight: img.countRows(img.fitWidth(width, unlimitedRows)) + 1 + len(img.Subtitles)}
}

// Draw implements Widget.
func (img Image) Draw(c Canvas) {
	c.Write(0, 0, img.Caption)
	for i, subtitle := range img.Subtitles {
		TruncatedText(subtitle).Draw(c.Row(1 + i))
	}
	c = c.Sub(0, len(img.Subtitles), c.Width(), c.Height())
	columns := img.fitWidth(c.Width(), c.Height()-1)
	pixelRows := max(1, columns*img.Height/img.Width)
	for y := range img.countRows(columns) {
		for x := range columns {
			upper := img.averagePixels(x, 2*y, columns, pixelRows)
			lower := img.averagePixels(x, 2*y+1, columns, pixelRows)
			glyph, style := encodePixelPair(c.theme, upper, lower)
			c.Put(x, y+1, glyph, style)
		}
	}
}

// averagePixels returns the mean of the source pixels that map to pixel (x, y) when the image is
// scaled to columns × pixelRows.
func (img Image) averagePixels(x, y, columns, pixelRows int) float32 {
	if y >= pixelRows {
		return 0
	}
	left, top := x*img.Width/columns, y*img.Height/pixelRows
	right, bottom := max(left+1, (x+1)*img.Width/columns), max(top+1, (y+1)*img.Height/pixelRows)
	var sum float32
	for row := top; row < bottom; row++ {
		for _, v := range img.Pixels[row*img.Width+left : row*img.Width+right] {
			sum += v
		}
	}
	return max(0, min(sum/float32((right-left)*(bottom-top)), 1))
}

// encodePixelPair returns the glyph and the style of a cell that shows the intensities upper and lower.
func encodePixelPair(t *theme.Theme, upper, lower float32) (string, theme.Style) {
	if t.ASCII {
		const ramp = " .:+*#@"
		level := int((upper+lower)/2*float32(len(ramp)-1) + 0.5)
		return ramp[level : level+1], theme.Plain
	}
	quantize := func(intensity float32) int {
		if t.Has256Colors() {
			return int(intensity*(theme.GrayLevels-1) + 0.5)
		}
		return int(intensity + 0.6) // binary, with a threshold of 0.4
	}
	upperLevel, lowerLevel := quantize(upper), quantize(lower)
	switch {
	case upperLevel == 0 && lowerLevel == 0:
		return " ", theme.Plain
	case upperLevel == 0:
		return "▄", theme.Pixels(lowerLevel, 0)
	case upperLevel == lowerLevel && !t.Has256Colors():
		return "█", theme.Plain
	default:
		return "▀", theme.Pixels(upperLevel, lowerLevel)
	}
}

// Gallery arranges images of equal size in a grid, at the largest scale at which all of them fit.
type Gallery []Image

const minGalleryImageWidth = 14

// Extent implements Widget.
func (g Gallery) Extent(width int) Extent {
	if len(g) == 0 {
		return Extent{}
	}
	return Extent{MinHeight: 5, PreferredHeight: g[0].Extent(width).PreferredHeight, Expands: true}
}

// Draw implements Widget.
func (g Gallery) Draw(c Canvas) {
	if len(g) == 0 {
		return
	}
	measureTile := func(imageWidth int) (width, height int) {
		return max(imageWidth, g.measureCaptionWidth()) + SplitGap, g[0].countRows(imageWidth) + 1 + len(g[0].Subtitles)
	}
	imageWidth := g[0].fitWidth(c.Width(), c.Height()-1-len(g[0].Subtitles))
	for ; imageWidth > min(g[0].Width, minGalleryImageWidth); imageWidth-- {
		tileWidth, tileHeight := measureTile(imageWidth)
		if (c.Width()+SplitGap)/tileWidth*(c.Height()/tileHeight) >= len(g) {
			break
		}
	}
	tileWidth, tileHeight := measureTile(imageWidth)
	columnCount := max(1, (c.Width()+SplitGap)/tileWidth)
	rowCount := max(1, c.Height()/tileHeight)
	for i, img := range g[:min(len(g), columnCount*rowCount)] {
		img.Draw(c.Sub(i%columnCount*tileWidth, i/columnCount*tileHeight, tileWidth-SplitGap, tileHeight))
	}
}

func (g Gallery) measureCaptionWidth() int {
	const maxCaptionWidth = 30
	width := 0
	for _, img := range g {
		width = max(width, img.Caption.Width())
		for _, subtitle := range img.Subtitles {
			width = max(width, subtitle.Width())
		}
	}
	return min(width, maxCaptionWidth)
}
