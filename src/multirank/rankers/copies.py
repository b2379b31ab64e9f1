"""Find rows that are copies of each other, as a faulty join or oversampling makes them.

A fit that held out one copy and trained on another would reward itself for memorising.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from multirank.engine.compiled import row_chunks
from multirank.validation import LabelledRows

# Rows that share their values more widely than this are an ordinary category, which new rows will share too.
MEAN_CLUSTER_ROWS = 20
FEWEST_COPIES = 0.01  # As a share of the rows.
MOST_DISAGREEMENT = 0.1  # Between the labels of copies, over that between any two rows.
SAMPLED_PAIRS = 2000
CHUNK_CELLS = 1 << 18


def with_copies_together(features: Any, rows: LabelledRows) -> LabelledRows:
    """The rows, with copies as clusters. Repeats are copies if chance cannot explain them and their labels agree."""
    ids = repeats(features)
    if not 1 + FEWEST_COPIES < len(rows) / (ids.max() + 1) <= MEAN_CLUSTER_ROWS:
        return rows
    later = np.arange(len(rows))
    first = np.unique(ids, return_index=True)[1][ids]
    units = later if (whole := rows.units()) is None else whole
    apart = units != units[first]  # Other repeats are never divided anyway.
    one, other = np.random.default_rng(0).integers(len(rows), size=(2, SAMPLED_PAIRS))
    by_chance = len(rows) * np.prod(1 - (features[one] != features[other]).mean(axis=0))
    if apart.mean() < max(FEWEST_COPIES, 2 * by_chance):
        return rows
    if _disagreement(rows, first[apart], later[apart]) > MOST_DISAGREEMENT * _disagreement(rows, one, other):
        return rows
    together = clustered(rows, ids)
    return together if can_be_split(together) else rows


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
    return units is None or np.bincount(units).max() <= len(rows) / 3


def _disagreement(rows: LabelledRows, one: np.ndarray, other: np.ndarray) -> float:
    return float((rows.labels[:, one] != rows.labels[:, other]).mean())
