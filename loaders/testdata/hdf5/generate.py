"""Writes the fixtures in this directory with h5py and anndata: python generate.py DIRECTORY.

Unless a comment says otherwise, the element at C-order index i of a numeric array is i % 101.
"""

import gzip
import io
import sys
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.sparse

directory = Path(sys.argv[1])
FILL_VALUE = 7


def make_values(*shape, dtype="f4"):
    return (np.arange(np.prod(shape)) % 101).reshape(shape).astype(dtype)


def save_fixture(name, write, **options):
    buffer = io.BytesIO()
    with h5py.File(buffer, "w", **options) as file:
        write(file)
    (directory / f"{name}.gz").write_bytes(gzip.compress(buffer.getvalue(), mtime=0))


def create_with_properties(group, name, shape, configure):
    properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    configure(properties)
    space = h5py.h5s.create_simple(shape)
    created = h5py.h5d.create(group.id, name.encode(), h5py.h5t.IEEE_F32LE, space, dcpl=properties)
    h5py.Dataset(created)[...] = make_values(*shape)


def configure_implicit_index(properties):
    properties.set_chunk((4, 3))
    properties.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)


def write_layouts(file):
    group = file.create_group("complete")
    for dtype in ["u1", "i1", ">i2", "u2", "i4", ">u4", "i8", ">u8", "f2", ">f4", "f8"]:
        group[f"type {dtype}"] = make_values(9, 5, dtype=dtype)
    group.create_dataset("array elements", (9,), dtype=np.dtype(("f4", (5,))))[...] = make_values(9, 5)
    file["named type"] = np.dtype("f4")
    group.create_dataset("named type", data=make_values(9, 5), dtype=file["named type"])
    create_with_properties(group, "compact", (9, 5), lambda properties: properties.set_layout(h5py.h5d.COMPACT))
    create_with_properties(group, "implicit", (9, 5), configure_implicit_index)
    filters = {
        "unfiltered": {},
        "gzip": {"compression": "gzip", "shuffle": True, "fletcher32": True},
        "lzf": {"compression": "lzf"},
    }
    max_shapes = {"fixed": None, "larger": (20, 30, 9), "first": (None, 7, 5), "middle": (12, None, 5), "all": (None,) * 3}
    for filter_name, options in filters.items():
        group.create_dataset(f"{filter_name} single", data=make_values(40, 15), chunks=(40, 15), **options)
        for name, max_shape in max_shapes.items():
            group.create_dataset(f"{filter_name} {name}", data=make_values(11, 7, 5), chunks=(4, 3, 2), maxshape=max_shape, **options)
    group.create_dataset("odd bytes", data=make_values(9, 5, dtype="u1"), chunks=(3, 3), fletcher32=True)
    shrunk = group.create_dataset("shrunk", (20, 9), "f4", chunks=(4, 2), maxshape=(None, 9))
    shrunk[...] = 1
    shrunk.resize((9, 5))
    shrunk[...] = make_values(9, 5)
    # Only the last three rows are written.
    for name, max_shape in {"fixed": None, "first": (None, 2), "all": (None, None)}.items():
        partial = file.create_dataset(f"partial/{name}", (9, 2), "f4", chunks=(2, 1), maxshape=max_shape, fillvalue=FILL_VALUE)
        partial[-3:] = make_values(9, 2)[-3:]
    file.create_dataset("unwritten", (9, 2), "f4", fillvalue=FILL_VALUE)


def write_deep_indexes(file):
    """Has B-trees with internal nodes, and arrays with pages and secondary blocks."""
    for name, max_shape in {"fixed": None, "first": (None, 2), "all": (None, None)}.items():
        file.create_dataset(f"complete/{name}", data=make_values(650, 2, dtype="u1"), chunks=(1, 1), maxshape=max_shape)
        partial = file.create_dataset(f"partial/{name}", (70_000, 2), "u1", chunks=(1, 1), maxshape=max_shape, fillvalue=FILL_VALUE)
        partial[-3:] = make_values(70_000, 2)[-3:]


