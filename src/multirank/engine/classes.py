"""The logistic loss of one group with few kinds of row: one pass onto a grid and one back, for many targets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from multirank.engine import logistic
from multirank.engine.compiled import parallel_map, row_chunks
from multirank.objectives import Target

MAX_LEVELS = 40
CHUNK_ROWS = 65_536
# Four labels make 16 classes, or 81 with unrated rows. More would cost more in convolutions than they save.
TARGETS_PER_LAYER = 4


@dataclass(frozen=True)
class Classes:
    """Rows that some targets cannot tell apart share a class.

    `costs[t, a, b]` is the weight that target t gives a pair with unit row weights, class a to go above class
    b. Over all pairs of rows a target's weights sum to 1, or to 0 if it has no pair.
    """

    of_row: np.ndarray
    costs: np.ndarray


def classify(targets: Sequence[Target], row_weights: np.ndarray) -> Classes:
    shape = [len(target.grades) + 1 for target in targets]
    codes = np.zeros(len(row_weights), np.uint8)
    for target, size in zip(targets, shape, strict=True):
        codes = codes * size + (target.levels + 1).astype(np.uint8)
    masses = np.bincount(codes, row_weights)
    present = np.flatnonzero(masses)
    masses = masses[present]
    costs = np.array(
        [
            target.cost(slots[:, None] - 1, slots - 1)
            for target, slots in zip(targets, np.unravel_index(present, shape), strict=True)
        ]
    )
    totals = costs @ masses @ masses
    renumbered = np.zeros(256, np.uint8)
    renumbered[present] = range(len(present))
    return Classes(renumbered.take(codes), costs / np.where(totals > 0, totals, np.inf)[:, None, None])


class ClassGrid:
    """All targets of a problem without groups, in layers of classes."""

    def __init__(self, targets: Sequence[Target], row_weights: np.ndarray, threads: int) -> None:
        size = TARGETS_PER_LAYER if all(len(target.grades) == 2 for target in targets) else 1
        self._layers = [(span, classify(targets[span], row_weights)) for span in row_chunks(len(targets), size)]
        self._weights, self._threads = row_weights, threads
        self._chunks = row_chunks(len(row_weights), CHUNK_ROWS)
        self.has_pairs = np.concatenate([layer.costs.any(axis=(1, 2)) for _, layer in self._layers])

    def fill(self, scores: np.ndarray, shares: np.ndarray, gradient: np.ndarray, hessian: np.ndarray) -> float | None:
        """Write the derivatives and return the loss, or return None if the scores are too far apart."""
        extremes = np.array([scores.min(), scores.max()])
        if extremes[1] - extremes[0] > logistic.MAX_RANGE:
            return None
        origin, n_nodes = logistic.lay_grid(extremes)

        def spread(rows: slice) -> list[np.ndarray]:
            return [
                logistic.spread(
                    scores[rows],
                    layer.of_row[rows],
                    self._weights[rows],
                    origin,
                    layer.costs.shape[1],
                    n_nodes,
                )
                for _, layer in self._layers
            ]

        by_chunk = parallel_map(spread, self._chunks, self._threads)
        convolved = [
            logistic.convolve(sum(masses), np.einsum("t,tab->ab", shares[span], layer.costs), logistic.TABLE)
            for (span, layer), masses in zip(self._layers, zip(*by_chunk, strict=True), strict=True)
        ]

        def read_back(rows: slice) -> None:
            gradient[rows] = hessian[rows] = 0
            for (_, layer), (_, fields) in zip(self._layers, convolved, strict=True):
                logistic.read_back(
                    scores[rows],
                    layer.of_row[rows],
                    self._weights[rows],
                    origin,
                    fields,
                    gradient[rows],
                    hessian[rows],
                )

        parallel_map(read_back, self._chunks, self._threads)
        return sum(value for value, _ in convolved)
