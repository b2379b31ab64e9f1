"""Intervals and paired tests for AUCs: DeLong's method over rows, or the spread over groups."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, logit, stdtr, stdtrit

from multirank.compiled import thread_count
from multirank.metrics import AucMeter, mean_of_defined
from multirank.validation import LabelledRows, check_rows, check_scores


def evaluate(
    Y: ArrayLike,
    scores: ArrayLike,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Each label's `auc`, `se`, `ci_low` and `ci_high`, and a `note` that says why any is NaN.

    Rows are the independent units, and weights are sampling weights. With `groups`, the groups are the units,
    and `groups_used` and `groups_left_out` count those with and without a pair. The interval is made on the
    logit scale, so it stays inside [0, 1].
    """
    rows = check_rows(Y, groups, sample_weight)
    auc, units = _measure(rows, check_scores(scores, len(rows)))
    spread = _spread(rows, units)
    critical = spread.critical(confidence)
    with np.errstate(divide="ignore", invalid="ignore"):
        reach = critical * spread.se / (auc * (1 - auc))
        # An AUC of 0 or 1 shows no spread. Use the exact bound for that many independent successes instead.
        unanimous = np.where(np.isnan(spread.se), np.nan, ((1 - confidence) / 2) ** (1 / spread.independent))
        ends = [auc == 0, auc == 1]
        low = np.select(ends, [0 * unanimous, unanimous], expit(logit(auc) - reach))
        high = np.select(ends, [1 - unanimous, 1 + 0 * unanimous], expit(logit(auc) + reach))
    columns = {"auc": auc, "se": spread.se, "ci_low": low, "ci_high": high}
    if rows.groups is not None:
        columns |= {"groups_used": spread.independent, "groups_left_out": units.shape[1] - spread.independent}
    return _table(rows, columns, auc, spread)


def compare_scores(
    Y: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """A paired, two-sided test of each label's AUC under scores `a` minus that under `b`.

    The columns are `difference`, `se`, `ci_low`, `ci_high`, `z`, `p_value` and `note`.
    """
    rows = check_rows(Y, groups, sample_weight)
    auc_a, units_a = _measure(rows, check_scores(a, len(rows), "a"))
    auc_b, units_b = _measure(rows, check_scores(b, len(rows), "b"))
    difference, spread = auc_a - auc_b, _spread(rows, units_a - units_b)
    reach = spread.critical(confidence) * spread.se
    with np.errstate(divide="ignore", invalid="ignore"):
        z = np.where((difference == 0) & (spread.se == 0), 0.0, difference / spread.se)
    columns = {
        "difference": difference,
        "se": spread.se,
        "ci_low": np.maximum(difference - reach, -1),
        "ci_high": np.minimum(difference + reach, 1),
        "z": z,
        "p_value": 2 * stdtr(spread.freedom, -np.abs(z)),
    }
    return _table(rows, columns, difference, spread)


@dataclass(frozen=True)
class _Spread:
    """By label: the standard error, its degrees of freedom, and the number of pairs that share no unit."""

    se: np.ndarray
    freedom: np.ndarray
    independent: np.ndarray

    def critical(self, confidence: float) -> np.ndarray:
        if not 0 < confidence < 1:
            raise ValueError(f"confidence must lie between 0 and 1, not {confidence}")
        return stdtrit(self.freedom, (1 + confidence) / 2)


def _measure(rows: LabelledRows, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The AUCs, and the values that they average: one for each group, or else each row's placement."""
    placements = np.empty(rows.labels.shape) if rows.groups is None else None
    by_group = AucMeter(rows, thread_count(None)).by_group(scores, placements)
    return mean_of_defined(by_group), by_group if placements is None else placements


def _spread(rows: LabelledRows, units: np.ndarray) -> _Spread:
    variances, counts = [], []
    for label, values in zip(rows.labels, units, strict=True):
        if rows.groups is None:
            weights = rows.row_weights()
            classes = [np.flatnonzero((label == value) & (weights > 0)) for value in (0, 1)]
            variances.append(sum(_variance_of_mean(values[own], weights[own]) for own in classes))
            counts.append(min(map(len, classes)))
        else:
            defined = values[~np.isnan(values)]
            variances.append(_variance_of_mean(defined, np.ones(len(defined))))
            counts.append(len(defined))
    independent = np.array(counts)
    freedom = np.full(len(counts), np.inf) if rows.groups is None else independent - 1.0
    return _Spread(np.sqrt(variances), freedom, independent)


def _variance_of_mean(values: np.ndarray, weights: np.ndarray) -> float:
    if len(values) < 2:
        return np.nan
    shares = weights / weights.sum()
    deviations = shares * (values - (shares * values).sum())
    return (deviations**2).sum() * len(values) / (len(values) - 1)


def _table(rows: LabelledRows, columns: dict[str, np.ndarray], estimate: np.ndarray, spread: _Spread) -> pd.DataFrame:
    too_few = "no interval: " + ("a class has one row" if rows.groups is None else "only one group has a pair")
    notes = [
        f"undefined: {rows.why_undefined(label)}" if np.isnan(value) else too_few if np.isnan(se) else ""
        for label, (value, se) in enumerate(zip(estimate, spread.se, strict=True))
    ]
    return pd.DataFrame({**columns, "note": notes}, index=pd.Index(rows.names, name="label"))
