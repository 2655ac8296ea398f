package images

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"slices"

	"elbow/loaders/internal/source"
)

const pngMagic, jpegMagic = "\x89PNG\r\n\x1a\n", "\xff\xd8\xff"

// HasSignature reports whether data starts like a PNG or a JPEG image.
func HasSignature(data []byte) bool {
	return bytes.HasPrefix(data, []byte(pngMagic)) || bytes.HasPrefix(data, []byte(jpegMagic))
}

// Source is one encoded image: the file at Path, or else Data.
type Source struct {
	Path string
	Data []byte
}

// codec is the two functions of a decoder of the standard library.
type codec struct {
	decodeConfig func(io.Reader) (image.Config, error)
	decode       func(io.Reader) (image.Image, error)
}

// encodedImage is an open Source.
type encodedImage struct {
	*bufio.Reader
	codec
	byteCount int64
}

// withContent opens s, selects the codec by the signature and calls use.
func (s Source) withContent(use func(encodedImage) error) error {
	content := encodedImage{byteCount: int64(len(s.Data))}
	var reader io.Reader = bytes.NewReader(s.Data)
	if s.Path != "" {
		file, err := os.Open(s.Path)
		if err != nil {
			return source.TrimPathError(err)
		}
		defer source.Close(file)
		info, err := file.Stat()
		if err != nil {
			return source.TrimPathError(err)
		}
		reader, content.byteCount = file, info.Size()
	}
	content.Reader = bufio.NewReader(reader)
	switch head, _ := content.Peek(len(pngMagic)); {
	case string(head) == pngMagic:
		content.codec = codec{png.DecodeConfig, png.Decode}
	case HasSignature(head):
		content.codec = codec{jpeg.DecodeConfig, jpeg.Decode}
	default:
		return errors.New("this is not a PNG or JPEG image")
	}
	return use(content)
}

// header is what an image declares before its pixels.
type header struct {
	height, width    int
	isColor, is16Bit bool
}

// readHeader refuses an image that is too large to decode, or larger than its bytes can encode.
func (s Source) readHeader() (h header, err error) {
	// Deflate expands at most 1,032 times, and a pixel takes at least one bit.
	const maxPixelCount, maxPixelsPerByte = 100_000_000, 8 * 1032
	// A PNG file has its color type at a fixed offset. Go decodes gray with alpha as color.
	const colorTypeOffset, colorFlag = 25, 2
	err = s.withContent(func(content encodedImage) error {
		head, _ := content.Peek(colorTypeOffset + 1)
		isGrayPNG := len(head) > colorTypeOffset && head[0] == pngMagic[0] && head[colorTypeOffset]&colorFlag == 0
		config, err := content.decodeConfig(content)
		switch pixelCount := float64(config.Width) * float64(config.Height); {
		case err != nil:
			return describeError(err)
		case pixelCount > maxPixelCount:
			return fmt.Errorf("the image has %d × %d pixels, over the limit of %d million; scale it down first", config.Height, config.Width, maxPixelCount/1_000_000)
		case pixelCount == 0 || pixelCount > maxPixelsPerByte*float64(content.byteCount):
			return fmt.Errorf("the image is truncated or damaged: it declares %d × %d pixels in %d bytes", config.Height, config.Width, content.byteCount)
		}
		h = header{height: config.Height, width: config.Width}
		if palette, hasPalette := config.ColorModel.(color.Palette); hasPalette {
			h.isColor = slices.ContainsFunc(palette, hasHue)
			return nil
		}
		h.isColor = !isGrayPNG && config.ColorModel != color.GrayModel
		h.is16Bit = slices.Contains([]color.Model{color.Gray16Model, color.RGBA64Model, color.NRGBA64Model}, config.ColorModel)
		return nil
	})
	return h, err
}

func hasHue(c color.Color) bool {
	red, green, blue, _ := c.RGBA()
	return red != green || green != blue
}

func describeError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the image is truncated")
	}
	return fmt.Errorf("the image is damaged or not supported: %w", err)
}
