// Package images decodes PNG and JPEG images into one array of samples × height × width × channels.
package images

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"golang.org/x/image/draw"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/source"
)

const (
	// DefaultSize is the height and the width to which images of mixed sizes are resized.
	DefaultSize = 64
	// MaxSize is the largest height and width that can be requested.
	MaxSize = 4096

	rgbChannels, rgbaChannels = 3, 4
)

// Extensions mark the image files of a directory.
var Extensions = []string{".png", ".jpg", ".jpeg"}

// Collection is the images of one data set.
type Collection struct {
	Sources []Source
	// WrapError adds the location of the image with that index to err.
	WrapError func(index int, err error) error
	// Shape is the shape of every decoded image. ToArray sets the fields that are 0.
	Shape dataset.Shape
	// Is8Bit reduces 16-bit images to 8 bits.
	Is8Bit bool
	frame.Log
}

// ToArray reads every header, and returns an array that decodes its rows on demand.
func (c *Collection) ToArray(ctx context.Context) (*array.Array, error) {
	const decodedBytesPerPixel = 16 // a progressive JPEG also holds its coefficients
	headers := make([]header, len(c.Sources))
	err := c.visitImages(ctx, len(headers), func(i int) (index int, err error) {
		headers[i], err = c.Sources[i].readHeader()
		return i, err
	})
	if err != nil {
		return nil, err
	}
	c.selectShape(headers)
	dtype := array.DType{Class: array.Uint, Size: 1}
	if !c.Is8Bit && slices.ContainsFunc(headers, func(h header) bool { return h.is16Bit }) {
		dtype = array.DType{Class: array.Uint, Size: 2, IsBigEndian: true}
	}
	largest := slices.MaxFunc(headers, func(a, b header) int { return cmp.Compare(a.height*a.width, b.height*b.width) })
	workingBytes := decodedBytesPerPixel * largest.height * largest.width * min(len(headers), work.ThreadCount(ctx))
	rowBytes := c.Shape.Height * c.Shape.Width * c.Shape.Channels * dtype.Size
	if err := source.CheckMemory(float64(workingBytes) + float64(rowBytes)*float64(len(headers))); err != nil {
		return nil, fmt.Errorf("%w, or resize the images with --image-size", err)
	}
	shape := []int{len(headers), c.Shape.Height, c.Shape.Width, c.Shape.Channels}
	return array.NewLazy(shape, array.Storage{DType: dtype}, func(ctx context.Context, ranges []array.RowRange, destination []byte) error {
		var indices []int32
		for _, r := range ranges {
			indices = append(indices, dataset.IndexRange(r.Start, r.End)...)
		}
		return c.visitImages(ctx, len(indices), func(i int) (int, error) {
			return int(indices[i]), c.decodeImage(c.Sources[indices[i]], dtype.Size, destination[i*rowBytes:][:rowBytes])
		})
	}), nil
}

// visitImages runs count tasks in parallel. It reports the error of the earliest one, with the
// location of the image whose index that task returns.
func (c *Collection) visitImages(ctx context.Context, count int, visit func(task int) (index int, err error)) error {
	failures := make([]error, count)
	err := work.ParallelForWithProgress(ctx, count, func(_ context.Context, _, task int) error {
		if index, err := visit(task); err != nil {
			failures[task] = c.WrapError(index, err)
		}
		return nil
	})
	return cmp.Or(err, cmp.Or(failures...))
}

// selectShape keeps a size that all images share, and uses three channels if any has color.
func (c *Collection) selectShape(headers []header) {
	if c.Shape.Channels == 0 {
		c.Shape.Channels = 1
		if slices.ContainsFunc(headers, func(h header) bool { return h.isColor }) {
			c.Shape.Channels = rgbChannels
		}
	}
	hasOtherSize := func(h header) bool { return h.height != c.Shape.Height || h.width != c.Shape.Width }
	rule, evidence := "requested-size", "--image-size or the reference sets it"
	if c.Shape.Height == 0 {
		c.Shape.Height, c.Shape.Width = headers[0].height, headers[0].width
		if slices.ContainsFunc(headers, hasOtherSize) {
			c.Shape.Height, c.Shape.Width = DefaultSize, DefaultSize
			rule, evidence = "mixed-sizes", "their sizes differ"
		}
	}
	if slices.ContainsFunc(headers, hasOtherSize) {
		outcome := fmt.Sprintf("resized to %d × %d", c.Shape.Height, c.Shape.Width)
		c.Decide(dataset.Decision{Subject: "images", Outcome: outcome, Rule: rule, Evidence: evidence, Flag: "--image-size", IsSignificant: true})
	}
}

// decodeImage draws s on a white background of c.Shape, and writes the big-endian samples to destination.
func (c *Collection) decodeImage(s Source, sampleBytes int, destination []byte) error {
	return s.withContent(func(content encodedImage) error {
		decoded, err := content.decode(content)
		if err != nil {
			return describeError(err)
		}
		bounds := image.Rect(0, 0, c.Shape.Width, c.Shape.Height)
		pixels := slices.Repeat([]byte{0xFF}, bounds.Dx()*bounds.Dy()*rgbaChannels*sampleBytes)
		stride := len(pixels) / bounds.Dy()
		var canvas draw.Image = &image.RGBA{Pix: pixels, Stride: stride, Rect: bounds}
		if sampleBytes > 1 {
			canvas = &image.RGBA64{Pix: pixels, Stride: stride, Rect: bounds}
		}
		if decoded.Bounds() == bounds {
			draw.Draw(canvas, bounds, decoded, image.Point{}, draw.Over)
		} else {
			draw.BiLinear.Scale(canvas, bounds, decoded, decoded.Bounds(), draw.Over, nil)
		}
		if c.Shape.Channels == 1 {
			convertToGray(pixels, sampleBytes, destination)
			return nil
		}
		for pixel := range slices.Chunk(pixels, rgbaChannels*sampleBytes) {
			destination = destination[copy(destination, pixel[:rgbChannels*sampleBytes]):]
		}
		return nil
	})
}

// convertToGray writes the luma of each RGBA pixel, which for a gray pixel is its value.
func convertToGray(pixels []byte, sampleBytes int, destination []byte) {
	const weightSum = 1000
	weights := [rgbChannels]int{299, 587, 114} // ITU-R BT.601
	for pixel := range slices.Chunk(pixels, rgbaChannels*sampleBytes) {
		sum := weightSum / 2
		for channel, weight := range weights {
			value := 0
			for _, part := range pixel[channel*sampleBytes:][:sampleBytes] {
				value = value<<8 | int(part)
			}
			sum += weight * value
		}
		for i := range sampleBytes {
			destination[i] = byte(sum / weightSum >> (8 * (sampleBytes - 1 - i)))
		}
		destination = destination[sampleBytes:]
	}
}
