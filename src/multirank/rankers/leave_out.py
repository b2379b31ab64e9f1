"""The scores that a linear model would give rows that it had not seen, by one Newton step away from its fit."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from multirank.engine.compiled import row_chunks
from multirank.rankers.design import inverse_root
from multirank.validation import LabelledRows

MAX_CORRELATED_FEATURES = 2500  # More than this, or sparse ones, are taken as uncorrelated.
CHUNK_ROWS = 8192
type Shift = Callable[[np.ndarray], np.ndarray]


def leave_out_shift(features: Any, rows: LabelledRows, hessian: np.ndarray, l2: np.ndarray) -> Shift:
    """A function from the loss's gradient by row to each score's move when its row, group or cluster is left out."""
    units = rows.units()
    if sparse.issparse(features) or features.shape[1] > MAX_CORRELATED_FEATURES:
        return _uncorrelated(sparse.coo_array(features, dtype=float), units, hessian, l2)
    groups = np.zeros(len(rows), int) if rows.groups is None else rows.groups
    centres = _sum_by(groups, hessian / (np.bincount(groups, hessian) + 1e-300)[groups], features)
    chunks = row_chunks(len(rows), CHUNK_ROWS)

    def centred(chunk: slice) -> np.ndarray:
        return features[chunk] - centres[groups[chunk]]

    curvature = np.zeros((features.shape[1],) * 2)
    for chunk in chunks:
        scaled = centred(chunk) * np.sqrt(hessian[chunk, None])
        curvature += scaled.T @ scaled
    root = inverse_root(curvature + np.diag(l2 + 1e-9 * np.diag(curvature) + 1e-300))
    whitened = np.empty(features.shape, np.float32)
    for chunk in chunks:
        whitened[chunk] = centred(chunk) @ root
    leverages = np.einsum("ij,ij->i", whitened, whitened)
    inflation = 1 / np.maximum(1 - hessian * leverages, 1e-3)
    if units is None:
        return lambda gradient: inflation * leverages * gradient
    return lambda gradient: (
        inflation * np.einsum("ij,ij->i", whitened, _sum_by(units, gradient.astype(np.float32), whitened)[units])
    )


def _uncorrelated(features: sparse.coo_array, units: np.ndarray | None, hessian: np.ndarray, l2: np.ndarray) -> Shift:
    row, column, value = features.row, features.col, features.data
    # A cell is one feature within one unit.
    cell: np.ndarray = np.arange(len(value))
    if units is not None:
        cell = np.unique(units[row] * features.shape[1] + column, return_inverse=True)[1]
    bends = hessian[row] * value**2
    curvature = np.bincount(column, bends)[column] - np.bincount(cell, bends)[cell] + l2[column]
    leverage = value / np.maximum(curvature, 1e-300)
    return lambda gradient: np.bincount(row, leverage * np.bincount(cell, gradient[row] * value)[cell], len(hessian))


def _sum_by(keys: np.ndarray, weights: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return sparse.csr_array((weights, (keys, np.arange(len(keys))))) @ matrix
