"""Runs one peer in the current directory: peers.py NAME JSON_ARGUMENTS.

Each run_* function returns its time in seconds and its result. The time includes loading and
computation, and excludes process startup, imports and majority voting.
"""

import json
import sys
from pathlib import Path
from time import perf_counter

import numpy as np

MAX_K = 25


def load_features(part, dtype=None):
    if Path(f"{part}_X.npy").exists():
        x = np.load(f"{part}_X.npy")
    else:
        x = np.fromfile(f"{part.replace('test', 't10k')}-images-idx3-ubyte", np.uint8, offset=16).reshape(-1, 784)
    return x.astype(dtype or x.dtype, copy=False)


def load_labels(part):
    if Path(f"{part}_y.npy").exists():
        return np.load(f"{part}_y.npy")
    return np.fromfile(f"{part.replace('test', 't10k')}-labels-idx1-ubyte", np.uint8, offset=8)


def count_correct_by_k(neighbors):
    """Returns the correct prediction count for each k. A tied vote selects the nearest tied class."""
    neighbor_labels = load_labels("train")[neighbors]
    true_labels = load_labels("test")[: len(neighbors)]
    queries = np.arange(len(neighbor_labels))
    votes = np.zeros((len(neighbor_labels), neighbor_labels.max() + 1), int)
    correct = []
    for k in range(1, MAX_K + 1):
        votes[queries, neighbor_labels[:, k - 1]] += 1
        winner_rank = np.take_along_axis(votes, neighbor_labels[:, :k], axis=1).argmax(axis=1)
        correct.append(int((neighbor_labels[queries, winner_rank] == true_labels).sum()))
    return correct


def create_search(**options):
    from sklearn.neighbors import NearestNeighbors

    model = NearestNeighbors(n_neighbors=MAX_K, n_jobs=-1, **options)
    return lambda train, test: model.fit(train).kneighbors(test, return_distance=False)


def time_search(search, dtype, queries=None):
    start = perf_counter()
    neighbors = search(load_features("train", dtype), load_features("test", dtype)[:queries])
    return perf_counter() - start, count_correct_by_k(neighbors)


def run_faiss_flat():
    import faiss

    def search(train, test):
        index = faiss.IndexFlatL2(train.shape[1])
        index.add(train)
        return index.search(test, MAX_K)[1]

    return time_search(search, np.float32)


def run_exact_search():
    """Searches centered float64 data, which stays accurate with a large offset or a dominant column."""
    search = create_search(algorithm="brute")
    return time_search(lambda train, test: search(train - train.mean(0), test - train.mean(0)), np.float64)


def run_brute_force(metric, queries):
    return time_search(create_search(algorithm="brute", metric=metric), np.float32, queries)


def run_sparse_cosine():
    from scipy.sparse import load_npz

    search = create_search(algorithm="brute", metric="cosine")
    start = perf_counter()
    neighbors = search(load_npz("train_X.npz"), load_npz("test_X.npz"))
    return perf_counter() - start, count_correct_by_k(neighbors)


def run_sparse_pca():
    from scipy.sparse import load_npz
    from sklearn.decomposition import PCA

    start = perf_counter()
    values = PCA(50, svd_solver="arpack", random_state=0).fit(load_npz("train_X.npz")).singular_values_
    return perf_counter() - start, values.tolist()


def run_fastest_algorithm():
    return min(time_search(create_search(algorithm=name), np.float64) for name in ("kd_tree", "ball_tree", "brute"))


def run_pca(dtype):
    from sklearn.decomposition import PCA

    start = perf_counter()
    values = PCA(svd_solver="covariance_eigh", copy=False).fit(load_features("train", dtype)).singular_values_
    return perf_counter() - start, values.tolist()


