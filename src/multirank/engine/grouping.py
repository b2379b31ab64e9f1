"""Lay rows out group by group, in shards that fit a processor's cache."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from multirank.engine.compiled import kernel
from multirank.validation import LabelledRows

SHARD_ROWS = 32_768


@dataclass(frozen=True)
class Shard:
    """Some whole groups. `rows` picks their rows, group after group; `bounds` says where each group starts."""

    rows: slice | np.ndarray
    bounds: np.ndarray


def shards(rows: LabelledRows) -> list[Shard]:
    if rows.groups is None:
        return [Shard(slice(None), np.array([0, len(rows)]))]
    order, bounds = group_order(rows.groups)
    contiguous = (rows.groups[1:] >= rows.groups[:-1]).all()
    cuts = np.unique([*np.searchsorted(bounds, np.arange(0, len(rows), SHARD_ROWS)), len(bounds) - 1])
    found = []
    for first, last in pairwise(cuts):
        span = slice(bounds[first], bounds[last])
        found.append(Shard(span if contiguous else order[span], bounds[first : last + 1] - bounds[first]))
    return found


def group_order(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stable order that sorts small whole numbers, and where each one's run starts."""
    bounds = np.concatenate([[0], np.bincount(keys).cumsum()])
    return regroup(np.arange(len(keys)), keys, bounds), bounds


def segment_ids(bounds: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.uint32), np.diff(bounds))


@kernel
def regroup(order: np.ndarray, keys: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Sort `order` stably by `keys[order]`, given where each key's run will start."""
    free = bounds.copy()
    regrouped = np.empty_like(order)
    for row in order:
        regrouped[free[keys[row]]] = row
        free[keys[row]] += 1
    return regrouped
