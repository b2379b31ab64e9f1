"""Find rows that are copies, as oversampling or a faulty join makes them, or visits of one customer.

A fit that held out one of them and trained on another would reward itself for memorising. Only plain cases count, since
where repeats are few or their labels differ, new rows may well repeat them too.
"""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from multirank.engine.compiled import row_chunks
from multirank.validation import UNRATED, LabelledRows

# Rows that share their values more widely than this are an ordinary category, which new rows will share too.
MEAN_CLUSTER_ROWS = 20
FEWEST_REPEATS = 1 / 3  # Of the distinct positive or negative rows of some label, this share must repeat.
MOST_DISAGREEMENT = 0.1  # Between the labels of copies, over that between any two rows.
LEAST_AGREEMENT = 0.4  # Between the labels of visits, as a correlation.
MOST_SUSPECTS = 2  # Of each kind, only so many columns get a closer look.
SAMPLED_ROWS = 10_000
CHUNK_CELLS = 1 << 18


def with_related_together(features: Any, rows: LabelledRows) -> LabelledRows:
    """The rows, with any copies or visits as clusters."""
    for find in (_visits, _copies):
        if (ids := find(features, rows)) is not None and can_be_split(together := clustered(rows, ids)):
            return together
    return rows


def repeats(features: Any) -> np.ndarray:
    """A number for each row, the same for rows with the same features."""
    rng = np.random.default_rng(0)
    if sparse.issparse(features):
        return pd.factorize(features @ rng.random(features.shape[1]), use_na_sentinel=False)[0]
    mixers = rng.integers(2**63, size=features.shape[1], dtype=np.uint64) * 2 + 1
    chunks = (features[chunk] for chunk in row_chunks(len(features), CHUNK_CELLS // features.shape[1] + 1))
    return pd.factorize(np.concatenate([pd.util.hash_array(c.ravel()).reshape(c.shape) @ mixers for c in chunks]))[0]


def clustered(rows: LabelledRows, ids: np.ndarray) -> LabelledRows:
    """With these clusters joined to those that the rows have."""
    joined = ids if rows.clusters is None else replace(rows, groups=rows.clusters, clusters=ids).units()
    return replace(rows, clusters=joined)


def can_be_split(rows: LabelledRows) -> bool:
    """Clusters can link groups up until one set holds much of the data."""
    units = rows.units()
    return units is None or int(np.bincount(units).max()) <= len(rows) / 3


def agreement(rows: LabelledRows, ids: np.ndarray, against_neighbours: bool = False) -> float:
    """The largest correlation of a label between rows with the same id, or 0 if chance could explain it.

    `against_neighbours` subtracts the correlation between adjacent ids, which any useful numeric feature has.
    """
    order = np.argsort(ids, kind="stable")
    same = ids[order[1:]] == ids[order[:-1]]
    units = rows.units()
    apart = True if units is None else units[order[1:]] != units[order[:-1]]  # Other pairs are never divided anyway.
    counted, found = same & apart, 0.0
    for label in rows.labels:
        rated = label != UNRATED
        if not (counted.any() and rated.any() and 0 < (prior := label[rated].mean()) < 1):
            continue
        deviations = (rated * (label - prior) / np.sqrt(prior * (1 - prior)))[order]
        products = deviations[1:] * deviations[:-1]
        correlation = products[counted].mean() - (products[~same].mean() if against_neighbours else 0)
        if correlation > 3.5 / np.sqrt(counted.sum()):
            found = max(found, correlation)
    return found


def _copies(features: Any, rows: LabelledRows) -> np.ndarray | None:
    """Ids for rows with the same features, if their labels agree and independent columns would not repeat so."""
    ids = repeats(features)
    later, first = _divisible_repeats(rows, ids)
    if not len(later):
        return None
    one, other = np.random.default_rng(0).integers(len(rows), size=(2, min(len(rows), SAMPLED_ROWS)))
    by_chance = len(rows) ** 2 * np.prod(1 - (features[one] != features[other]).mean(axis=0))
    labels_agree = _disagreement(rows, later, first) <= MOST_DISAGREEMENT * _disagreement(rows, one, other)
    return ids if labels_agree and len(later) > 2 * by_chance else None


def _visits(features: Any, rows: LabelledRows) -> np.ndarray | None:
    """Ids for rows that share one column's rare value, a second column's value, and much of their labels."""
    if sparse.issparse(features):
        return None
    kept = np.random.default_rng(0).permutation(len(rows))[:SAMPLED_ROWS]
    sample, sampled_rows = features[kept], rows.take(kept)
    ordered = np.sort(sample, axis=0)
    ties = (ordered[1:] == ordered[:-1]).mean(axis=0)
    suspects = (
        column
        for column in np.argsort(ties, kind="stable")  # The rarest values tell customers apart best.
        if 0 < ties[column] <= 1 - 1 / MEAN_CLUSTER_ROWS
        and agreement(sampled_rows, _ids_of(sample[:, column]), against_neighbours=True) >= LEAST_AGREEMENT
    )
    for column in islice(suspects, MOST_SUSPECTS):
        ids = _ids_of(features[:, column])
        later, first = (each[:SAMPLED_ROWS] for each in _divisible_repeats(rows, ids))
        if len(later):
            shared, usual = ((features[later] == each).mean(axis=0) for each in (features[first], sample[: len(later)]))
            if np.count_nonzero(shared - usual > 0.5) > 1:  # One column alone may be a code that is meant to be learnt.
                return ids
    return None


def _ids_of(values: np.ndarray) -> np.ndarray:
    """In the values' order. A missing value relates its row to no other."""
    return np.unique(values, return_inverse=True, equal_nan=False)[1]


def _divisible_repeats(rows: LabelledRows, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a split could part from the first row with their id, and those first rows; none if they are few."""
    none = np.empty(0, int)
    if not 1 < len(rows) / (ids.max() + 1) <= MEAN_CLUSTER_ROWS:
        return none, none
    firsts = np.unique(ids, return_index=True)[1]
    units = np.arange(len(rows)) if (whole := rows.units()) is None else whole
    apart = units != units[firsts[ids]]
    # Ids count and not rows: a few very common rows, such as a census's children, recur among new rows too.
    classes = np.vstack([rows.labels[:, firsts] == 0, rows.labels[:, firsts] == 1])
    is_plenty = classes[:, np.unique(ids[apart])].sum(axis=1) > FEWEST_REPEATS * classes.sum(axis=1)
    return (np.flatnonzero(apart), firsts[ids[apart]]) if is_plenty.any() else (none, none)


def _disagreement(rows: LabelledRows, one: np.ndarray, other: np.ndarray) -> float:
    return float((rows.labels[:, one] != rows.labels[:, other]).mean())
