package loaders

import (
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/annbenchmarks"
	"elbow/loaders/internal/format/arff"
	"elbow/loaders/internal/format/arrow"
	"elbow/loaders/internal/format/delimited"
	"elbow/loaders/internal/format/edgelist"
	"elbow/loaders/internal/format/gml"
	"elbow/loaders/internal/format/graphml"
	"elbow/loaders/internal/format/h5ad"
	"elbow/loaders/internal/format/hdf5"
	"elbow/loaders/internal/format/idx"
	"elbow/loaders/internal/format/json"
	"elbow/loaders/internal/format/libsvm"
	"elbow/loaders/internal/format/mat5"
	"elbow/loaders/internal/format/mat73"
	"elbow/loaders/internal/format/matrixmarket"
	"elbow/loaders/internal/format/npy"
	"elbow/loaders/internal/format/parquet"
	"elbow/loaders/internal/format/safetensors"
	"elbow/loaders/internal/format/scipy"
	"elbow/loaders/internal/format/tenx"
	"elbow/loaders/internal/format/torch"
	"elbow/loaders/internal/format/ts"
	"elbow/loaders/internal/format/unsupported"
	"elbow/loaders/internal/format/vecs"
	"elbow/loaders/internal/format/wordvec"
	"elbow/loaders/internal/format/xlsx"
)

// formats is in order of detection: those with a signature come first, and the most permissive last.
var formats = []format.Format{
	npy.Format,
	h5ad.Format,
	tenx.Format,
	annbenchmarks.Format,
	mat73.Format,
	hdf5.Format, // after the layouts that are built on it
	mat5.Format,
	parquet.Format,
	arrow.Format,
	xlsx.Format,
	torch.Format,
	scipy.Format,
	npy.NPZFormat,
	idx.Format,
	safetensors.Format,
	unsupported.Format,
	wordvec.BinaryFormat,
	vecs.Format,
	graphml.Format,
	matrixmarket.Format,
	gml.Format,
	arff.Format,
	ts.Format,
	json.LinesFormat,
	json.Format,
	libsvm.Format,
	wordvec.Format,
	edgelist.Format,
	delimited.Format,
}
