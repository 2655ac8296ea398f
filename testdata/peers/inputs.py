"""Writes one seeded input to the current directory: inputs.py INPUT_NAME SIZE_DIVISOR MNIST_DIRECTORY."""

import gzip
import sys
from pathlib import Path

import igraph
import numpy as np
import polars
import scipy.sparse

INPUT_NAME = sys.argv[1]
SIZE_DIVISOR = int(sys.argv[2])
MNIST_DIRECTORY = Path(sys.argv[3])
QUERY_COUNT = 10_000 // SIZE_DIVISOR
random = np.random.default_rng(0)


def write_mnist():
    """Writes uncompressed IDX files, so that the timings exclude decompression."""
    for part in ("train", "t10k"):
        for kind, header_size in (("images-idx3", 16), ("labels-idx1", 8)):
            source = next(MNIST_DIRECTORY.glob(f"{part}-{kind.replace('-', '[-.]')}-ubyte*"), None)
            if source is None:
                sys.exit(f"{MNIST_DIRECTORY} has no {part}-{kind}-ubyte")
            data = gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()
            rows = int.from_bytes(data[4:8]) // SIZE_DIVISOR
            end = header_size + (len(data) - header_size) // SIZE_DIVISOR
            Path(f"{part}-{kind}-ubyte").write_bytes(data[:4] + rows.to_bytes(4) + data[8:end])


def write_fashion():
    """Fashion-MNIST has the file names and the shape of MNIST."""
    write_mnist()


def sample_clusters(rows, cols, dtype=np.float32):
    """Returns (x, y) with ten overlapping classes, so that an incorrect neighbor changes the accuracy."""
    rows = rows // SIZE_DIVISOR + QUERY_COUNT
    y = random.integers(10, size=rows)
    centers = random.standard_normal((10, cols), dtype) * (3 / cols**0.5)
    return random.standard_normal((rows, cols), dtype) + centers[y], y


def save_split(x, y):
    for part, rows in (("train", slice(QUERY_COUNT, None)), ("test", slice(QUERY_COUNT))):
        np.save(f"{part}_X.npy", x[rows])
        np.save(f"{part}_y.npy", y[rows])


def write_digits():
    from sklearn.datasets import load_digits

    x, y = load_digits(return_X_y=True)
    np.savez("digits.npz", X=x, y=y)


def write_embeddings():
    save_split(*sample_clusters(100_000, 384))


def write_narrow():
    save_split(*sample_clusters(200_000, 8, np.float64))


def write_heavy_tails():
    x, y = sample_clusters(50_000, 128)
    save_split(x + random.standard_t(1.5, x.shape).astype(np.float32), y)


def write_huge_column():
    x, y = sample_clusters(50_000, 128)
    x[:, 0] *= 10_000
    save_split(x, y)


def write_offset():
    x, y = sample_clusters(50_000, 128)
    save_split(x + 10_000, y)


