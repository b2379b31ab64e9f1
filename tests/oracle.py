"""The n² definitions, written without any of the library's code."""

import numpy as np
from scipy.special import expit

from multirank import LabelAggregation, SingleLabel


def pair_weights(objective, Y, groups=None, weights=None):
    """Entry (i, j) weighs the pair in which row i should outrank row j. None if a target has no pair."""
    n, n_labels = Y.shape
    groups = np.zeros(n) if groups is None else np.asarray(groups)
    weights = np.ones(n) if weights is None else weights
    if isinstance(objective, SingleLabel):
        shares = np.eye(n_labels)[objective.label]
    else:
        shares = np.ones(n_labels) if objective.weights is None else np.array(objective.weights)

    def normalised(grades, linear):
        gap = np.nan_to_num(grades[:, None] - grades)
        cost = np.where(gap > 1e-10, gap if linear else 1.0, 0.0) * np.outer(weights, weights)
        within = [cost * np.outer(groups == group, groups == group) for group in np.unique(groups)]
        within = [pairs / pairs.sum() for pairs in within if pairs.sum() > 0]
        return np.mean(within, axis=0) if within else None

    if isinstance(objective, LabelAggregation):
        grades = np.full(n, np.nan)
        for row, ratings in enumerate(Y):
            rated = ~np.isnan(ratings) & (shares > 0)
            if rated.any() and objective.how == "sum":
                grades[row] = np.average(ratings[rated], weights=shares[rated])
            elif rated.any():
                grades[row] = ratings[rated].prod()
        return normalised(grades, objective.cost == "linear")
    parts = [(share, normalised(Y[:, label], False)) for label, share in enumerate(shares) if share > 0]
    if any(part is None for _, part in parts):
        return None
    return sum(share * part for share, part in parts) / shares.sum()


def pair_loss(pairs, scores, surrogate):
    margin = scores[:, None] - scores
    shortfall = np.maximum(0, 1 - margin)
    loss, slope, bend = {
        "logistic": (np.logaddexp(0, -margin), -expit(-margin), expit(margin) * expit(-margin)),
        "hinge": (shortfall, -1.0 * (margin < 1), 1.0),
        "squared_hinge": (shortfall**2, -2 * shortfall, 2.0 * (margin < 1)),
    }[surrogate]
    slope, bend = pairs * slope, pairs * bend
    return (pairs * loss).sum(), slope.sum(axis=1) - slope.sum(axis=0), bend.sum(axis=1) + bend.sum(axis=0)


def wins(label, scores):
    """Positives by negatives: 1 where the positive scores higher, and a half for a tie."""
    return (np.sign(scores[label == 1][:, None] - scores[label == 0]) + 1) / 2
