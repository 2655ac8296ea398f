package unsupported

import "errors"

// KnownFormat is a data format that is recognized by its name and is not read.
type KnownFormat struct {
	Name string
	// Advice says how to convert the data.
	Advice error
}

// Zarr is stored as a directory.
var Zarr = &KnownFormat{"Zarr", errors.New(`this is a Zarr store, which is not supported; in Python, convert an array with numpy.save("X.npy", zarr.open(path, mode="r")[:]), ` +
	`one of a group with ["NAME"][:], or AnnData with anndata.read_zarr(path).write_h5ad("data.h5ad")`)}

var (
	pickle = &KnownFormat{"pickle", errors.New(`this is a Python pickle, which is never executed; if you trust it, convert an array with ` +
		`numpy.save("X.npy", pandas.read_pickle(path)), or a data frame with pandas.read_pickle(path).to_parquet("data.parquet")`)}
	joblib = &KnownFormat{"joblib", errors.New(`this is a joblib pickle, which is never executed; if you trust it, convert an array with ` +
		`numpy.save("X.npy", joblib.load(path))`)}
	rObject    = &KnownFormat{"RDS", errors.New(`this is an R data file, which is not supported; in R, convert a data frame or a matrix with write.csv(readRDS(path), "data.csv")`)}
	rWorkspace = &KnownFormat{"RData", errors.New(`this is an R workspace, which is not supported; in R, convert the first object with write.csv(get(load(path)[1]), "data.csv")`)}
)

var formatByExtension = map[string]*KnownFormat{
	".pkl": pickle, ".pickle": pickle, ".joblib": joblib, ".rds": rObject, ".rda": rWorkspace, ".rdata": rWorkspace,
}

// FindByExtension returns the format of files with that lower-case extension, or nil.
func FindByExtension(extension string) *KnownFormat { return formatByExtension[extension] }

// IsZarrMetadataName reports whether a file with that name makes its directory a Zarr array or group.
func IsZarrMetadataName(name string) bool {
	return name == ".zarray" || name == ".zgroup" || name == "zarr.json"
}
