"""NDCG@k and precision@k of each label. Tied rows count as their mean: the expected value over their orders."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from multirank.engine.compiled import kernel
from multirank.engine.grouping import group_order, regroup
from multirank.validation import LabelledRows

RESAMPLES = 200


@dataclass(frozen=True)
class TopK:
    """Unrated rows take no place in the list. NDCG is undefined in a list with no positive row."""

    is_ndcg: bool
    k: int

    @classmethod
    def parse(cls, name: str) -> Self:
        if not (found := re.fullmatch(r"(ndcg|precision)@([1-9]\d*)", str(name))):
            raise ValueError(f"A metric is auc, ndcg@K or precision@K, with a K of 1 or more, not {name!r}")
        return cls(found[1] == "ndcg", int(found[2]))

    def by_group(self, rows: LabelledRows, scores: np.ndarray) -> np.ndarray:
        """Labels by groups. Without groups, all rows are one list."""
        _, *lists = self._sorted(rows, scores)
        return self._measure(np.ones(len(rows), np.int64), *lists)

    def resampled(self, rows: LabelledRows, scores: np.ndarray) -> np.ndarray:
        """Labels by bootstrap samples of one list's rows or clusters. Any scores get the same samples."""
        order, *lists = self._sorted(rows, scores)
        units = (np.arange(len(rows)) if rows.clusters is None else rows.clusters)[order]
        rng = np.random.default_rng(0)
        return np.hstack([self._measure(rng.poisson(1, units.max() + 1)[units], *lists) for _ in range(RESAMPLES)])

    def _sorted(self, rows: LabelledRows, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        if rows.weights is not None:
            raise ValueError("NDCG and precision count places in a list, so they cannot use row weights")
        groups = np.zeros(len(rows), int) if rows.groups is None else rows.groups
        bounds = group_order(groups)[1]
        order = regroup(np.argsort(-scores), groups, bounds)
        return order, rows.labels[:, order], scores[order], bounds

    def _measure(self, copies: np.ndarray, labels: np.ndarray, scores: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        places = np.arange(1, min(self.k, copies.sum()) + 1)
        worth = np.cumsum([0, *(1 / np.log2(1 + places) if self.is_ndcg else np.ones(len(places)))])
        return np.array([_top_k(label, scores, copies, bounds, worth, self.is_ndcg) for label in labels])


@kernel
def _top_k(
    label: np.ndarray, scores: np.ndarray, copies: np.ndarray, bounds: np.ndarray, worth: np.ndarray, is_ndcg: bool
) -> np.ndarray:
    """Rows are sorted by falling score within groups. `worth[n]` is that of the first n places together."""
    values, k = np.empty(len(bounds) - 1), len(worth) - 1
    for group in range(len(values)):
        row, stop = bounds[group], bounds[group + 1]
        placed, positives, gain = 0, 0, 0.0
        while row < stop:
            score, tied, tied_positives = scores[row], 0, 0
            while row < stop and scores[row] == score:
                tied += copies[row] * (label[row] >= 0)
                tied_positives += copies[row] * (label[row] == 1)
                row += 1
            if tied:
                gain += tied_positives / tied * (worth[min(placed + tied, k)] - worth[min(placed, k)])
            placed, positives = placed + tied, positives + tied_positives
        best = worth[min(positives if is_ndcg else placed, k)]
        values[group] = min(gain / best, 1.0) if best > 0 else np.nan
    return values
