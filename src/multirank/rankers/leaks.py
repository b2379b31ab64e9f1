"""Find out whether shuffled test rows would flatter a model.

Repeated rows, rows of one customer, and labels that drift with time all let a model recognise its test rows. Cheap
statistics name the suspects. A small model is then measured under a shuffled and under a stricter split, and only
a clear gap between the two has consequences.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from multirank.measures.auc import AucMeter
from multirank.objectives import LossAggregation
from multirank.rankers.boosted import BoostedRanker
from multirank.rankers.related_rows import MEAN_CLUSTER_ROWS, MOST_SUSPECTS, agreement, can_be_split, clustered, repeats
from multirank.splits import stratified_folds
from multirank.tabular.cells import as_dates, as_numbers, type_columns
from multirank.tabular.encoder import TableEncoder, numbers_the_rows
from multirank.validation import UNRATED, LabelledRows, NothingToRank, as_frame

PROBE_ROWS = 20_000
SMALLEST_GAP = 0.02  # In AUC. A gap must also exceed three standard errors.
_ID_NAME = re.compile(r"(?i:(?:.*[ _.-])?q?id|customer|user|patient|subject|person|session|account)|.*[a-z]I[Dd]")
_TIME_NAME = re.compile(r"(?i)(?:.*[ _.-])?(?:t|ts|time|timestamp|date|day|week|month|year|period)(?:[ _.-].*)?")
_BIRTH_NAME = re.compile(r"(?i)birth|born|dob")


def guard_against_leaks(
    preparation: Any, X: Any, rows: LabelledRows, others: pd.DataFrame | None = None
) -> LabelledRows:
    """The rows, with repeats clustered if they leak. A ValueError names any other leak and the option for it.

    `preparation` is the Pipeline or the `TableEncoder` that reads X, if any. `others` has columns that are no
    features, but may tell which rows belong together.
    """
    if rows.shuffle or rows.times is not None:
        return rows
    features = _plain_features(preparation, X, rows)
    ids = repeats(features)
    if 1 < len(rows) / (ids.max() + 1) <= MEAN_CLUSTER_ROWS and agreement(rows, ids) > 0:
        stricter = clustered(rows, ids)
        rows = stricter if _flattery(features, rows, stricter) else rows
    frame = as_frame(X)
    if frame is None:
        frame = pd.DataFrame(index=range(len(rows))) if sparse.issparse(X) else pd.DataFrame(np.asarray(X), copy=False)
    columns = [(column, True) for _, column in type_columns(frame)[0].items()]
    columns = [(column, False) for _, column in ([] if others is None else others.items())] + columns
    for option, suspects in (("time", _drifting(rows, columns)), ("cluster", _clustering(rows, columns))):
        for name, stricter in _likeliest(suspects):
            if aucs := _flattery(features, rows, stricter):
                raise ValueError(_explain(option, str(name), *aucs))
    return rows


def cluster_by_ignored(
    preparation: Any, X: Any, rows: LabelledRows, others: pd.DataFrame
) -> tuple[LabelledRows, str | None]:
    """The rows, clustered by a column of `others` whose values a model would memorise, and that column's name.

    Such a column is no feature, so a fit is not meant to learn it by way of the features either.
    """
    if rows.times is None and not rows.shuffle:
        for name, stricter in _likeliest(_clustering(rows, [(column, False) for _, column in others.items()])):
            if _flattery(_plain_features(preparation, X, rows), rows, stricter):
                return stricter, name
    return rows, None


def refuse_copied_test_rows(features: Any, test_features: Any) -> None:
    """Test rows may equal training rows about as often as those equal each other, but no more."""
    both = (sparse.vstack if sparse.issparse(features) else np.vstack)([features, test_features])
    train, test = np.split(repeats(both), [features.shape[0]])
    copied, usual = np.isin(test, train).mean(), pd.Series(train).duplicated(keep=False).mean()
    if copied > usual + 0.05 + 2 / np.sqrt(len(test)):
        raise ValueError(f"{copied:.0%} of the test rows are copies of training rows; remove them from one side")


def _likeliest(suspects: Iterator[tuple[float, Any, LabelledRows]]) -> list[tuple[Any, LabelledRows]]:
    return [(name, rows) for _, name, rows in sorted(suspects, key=lambda suspect: -suspect[0])[:MOST_SUSPECTS]]


def _explain(option: str, name: str, shuffled: float, strict: float) -> str:
    cause = (
        f"The labels drift with {name!r}" if option == "time" else f"Rows with the same {name!r} resemble each other"
    )
    split = "later rows" if option == "time" else f"other values of {name!r}"
    return (
        f"{cause}, so shuffled test rows would flatter a model: a quick one has an AUC of {shuffled:.2f} on those, but "
        f"of {strict:.2f} on {split}. Give --{option} {shlex.quote(name)} ({option}s= in Python, {option}: in "
        "config.yaml). If new rows will be mixed in with these, give --shuffle (shuffle=True, shuffle: true)"
    )


def _plain_features(preparation: Any, X: Any, rows: LabelledRows) -> Any:
    if isinstance(preparation, Pipeline):
        preparation, X = None, clone(preparation).fit_transform(X, rows.arguments()["Y"].squeeze(axis=1))
    if as_frame(X) is not None:
        return clone(preparation or TableEncoder()).set_params(scaling=None).fit_transform(X)
    return sparse.csr_matrix(X) if sparse.issparse(X) else np.asarray(X)


def _clustering(rows: LabelledRows, columns: list[tuple[pd.Series, bool]]) -> Iterator[tuple[float, Any, LabelledRows]]:
    for column, is_feature in columns:
        may_be_id = not is_feature or bool(_ID_NAME.fullmatch(str(column.name)))
        is_quantity = column.dtype.kind in "iufM" and not may_be_id
        ids = pd.factorize(column, sort=is_quantity, use_na_sentinel=False)[0]
        sizes = np.bincount(ids)
        plausible = may_be_id or (sizes.mean() <= MEAN_CLUSTER_ROWS and sizes.max() <= len(rows) / 20)
        if plausible and 10 <= len(sizes) < 0.95 * len(rows) and (found := agreement(rows, ids, is_quantity)):
            yield found + may_be_id, column.name, clustered(rows, ids)


def _drifting(rows: LabelledRows, columns: list[tuple[pd.Series, bool]]) -> Iterator[tuple[float, Any, LabelledRows]]:
    for column, _ in columns:
        name, is_date = str(column.name), column.dtype.kind == "M"
        if column.dtype.kind not in "iufM" or _BIRTH_NAME.search(name) or numbers_the_rows(column):
            continue
        is_sorted, is_named = (
            column.is_monotonic_increasing or column.is_monotonic_decreasing,
            _TIME_NAME.fullmatch(name),
        )
        if not (is_date or is_named or (is_sorted and column.is_unique)):
            continue
        times = pd.factorize(as_dates(column) if is_date else as_numbers(column), sort=True)[0]
        if times.max() < (10 if is_date or (is_sorted and is_named) else 60):  # Fewer could be days of the month.
            continue
        # A steady trend, as with age, is an ordinary effect, unless the file is a log of events in their order.
        timed = replace(rows, times=np.maximum(times, 0))
        if (found := _unsteadiness(timed)) > SMALLEST_GAP or (is_sorted and (is_date or is_named)):
            yield found, column.name, timed


def _unsteadiness(rows: LabelledRows) -> float:
    """By how much a row's neighbours in time predict its labels better than a steady trend does."""
    assert rows.times is not None
    order, gains = np.argsort(rows.times, kind="stable"), []
    for label, name in zip(rows.labels, rows.names, strict=True):
        meter = AucMeter(LabelledRows(label[None, order], (name,)))
        values = pd.Series(np.where(label == UNRATED, np.nan, label)[order])
        trend = 0.5 + abs(meter(rows.times[order].astype(float))[0] - 0.5)
        for width in (9, 101):
            window = values.rolling(width, center=True, min_periods=1)
            neighbours = (window.sum() - values) / (window.count() - 1)
            gains.append(meter(neighbours.fillna(0.5).to_numpy(copy=True))[0] - trend)
    return np.fmax.reduce([0, *gains])


