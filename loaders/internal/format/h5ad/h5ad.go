// Package h5ad reads AnnData files, in the layouts of anndata 0.6, 0.7, and 0.8 and later.
package h5ad

import (
	"cmp"
	"context"
	"errors"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/hdf5"
	"elbow/loaders/internal/frame/array"
)

// Format lists X, the layers, raw/X and the entries of obsm, each with obs as its annotations.
var Format = hdf5.NewFormat("h5ad", []string{".h5ad"}, listArrays)

func listArrays(_ context.Context, root *hdf5.Object) (*format.Content, error) {
	if !isDataFrame(root.Get("obs")) || !isDataFrame(root.Get("var")) {
		return nil, format.ErrMismatch
	}
	obs, content := parseDataFrame(root, root.Get("obs")), &format.Content{}
	addArray := func(name string, a *array.Array, declared array.Declaration) {
		if a == nil {
			return
		}
		declared.ReadAnnotations, declared.IsSamples = obs.readTable, name == "X"
		a.Name, a.Declared = name, declared
		content.Arrays = append(content.Arrays, a)
	}
	genes := array.Declaration{IsSingleCell: true, FeatureNames: parseDataFrame(root, root.Get("var")).getIndexTexts()}
	addArray("X", parseMatrix(root.Get("X")), genes)
	for _, name := range root.Get("layers").Names() {
		addArray("layers/"+name, parseMatrix(root.Get("layers/"+name)), genes)
	}
	// anndata 0.6 has no raw group.
	genes.FeatureNames = parseDataFrame(root, cmp.Or(root.Get("raw/var"), root.Get("raw.var"))).getIndexTexts()
	addArray("raw/X", parseMatrix(cmp.Or(root.Get("raw/X"), root.Get("raw.X"))), genes)

	obsm, embedding := root.Get("obsm"), array.Declaration{IsEmbedding: true}
	for _, name := range obsm.Names() {
		addArray("obsm/"+name, parseMatrix(obsm.Get(name)), embedding)
	}
	for _, field := range obsm.Dataset().FieldArrays() {
		addArray("obsm/"+field.Name, field, embedding)
	}
	if len(content.Arrays) == 0 {
		return nil, errors.New("the AnnData object has no matrix in X, layers, raw or obsm")
	}
	return content, nil
}

// parseMatrix returns a dense or sparse matrix, and nil for any other element.
func parseMatrix(element *hdf5.Object) *array.Array {
	if !element.IsGroup() {
		if element.Text("encoding-type") == "null" {
			return nil
		}
		return element.Array()
	}
	encoding := cmp.Or(element.Text("h5sparse_format"), element.Text("encoding-type"))
	isByColumn := encoding == "csc" || encoding == "csc_matrix"
	if !isByColumn && encoding != "csr" && encoding != "csr_matrix" {
		return nil
	}
	shape := append(element.Integers("shape"), element.Integers("h5sparse_shape")...)
	if len(shape) < 2 {
		return array.NewUnsupported(nil, array.Storage{}, errors.New("the sparse matrix lacks a valid shape"))
	}
	return array.NewSparse(array.Compressed{
		RowCount: shape[0], ColumnCount: shape[1], IsByColumn: isByColumn,
		Offsets: element.Get("indptr").Array(), Indices: element.Get("indices").Array(), Values: element.Get("data").Array(),
	})
}
