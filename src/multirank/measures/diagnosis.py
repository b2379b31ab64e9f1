"""What loss aggregation will make of some labels, before any training."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from multirank.objectives import LabelWeights, LossAggregation, objective_titles
from multirank.validation import LabelledRows

EVEN = 1.05  # Effective weights within this ratio are called even.


@dataclass(frozen=True)
class Diagnosis:
    """What `diagnose` returns."""

    table: pd.DataFrame
    summary: str
    dictator: object
    favoured: str | None = None

    def __repr__(self) -> str:
        return f"{self.table.to_string(float_format='{:.3f}'.format)}\n\n{self.summary}"


def diagnose_rows(rows: LabelledRows, weights: LabelWeights = None, aucs: Any = None) -> Diagnosis:
    """See `diagnose`."""
    given = LossAggregation(weights).label_weights(rows.names) * len(rows.names)
    row_weights = rows.row_weights()
    positive, negative = rows.labels == 1, rows.labels == 0
    positives, negatives = positive.sum(axis=0), negative.sum(axis=0)
    with np.errstate(invalid="ignore"):
        prior = positive @ row_weights / ((positive | negative) @ row_weights)
        opposed = (positive * negatives + negative * positives) @ row_weights
        disagreement = opposed / (((positive | negative) * (positives + negatives - 1)) @ row_weights)
    skew = skew_factors(rows)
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
    summary, favoured = _summarise(rows, table, ranked, split), None
    if aucs is not None:
        by_name = isinstance(aucs, Mapping) or (isinstance(aucs, pd.Series) and set(aucs.index) == set(rows.names))
        table["auc"] = _check_aucs([aucs.get(name) for name in rows.names] if by_name else aucs, rows)
        forecast, favoured = _forecast(table.iloc[ranked].dropna(subset="auc"))
        summary = f"{summary} {forecast}".strip()
    return Diagnosis(table, summary, rows.names[ranked[0]] if leads else None, favoured)


def favoured_objective(lead: float) -> str:
    """Which should have the better Min, given the more skewed label's lead in AUC. LoA weighs that label more."""
    return "laa" if lead > 0 else "loa"


def _check_aucs(aucs: Any, rows: LabelledRows) -> np.ndarray:
    values = np.asarray(aucs, float)
    if values.shape != (len(rows.names),) or (values < 0).any() or (values > 1).any() or np.isnan(values).all():
        raise ValueError(f"aucs must have one AUC for each of the labels {list(rows.names)}, but is {aucs}")
    return values


def _forecast(table: pd.DataFrame) -> tuple[str, str | None]:
    """`table` is sorted by falling α. With more than two labels, the worst one is set against the others."""
    if len(table) < 2:
        return "", None
    worst = int(table["auc"].to_numpy().argmin())
    name, log_alpha = table.index[worst], np.log(table["alpha"].to_numpy())
    lags = f"{name!r} lags, with a held-out AUC of {table['auc'].min():.3f} against up to {table['auc'].max():.3f}"
    if log_alpha[0] - log_alpha[-1] < np.log(EVEN):
        return f"{lags}, and LaA and LoA will neglect it alike.", None
    is_skewed = log_alpha[worst] > np.delete(log_alpha, worst).mean()
    gap = table["auc"].max() - table["auc"].min()
    favoured = favoured_objective(-gap if is_skewed else gap)
    by_laa, by_loa = (name, table.index[-1]) if is_skewed else (table.index[0], name)
    return (
        f"LaA will neglect {by_laa!r}, and LoA {by_loa!r}. As {lags}, expect {objective_titles()[favoured]} to have "
        "the better Min.",
        favoured,
    )


def skew_factors(rows: LabelledRows) -> np.ndarray:
    """1 / (π (1 − π)) for each label, or NaN if it has no pair. With groups, π (1 − π) is the mean over all groups.

    A group without a pair counts too, because it leaves the label's whole weight to fewer groups.
    """
    groups = np.zeros(len(rows), int) if rows.groups is None else rows.groups
    factors = []
    for label in rows.labels:
        negative, positive = (np.bincount(groups, rows.row_weights() * (label == value)) for value in (0, 1))
        rated = negative + positive > 0
        spread = np.mean((negative * positive)[rated] / (negative + positive)[rated] ** 2) if rated.any() else 0
        factors.append(1 / spread if spread else np.nan)
    return np.array(factors)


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
