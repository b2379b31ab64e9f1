"""Mix the labels' held-out scores into calibrated logits, by one small logistic regression a label."""

import numpy as np
from scipy.special import expit

from multirank.validation import UNRATED, LabelledRows

# How firmly a weight is held to its starting point: a label's own scores, and those of the other labels.
OWN_PRECISION, OTHER_PRECISION = 8.0, 60.0
NEWTON_STEPS = 25


def log_loss(positive: np.ndarray, chances: np.ndarray, weights: np.ndarray) -> float:
    return -float((weights * np.log(np.where(positive, chances, 1 - chances) + 1e-15)).sum())


def stack(rows: LabelledRows, tree_logits: np.ndarray, linear_scores: np.ndarray) -> tuple[np.ndarray, ...]:
    """The intercepts, the weights of the trees' and of the linear scores (sources by labels), and the mixed logits.

    A label starts from an even mix of its own scores. Other labels' scores help where they share its causes.
    """
    n_labels = len(rows.names)
    sources = np.hstack([tree_logits, linear_scores])
    means, spreads = sources.mean(axis=0), sources.std(axis=0)
    spreads = np.where(spreads > 1e-9, spreads, np.inf)
    design = np.column_stack([np.ones(len(rows)), (sources - means) / spreads])
    solutions = []
    for label, values in enumerate(rows.labels):
        own = np.arange(label, sources.shape[1], n_labels) + 1
        start, precision = np.zeros(design.shape[1]), np.full(design.shape[1], OTHER_PRECISION)
        start[0], start[own] = means[label], tree_logits[:, label].std() / len(own)
        precision[0], precision[own] = 1.0, OWN_PRECISION
        weights = rows.row_weights() / rows.row_weights().mean() * (values != UNRATED)
        solutions.append(_penalised_logistic(design, values == 1, weights, start, precision))
    solution = np.transpose(solutions)
    mixing = solution[1:] / spreads[:, None]
    return solution[0] - means @ mixing, mixing[:n_labels], mixing[n_labels:], design @ solution


def _penalised_logistic(
    design: np.ndarray, positive: np.ndarray, weights: np.ndarray, start: np.ndarray, precision: np.ndarray
) -> np.ndarray:
    """Newton's method. scikit-learn's penalty cannot differ by coefficient, or centre on anything but 0."""
    solution = start
    for _ in range(NEWTON_STEPS):
        chances = expit(design @ solution)
        gradient = design.T @ (weights * (chances - positive)) + precision * (solution - start)
        curvature = (design.T * (weights * chances * (1 - chances))) @ design + np.diag(precision)
        step = np.linalg.solve(curvature, gradient)
        solution = solution - step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-4:
            break
    return solution