def run_sweep(sizes):
    from sklearn.decomposition import PCA

    search = create_search()
    start = perf_counter()
    train, test = load_features("train", np.float32), load_features("test", np.float32)
    reduced_sizes = [dims for dims in sizes if dims < train.shape[1]]
    model = PCA(max(reduced_sizes), svd_solver="covariance_eigh")
    projections = model.fit_transform(train), model.transform(test)
    neighbor_tables = [search(*(np.ascontiguousarray(part[:, :dims]) for part in projections)) for dims in reduced_sizes]
    if reduced_sizes != sizes:
        neighbor_tables.append(search(train, test))
    return perf_counter() - start, [correct for neighbors in neighbor_tables for correct in count_correct_by_k(neighbors)]


def run_recall(sizes, query_count, k=10, rerank=4):
    """Returns [recall, reranked recall] by method, size and precision. int8 is searched as decoded
    float32 in a flat index, which is faster than faiss's scalar quantizer for a batch of queries."""
    import faiss
    from sklearn.decomposition import PCA

    def search(index_type, width, rows, queries, count):
        index = index_type(width)
        index.add(np.ascontiguousarray(rows))
        return index.search(np.ascontiguousarray(queries), count)[1]

    def measure(candidates):
        is_true = (candidates[:, :, None] == truth[:, None, :]).any(axis=2)
        return [float(is_true[:, :k].sum() / truth.size), float(is_true.sum() / truth.size)]

    start = perf_counter()
    train, test = load_features("train", np.float32), load_features("test", np.float32)[:query_count]
    truth = search(faiss.IndexFlatL2, train.shape[1], train, test, k)
    model = PCA(max(sizes), svd_solver="covariance_eigh")
    cells = []
    for parts in ((model.fit_transform(train), model.transform(test)), (train, test)):
        low, high, mean = parts[0].min(0), parts[0].max(0), parts[0].mean(0)
        step = (high - low) / 255
        decoded = [np.rint((part.clip(low, high) - low) / step) * step for part in parts]
        bits = [part > mean for part in parts]
        for dims in sizes:
            for values in (parts, decoded):
                is_lossless = values is parts and dims == train.shape[1]
                cells.append(measure(truth if is_lossless else search(faiss.IndexFlatL2, dims, *(part[:, :dims] for part in values), rerank * k)))
            codes = [np.packbits(part[:, :dims], axis=1) for part in bits]
            cells.append(measure(search(faiss.IndexBinaryFlat, 8 * codes[0].shape[1], *codes, rerank * k)))
    return perf_counter() - start, cells


def run_graphml_spectra():
    import igraph

    start = perf_counter()
    matrices = []
    for path in Path().glob("*.graphml"):
        graph = igraph.Graph.Read_GraphML(str(path))
        matrix = np.zeros((graph.vcount(), graph.vcount()))
        source, target = np.array(graph.get_edgelist()).T
        matrix[source, target] = matrix[target, source] = graph.es["weight"]
        matrices.append(matrix)
    values = np.linalg.svd(matrices, compute_uv=False, hermitian=True)
    return perf_counter() - start, values.mean(0).tolist()


def run_svd():
    start = perf_counter()
    values = np.linalg.svd(np.load("graphs.npy"), compute_uv=False)
    return perf_counter() - start, values.mean(0).tolist()


def run_grid_search():
    """Returns the best mean accuracy of 300 settings over 5 folds."""
    from sklearn.model_selection import GridSearchCV, StratifiedKFold
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler

    start = perf_counter()
    digits = np.load("digits.npz")
    grid = {
        "scale": ["passthrough", StandardScaler()],
        "knn__metric": ["euclidean", "manhattan", "cosine"],
        "knn__weights": ["uniform", "distance"],
        "knn__n_neighbors": range(1, MAX_K + 1),
    }
    pipeline = Pipeline([("scale", "passthrough"), ("knn", KNeighborsClassifier())])
    search = GridSearchCV(pipeline, grid, cv=StratifiedKFold(5, shuffle=True, random_state=0), n_jobs=-1).fit(digits["X"], digits["y"])
    return perf_counter() - start, search.best_score_


