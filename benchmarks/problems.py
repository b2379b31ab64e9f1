"""The data that fits are timed on, each with validation and test rows."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from multirank import label_aucs
from multirank.study.datasets import dataset_module
from multirank.tabular.encoder import TableEncoder

LARGE = 500_000


class Rows(NamedTuple):
    X: np.ndarray
    Y: np.ndarray
    groups: np.ndarray | None

    def take(self, index: np.ndarray) -> Rows:
        return Rows(self.X[index], self.Y[index], None if self.groups is None else self.groups[index])

    def mean_auc(self, scores: np.ndarray) -> float:
        return label_aucs(self.Y, scores, self.groups).mean()

    def worst_auc(self, scores: np.ndarray) -> float:
        return label_aucs(self.Y, scores, self.groups).min()


class Fold(NamedTuple):
    train: Rows
    validation: Rows
    test: Rows


class Problem(NamedTuple):
    """Fits are timed on `train`, and judged by their mean AUC over the `folds`."""

    name: str
    train: Rows
    folds: list[Fold]


def _one_fold(name: str, rows: Rows, parts: list[np.ndarray]) -> Problem:
    fold = Fold(*map(rows.take, parts))
    return Problem(name, fold.train, [fold])


def generated(n_rows: int, group_size: int | None = None, n_features: int = 50, n_labels: int = 2) -> Problem:
    rng = np.random.default_rng(n_rows + n_features)
    total = n_rows + 200_000
    X = rng.standard_normal((total, n_features), np.float32)
    shared = X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + np.abs(X[:, 3])
    signal = shared[:, None] + X[:, :20] @ rng.normal(0, 0.3, (20, n_labels)) + rng.logistic(size=(total, n_labels))
    Y = 1.0 * (signal > np.linspace(0.8, 4, n_labels))
    groups = np.sort(rng.integers(total // group_size, size=total)) if group_size else None
    rows = Rows(X, Y, groups)
    shape = f"queries of about {group_size}" if group_size else "one group"
    labels = f", {n_labels} labels" if n_labels != 2 else ""
    parts = np.split(np.arange(total), [n_rows, n_rows + 100_000])
    return _one_fold(f"generated {n_rows:,} × {n_features}, {shape}{labels}", rows, parts)


def banking(data_dir: Path) -> Problem:
    table, _ = parse("banking", data_dir)
    labels = ["housing", "loan"]
    rows = Rows(
        TableEncoder("standard").fit_transform(table.drop(columns=labels)),
        1.0 * (table[labels] == "yes").to_numpy(),
        None,
    )
    parts = np.split(np.random.default_rng(0).permutation(len(table)), [31_647, 38_000])
    return _one_fold("Banking", rows, parts)


def mslr(data_dir: Path) -> Problem:
    """Up to 20,000 rows of MSLR in its five folds. For timing, the first fold's queries are repeated under new ids."""
    table, matrix = parse("mslr", data_dir, 20_000)
    logs = np.sign(matrix) * np.log1p(np.abs(matrix))
    X = (logs - logs.mean(axis=0)) / (logs.std(axis=0) + 1e-6)
    rows = Rows(
        X,
        1.0 * np.column_stack([table["feature_134"] > 0, table["grade"] >= 1]),
        pd.factorize(table["qid"])[0],
    )
    turns = [(table["part"] - first) % 5 for first in range(5)]
    folds = [Fold(*(rows.take(np.flatnonzero(own)) for own in (turn < 3, turn == 3, turn == 4))) for turn in turns]
    train = folds[0].train
    copies = -(-LARGE // len(train.X))
    groups = np.concatenate([train.groups + copy * (train.groups.max() + 1) for copy in range(copies)])
    enlarged = Rows(np.tile(train.X, (copies, 1)), np.tile(train.Y, (copies, 1)), groups)
    return Problem(f"MSLR sample repeated to {len(groups):,} rows", enlarged, folds)


def parse(name: str, data_dir: Path, max_rows: int | None = None) -> tuple[pd.DataFrame, np.ndarray]:
    files = dataset_module(name).locate(data_dir / name)
    if not files:
        raise SystemExit(f"The benchmarks need {name} in {data_dir / name}")
    with tempfile.TemporaryDirectory() as folder:
        matrix = Path(folder, "matrix.npy")
        table = dataset_module(name).parse(files, matrix, max_rows).table
        return table, np.load(matrix) if matrix.exists() else np.empty(0)
