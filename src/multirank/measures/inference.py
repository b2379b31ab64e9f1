"""Intervals and paired tests: DeLong's method over rows or clusters, or the spread over groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, logit, stdtr, stdtrit

from multirank.engine.compiled import thread_count
from multirank.measures.auc import AucMeter, mean_of_defined
from multirank.measures.top_k import TopK
from multirank.validation import LabelledRows, check_ranking, check_rows


def evaluate(
    Y: ArrayLike,
    scores: ArrayLike,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    confidence: float = 0.95,
    *,
    clusters: ArrayLike | None = None,
    metrics: Sequence[str] = ("auc",),
) -> pd.DataFrame:
    """Each label's AUC, with an interval that is made on the logit scale and so stays inside [0, 1].

    Parameters
    ----------
    Y : (rows, labels) of 0, 1, or NaN for not rated.
    scores : (rows,); higher ranks first.
    groups : (rows,) ids. The AUC is then a mean over groups, which are the independent units.
    sample_weight : (rows,) sampling weights.
    confidence : of the interval.
    clusters : (rows,) ids of rows that are not independent, such as one customer's visits.
    metrics : any of "auc", "ndcg@K" and "precision@K". Without groups, the last two take all rows as one list.

    Returns
    -------
    A row for each label: `auc`, `se`, `ci_low`, `ci_high`, and a `note` that says why any is NaN. With `groups`,
    `groups_used` and `groups_left_out` count those with and without a pair. Another metric adds columns such as
    `ndcg@10`, `se_ndcg@10`, `ci_low_ndcg@10` and `ci_high_ndcg@10`.

    Examples
    --------
    >>> evaluate([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6])[["auc", "se"]].round(3).to_numpy().tolist()
    [[0.889, 0.157]]
    """
    rows = check_rows(Y, groups, sample_weight, clusters, scores=scores)
    return evaluate_rows(rows, check_ranking(scores, len(rows)), confidence, metrics)


def compare_scores(
    Y: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    confidence: float = 0.95,
    *,
    clusters: ArrayLike | None = None,
    metrics: Sequence[str] = ("auc",),
) -> pd.DataFrame:
    """A paired, two-sided test of each label's AUC under scores `a` minus that under `b`.

    Parameters
    ----------
    a, b : (rows,) each.
    Y, groups, sample_weight, confidence, clusters, metrics : as in `evaluate`.

    Returns
    -------
    A row for each label: `difference`, `se`, `ci_low`, `ci_high`, `z`, `p_value` and `note`. Another metric
    than the AUC adds the same with its name, such as `difference_ndcg@10`.

    Examples
    --------
    >>> compare_scores([0, 0, 1, 1], [1, 2, 3, 4], [1, 3, 2, 4])["difference"].tolist()
    [0.25]
    """
    rows = check_rows(Y, groups, sample_weight, clusters, a=a, b=b)
    return compare_rows(rows, check_ranking(a, len(rows), "a"), check_ranking(b, len(rows), "b"), confidence, metrics)


def evaluate_rows(
    rows: LabelledRows, scores: np.ndarray, confidence: float = 0.95, metrics: Sequence[str] = ("auc",)
) -> pd.DataFrame:
    columns: dict[str, np.ndarray] = {}
    found = []
    for metric in _check_metrics(metrics):
        value, parts = _measure(rows, scores, metric)
        found.append((value, spread := _spread(rows, parts, metric)))
        columns |= {metric: value} | _named(_bounded_interval(value, spread, confidence), metric)
        if rows.groups is not None:
            used = np.count_nonzero(parts == parts, axis=1)
            columns |= _named({"groups_used": used, "groups_left_out": parts.shape[1] - used}, metric)
    return _table(rows, columns, found)


def compare_rows(
    rows: LabelledRows, a: np.ndarray, b: np.ndarray, confidence: float = 0.95, metrics: Sequence[str] = ("auc",)
) -> pd.DataFrame:
    columns: dict[str, np.ndarray] = {}
    found = []
    for metric in _check_metrics(metrics):
        (value_a, parts_a), (value_b, parts_b) = _measure(rows, a, metric), _measure(rows, b, metric)
        found.append((value_a - value_b, _spread(rows, parts_a - parts_b, metric)))
        columns |= _named(_paired_test(*found[-1], confidence), metric)
    return _table(rows, columns, found)


@dataclass(frozen=True)
class Spread:
    """By label: the standard error, its degrees of freedom, and the number of pairs that share no unit."""

    se: np.ndarray
    freedom: np.ndarray
    independent: np.ndarray

    def half_width(self, confidence: float) -> np.ndarray:
        if not 0 < confidence < 1:
            raise ValueError(f"confidence must lie between 0 and 1, not {confidence}")
        return stdtrit(self.freedom, (1 + confidence) / 2) * self.se


def auc_parts(rows: LabelledRows, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The AUCs, and the values that they average: one for each group, or else each row's placement."""
    placements = np.empty(rows.labels.shape) if rows.groups is None else None
    by_group = AucMeter(rows, thread_count(None)).by_group(scores, placements)
    return mean_of_defined(by_group), by_group if placements is None else placements


