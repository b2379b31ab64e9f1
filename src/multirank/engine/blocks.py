"""Split a target's pairs into blocks, in each of which every lower row meets every upper row."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from multirank.engine.compiled import kernel
from multirank.engine.grouping import Shard, group_order, regroup, segment_ids
from multirank.engine.sorting import Sorting
from multirank.objectives import Target

# (scores, weights, bounds, with_value) -> (value, gradient, hessian), all over the entries of some blocks.
type Surrogate = Callable[[np.ndarray, np.ndarray, np.ndarray, bool], tuple[float, np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Blocks:
    """The blocks of one target in one shard.

    Block b has lower entries from `bounds[2b]` and upper entries from `bounds[2b + 1]` to `bounds[2b + 2]`.
    A pair weighs the product of its entries' weights. These sum to 1 in each of the `n_groups` with a pair.
    """

    rows: np.ndarray
    weights: np.ndarray
    bounds: np.ndarray
    n_groups: int


def split_into_blocks(target: Target, row_weights: np.ndarray, shard: Shard) -> Blocks:
    """Halve the levels again and again, so that a row joins O(log levels) blocks."""
    weights = row_weights[shard.rows]
    slots = np.where(weights > 0, target.levels[shard.rows].astype(np.int64) + 1, 0)
    order = regroup(group_order(slots)[0], segment_ids(shard.bounds), shard.bounds)
    depth = (len(target.grades) - 1).bit_length()
    rows, entry_weights, bounds, n_groups = _split(
        order, slots[order] - 1, weights[order], shard.bounds, target.grades, target.linear, depth
    )
    return Blocks(rows[: bounds[-1]].copy(), entry_weights[: bounds[-1]].copy(), bounds.copy(), n_groups)


@kernel
def _split(
    order: np.ndarray,
    levels: np.ndarray,
    weights: np.ndarray,
    group_bounds: np.ndarray,
    grades: np.ndarray,
    linear: bool,
    depth: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    parts = 2 if linear else 1
    capacity = len(order) * depth * parts
    rows, entry_weights = np.empty(capacity, np.uint32), np.empty(capacity)
    bounds = np.zeros(capacity + 1, np.int64)
    n_sides = n_groups = 0
    for group in range(len(group_bounds) - 1):
        first_side, total, stop = n_sides, 0.0, group_bounds[group + 1]
        for bit in range(depth):
            end = _first_at(levels, 0, group_bounds[group], stop)
            while end < stop:
                start = end
                lowest_upper = (levels[start] >> bit | 1) << bit
                middle = _first_at(levels, lowest_upper, start, stop)
                end = _first_at(levels, lowest_upper + (1 << bit), middle, stop)
                if middle in (start, end):
                    continue
                # A linear cost is (pivot − lower grade) + (upper grade − pivot): one block for each part.
                pivot = grades[levels[middle]]
                for part in range(parts):
                    if part == 1 and levels[middle] == levels[end - 1]:
                        continue
                    mass = 1.0
                    for side, (low, high) in enumerate(((start, middle), (middle, end))):
                        filled, side_mass = bounds[n_sides], 0.0
                        for at in range(low, high):
                            cost = abs(grades[levels[at]] - pivot) if linear and side == part else 1.0
                            if cost > 0:
                                rows[filled], entry_weights[filled] = order[at], weights[at] * cost
                                side_mass += entry_weights[filled]
                                filled += 1
                        n_sides += 1
                        bounds[n_sides] = filled
                        mass *= side_mass
                    total += mass
        if total > 0:
            n_groups += 1
            root = np.sqrt(total)
            for entry in range(bounds[first_side], bounds[n_sides]):
                entry_weights[entry] /= root
    return rows, entry_weights, bounds[: n_sides + 1], n_groups


@kernel
def _first_at(levels: np.ndarray, level: int, start: int, stop: int) -> int:
    while start < stop and levels[start] < level:
        start += 1
    return start


@kernel
def add_to_rows(
    rows: np.ndarray,
    scale: float,
    entry_gradient: np.ndarray,
    entry_hessian: np.ndarray,
    gradient: np.ndarray,
    hessian: np.ndarray,
) -> None:
    for entry, row in enumerate(rows):
        gradient[row] += scale * entry_gradient[entry]
        hessian[row] += scale * entry_hessian[entry]


def sweep_sorted(
    sweep: Callable[..., float], scores: np.ndarray, weights: np.ndarray, bounds: np.ndarray, setting: object
) -> tuple[float, np.ndarray, np.ndarray]:
    """Run a kernel that needs each side sorted by score. Its derivatives come back in the entries' own order."""
    sorting = Sorting(scores, bounds)
    gradient, hessian = np.zeros((2, len(scores)))
    value = sweep(sorting.apply(scores), sorting.apply(weights), bounds, setting, gradient, hessian)
    return value, sorting.undo(gradient), sorting.undo(hessian)
