"""A linear model's feature matrix: products with it, and coordinates in which its loss is nearly round."""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from multirank.compiled import parallel_map, row_chunks, vector_kernel
from multirank.grouping import group_order
from multirank.validation import LabelledRows

CHUNK_CELLS = 1 << 20
MAX_WHITENED_FEATURES = 600
TYPICAL_CURVATURE = 0.2  # Of one pair's logistic loss, whose largest is 0.25.


class Design:
    """Products in double precision, without copying single-precision features, alike on any number of threads."""

    def __init__(self, features: Any, threads: int) -> None:
        self.features, self._threads = features, threads
        self._chunks = row_chunks(features.shape[0], max(256, CHUNK_CELLS // features.shape[1]))

    def scores(self, coefficients: np.ndarray) -> np.ndarray:
        if sparse.issparse(self.features):
            return self.features @ coefficients
        scores = np.empty(len(self.features))
        parallel_map(
            lambda rows: _dot_rows(self.features[rows], coefficients, scores[rows]),
            self._chunks,
            self._threads,
        )
        return scores

    def weighted_sum(self, by_row: np.ndarray) -> np.ndarray:
        if sparse.issparse(self.features):
            return self.features.T @ by_row
        sums = parallel_map(lambda rows: _sum_rows(self.features[rows], by_row[rows]), self._chunks, self._threads)
        return np.sum(sums, axis=0)


class Whitening:
    """A square root of the inverse hessian, guessed from some pairs. It changes the speed, not the solution."""

    def __init__(self, features: Any, rows: LabelledRows, l2: float, random_state: Any) -> None:
        n_rows, n_features = features.shape
        whole = not sparse.issparse(features) and n_features <= MAX_WHITENED_FEATURES
        rng = np.random.default_rng(random_state)
        first = rng.integers(n_rows, size=min(4 * n_rows, 2000 + 30 * min(n_features, 300)))
        if rows.groups is None:
            second = rng.integers(n_rows, size=len(first))
        else:
            order, bounds = group_order(rows.groups)
            second = order[rng.integers(bounds[rows.groups[first]], bounds[rows.groups[first] + 1])]
        if sparse.issparse(features):
            gaps = sparse.csr_array(features[first] - features[second], dtype=float)
        else:
            gaps = np.subtract(features[first], features[second], dtype=float)

        squares = (gaps * gaps).mean(axis=0)
        unseen = np.flatnonzero(squares == 0)
        rare = features[:, unseen].astype(float)
        squares[unseen] = np.ravel(rare.power(2).mean(axis=0)) if sparse.issparse(rare) else 2 * rare.var(axis=0)
        curvature = TYPICAL_CURVATURE * squares + l2
        self._scale = 1 / np.sqrt(np.where(curvature > 0, curvature, 1))
        self._root = None
        if whole:
            gaps *= self._scale
            correlation = gaps.T @ gaps * (TYPICAL_CURVATURE / len(gaps))
            np.fill_diagonal(correlation, 1 + 1e-6)
            self._root = inverse_root(correlation)

    def to_coefficients(self, step: np.ndarray) -> np.ndarray:
        return self._scale * (step if self._root is None else self._root @ step)

    def from_gradient(self, gradient: np.ndarray) -> np.ndarray:
        return self._scale * gradient if self._root is None else (self._scale * gradient) @ self._root


def inverse_root(matrix: np.ndarray) -> np.ndarray:
    """R with R Rᵀ equal to the inverse of `matrix`."""
    return linalg.lapack.dtrtri(linalg.cholesky(matrix, check_finite=False))[0]


@vector_kernel
def _dot_rows(features: np.ndarray, coefficients: np.ndarray, scores: np.ndarray) -> None:
    for row in range(features.shape[0]):
        total = 0.0
        for column in range(features.shape[1]):
            total += features[row, column] * coefficients[column]
        scores[row] = total


@vector_kernel
def _sum_rows(features: np.ndarray, by_row: np.ndarray) -> np.ndarray:
    totals = np.zeros(features.shape[1])
    for row in range(features.shape[0]):
        weight = by_row[row]
        for column in range(features.shape[1]):
            totals[column] += weight * features[row, column]
    return totals