def write_objects(file):
    file["data/X"] = make_values(4, 2)
    file["data/labels"] = np.array(["é", "b", "", "b"], dtype=h5py.string_dtype())
    file["fixed"] = np.array([b"ab", b"c", b"ab", b"c"])
    file["enum"] = np.array([3, 1, 3, 9], dtype=h5py.enum_dtype({"one": 1, "three": 3}, basetype=">i2"))
    file["boolean"] = np.array([True, False, True, True])
    record = [("size", ">f8"), ("label", h5py.string_dtype()), ("position", [("a", "i2"), ("b", "f4")])]
    file["records"] = np.array([(0.5 + i, "uv"[i % 2], (i * i, i / 4)) for i in range(6)], dtype=record)
    for i in range(700):
        file[f"many/a link with the number {i}"] = file["data/X"]
    for i in range(40):
        file.attrs[f"attribute {i}"] = i
    file.attrs["long"] = [str(i) for i in range(400)]
    file["data/cycle"] = file["/"]
    file["soft"] = h5py.SoftLink("/data/X")
    file["soft cycle"] = h5py.SoftLink("/soft cycle")
    file["dangling"] = h5py.SoftLink("/missing")
    file["external link"] = h5py.ExternalLink("other.h5", "/X")
    file.create_dataset("external storage", (2, 2), "f4", external=[("other.bin", 0, 16)])
    virtual = h5py.VirtualLayout((2, 2), "f4")
    virtual[...] = h5py.VirtualSource("other.h5", "X", (2, 2))
    file.create_virtual_dataset("virtual", virtual)
    file.create_dataset("scaleoffset", data=make_values(2, 2, dtype="i4"), scaleoffset=0)
    file["complex"] = make_values(2, 2, dtype="c8")
    file.create_dataset("oversized", (10**9, 1000), "f8", chunks=(10, 10))


COUNTS = make_values(6, 4) % 3
CELLS, GENES = [f"cell{i}" for i in range(6)], ["CD3", "CD4", "CD8", "CD19"]
CODES, CATEGORIES = np.array([1, 0, 1, -1, 0, 1], "i1"), ["B", "T"]


def write_sparse(group, matrix):
    for part in ["data", "indices", "indptr"]:
        group[part] = getattr(matrix, part)


def write_anndata(file):
    obs = pd.DataFrame(
        {
            "phase": pd.Categorical(list("GSGSGS")),
            "bulk_labels": pd.Categorical.from_codes(CODES, CATEGORIES),
            "donor": pd.Categorical([7, 7, 8, 8, 9, 9]),
            "age": pd.array([30, None, 41, 41, 52, 52], dtype="Int64"),
            "doublet": pd.array([True, False, None, False, False, True], dtype="boolean"),
            "note": pd.array(["a", None, "c", "d", "e", "f"], dtype="string"),
        },
        index=CELLS,
    )
    data = anndata.AnnData(scipy.sparse.csr_matrix(COUNTS), obs=obs, var=pd.DataFrame(index=GENES))
    data.layers["dense"], data.layers["csc"] = COUNTS, scipy.sparse.csc_matrix(COUNTS)
    data.obsm["X_pca"] = make_values(6, 2)
    data.raw = anndata.AnnData(make_values(6, 3), var=pd.DataFrame(index=list("abc")))
    anndata.io.write_elem(file, "/", data)


def write_anndata_07(file):
    write_sparse(file.create_group("X"), scipy.sparse.csr_matrix(COUNTS))
    file["X"].attrs.update({"encoding-type": "csr_matrix", "shape": COUNTS.shape})
    for name, index, columns in [("obs", CELLS, ["bulk_labels"]), ("var", GENES, [])]:
        file[f"{name}/_index"] = index
        file[name].attrs.update({"_index": "_index", "column-order": columns})
    file["obs/bulk_labels"], file["obs/__categories/bulk_labels"] = CODES, CATEGORIES
    file["obs/bulk_labels"].attrs["categories"] = file["obs/__categories/bulk_labels"].ref
    file["obsm/X_pca"], file["raw/X"], file["raw/var/_index"] = make_values(6, 2), make_values(6, 3), list("abc")
    file["raw/var"].attrs["_index"] = "_index"


