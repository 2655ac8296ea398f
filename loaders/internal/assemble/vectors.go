package assemble

import (
	"context"
	"fmt"
	"math"
	"runtime/debug"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

// encodeVectors makes the vectors in c the samples of d.
func (l Loader) encodeVectors(ctx context.Context, d *dataset.Dataset, table *infer.Table, c *infer.Column) (err error) {
	if c.Declared.ChannelCount > 0 {
		return collectSeries(d, table, c)
	} else if c.Declared.IsSparse {
		return l.encodeSparseVectors(ctx, d, c)
	}
	width, _ := c.FindVectorLength()
	for row, cell := range c.Cells {
		if text := c.Format(cell); !notation.IsMissingNumber(text) && text != "[]" {
			return fmt.Errorf("%s: %s is %s, but the other rows are lists of numbers", table.Locate(row), c.Title(), message.Quote(text))
		}
		if length := c.Vector(row).Len(); cell.IsVector() && length != width {
			return fmt.Errorf("%s: the vector has %d values, but the others have %d", table.Locate(row), length, width)
		}
	}
	if width == 0 {
		return fmt.Errorf("%s has no values", c.Title())
	}
	d.IsEmbedding = true
	if isStoredAsMatrix(c.Column, width) {
		d.X = dataset.NewMatrix(len(c.Cells), width, c.Float32Block)
		return nil
	}
	c.Float32Block = nil
	if slices.ContainsFunc(c.Vectors, func(vector frame.Vector) bool { return vector.Float64 != nil }) {
		d.X, err = moveVectors[float64](ctx, c.Column, width)
	} else {
		d.X, err = moveVectors[float32](ctx, c.Column, width)
	}
	return err
}

// isStoredAsMatrix reports whether the vectors of c, of width values each, are the rows of c.Float32Block.
func isStoredAsMatrix(c *frame.Column, width int) bool {
	if len(c.Float32Block) != len(c.Cells)*width {
		return false
	}
	for row := range c.Cells {
		if values := c.Vector(row).Float32; len(values) == 0 || &values[0] != &c.Float32Block[row*width] {
			return false
		}
	}
	return true
}

// moveVectors copies the vectors of c to a matrix. It frees them in stages, so that large
// embeddings are never in memory twice.
func moveVectors[T float32 | float64](ctx context.Context, c *frame.Column, width int) (dataset.Matrix, error) {
	const minStageCells, maxStages = 8 << 20, 24
	rowCount := len(c.Cells)
	values, err := allocateMatrix[T](rowCount, width)
	stageRows := 1 + max(minStageCells/width, rowCount/maxStages)
	for first := 0; first < rowCount && err == nil; first += stageRows {
		if first > 0 {
			debug.FreeOSMemory()
		}
		err = forEachRowBlock(ctx, first, min(rowCount, first+stageRows), width, func(from, to int) {
			for row := from; row < to; row++ {
				moveVector(c, row, values[row*width:][:width])
			}
		})
	}
	if err != nil {
		return dataset.Matrix{}, err
	}
	return dataset.NewMatrix(rowCount, width, values), nil
}

func moveVector[T float32 | float64](c *frame.Column, row int, destination []T) {
	if !c.Cells[row].IsVector() {
		for k := range destination {
			destination[k] = T(math.NaN())
		}
		return
	}
	vector := &c.Vectors[c.Cells[row].Index()]
	for k, value := range vector.Float32 {
		destination[k] = T(value)
	}
	for k, value := range vector.Float64 {
		destination[k] = T(value)
	}
	*vector = frame.Vector{}
}

// collectSeries puts the series in d.Ragged. resampleSeries builds X from them.
func collectSeries(d *dataset.Dataset, table *infer.Table, c *infer.Column) error {
	d.Kind, d.Shape.Channels = dataset.Series, c.Declared.ChannelCount
	for row := range c.Cells {
		values := c.Vector(row).Float64
		if len(values) == 0 {
			return fmt.Errorf("%s: the series is empty", table.Locate(row))
		}
		d.Ragged = append(d.Ragged, values)
	}
	return nil
}
