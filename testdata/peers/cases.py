"""Defines the benchmark cases and the tolerances within which two results match."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    workload: str
    input_name: str  # selects write_<input_name> in inputs.py
    command: str  # elbow's arguments, run in the input's directory
    peer_description: str
    peer: str  # the name of a function in peers.py
    target_ratio: float
    results_match: Callable[[dict, object], bool]  # takes elbow's JSON and the peer's result
    get_peer_arguments: Callable[[dict], dict] = lambda elbow_result: {}
    reference_peer: str = ""  # an untimed peer that supplies the expected result where float32 search is inexact


def all_close(actual: list, expected: list, tolerance: float) -> bool:
    return len(actual) == len(expected) and all(abs(a - b) <= tolerance for a, b in zip(actual, expected))


def curves_match(elbow_result: dict, correct: list) -> bool:
    """A peer's rounding or tie-breaking among equal distances can change a few predictions."""
    return all_close([point["correct"] for point in elbow_result["curve"]], correct, max(2, elbow_result["test_rows"] / 2000))


def tied_curves_match(elbow_result: dict, correct: list) -> bool:
    """Most neighbors tie and the programs keep different ones, so the counts agree only within sampling error."""
    return all_close([point["correct"] for point in elbow_result["curve"]], correct, 3 * elbow_result["test_rows"] ** 0.5)


def sweep_cells_match(elbow_result: dict, correct: list) -> bool:
    """The peer's PCA is in float32, which reorders close neighbors in low dimensions."""
    cells = sorted(elbow_result["cells"], key=lambda cell: (cell["dims"], cell["k"]))
    return all_close([cell["correct"] for cell in cells], correct, max(5, elbow_result["test_rows"] / 500))


def recall_cells_match(elbow_result: dict, recalls: list) -> bool:
    """Binary codes have many equal distances, which the programs order differently."""
    actual = [cell[key] for cell in elbow_result["cells"] for key in ("recall", "reranked_recall")]
    return all_close(actual, [recall for pair in recalls for recall in pair], 0.01)


def create_spectrum_matcher(relative_tolerance: float) -> Callable[[dict, list], bool]:
    return lambda elbow_result, values: all_close(elbow_result["datasets"][0]["singular_values"], values, relative_tolerance * values[0])


def shapes_match(elbow_result: dict, shape: list) -> bool:
    return [elbow_result["rows"], elbow_result["features"]] == shape


def column_distances_match(elbow_result: dict, distances: dict) -> bool:
    columns = elbow_result["candidates"][0]["columns"]
    return all_close([column["distance"] for column in columns], [distances[column["name"]] for column in columns], 1e-6)


def precisions_match(elbow_result: dict, precision: float) -> bool:
    return abs(elbow_result["candidates"][0]["metrics"]["svm_precision"] - precision) < 0.005


def accuracies_match(elbow_result: dict, accuracy: float) -> bool:
    """The initial weights differ between the programs, so only the accuracies are comparable."""
    return abs(elbow_result["candidates"][0]["metrics"]["train_on_synthetic"] - accuracy) < 0.1


KNN = "knn train_X.npy --test test_X.npy --k 3"
COMPARE = "compare real_X.npy synthetic_X.npy --holdout holdout_X.npy --only "
SCREE = "scree --no-estimates "


def create_adversarial_case(workload: str, input_name: str) -> Case:
    return Case(f"knn, 50,000 × 128, {workload}", input_name, KNN + " --scale none", "faiss flat", "run_faiss_flat", 1, curves_match, reference_peer="run_exact_search")


def create_polars_case(workload: str, input_name: str, path: str, target_ratio: float) -> Case:
    """elbow also infers roles, and counts each column's distinct values and the duplicate rows."""
    return Case(f"info, {workload}", input_name, f"info {path}", "polars, to a matrix", "run_polars", target_ratio, shapes_match, lambda elbow_result: {"path": path})