def write_duplicates():
    x, y = sample_clusters(50_000, 128)
    source_rows = random.integers(len(x) // 20, size=len(x) - QUERY_COUNT) + QUERY_COUNT
    x[QUERY_COUNT:], y[QUERY_COUNT:] = x[source_rows], y[source_rows]
    save_split(x, y)


def write_one_hot():
    """Writes ten categories of 100 levels. The first one determines the class of half of the rows."""
    category_count, level_count = 10, 100
    levels = random.integers(level_count, size=(200_000 // SIZE_DIVISOR + QUERY_COUNT, category_count))
    x = np.eye(level_count, dtype=np.uint8)[levels].reshape(len(levels), -1)
    save_split(x, (levels[:, 0] + random.integers(2, size=len(levels))) % 5)


def write_sparse():
    """Writes uncompressed float32 CSR. A tenth of each row's entries are in its class's own columns."""
    cols, entries_per_row, class_entries, class_cols = 50_000, 100, 10, 1_000
    for part, rows in (("train", 20_000 // SIZE_DIVISOR), ("test", 5_000 // SIZE_DIVISOR)):
        y = random.integers(10, size=rows)
        indices = random.integers(cols, size=(rows, entries_per_row))
        indices[:, :class_entries] = y[:, None] * class_cols + random.integers(class_cols, size=(rows, class_entries))
        offsets = np.arange(rows + 1) * entries_per_row
        x = scipy.sparse.csr_matrix((random.random(indices.size, np.float32), indices.ravel(), offsets), shape=(rows, cols))
        x.sum_duplicates()
        scipy.sparse.save_npz(f"{part}_X.npz", x, compressed=False)
        np.save(f"{part}_y.npy", y)


def write_tall():
    x = random.standard_normal((200_000 // SIZE_DIVISOR, 768), np.float32)
    x *= np.linspace(3, 1, 768, dtype=np.float32)
    np.save("train_X.npy", x)


def sample_adjacency(node_count):
    upper = np.triu(random.lognormal(5, 2, (node_count, node_count)).round() * (random.random((node_count, node_count)) < 0.5), 1)
    return upper + upper.T


def write_connectomes():
    for i in range(500 // SIZE_DIVISOR):
        igraph.Graph.Weighted_Adjacency(sample_adjacency(70), mode="undirected").write_graphml(f"graph{i}.graphml")


def write_large_graphs():
    np.save("graphs.npy", [sample_adjacency(1000) for _ in range(max(2, 16 // SIZE_DIVISOR))])


def write_wide_csv():
    x = random.standard_normal((5_000 // SIZE_DIVISOR, 2_000))
    np.savetxt("wide.csv", x, fmt="%.6f", delimiter=",", header=",".join(f"x{j}" for j in range(2_000)), comments="")


def write_tall_table():
    row_count = 2_000_000 // SIZE_DIVISOR
    table = polars.DataFrame({f"x{j}": random.standard_normal(row_count) for j in range(8)} | {"label": random.integers(10, size=row_count)})
    table.write_parquet("table.parquet", compression="snappy")
    table.write_csv("table.csv", float_precision=6)
    table.head(row_count // 4).write_ndjson("table.jsonl")


def write_list_table():
    x = random.standard_normal((100_000 // SIZE_DIVISOR, 384), np.float32)
    table = polars.DataFrame({"embedding": polars.Series(x).arr.to_list(), "label": random.integers(10, size=len(x))})
    table.write_parquet("table.parquet", compression="snappy")


def write_mixed_table():
    row_count = 1_000_000 // SIZE_DIVISOR

    def add_blanks(values):
        return polars.Series(values).scatter(np.flatnonzero(random.random(row_count) < 0.05), None)

    polars.DataFrame({
        "age": add_blanks(random.integers(18, 90, row_count)),
        "income": add_blanks(random.lognormal(10, 1, row_count).round(2)),
        "city": random.choice(["Paris", "New York", "Rome, Italy", "Oslo", "Lima"], row_count),
        "score": add_blanks(random.random(row_count)),
        "member": random.random(row_count) < 0.5,
        "visits": random.poisson(3, row_count),
        "label": random.choice(["cat", "dog", "bird"], row_count),
    }).write_csv("table.csv")


def write_table_pair():
    row_count = 26_000 // SIZE_DIVISOR
    for name in ("real", "synthetic"):
        factor = random.standard_normal(row_count)
        numbers = {f"x{j}": (factor + random.standard_normal(row_count)).round(3) for j in range(7)}
        categories = {name: random.choice(["north", "south", "east", "west"], row_count) for name in ("origin", "stop", "destination")}
        polars.DataFrame(categories | numbers).write_csv(f"{name}.csv")


def write_single_cell():
    import anndata

    counts = scipy.sparse.random(20_000 // SIZE_DIVISOR, 20_000, 0.05, "csr", np.float32, random, lambda count: 1 + random.poisson(1, count))
    anndata.AnnData(counts).write_h5ad("cells.h5ad", compression="gzip")


def write_series(rows=5_000):
    """Writes three independent samples of sine and constant series, with 100 steps and 20 features."""
    rows //= SIZE_DIVISOR
    for part in ("real", "holdout", "synthetic"):
        y = random.integers(2, size=rows)
        amplitude, level, phase = random.random((3, rows, 1, 20))
        sines = 10 * amplitude * np.sin(np.arange(100)[:, None] / 10 + 2 * np.pi * phase)
        np.save(f"{part}_X.npy", np.where(y[:, None, None], sines, 10 * level).astype(np.float32))
        np.save(f"{part}_y.npy", y)


def write_short_series():
    write_series(1_000)


globals()[f"write_{INPUT_NAME}"]()
