"""Sort scores within segments, at a cost per row that hardly grows with their number."""

from itertools import pairwise

import numpy as np

from multirank.engine.compiled import kernel
from multirank.engine.grouping import regroup, segment_ids

BUCKET_ROWS = 16_384
BINS = 16_384


class Sorting:
    """The permutation that sorts each of `values[bounds[i]:bounds[i + 1]]` in its own place.

    A plain argsort of millions of rows misses the cache at every step, and so does moving arrays by it. So long
    arrays are first dealt, in one pass, into buckets of nearby values, each of which fits the cache.
    """

    def __init__(self, values: np.ndarray, bounds: np.ndarray) -> None:
        self._places = None
        if len(values) <= 8 * BUCKET_ROWS:
            self._order = np.argsort(values).astype(np.uint32)
        else:
            self._places, buckets = _deal(values, values.min(), values.max())
            dealt, self._order = self._dealt(values), np.empty(len(values), np.uint32)
            for start, stop in pairwise(buckets):
                self._order[start:stop] = np.argsort(dealt[start:stop]) + start
        if len(bounds) > 2:
            self._order = regroup(self._order, self._dealt(segment_ids(bounds)), bounds)

    def apply(self, values: np.ndarray) -> np.ndarray:
        return gather(self._dealt(values), self._order)

    def undo(self, ordered: np.ndarray) -> np.ndarray:
        dealt = _scatter(ordered, self._order)
        return dealt if self._places is None else gather(dealt, self._places)

    def _dealt(self, values: np.ndarray) -> np.ndarray:
        return values if self._places is None else _scatter(values, self._places)


@kernel
def _deal(values: np.ndarray, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place, and where each bucket starts. A bucket is a run of equally wide bins."""
    places = np.empty(len(values), np.uint32)
    counts = np.zeros(BINS, np.int64)
    width = (high / 2 - low / 2) / (BINS - 1)  # Halves cannot overflow.
    for row, value in enumerate(values):
        places[row] = min(int((value / 2 - low / 2) / width), BINS - 1) if width > 0 else 0
        counts[places[row]] += 1
    bucket_of, starts = np.empty(BINS, np.uint16), np.zeros(BINS + 2, np.int64)
    bucket = 0
    for bin_ in range(BINS):
        bucket_of[bin_] = bucket
        starts[bucket + 1] += counts[bin_]
        if starts[bucket + 1] - starts[bucket] >= BUCKET_ROWS:
            bucket += 1
            starts[bucket + 1] = starts[bucket]
    free = starts.copy()
    for row in range(len(values)):
        own = bucket_of[places[row]]
        places[row] = free[own]
        free[own] += 1
    return places, starts[: bucket + 2]


def gather(values: np.ndarray, index: np.ndarray) -> np.ndarray:
    """`values[index]`, without NumPy's widening copy of the index."""
    return _move(values, index, np.empty(len(index), values.dtype), True)


def _scatter(values: np.ndarray, index: np.ndarray) -> np.ndarray:
    return _move(values, index, np.empty(len(index), values.dtype), False)


@kernel
def _move(values: np.ndarray, index: np.ndarray, out: np.ndarray, from_index: bool) -> np.ndarray:
    """`out` comes from NumPy, which asks for huge pages: Numba's large arrays cost more to touch than to fill."""
    for position, other in enumerate(index):
        if from_index:
            out[position] = values[other]
        else:
            out[other] = values[position]
    return out