CASES = {
    "mnist": Case("knn, MNIST", "mnist", "knn . --k 3", "faiss flat", "run_faiss_flat", 4, curves_match),
    "map": Case(
        "map, MNIST", "mnist", "map .", "umap-learn, already compiled", "run_umap", 4,
        lambda elbow_result, neighbor_recall: elbow_result["neighbor_recall"] >= neighbor_recall,
    ),
    "fashion": Case("knn, Fashion-MNIST", "fashion", "knn . --k 3", "faiss flat", "run_faiss_flat", 6, curves_match),
    "one-hot": Case("knn, 200,000 × 1,000 one-hot", "one_hot", KNN, "faiss flat", "run_faiss_flat", 1, tied_curves_match),
    "embeddings": Case("knn, 100,000 × 384 float32", "embeddings", KNN, "faiss flat", "run_faiss_flat", 3, curves_match),
    "narrow": Case("knn, 200,000 × 8 float64", "narrow", KNN, "scikit-learn, best algorithm", "run_fastest_algorithm", 2, curves_match),
    "manhattan": Case(
        "knn, Manhattan, MNIST, 1,000 queries", "mnist", "knn . --k 3 --metric manhattan --test-rows 1000 --no-shuffle",
        "scikit-learn", "run_brute_force", 5, curves_match, lambda elbow_result: {"metric": "manhattan", "queries": elbow_result["test_rows"]},
    ),
    "cosine": Case(
        "knn, cosine, 100,000 × 384 float32", "embeddings", KNN + " --metric cosine",
        "scikit-learn", "run_brute_force", 5, curves_match, lambda elbow_result: {"metric": "cosine", "queries": elbow_result["test_rows"]},
    ),
    "sparse-cosine": Case(
        "knn, cosine, 20,000 × 50,000 at 0.2%", "sparse", "knn train_X.npz --test test_X.npz --k 3 --metric cosine",
        "scikit-learn", "run_sparse_cosine", 4, curves_match,
    ),
    "scree-sparse": Case(
        "scree, top 50 of 20,000 × 50,000 at 0.2%", "sparse", SCREE + "train_X.npz", "scikit-learn, ARPACK", "run_sparse_pca", 2, create_spectrum_matcher(1e-4),
    ),
    "heavy-tails": create_adversarial_case("heavy tails", "heavy_tails"),
    "huge-column": create_adversarial_case("one huge column", "huge_column"),
    "offset": create_adversarial_case("a large offset", "offset"),
    "duplicates": create_adversarial_case("many duplicates", "duplicates"),
    "scree-mnist": Case(
        "scree, MNIST", "mnist", SCREE + "train-images-idx3-ubyte",
        "scikit-learn, float32", "run_pca", 2, create_spectrum_matcher(2e-3), lambda elbow_result: {"dtype": "float32"},
    ),
    "scree-tall": Case(
        "scree, 200,000 × 768 float32", "tall", SCREE + "train_X.npy",
        "scikit-learn, float64", "run_pca", 1.5, create_spectrum_matcher(1e-7), lambda elbow_result: {"dtype": "float64"},
    ),
    "connectomes": Case("scree, 500 GraphML files of 70 nodes", "connectomes", "scree .", "igraph and NumPy", "run_graphml_spectra", 3, create_spectrum_matcher(1e-9)),
    "large-graphs": Case("scree, 16 graphs of 1,000 nodes", "large_graphs", "scree graphs.npy", "NumPy's SVD", "run_svd", 2, create_spectrum_matcher(1e-9)),
    "recall": Case(
        "recall, 100,000 × 384 float32", "embeddings", "recall train_X.npy --test test_X.npy --no-shuffle", "faiss and scikit-learn", "run_recall", 3, recall_cells_match,
        lambda elbow_result: {"sizes": sorted({cell["dims"] for cell in elbow_result["cells"]}), "query_count": elbow_result["queries"]},
    ),
    "sweep": Case(
        "sweep, MNIST", "mnist", "sweep .", "scikit-learn, PCA and a search for each size", "run_sweep", 5, sweep_cells_match,
        lambda elbow_result: {"sizes": sorted({cell["dims"] for cell in elbow_result["cells"]})},
    ),
    "tune": Case(
        "tune, 300 settings on the digits", "digits", "tune digits.npz", "scikit-learn, GridSearchCV with 5 folds", "run_grid_search", 50,
        lambda elbow_result, best_accuracy: elbow_result["interval"][0] <= best_accuracy <= elbow_result["interval"][1],
    ),
    "csv": Case("info, CSV of 5,000 × 2,000", "wide_csv", "info wide.csv", "pandas.read_csv", "run_read_csv", 2, shapes_match),
    "parquet": create_polars_case("Parquet of 2,000,000 × 9", "tall_table", "table.parquet", 1),
    "tall-csv": create_polars_case("CSV of 2,000,000 × 9", "tall_table", "table.csv", 1.2),
    "json-lines": create_polars_case("JSON Lines of 500,000 × 9", "tall_table", "table.jsonl", 1),
    "parquet-lists": create_polars_case("a Parquet list column of 100,000 × 384", "list_table", "table.parquet", 1.5),
    "mixed-csv": create_polars_case("CSV of 1,000,000 × 7 with text and blanks", "mixed_table", "table.csv", 1),
    "h5ad": Case("info, gzip h5ad of 20,000 × 20,000 at 5%", "single_cell", "info cells.h5ad", "anndata", "run_read_h5ad", 1, shapes_match),
    "columns": Case(
        "compare, columns, pairs and detection, 26,000 × 10", "table_pair", "compare real.csv synthetic.csv --only detection",
        "SDMetrics' quality report", "run_quality_report", 2, column_distances_match,
    ),
    "svm": Case(
        "one-class SVM, 5,000 × 2,000", "series", COMPARE + "svm_precision",
        "scikit-learn", "run_one_class_svm", 10, precisions_match,
    ),
    "convlstm": Case(
        "Conv-LSTM, 2 fits of 3 epochs, 1,000 × 100 × 20", "short_series",
        COMPARE + "train_on_synthetic --models convlstm --epochs 3 --repeats 1",
        "Keras", "run_keras_convlstm", 4, accuracies_match, lambda elbow_result: {"fit_count": 2, "epochs": 3},
    ),
}
