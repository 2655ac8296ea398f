"""Writes the PyTorch, SciPy, MAT and Arrow fixtures into the current directory.

Usage: python generate.py [torch] [scipy] [arrow]
"""
import collections
import datetime
import decimal
import sys

import numpy as np

# MATRIX and LABELS equal generateFixtureRows and fixtureLabels in container_formats_test.go.
MATRIX = np.fromfunction(lambda i, j: np.maximum((7 * i + 3 * j) % 11 - 4, 0), (6, 4))
LABELS = ["a", "bé", "a", "c", "bé", "c"]


def write_torch():
    import torch

    x, y = torch.tensor(MATRIX, dtype=torch.float32), torch.tensor([0, 1, 0, 2, 1, 2])
    padded = torch.zeros(9, 14, dtype=torch.float16)
    padded[1::2, 2::2] = x.T
    views = collections.OrderedDict(
        strided=padded[1::2, 2::2].T,
        offset=torch.cat([x + 1, x])[6:],
        parameter=torch.nn.Parameter(x.double()),
        rows=[row.clone() for row in x],
        nested={3: (1.5, [x.to(torch.int8)])},
        bfloat16=x.bfloat16(),
        uint16=x.to(torch.uint16),
        labels=LABELS,
        loss=torch.tensor(0.5),
        size=x.shape,
    )
    torch.save(views, "views.pt")
    torch.save(views, "protocol-4.pt", pickle_protocol=4)
    torch.save((x.T.contiguous().T, y), "legacy.pt", _use_new_zipfile_serialization=False)
    torch.save({"x": MATRIX}, "numpy.pt")


def write_scipy():
    import scipy.io
    import scipy.sparse as sparse

    for layout in ["csr", "csc", "coo", "dia"]:
        sparse.save_npz(f"{layout}.npz", sparse.csr_array(MATRIX).asformat(layout))
    sparse.save_npz("bsr.npz", sparse.bsr_array(MATRIX.astype("float32"), blocksize=(3, 2)))
    csr = sparse.csr_array(MATRIX)
    np.savez_compressed("savez.npz", data=csr.data, indices=csr.indices, indptr=csr.indptr, shape=csr.shape, labels=LABELS)
    variables = {
        "dense": MATRIX,
        "by_column": MATRIX.T.astype("int16"),
        "sparse": sparse.csc_array(MATRIX),
        "outer": {"note": "text", "inner": {"single": MATRIX.astype("float32")}},
        "labels": np.array(LABELS, dtype=object),
        "characters": np.array(LABELS),
        "complex": MATRIX * 1j,
        "scalar": 3,
    }
    scipy.io.savemat("version-5.mat", variables)
    scipy.io.savemat("version-7.mat", variables, do_compression=True)
    scipy.io.savemat("version-4.mat", {"dense": MATRIX}, format="4")


def write_arrow():
    import pyarrow as pa
    import pyarrow.parquet

    numbers = [3, None, 1, 4, 1, 5]
    days = [None if n is None else datetime.datetime(2020, 1, n) for n in numbers]
    columns = {str(t): pa.array(numbers, t) for t in [pa.int8(), pa.uint16(), pa.int32(), pa.uint64(), pa.float32(), pa.float64()]}
    columns |= {
        "float16": pa.array(MATRIX[:, 1].astype("float16")),
        "duration": pa.array(numbers, pa.duration("ms")),
        "decimal": pa.array([n and decimal.Decimal(-n) / 4 for n in numbers], pa.decimal128(9, 2)),
        "flag": pa.array([n and n > 2 for n in numbers], pa.bool_()),
        "date": pa.array([day and day.date() for day in days]),
        "timestamp": pa.array(days, pa.timestamp("us")),
        "id": pa.array([2**60 + i for i in range(6)]),
        "label": pa.array(LABELS).dictionary_encode(),
        "large": pa.array(LABELS[::-1], pa.large_string()),
        "stringified": pa.array(["1.5", "2", None, "4", "5", "6"]),
        "point": pa.array([n and {"x": n / 2, "y": {"z": n * 1.5}} for n in numbers]),
        "map": pa.array([n and [("k", n), ("m", 7 - n)] for n in numbers], pa.map_(pa.string(), pa.float64())),
        "words": pa.array([n and ["w"] * n for n in numbers]),
        "fixed": pa.array(MATRIX.tolist(), pa.list_(pa.float32(), 4)),
        "nested": pa.array([n and [[n, None], [2, n]] for n in numbers]),
        "null": pa.nulls(6),
    }
    table = pa.table(columns)
    pyarrow.parquet.write_table(table, "types.parquet")
    with pa.ipc.new_file("types.feather", table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
        writer.write_table(table, max_chunksize=4)
    table = table.set_column(table.schema.get_field_index("large"), "large", table["large"].cast(pa.string_view()))
    with pa.ipc.new_stream("types.arrows", table.schema) as writer:
        writer.write_table(table, max_chunksize=4)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        {"torch": write_torch, "scipy": write_scipy, "arrow": write_arrow}[name]()
