package assemble

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/source"
)

// sparseFeaturePrefix precedes the index in the name of a sparse feature.
const sparseFeaturePrefix = "feature "

// ignoredFeature is the column of a vector element that the reference does not have.
const ignoredFeature = -1

// encodeSparseVectors makes the sparse vectors in c the samples of d, in CSR storage.
func (l Loader) encodeSparseVectors(ctx context.Context, d *dataset.Dataset, c *infer.Column) error {
	const bytesPerEntry = 12
	findColumn, err := l.nameSparseFeatures(d, c)
	if err != nil {
		return err
	}
	entryCount := 0
	for _, vector := range c.Vectors {
		entryCount += vector.Len()
	}
	if err := source.CheckMemory(bytesPerEntry * float64(entryCount)); err != nil {
		return err
	}
	offsets := make([]int, len(c.Cells)+1)
	indices, values := make([]int32, 0, entryCount), make([]float64, 0, entryCount)
	err = work.SerialFor(ctx, len(c.Cells), func(row int) {
		vector := c.Vector(row)
		for k, index := range vector.Indices {
			if column := findColumn(index); column != ignoredFeature {
				indices, values = append(indices, column), append(values, vector.Float64[k])
			}
		}
		offsets[row+1] = len(indices)
	})
	if err != nil {
		return err
	}
	if len(indices) < entryCount {
		d.LoadInfo.Diagnostics.Addf("features that %s does not have are ignored", l.reference.Name)
	}
	c.Vectors = nil
	d.X, err = dataset.NewCSRMatrix(len(c.Cells), len(d.FeatureNames), offsets, indices, values)
	return err
}

// nameSparseFeatures sets d.FeatureNames, and returns the function that maps an index of the
// vectors in c to its column. A second file aligns with the reference by those names.
func (l Loader) nameSparseFeatures(d *dataset.Dataset, c *infer.Column) (findColumn func(index int32) int32, err error) {
	names := c.Declared.ElementNames
	switch {
	case names == nil:
		return l.numberSparseFeatures(d, c)
	case l.reference == nil || l.reference.FeatureNames == nil || slices.Equal(names, l.reference.FeatureNames):
		d.FeatureNames = names
		return func(index int32) int32 { return index }, nil
	}
	d.FeatureNames = l.reference.FeatureNames
	indexByName := make(map[string]int, len(names))
	for index, name := range names {
		indexByName[name] = index
	}
	columns := slices.Repeat([]int32{ignoredFeature}, len(names))
	for column, name := range d.FeatureNames {
		index, found := indexByName[name]
		if !found {
			return nil, fmt.Errorf("it has no numeric attribute %s, which %s has", name, l.reference.Name)
		}
		columns[index] = int32(column)
	}
	return func(index int32) int32 { return columns[index] }, nil
}

// numberSparseFeatures names the features by their indices, which start at 1 unless one is 0.
func (l Loader) numberSparseFeatures(d *dataset.Dataset, c *infer.Column) (findColumn func(index int32) int32, err error) {
	const bytesPerName = 48
	first, end := 1, 0
	for _, vector := range c.Vectors {
		if len(vector.Indices) > 0 {
			first, end = min(first, int(slices.Min(vector.Indices))), max(end, int(slices.Max(vector.Indices))+1)
		}
	}
	if l.reference != nil {
		if index, err := strconv.Atoi(strings.TrimPrefix(l.reference.FeatureName(0), sparseFeaturePrefix)); err == nil {
			first = index
		}
		end = first + l.reference.X.Cols()
	}
	if end <= first {
		return nil, errors.New("no line has an index:value pair")
	}
	if err := source.CheckMemory(bytesPerName * float64(end-first)); err != nil {
		return nil, err
	}
	d.FeatureNames = make([]string, end-first)
	for column := range d.FeatureNames {
		d.FeatureNames[column] = sparseFeaturePrefix + strconv.Itoa(first+column)
	}
	return func(index int32) int32 {
		if int(index) < first || int(index) >= end {
			return ignoredFeature
		}
		return index - int32(first)
	}, nil
}

// checkSparseFloats is checkFloats for CSR storage. It converts X to dense storage if that is no
// larger, except for single-cell counts, whose transformed values stay smaller as CSR.
func checkSparseFloats[T dataset.Float](ctx context.Context, d *dataset.Dataset, sparseRow func(i int) ([]int32, []T), missing config.Missing) (_ *dataset.Dataset, err error) {
	getValues := func(i int) []T {
		_, values := sparseRow(i)
		return values
	}
	// isDenseSmaller reports whether dense storage with that element size needs no more memory.
	isDenseSmaller := func(elementBytes uintptr) bool {
		return !d.IsSingleCell && d.X.Rows()*d.X.Cols() <= d.X.SizeBytes()/int(elementBytes)
	}
	switch {
	case isDenseSmaller(1) && areAllBytes(d.X.Rows(), getValues):
		d.X, err = convertToDense[uint8](ctx, d.X)
	case isDenseSmaller(unsafe.Sizeof(T(0))):
		d.X, err = convertToDense[T](ctx, d.X)
	default:
		return checkFloats(ctx, d, getValues, missing)
	}
	if err != nil {
		return nil, err
	}
	return checkValues(ctx, d, missing)
}

func areAllBytes[T dataset.Float](rowCount int, getValues func(i int) []T) bool {
	for i := range rowCount {
		if slices.ContainsFunc(getValues(i), isOutsideUint8) {
			return false
		}
	}
	return true
}

// convertToDense copies a sparse x, whose values T must represent exactly, to dense storage.
func convertToDense[T dataset.Element](ctx context.Context, x dataset.Matrix) (dataset.Matrix, error) {
	cells, err := allocateMatrix[T](x.Rows(), x.Cols())
	if err != nil {
		return x, err
	}
	return dataset.NewMatrix(x.Rows(), x.Cols(), cells), forEachRowBlock(ctx, 0, x.Rows(), x.Cols(), func(from, to int) {
		var buffer []float64
		for i := from; i < to; i++ {
			indices, values := x.SparseRow(i, &buffer)
			for k, j := range indices {
				cells[i*x.Cols()+int(j)] = T(values[k])
			}
		}
	})
}
