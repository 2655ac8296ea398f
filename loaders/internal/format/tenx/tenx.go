// Package tenx reads the count matrices of 10x Genomics' Cell Ranger, versions 2 and 3 and
// later, from an HDF5 file or from a directory. Both store genes as rows and cells as columns.
package tenx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/hdf5"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/message"
)

// geneType is the feature type of genes. Others are antibodies, guides and peaks.
const geneType = "Gene Expression"

// Format reads the HDF5 form.
var Format = hdf5.NewFormat("10x HDF5", nil, listGroups)

// countMatrix is a matrix of cells by features, with the names along both axes.
type countMatrix struct {
	counts, barcodes *array.Array
	// featureNames and featureTypes may be nil.
	featureNames, featureTypes *array.Array
}

// listGroups reads the group "matrix", or in version 2 the group of each genome.
func listGroups(ctx context.Context, root *hdf5.Object) (*format.Content, error) {
	content := &format.Content{}
	for _, name := range root.Names() {
		group := root.Get(name)
		barcodes, shapeArray := group.Get("barcodes").Array(), group.Get("shape").Array()
		if !group.IsGroup() || barcodes == nil || shapeArray == nil || group.Get("indptr") == nil {
			continue
		}
		if !slices.Equal(shapeArray.Shape, []int{2}) {
			return nil, errors.New("the shape of the count matrix does not have two values")
		}
		shapeTexts, err := shapeArray.ReadTexts(ctx)
		shape := hdf5.ParseIntegers(shapeTexts)
		if err != nil || shape == nil {
			return nil, cmp.Or(err, fmt.Errorf("the count matrix has the invalid shape %s", message.List(shapeTexts)))
		}
		m := countMatrix{
			counts: array.NewSparse(array.Compressed{
				RowCount: shape[1], ColumnCount: shape[0],
				Offsets: group.Get("indptr").Array(), Indices: group.Get("indices").Array(), Values: group.Get("data").Array(),
			}),
			barcodes:     barcodes,
			featureNames: cmp.Or(group.Get("features/name"), group.Get("gene_names")).Array(),
			featureTypes: group.Get("features/feature_type").Array(),
		}
		if err := m.addArrays(ctx, content, name); err != nil {
			return nil, err
		}
	}
	if content.Arrays == nil {
		return nil, format.ErrMismatch
	}
	return content, nil
}

// addArrays adds the matrix to content under name, or an array for each of several feature types,
// since their counts have different scales.
func (m countMatrix) addArrays(ctx context.Context, content *format.Content, name string) (err error) {
	var types []string
	if m.featureTypes != nil {
		if types, err = m.featureTypes.ReadTexts(ctx); err != nil {
			return fmt.Errorf("feature types: %w", err)
		}
	}
	classes := dataset.NewLabels("", types)
	if len(classes.Classes) < 2 {
		m.counts.Name, m.counts.Declared = name, m.declare(m.featureNames, true)
		content.Arrays = append(content.Arrays, m.counts)
		return nil
	}
	if len(types) != m.counts.RowWidth() || m.featureNames == nil || m.featureNames.RowCount() != len(types) {
		return fmt.Errorf("the names or the types of the features do not match the %d features of the matrix", m.counts.RowWidth())
	}
	columnsByType := map[string][]int32{}
	for column, featureType := range types {
		columnsByType[featureType] = append(columnsByType[featureType], int32(column))
	}
	for _, featureType := range classes.Classes {
		columns := columnsByType[featureType]
		names := array.NewTexts(len(columns), func(ctx context.Context) ([]string, error) {
			all, err := m.featureNames.ReadTexts(ctx)
			if err != nil {
				return nil, err
			}
			return dataset.Gather(all, columns), nil
		})
		a := selectColumns(m.counts, columns)
		a.Name, a.Declared = featureType, m.declare(names, featureType == geneType)
		content.Arrays = append(content.Arrays, a)
	}
	content.Warnf("each feature type is an array of its own, which --array selects: %s", message.List(classes.Classes))
	return nil
}

func (m countMatrix) declare(featureNames *array.Array, isSamples bool) array.Declaration {
	return array.Declaration{IsSamples: isSamples, IsSingleCell: true, FeatureNames: featureNames, ReadAnnotations: m.readBarcodes}
}

func (m countMatrix) readBarcodes(ctx context.Context, selection frame.Selection) (*frame.Table, error) {
	table, err := frame.NewTable(nil, selection)
	if err != nil {
		return nil, err
	}
	barcodes, err := m.barcodes.ReadColumn(ctx, "barcode", selection)
	if err != nil {
		return nil, fmt.Errorf("barcodes: %w", err)
	}
	barcodes.Declared.Role = dataset.RoleID
	table.Columns = []*frame.Column{barcodes}
	return table, nil
}

// selectColumns returns the given ascending columns of a sparse matrix.
func selectColumns(counts *array.Array, columns []int32) *array.Array {
	return array.NewLazyMatrix(counts.RowCount(), len(columns), func(ctx context.Context, rows []int32) (dataset.Matrix, error) {
		x, err := counts.ReadMatrix(ctx, rows)
		if err != nil {
			return x, err
		}
		positions := slices.Repeat([]int32{-1}, x.Cols())
		for position, column := range columns {
			positions[column] = int32(position)
		}
		offsets, indices, values := []int{0}, make([]int32, 0, x.EntryCount()), make([]float64, 0, x.EntryCount())
		var buffer []float64
		for i := range x.Rows() {
			rowIndices, rowValues := x.SparseRow(i, &buffer)
			for entry, column := range rowIndices {
				if positions[column] >= 0 {
					indices = append(indices, positions[column])
					values = append(values, rowValues[entry])
				}
			}
			offsets = append(offsets, len(indices))
		}
		return dataset.NewCSRMatrix(x.Rows(), len(columns), offsets, indices, values)
	})
}
