package sample

import (
	"math"

	"elbow/tui/chart"
)

func buildGallery(samples []Sample, render func(Sample) chart.Image) chart.Gallery {
	const maxImages = 48
	images := make(chart.Gallery, min(len(samples), maxImages))
	for i := range images {
		images[i] = render(samples[i])
		images[i].Caption = chart.Text{samples[i].Caption}
		normalizePixels(images[i].Pixels)
	}
	return images
}

// renderImage sums the channels of s, subsampled to at most maxImageSize pixels in each dimension.
func renderImage(s Sample) chart.Image {
	shape := s.Dataset.Shape
	channels := max(shape.Channels, 1)
	stride := (max(shape.Width, shape.Height) + maxImageSize - 1) / maxImageSize
	img := chart.Image{Width: (shape.Width + stride - 1) / stride, Height: (shape.Height + stride - 1) / stride}
	pixelRow := make([]float64, shape.Width*channels)
	for y := range img.Height {
		s.Dataset.X.RowSegment(s.Row, y*stride*len(pixelRow), pixelRow)
		for x := range img.Width {
			sum := 0.0
			for _, v := range pixelRow[x*stride*channels:][:channels] {
				if !math.IsNaN(v) {
					sum += v
				}
			}
			img.Pixels = append(img.Pixels, float32(sum))
		}
	}
	if s.Dataset.AreImagesTransposed {
		return transposeImage(img)
	}
	return img
}

func transposeImage(img chart.Image) chart.Image {
	transposed := chart.Image{Width: img.Height, Height: img.Width, Pixels: make([]float32, len(img.Pixels))}
	for i, pixel := range img.Pixels {
		transposed.Pixels[i%img.Width*img.Height+i/img.Width] = pixel
	}
	return transposed
}

// renderAdjacency downsamples the adjacency matrix of s. It takes the square root of each pixel,
// because edge weights often span several orders of magnitude.
func renderAdjacency(s Sample) chart.Image {
	const maxEdges = 50_000
	graph := s.Dataset.Graphs[s.Row]
	nodeCount := max(graph.NodeCount(), 1)
	size := min(nodeCount, maxImageSize/3)
	img := chart.Image{Width: size, Height: size, Pixels: make([]float32, size*size)}
	rowStride := 1 + min(len(graph.Targets)/maxEdges, nodeCount/size-1)
	for i := 0; i < graph.NodeCount(); i += rowStride {
		targets, weights := graph.Row(i)
		for edge, j := range targets {
			y, x := i*size/nodeCount, int(j)*size/nodeCount
			img.Pixels[y*size+x] += float32(math.Abs(weights[edge]))
		}
	}
	for i, v := range img.Pixels {
		img.Pixels[i] = float32(math.Sqrt(float64(v)))
	}
	return img
}

// normalizePixels applies min-max scaling to pixels in place. A constant image becomes 0.
func normalizePixels(pixels []float32) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range pixels {
		low, high = min(low, float64(v)), max(high, float64(v))
	}
	for i, v := range pixels {
		pixels[i] = 0
		if normalized := (float64(v) - low) / (high - low); normalized > 0 {
			pixels[i] = float32(normalized)
		}
	}
}
