"""A linear model's feature matrix: products with it, and coordinates in which its loss is nearly round."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import linalg, sparse

from multirank.engine.compiled import parallel_map, row_chunks, vector_kernel
from multirank.engine.grouping import group_order
from multirank.validation import LabelledRows

CHUNK_CELLS = 1 << 20
MAX_WHITENED_FEATURES = 600
SPREAD_CELLS = 500_000  # Spreads are measured on about this many cells, or on 2,000 rows.
MAX_TRIMMINGS = 8
HUGE_RATIO = 3000
WIDEST_GAP = 300  # In spreads.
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

    def weighted_squares(self, by_row: np.ndarray) -> np.ndarray:
        """Each feature's weighted sum of squares; about its median, unless the features are sparse."""
        if sparse.issparse(self.features):
            return self.features.astype(float).power(2).T @ by_row
        centre = self._centre()
        return np.sum([by_row[rows] @ (self.features[rows] - centre) ** 2 for rows in self._chunks], axis=0)

    def without_huge_cells(self, spreads: np.ndarray) -> Self:
        return type(self)(clipped(self.features, self._centre(), WIDEST_GAP * spreads), self._threads)

    def _centre(self) -> Any:
        return 0 if sparse.issparse(self.features) else np.median(self.features[self._chunks[0]], axis=0).astype(float)


def clipped(features: Any, centre: Any, radii: np.ndarray) -> Any:
    if not sparse.issparse(features):
        return features.clip(centre - radii, centre + radii)
    limits = radii[features.indices]
    return sparse.csr_array((features.data.clip(-limits, limits), features.indices, features.indptr), features.shape)


def feature_spreads(features: Any, weights: np.ndarray | None = None) -> np.ndarray:
    """Each feature's standard deviation without its outliers, over the root of its share of cells that are not 0.

    That puts a rare 0/1 feature near 1, like a common one. A constant feature gets 1.
    """
    stride = max(1, min(features.shape[0] // 2000, features.size // SPREAD_CELLS))
    weights = np.ones(features.shape[0]) if weights is None else weights
    spreads = _spreads(features[::stride], weights[::stride])
    if stride > 1 and not spreads.all():
        spreads[spreads == 0] = _spreads(features[:, spreads == 0], weights)
    return np.where(spreads > 0, spreads, 1)


def _spreads(features: Any, row_weights: np.ndarray) -> np.ndarray:
    cells = sparse.coo_array(features, dtype=float)
    column, value, weight = cells.col, cells.data, row_weights[cells.row] / (row_weights.sum() or 1)
    total = partial(np.bincount, column, minlength=features.shape[1])
    limits = np.clip(np.sqrt(total()) / 2, 4, 10)  # In spreads. One cell among n cannot lie beyond the root of n.
    # Several huge cells would hide each other from the mean and the deviation, but not from a geometric mean.
    sizes = np.log(np.abs(value) + np.finfo(float).tiny)
    outliers = sizes > (total(weight * sizes) / np.maximum(total(weight), 1e-300))[column] + np.log(HUGE_RATIO)
    for _ in range(MAX_TRIMMINGS):
        typical = total(weight * value * ~outliers) / np.maximum(total(weight * ~outliers), 1e-300)
        value = np.where(outliers, typical[column], value)
        share = total(weight)
        mean = total(weight * value)
        deviations = value - mean[column]
        zeros = np.where(share < 1 - 1e-9, 1 - share, 0)
        spreads = np.sqrt((total(weight * deviations**2) + zeros * mean**2) / np.where(share > 0, share, 1))
        outliers = (np.abs(deviations) > (limits * spreads)[column]) & (weight > 0)
        if not outliers.any():
            break
    return np.where(spreads > 1e-12 * np.abs(mean), spreads, 0)


@dataclass(frozen=True)
class Whitening:
    """A square root of the inverse hessian. It changes the speed of a fit, not its solution."""

    scale: np.ndarray
    root: np.ndarray | None = None

    @classmethod
    def from_pairs(
        cls, features: Any, rows: LabelledRows, spreads: np.ndarray, penalties: np.ndarray, random_state: Any
    ) -> Self:
        """Guessed from the gaps between the rows of some pairs."""
        n_rows, n_features = features.shape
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
        gaps = clipped(gaps, 0, WIDEST_GAP * spreads)  # Or a huge cell would make its feature's gradient look small.

        squares = (gaps * gaps).mean(axis=0)
        unseen = np.flatnonzero(squares == 0)
        rare = features[:, unseen].astype(float)
        squares[unseen] = np.ravel(rare.power(2).mean(axis=0)) if sparse.issparse(rare) else 2 * rare.var(axis=0)
        curvature = TYPICAL_CURVATURE * squares + penalties
        scale = 1 / np.sqrt(np.where(curvature > 0, curvature, 1))
        if sparse.issparse(features) or n_features > MAX_WHITENED_FEATURES:
            return cls(scale)
        gaps *= scale
        correlation = gaps.T @ gaps * (TYPICAL_CURVATURE / len(gaps))
        np.fill_diagonal(correlation, 1 + 1e-6)
        return cls(scale, inverse_root(correlation))

    def stiffened(self, curvature: np.ndarray) -> Self:
        """With shorter steps for the features whose measured `curvature` exceeds the guess."""
        return replace(self, scale=1 / np.sqrt(np.maximum(curvature, self.scale**-2)))

    def to_coefficients(self, step: np.ndarray) -> np.ndarray:
        return self.scale * (step if self.root is None else self.root @ step)

    def from_gradient(self, gradient: np.ndarray) -> np.ndarray:
        return self.scale * gradient if self.root is None else (self.scale * gradient) @ self.root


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