def _flattery(features: Any, rows: LabelledRows, stricter: LabelledRows) -> tuple[float, float] | None:
    """The most flattered label's AUCs under the two splits, if they clearly differ."""
    if stricter.times is None and not can_be_split(stricter):
        return None
    units = stricter.units()
    units = np.arange(len(rows)) if units is None else units
    kept = np.flatnonzero((np.random.default_rng(0).random(units.max() + 1) < PROBE_ROWS / len(rows))[units])
    if len(kept) < 50:
        return None
    shuffled, strict = (_probe(features[kept], each.take(kept)) for each in (rows, stricter))
    counts = np.maximum([rows.take(kept).class_counts(label) for label in range(len(rows.names))], 1)
    excess = np.nan_to_num(shuffled - strict) - np.maximum(SMALLEST_GAP, 3 * np.sqrt((1 / counts).sum(axis=1) / 12))
    return (shuffled[excess.argmax()], strict[excess.argmax()]) if excess.max() > 0 else None


def _probe(features: Any, rows: LabelledRows) -> np.ndarray:
    """The held-out AUCs of a small model that is quick to memorise."""
    model = BoostedRanker(preset="lightgbm", n_estimators=30, learning_rate=0.3, num_leaves=63, min_child_samples=3)
    aucs = [np.full(len(rows.names), np.nan)]
    for train, held in stratified_folds(rows, 3, 0):
        training = rows.take(train)
        if not (usable := AucMeter(training).has_pairs()).any():
            continue
        try:
            ranker = model.fitter_for_rows(features[train], training)(LossAggregation(1.0 * usable))
        except NothingToRank:
            continue
        aucs.append(AucMeter(rows.take(held))(ranker.predict_encoded(features[held])))
    return pd.DataFrame(aucs).mean().to_numpy()
