"""What loss aggregation will make of some labels, before any training."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from multirank.objectives import LabelWeights, LossAggregation
from multirank.validation import LabelledRows, check_rows

EVEN = 1.05  # Effective weights within this ratio are called even.


@dataclass(frozen=True)
class Diagnosis:
    """`table` has a row for each label; `summary` says the same in words; `dictator` is a label's name or None."""

    table: pd.DataFrame
    summary: str
    dictator: object

    def __repr__(self) -> str:
        return f"{self.table.to_string(float_format='{:.3f}'.format)}\n\n{self.summary}"


def diagnose(
    Y: ArrayLike,
    weights: LabelWeights = None,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Diagnosis:
    """Show the weight that `LossAggregation(weights)` really gives each label.

    The table's columns:

    - `prior`: π, the share of positives among the rated rows.
    - `weight`: a, scaled to a mean of 1.
    - `alpha`: α = a / (π (1 − π)). With groups, 1 / (π (1 − π)) is averaged over the groups that have a pair.
    - `dictates`: whether this α is the largest, so that the label wins its disagreements with any other.
    - `balancing_weight`: the weights that make all α equal.
    - `disagreement`: the share of ratings by the other labels that differ from this label's.
    """
    return diagnose_rows(check_rows(Y, groups, sample_weight), weights)


def diagnose_rows(rows: LabelledRows, weights: LabelWeights = None) -> Diagnosis:
    given = LossAggregation(weights).label_weights(rows.names) * len(rows.names)
    row_weights = rows.row_weights()
    positive, negative = rows.labels == 1, rows.labels == 0
    positives, negatives = positive.sum(axis=0), negative.sum(axis=0)
    with np.errstate(invalid="ignore"):
        prior = positive @ row_weights / ((positive | negative) @ row_weights)
        opposed = (positive * negatives + negative * positives) @ row_weights
        disagreement = opposed / (((positive | negative) * (positives + negatives - 1)) @ row_weights)
    skew = np.array([_skew_factor(rows, label) for label in range(len(rows.names))])
    alpha = given * skew
    ranked = [label for label in np.argsort(-alpha, kind="stable") if alpha[label] > 0]
    leads = len(ranked) > 1 and alpha[ranked[0]] > alpha[ranked[1]] * (1 + 1e-9)
    table = pd.DataFrame(
        {
            "prior": prior,
            "weight": given,
            "alpha": alpha,
            "dictates": [leads and label == ranked[0] for label in range(len(alpha))],
            "balancing_weight": 1 / skew / np.nanmean(1 / skew) if ranked else skew,
            "disagreement": disagreement,
        },
        index=pd.Index(rows.names, name="label"),
    )
    split = np.average((positives > 0) & (negatives > 0), weights=row_weights)
    return Diagnosis(table, _summarise(rows, table, ranked, split), rows.names[ranked[0]] if leads else None)


def _skew_factor(rows: LabelledRows, label: int) -> float:
    groups = np.zeros(len(rows), int) if rows.groups is None else rows.groups
    negative, positive = (np.bincount(groups, rows.row_weights() * (rows.labels[label] == y)) for y in (0, 1))
    paired = negative * positive > 0
    if not paired.any():
        return np.nan
    return np.mean((negative + positive)[paired] ** 2 / (negative * positive)[paired])


def _summarise(rows: LabelledRows, table: pd.DataFrame, ranked: list[int], split: float) -> str:
    alpha, names = table["alpha"].to_numpy(), rows.names
    sentences = [
        f"Label {names[label]!r} cannot be ranked: it has {rows.why_undefined(label)}."
        for label in np.flatnonzero(np.isnan(alpha))
    ]
    if len(ranked) < 2:
        return " ".join([*sentences, "Fewer than two labels count, so there is nothing to trade off."])
    sentences.append(f"The labels disagree on {split:.1%} of rows.")
    first, last = ranked[0], ranked[-1]
    if alpha[first] < EVEN * alpha[last]:
        sentences.append("Loss aggregation weighs them about evenly.")
    else:
        balancing = ", ".join(f"{weight:.3g}" for weight in table["balancing_weight"].fillna(0))
        sentences.append(
            f"Loss aggregation gives {names[first]!r} {alpha[first] / alpha[last]:.2f} times the weight of "
            f"{names[last]!r}, so where the two clearly disagree, {names[first]!r} dictates the order. "
            f"Weights ({balancing}) would cancel that."
        )
    return " ".join(sentences)