def run_read_csv():
    import pandas

    start = perf_counter()
    shape = pandas.read_csv("wide.csv").shape
    return perf_counter() - start, shape


def run_polars(path):
    """Reads the features into a row-major matrix, with one-hot columns for the texts."""
    import polars

    read = {".parquet": polars.read_parquet, ".csv": polars.read_csv, ".jsonl": polars.read_ndjson}[Path(path).suffix]
    start = perf_counter()
    table = read(path).drop("label")
    if "embedding" in table.columns:
        vectors = table["embedding"]
        x = vectors.list.to_array(len(vectors[0])).to_numpy()
    else:
        if "city" in table.columns:
            table = table.to_dummies("city")
        x = table.to_numpy(order="c")
    return perf_counter() - start, x.shape


def run_read_h5ad():
    import anndata

    start = perf_counter()
    shape = anndata.read_h5ad("cells.h5ad").shape
    return perf_counter() - start, shape


def run_quality_report():
    import pandas
    from sdmetrics.reports.single_table import QualityReport

    start = perf_counter()
    real, synthetic = pandas.read_csv("real.csv"), pandas.read_csv("synthetic.csv")
    types = {name: {"sdtype": "numerical" if pandas.api.types.is_numeric_dtype(real[name]) else "categorical"} for name in real}
    report = QualityReport()
    report.generate(real, synthetic, {"columns": types}, verbose=False)
    seconds, shapes = perf_counter() - start, report.get_details("Column Shapes")
    return seconds, dict(zip(shapes["Column"], 1 - shapes["Score"]))


def run_one_class_svm():
    from sklearn.svm import OneClassSVM

    start = perf_counter()
    real, holdout, synthetic = (x.reshape(len(x), -1) for x in map(load_features, ("real", "holdout", "synthetic")))
    model = OneClassSVM(cache_size=1000).fit(synthetic)
    member_inliers, holdout_inliers = (int((model.predict(x) > 0).sum()) for x in (real, holdout))
    return perf_counter() - start, member_inliers / (member_inliers + holdout_inliers)


def run_keras_convlstm(fit_count, epochs):
    """Reports the fastest Keras epoch × fit_count × epochs, which excludes graph tracing and evaluation."""
    from tensorflow import keras

    x = load_features("synthetic")
    layers = keras.layers
    model = keras.Sequential([
        keras.Input(x.shape[1:]),
        layers.Conv1D(64, 3, activation="relu"),
        layers.Dropout(0.2),
        layers.LSTM(128, return_sequences=True),
        layers.Dropout(0.2),
        layers.Flatten(),
        layers.Dense(128, activation="relu"),
        layers.Dense(2, activation="softmax"),
    ])
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    epoch_end_times = []
    timer_callback = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: epoch_end_times.append(perf_counter()))
    model.fit(x, load_labels("synthetic"), batch_size=32, epochs=epochs, verbose=0, callbacks=[timer_callback])
    return fit_count * epochs * np.diff(epoch_end_times).min(), model.evaluate(load_features("holdout"), load_labels("holdout"), verbose=0)[1]


def run_umap(k=15, query_count=4000):
    """The result is the share of the k nearest neighbors of the first query_count rows that the layout keeps."""
    from sklearn.neighbors import NearestNeighbors
    from umap import UMAP

    UMAP().fit(load_features("train", np.float32)[:5000])  # compiles, with enough rows for the approximate search
    start = perf_counter()
    x = load_features("train", np.float32)
    points = UMAP().fit_transform(x)
    seconds = perf_counter() - start
    expected, actual = (NearestNeighbors().fit(rows).kneighbors(rows[:query_count], k + 1, return_distance=False) for rows in (x, points))
    return seconds, np.mean([len(set(a[1:]) & set(b[1:])) for a, b in zip(expected, actual)]) / k


seconds, result = globals()[sys.argv[1]](**json.loads(sys.argv[2]))
json.dump({"seconds": seconds, "result": result}, sys.stdout)
