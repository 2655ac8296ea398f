package assemble

import (
	"context"
	"math"
	"slices"
	"unsafe"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/source"
)

// buildFromTable assigns roles to the columns of table and encodes its features. A missing cell
// is NaN in X, which is not yet marked as having any.
func (l Loader) buildFromTable(ctx context.Context, table *infer.Table) (d *dataset.Dataset, err error) {
	var features []*infer.Column
	var expected *dataset.Schema
	if l.reference != nil {
		features, err = table.ApplySchema(ctx, l.reference)
		expected = l.reference.Schema
	} else {
		err = table.InferRoles(ctx)
		features = table.Features()
	}
	if err != nil {
		return nil, err
	}
	d = &dataset.Dataset{Kind: dataset.Table}
	if err := describeTable(ctx, d, table); err != nil {
		return nil, err
	}
	if features[0].Type == dataset.TypeVector {
		err = l.encodeVectors(ctx, d, table, features[0])
		d.Schema.Columns[features[0].Index].FeatureCount = d.X.Cols()
		return d, err
	}
	encoders, isUint8 := make([]columnEncoder, len(features)), true
	for k, c := range features {
		encoders[k] = newColumnEncoder(d, c, expected)
		isUint8 = isUint8 && encoders[k].fitsUint8()
	}
	if isUint8 {
		d.X, err = encodeColumns[uint8](ctx, encoders, table.RowCount(), len(d.FeatureNames))
	} else {
		d.X, err = encodeColumns[float64](ctx, encoders, table.RowCount(), len(d.FeatureNames))
	}
	return d, err
}

// columnEncoder writes the features of one source column.
type columnEncoder struct {
	*infer.Column
	schema *dataset.Column
	// offsets has, for each code of a categorical column, its offset in schema.Categories or -1.
	offsets []int
}

// newColumnEncoder appends the features of c to d. A categorical column gets the categories that
// it has in expected, if that is not nil and has the column.
func newColumnEncoder(d *dataset.Dataset, c *infer.Column, expected *dataset.Schema) columnEncoder {
	encoder := columnEncoder{Column: c, schema: &d.Schema.Columns[c.Index]}
	column := encoder.schema
	column.FirstFeature = len(d.FeatureNames)
	if c.Type != dataset.TypeCategorical {
		column.FeatureCount = 1
		d.FeatureNames = append(d.FeatureNames, c.Title())
		return encoder
	}
	column.Categories = slices.Sorted(slices.Values(column.Stored.Dictionary))
	if index := expected.Find(c.Key); index >= 0 && expected.Columns[index].Categories != nil {
		column.Categories = expected.Columns[index].Categories
	}
	column.FeatureCount = len(column.Categories)
	for _, category := range column.Categories {
		d.FeatureNames = append(d.FeatureNames, c.Title()+"="+category)
	}
	for _, category := range column.Stored.Dictionary {
		encoder.offsets = append(encoder.offsets, slices.Index(column.Categories, category))
	}
	return encoder
}

func (e columnEncoder) fitsUint8() bool {
	if e.Type == dataset.TypeCategorical {
		return !slices.Contains(e.schema.Stored.Codes, dataset.MissingCode)
	}
	return !e.HasFractions && e.Min >= 0 && e.Max <= math.MaxUint8 && e.NumberCount == len(e.Cells)
}

// encode writes the rows in [from, to) to values, a row-major matrix of zeros.
func (e columnEncoder) encode[T dataset.Element](values []T, width, from, to int) {
	values = values[e.schema.FirstFeature:]
	if e.Type != dataset.TypeCategorical {
		offset := from * width
		for _, cell := range e.Cells[from:to] {
			if !cell.IsNumber() {
				break // this loop has no call, so its variables stay in registers
			}
			values[offset] = T(cell.Number())
			offset += width
		}
		for row := offset / width; row < to; row++ {
			values[row*width] = T(e.Number(row))
		}
		return
	}
	for row := from; row < to; row++ {
		switch code := e.schema.Stored.Codes[row]; {
		case code != dataset.MissingCode && e.offsets[code] >= 0:
			values[row*width+e.offsets[code]] = 1
		case code == dataset.MissingCode && e.schema.FeatureCount > 1: // beside a single category, a blank is 0
			for k := range e.schema.FeatureCount {
				values[row*width+k] = T(math.NaN())
			}
		}
	}
}

func encodeColumns[T dataset.Element](ctx context.Context, encoders []columnEncoder, rowCount, width int) (dataset.Matrix, error) {
	values, err := allocateMatrix[T](rowCount, width)
	if err != nil {
		return dataset.Matrix{}, err
	}
	// The cache must hold only the part of each row that is being written, however wide the rows are.
	const maxActiveWidth, tileRows = 256, 256
	return dataset.NewMatrix(rowCount, width, values), forEachRowBlock(ctx, 0, rowCount, min(width, maxActiveWidth), func(from, to int) {
		for start := from; start < to; start += tileRows {
			for _, encoder := range encoders {
				encoder.encode(values, width, start, min(to, start+tileRows))
			}
		}
	})
}

// allocateMatrix returns rowCount × width zeros, if they fit in memory.
func allocateMatrix[T dataset.Element](rowCount, width int) ([]T, error) {
	if err := source.CheckMemory(float64(rowCount) * float64(width) * float64(unsafe.Sizeof(T(0)))); err != nil {
		return nil, err
	}
	return source.Allocate[T](rowCount * width), nil
}

// forEachRowBlock visits the rows in [from, to) in parallel, in blocks that fit the cache.
func forEachRowBlock(ctx context.Context, from, to, width int, visit func(from, to int)) error {
	const blockCells, minBlockRows = 32 << 10, 8
	blockRows := max(minBlockRows, blockCells/width)
	return work.ParallelForChunks(ctx, to-from, blockRows, func(_ context.Context, _, start, end int) error {
		visit(from+start, from+end)
		return nil
	})
}
