package loaders_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

func encodePNG(tb testing.TB, picture image.Image) string {
	tb.Helper()
	var encoded bytes.Buffer
	requireNoError(tb, png.Encode(&encoded, picture))
	return encoded.String()
}

// encodeUniformPNG returns an image in the color model of canvas, filled with fill.
func encodeUniformPNG(tb testing.TB, canvas draw.Image, fill color.Color) string {
	tb.Helper()
	draw.Draw(canvas, canvas.Bounds(), image.NewUniform(fill), image.Point{}, draw.Src)
	return encodePNG(tb, canvas)
}

func encodeGrayPNG(tb testing.TB, side int, level uint8) string {
	tb.Helper()
	return encodeUniformPNG(tb, image.NewGray(image.Rect(0, 0, side, side)), color.Gray{Y: level})
}

// encodePNGHeader returns the start of a gray image that declares side × side pixels.
func encodePNGHeader(side uint32) string {
	chunk := "IHDR" + encodeBinary(binary.BigEndian, side, side) + "\x08\x00\x00\x00\x00"
	return "\x89PNG\r\n\x1a\n\x00\x00\x00\x0d" + chunk + encodeBinary(binary.BigEndian, crc32.ChecksumIEEE([]byte(chunk))) + "\x00\x00\x00\x00IDAT"
}

func TestImagePixels(t *testing.T) {
	bounds := image.Rect(0, 0, 2, 1)
	for _, test := range []struct {
		name, content string
		channelCount  int
		expected      []float64
	}{
		{"gray", encodePNG(t, &image.Gray{Pix: []byte{7, 200}, Stride: 2, Rect: bounds}), 1, []float64{7, 200}},
		{"16 bits", encodeUniformPNG(t, image.NewGray16(bounds), color.Gray16{Y: 4095}), 1, []float64{4095, 4095}},
		{"color and transparency", encodePNG(t, &image.NRGBA{Pix: []byte{1, 2, 3, 255, 9, 9, 9, 0}, Stride: 8, Rect: bounds}), 3, []float64{1, 2, 3, 255, 255, 255}},
		{"gray palette", encodePNG(t, image.NewPaletted(bounds, color.Palette{color.Gray{Y: 5}})), 1, []float64{5, 5}},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := mustOpen(t, writeFiles(t, "1.png", test.content, "2.PNG", test.content), loaders.Options{})
			assertEqual(t, "shape", d.Shape, dataset.Shape{Height: 1, Width: 2, Channels: test.channelCount})
			assertEqual(t, "rows", readRows(d), [][]float64{test.expected, test.expected})
		})
	}
}

func TestImagesAreResized(t *testing.T) {
	red := encodeUniformPNG(t, image.NewRGBA(image.Rect(0, 0, 5, 3)), color.RGBA{R: 100, A: 255})
	directory := writeFiles(t, "train/cat/1.png", encodeGrayPNG(t, 4, 10), "train/dog/1.png", encodeGrayPNG(t, 90, 20), "val/dog/1.png", red)
	for size, expectedSide := range map[int]int{0: 64, 3: 3} {
		d := mustOpen(t, directory, loaders.Options{ImageSize: size})
		fill := func(level float64) []float64 { return slices.Repeat([]float64{level}, expectedSide*expectedSide) }
		assertEqual(t, "rows", readRows(d), [][]float64{fill(10), fill(20)})
		assertEqual(t, "luma of the test part", readRows(d.Test), [][]float64{fill(30)})
		assertEqual(t, "labels", slices.Concat(labelTexts(d.Labels), labelTexts(d.Test.Labels)), []string{"cat", "dog", "dog"})
		assertContains(t, formatLog(d), fmt.Sprintf("resized to %d × %[1]d", expectedSide), "--image-size")
	}
}

func TestImageDirectoriesBesideData(t *testing.T) {
	files := []string{"project/data.csv", "a,b\n1,2\n3,5\n"}
	for i := range 6 {
		content := encodeGrayPNG(t, 2, uint8(i))
		files = append(files, fmt.Sprintf("project/figures-%d/%d.png", i%2, i), content, fmt.Sprintf("pets/class-%d/%d.png", i%2, i), content)
	}
	directory := writeFiles(t, files...)
	assertEqual(t, "discovered paths", discoverPaths(t, directory), []string{"pets", "project/data.csv"})
	assertEqual(t, "kind of project", mustOpen(t, filepath.Join(directory, "project"), loaders.Options{}).Kind, dataset.Table)
	assertEqual(t, "sample size", mustOpen(t, filepath.Join(directory, "pets"), loaders.Options{MaxRows: 4}).Len(), 4)
	assertOpenError(t, filepath.Join(directory, "project", "data.csv"), loaders.Options{ImageSize: 8}, "--image-size does not apply")
}

func TestParquetImageColumn(t *testing.T) {
	type record struct {
		Image     []byte    `parquet:"image"`
		Label     string    `parquet:"label"`
		Embedding []float32 `parquet:"embedding,list"`
	}
	encodeShard := func(level uint8, label string) string {
		return encodeParquet(t, []record{{[]byte(encodeGrayPNG(t, 1, level)), label, slices.Repeat([]float32{float32(level)}, 16)}})
	}
	directory := writeFiles(t, "train-0.parquet", encodeShard(1, "a"), "train-1.parquet", encodeShard(2, "b"), "test-0.parquet", encodeShard(3, "b"))
	assertEqual(t, "width of the embedding", mustOpen(t, directory, loaders.Options{}).X.Cols(), 16)
	d := mustOpen(t, directory, loaders.Options{Array: "image"})
	assertEqual(t, "rows", slices.Concat(readRows(d), readRows(d.Test)), [][]float64{{1}, {2}, {3}})
	assertEqual(t, "labels", slices.Concat(labelTexts(d.Labels), labelTexts(d.Test.Labels)), []string{"a", "b", "b"})
}

func TestBadImagesNameTheFile(t *testing.T) {
	valid := encodeGrayPNG(t, 8, 1)
	for expected, content := range map[string]string{
		"over the limit of 100 million": encodePNGHeader(50_000),
		"declares 9000 × 9000":          encodePNGHeader(9000),
		"the image is truncated":        valid[:len(valid)-14],
		"not a PNG or JPEG":             "<html>",
	} {
		t.Run(expected, func(t *testing.T) {
			_, err := loaders.Open(t.Context(), writeFiles(t, "a/1.png", valid, "b/bad.png", content), loaders.Options{})
			assertContains(t, fmt.Sprint(err), "bad.png", expected)
		})
	}
}

func FuzzImage(f *testing.F) {
	var encoded bytes.Buffer
	requireNoError(f, jpeg.Encode(&encoded, image.NewRGBA(image.Rect(0, 0, 3, 2)), nil))
	f.Add(encoded.Bytes())
	f.Add([]byte(encodeGrayPNG(f, 2, 1)))
	directory := f.TempDir()
	f.Fuzz(func(t *testing.T, content []byte) {
		requireNoError(t, os.WriteFile(filepath.Join(directory, "1.png"), content, 0o600))
		assertErrorOrValidDataset(t, directory, loaders.Options{ImageSize: 2})
	})
}