def write_anndata_06(file):
    write_sparse(file.create_group("X"), scipy.sparse.csc_matrix(COUNTS))
    file["X"].attrs.update({"h5sparse_format": "csc", "h5sparse_shape": COUNTS.shape})
    file["obs"] = np.array(list(zip(CELLS, CODES)), dtype=[("index", "S5"), ("bulk_labels", "i1")])
    file["uns/bulk_labels_categories"] = np.array(CATEGORIES, "S")
    file["var"] = np.array([(gene,) for gene in GENES], dtype=[("index", "S4")])
    file["obsm"] = np.array([(row, row[::-1]) for row in make_values(6, 2)], dtype=[("X_umap", "f8", (2,)), ("X_pca", "f4", (2,))])
    file["obsm"]["X_pca"] = make_values(6, 2)
    file["raw.X"], file["raw.var"] = make_values(6, 3), np.array([(name,) for name in "abc"], dtype=[("index", "S1")])


def write_cell_ranger(group, names_path):
    write_sparse(group, scipy.sparse.csc_matrix(COUNTS.T.astype("i4")))
    group["shape"], group["barcodes"], group[names_path] = COUNTS.T.shape, np.array(CELLS, "S"), np.array(GENES, "S")


def write_cell_ranger_3(file):
    write_cell_ranger(file.create_group("matrix"), "features/name")
    file["matrix/features/feature_type"] = np.array(["Gene Expression", "Antibody Capture"] * 2, "S")


def write_matlab(file):
    def add_variable(name, value, matlab_class):
        file[name] = np.asarray(value).T
        file[name].attrs["MATLAB_class"] = np.bytes_(matlab_class)
        return file[name]

    def encode_rows(*rows):
        return np.array([[ord(character) for character in row] for row in rows], "u2")

    add_variable("X", make_values(6, 4).T, "single")  # the samples are columns
    add_variable("y", [[1.0, 2, 1, 2, 1, 2]], "double")
    add_variable("scalar", [[1.0]], "double")
    add_variable("characters", encode_rows("cat", "ox ", "cat", "ox ", "cat", "ox "), "char")
    cells = [add_variable(f"#refs#/{i}", encode_rows(text), "char").ref for i, text in enumerate(["é", "bb"] * 3)]
    add_variable("cells", np.array([cells], dtype=h5py.ref_dtype), "cell")
    file.create_group("study").attrs["MATLAB_class"] = np.bytes_("struct")
    add_variable("study/scores", make_values(6, 2), "single")
    halves = make_values(3, 4, 4)
    add_variable("study/connectomes", (halves + halves.transpose(0, 2, 1)).transpose(1, 2, 0), "single")
    add_variable("table", np.zeros((1, 6), "u4"), "table")
    matrix, sparse = scipy.sparse.csc_matrix(COUNTS.astype("f8")), file.create_group("sparse")
    sparse.attrs.update({"MATLAB_class": np.bytes_("double"), "MATLAB_sparse": np.uint64(6)})
    sparse["data"], sparse["ir"], sparse["jc"] = matrix.data, matrix.indices.astype("u8"), matrix.indptr.astype("u8")


anndata.settings.allow_write_nullable_strings = True
for version in ["earliest", "latest"]:
    bounds = (version, "latest")
    save_fixture(f"layouts-{version}.h5", write_layouts, libver=bounds)
    save_fixture(f"deep-{version}.h5", write_deep_indexes, libver=bounds)
    save_fixture(f"objects-{version}.h5", write_objects, libver=bounds, track_order=version == "latest")
save_fixture("layouts-v110.h5", write_layouts, libver=("v110", "v110"))
save_fixture("anndata.h5ad", write_anndata)
save_fixture("anndata-0.7.h5ad", write_anndata_07)
save_fixture("anndata-0.6.h5ad", write_anndata_06)
save_fixture("cell-ranger-2.h5", lambda file: write_cell_ranger(file.create_group("GRCh38"), "gene_names"), libver="v108")
save_fixture("cell-ranger-3.h5", write_cell_ranger_3)
save_fixture("variables.mat", write_matlab, userblock_size=512)
