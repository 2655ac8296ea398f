package sample

import (
	"slices"
	"testing"

	"elbow/analysis/dataset"
)

func TestTransposedImageIsDrawnUpright(t *testing.T) {
	d := &dataset.Dataset{
		Kind: dataset.Images, Shape: dataset.Shape{Height: 2, Width: 3, Channels: 1}, AreImagesTransposed: true,
		X: dataset.NewMatrix(1, 6, []uint8{1, 2, 3, 4, 5, 6}),
	}
	actual := renderImage(Sample{Dataset: d})
	if expected := []float32{1, 4, 2, 5, 3, 6}; actual.Width != 2 || actual.Height != 3 || !slices.Equal(actual.Pixels, expected) {
		t.Errorf("image = %+v, expected 3 rows of 2 pixels: %v", actual, expected)
	}
}
