"""The settings of trees that follow the data's size."""

from typing import Any

import numpy as np

PRESETS = ("auto", "lightgbm")
LIGHTGBM_DEFAULTS = {"num_iterations": 100, "learning_rate": 0.1, "num_leaves": 31}
LARGE_CELLS = 20_000_000  # From here on, time counts for more than the last thousandth of AUC.
ROWS_PER_TREE = 400_000  # More hardly change where a tree of 31 leaves splits.
WIDE_FEATURES = 60
FEATURES_PER_SPLIT = 4  # At least so many are tried.
L2_PER_DISPERSION = 20


def for_features(n_rows: int, n_features: int) -> dict[str, Any]:
    """Sampled features regularise, and with histograms built column by column they also save time."""
    share = min(1.0, max(0.6, np.sqrt(FEATURES_PER_SPLIT / n_features)))
    params = {
        "feature_fraction": share,
        "feature_fraction_bynode": share,
        "force_col_wise": True,
        "force_row_wise": False,
    }
    if n_rows * n_features >= LARGE_CELLS:
        params |= {"max_bin": 63, "bin_construct_sample_cnt": 30_000, "feature_fraction_bynode": 1.0}
        narrow = {"feature_fraction": 1.0, "force_col_wise": False, "force_row_wise": True}
        params |= {"feature_fraction": 0.3} if n_features >= WIDE_FEATURES else narrow
    return params


def for_rounds(n_rows: int, n_features: int) -> dict[str, Any]:
    if n_rows >= 2 * ROWS_PER_TREE:  # Each tree still follows the gradient of all pairs.
        return LIGHTGBM_DEFAULTS | {"bagging_fraction": max(0.1, ROWS_PER_TREE / n_rows), "bagging_freq": 10}
    return (
        LIGHTGBM_DEFAULTS
        if n_rows * n_features >= LARGE_CELLS
        else {"num_iterations": 200, "learning_rate": 0.05, "num_leaves": 48}
    )


def for_pairs(gradient: np.ndarray, hessian: np.ndarray, most_leaves: int) -> dict[str, Any]:
    """From the pairwise loss's derivatives at the start.

    A rare label puts much weight on few rows, so the gradient is noisier than the hessian admits. Their ratio, the
    dispersion, scales the penalty and shrinks the number of rows that the trees can count on.
    """
    dispersion = float(np.square(gradient, dtype=float).sum() / hessian.sum(dtype=float)) or 1.0
    effective_rows = 4 * hessian.sum(dtype=float) / dispersion
    return {
        "lambda_l2": L2_PER_DISPERSION * dispersion,
        "num_leaves": int(np.clip(np.sqrt(effective_rows) / 5, 5, most_leaves)),
    }


def for_classifier(rare_rows: int) -> dict[str, Any]:
    """`rare_rows` counts the label's smaller class."""
    sampled_rows = {"bagging_fraction": 0.75, "bagging_freq": 1}
    return {
        "learning_rate": 0.08,
        "num_leaves": int(np.clip(np.sqrt(rare_rows) / 1.6, 7, 63)),
        "lambda_l2": 3,
    } | sampled_rows