def spread_of(rows: LabelledRows, parts: np.ndarray) -> Spread:
    """The uncertainty of the means of `auc_parts`, or of their differences."""
    variances: list[float] = []
    counts: list[Any] = []
    if rows.groups is not None:
        unit_of_group = np.zeros(parts.shape[1], int)
        unit_of_group[rows.groups] = rows.units() if rows.has_groups() else 0
        for values in parts:
            defined = np.flatnonzero(values == values)
            variances.append(_variance(_influence(values[defined], np.ones(len(defined))), unit_of_group[defined]))
            counts.append(np.count_nonzero(np.bincount(unit_of_group[defined])))
        return Spread(np.sqrt(variances), np.array(counts) - 1.0, np.array(counts))
    weights = rows.row_weights()
    for label, values in zip(rows.labels, parts, strict=True):
        classes = [np.flatnonzero((label == value) & (weights > 0)) for value in (0, 1)]
        influences = [_influence(values[own], weights[own]) for own in classes]
        if rows.clusters is None:
            variances.append(sum(map(_variance, influences)))
            counts.append(min(len(own) for own in classes))
        else:  # A cluster's positives and negatives may err together (Obuchowski, 1997).
            counts.append(min(np.count_nonzero(np.bincount(rows.clusters[own])) for own in classes))
            variance = _variance(np.concatenate(influences), rows.clusters[np.concatenate(classes)])
            variances.append(variance if counts[-1] > 1 else np.nan)
    freedom = np.full(len(counts), np.inf) if rows.clusters is None else np.array(counts) - 1.0
    return Spread(np.sqrt(variances), freedom, np.array(counts))


def _check_metrics(metrics: Sequence[str]) -> Sequence[str]:
    if not metrics:
        raise ValueError("metrics must name at least one metric")
    return [metrics] if isinstance(metrics, str) else metrics


def _named(columns: dict[str, np.ndarray], metric: str) -> dict[str, np.ndarray]:
    return columns if metric == "auc" else {f"{name}_{metric}": values for name, values in columns.items()}


def _measure(rows: LabelledRows, scores: np.ndarray, metric: str) -> tuple[np.ndarray, np.ndarray]:
    """Like `auc_parts`. One list has no parts to average, so its bootstrap samples stand in for them."""
    if metric == "auc":
        return auc_parts(rows, scores)
    by_group = (top := TopK.parse(metric)).by_group(rows, scores)
    return mean_of_defined(by_group), top.resampled(rows, scores) if rows.groups is None else by_group


def _spread(rows: LabelledRows, parts: np.ndarray, metric: str) -> Spread:
    if metric == "auc" or rows.groups is not None:
        return spread_of(rows, parts)
    places = np.full(len(parts), min(TopK.parse(metric).k, len(rows)))
    return Spread(pd.DataFrame(parts).std(axis=1).to_numpy(), np.maximum(places - 1.0, 1), places)


def _influence(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How far each value pulls their weighted mean."""
    shares = weights / weights.sum()
    return shares * (values - (shares * values).sum())


def _variance(influence: np.ndarray, units: np.ndarray | None = None) -> float:
    totals = influence if units is None else np.bincount(units, influence)[np.bincount(units) > 0]
    return (totals**2).sum() * len(totals) / (len(totals) - 1) if len(totals) > 1 else np.nan


def _bounded_interval(value: np.ndarray, spread: Spread, confidence: float) -> dict[str, np.ndarray]:
    with np.errstate(divide="ignore", invalid="ignore"):
        half_width = spread.half_width(confidence) / (value * (1 - value))
        # A value of 0 or 1 shows no spread. Use the exact bound for that many independent successes instead.
        unanimous = np.where(np.isnan(spread.se), np.nan, ((1 - confidence) / 2) ** (1 / spread.independent))
        ends = [value == 0, value == 1]
        low = np.select(ends, [0 * unanimous, unanimous], expit(logit(value) - half_width))
        high = np.select(ends, [1 - unanimous, 1 + 0 * unanimous], expit(logit(value) + half_width))
    return {"se": spread.se, "ci_low": low, "ci_high": high}


def _paired_test(difference: np.ndarray, spread: Spread, confidence: float) -> dict[str, np.ndarray]:
    half_width = spread.half_width(confidence)
    with np.errstate(divide="ignore", invalid="ignore"):
        z = np.where((difference == 0) & (spread.se == 0), 0.0, difference / spread.se)
    return {
        "difference": difference,
        "se": spread.se,
        "ci_low": np.maximum(difference - half_width, -1),
        "ci_high": np.minimum(difference + half_width, 1),
        "z": z,
        "p_value": 2 * stdtr(spread.freedom, -np.abs(z)),
    }


def _table(rows: LabelledRows, columns: dict[str, np.ndarray], found: list[tuple[np.ndarray, Spread]]) -> pd.DataFrame:
    values, errors = sum(value for value, _ in found), sum(spread.se for _, spread in found)  # Any NaN stays.
    unit = "row" if rows.clusters is None else "cluster"
    too_few = "no interval: " + (f"a class has one {unit}" if rows.groups is None else "only one group has a pair")
    notes = [
        f"undefined: {rows.why_undefined(label)}" if np.isnan(value) else too_few if np.isnan(se) else ""
        for label, (value, se) in enumerate(np.column_stack([values, errors]))
    ]
    return pd.DataFrame({**columns, "note": notes}, index=pd.Index(rows.names, name="label"))
