"""Ridge regressions of all labels, at several penalties, from one decomposition a fold."""

from typing import Any

import numpy as np
from scipy import sparse

from multirank.validation import UNRATED, LabelledRows

MAX_RIDGE_FEATURES = 1000
PENALTIES = np.array([1, 10, 100, 300, 1000, 3000, 10_000])  # In rows' worth of a standardised feature.


def ridge_paths(
    features: Any, rows: LabelledRows, trains: list[np.ndarray], held_features: list[Any], held_rows: LabelledRows
) -> tuple[np.ndarray, np.ndarray]:
    """Each label's intercept and coefficients, as the mean over the folds, and the held-out rows' scores.

    Labels are standardised, and each takes the penalty whose held-out scores correlate best with it.
    """
    weights = rows.row_weights() / rows.row_weights().mean()
    targets = _standardised(rows)
    paths = np.array([_solve(features[train], targets[train], weights[train]) for train in trains])
    scores = np.vstack([held @ path[1:] + path[0] for held, path in zip(held_features, paths, strict=True)])
    scores = scores.reshape(len(scores), len(PENALTIES), -1)
    held_weights = held_rows.row_weights()
    agreement = np.einsum("rpl,rl,r->pl", scores, _standardised(held_rows), held_weights)
    best = (agreement / np.sqrt(np.einsum("rpl,r->pl", scores**2, held_weights) + 1e-300)).argmax(axis=0)
    labels = np.arange(len(best))
    return paths.mean(axis=0).reshape(paths.shape[1], len(PENALTIES), -1)[:, best, labels], scores[:, best, labels]


def _standardised(rows: LabelledRows) -> np.ndarray:
    """Rows by labels. An unrated row sits at the mean, 0."""
    rated, weights = rows.labels != UNRATED, rows.row_weights()
    priors = ((rows.labels == 1) @ weights / np.maximum(rated @ weights, 1e-300))[:, None].clip(1e-9, 1 - 1e-9)
    return (rated * (rows.labels - priors) / np.sqrt(priors * (1 - priors))).T


def _solve(features: Any, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The intercept, which puts the mean score at 0, above the coefficients; a column for each penalty and label."""
    weighted = sparse.diags(weights) @ features
    gram, means = weighted.T @ features, np.ravel(weighted.sum(axis=0)) / weights.sum()
    gram = (gram.toarray() if sparse.issparse(gram) else gram) - weights.sum() * np.outer(means, means)
    strengths, directions = np.linalg.eigh(gram)
    along = directions.T @ (weighted.T @ (targets - weights @ targets / weights.sum()))
    coefficients = np.hstack([directions @ (along / (strengths[:, None] + penalty)) for penalty in PENALTIES])
    return np.vstack([-means @ coefficients, coefficients])
