package tenx

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// DirectoryName names the format of three files, which has no format.Format.
const DirectoryName = "10x directory"

// The ends of the names of the three files, which may share a prefix. Version 2 has GenesSuffix
// in place of FeaturesSuffix.
const (
	MatrixSuffix   = "matrix.mtx"
	BarcodesSuffix = "barcodes.tsv"
	FeaturesSuffix = "features.tsv"
	GenesSuffix    = "genes.tsv"
)

// DirectoryReader collects the two lists of names that accompany a matrix.
type DirectoryReader struct {
	barcodes, featureNames, featureTypes []string
}

// ReadBarcodes reads the barcode of each cell.
func (r *DirectoryReader) ReadBarcodes(ctx context.Context, file *source.File) error {
	return file.VisitLines(ctx, func(line source.Line) error {
		barcode, _, _ := bytes.Cut(line.Text, []byte("\t"))
		r.barcodes = append(r.barcodes, notation.Sanitize(barcode))
		return nil
	})
}

// ReadFeatures reads lines of an id, and optionally a name and a type.
func (r *DirectoryReader) ReadFeatures(ctx context.Context, file *source.File) error {
	const nameField, typeField = 1, 2
	return file.VisitLines(ctx, func(line source.Line) error {
		fields, featureType := bytes.Split(line.Text, []byte("\t")), geneType
		if len(fields) > typeField {
			featureType = notation.Sanitize(fields[typeField])
		}
		r.featureNames = append(r.featureNames, notation.Sanitize(fields[min(nameField, len(fields)-1)]))
		r.featureTypes = append(r.featureTypes, featureType)
		return nil
	})
}

// Shape returns the numbers of cells and of features that have been read.
func (r *DirectoryReader) Shape() []int { return []int{len(r.barcodes), len(r.featureNames)} }

// BuildContent transposes matrix, which has a row for each feature, in place.
func (r *DirectoryReader) BuildContent(ctx context.Context, matrix *graph.SparseMatrix) (*format.Content, error) {
	if matrix == nil {
		return nil, errors.New("the matrix is not in Matrix Market format")
	} else if matrix.Rows != len(r.featureNames) || matrix.Cols != len(r.barcodes) {
		return nil, fmt.Errorf("the matrix is %d × %d, but the files beside it list %d features and %d barcodes", matrix.Rows, matrix.Cols, len(r.featureNames), len(r.barcodes))
	}
	matrix.Rows, matrix.Cols = matrix.Cols, matrix.Rows
	for i := range matrix.Entries.Edges {
		entry := &matrix.Entries.Edges[i]
		entry.Source, entry.Target = entry.Target, entry.Source
	}
	counts := array.NewLazyMatrix(matrix.Rows, matrix.Cols, func(_ context.Context, rows []int32) (dataset.Matrix, error) { return matrix.ToMatrix(rows) })
	m := countMatrix{counts, wrapTexts(r.barcodes), wrapTexts(r.featureNames), wrapTexts(r.featureTypes)}
	content := &format.Content{Format: DirectoryName}
	return content, m.addArrays(ctx, content, "matrix")
}

func wrapTexts(texts []string) *array.Array {
	return array.NewTexts(len(texts), func(context.Context) ([]string, error) { return texts, nil })
}
