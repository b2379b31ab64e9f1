"""Each label's AUC, pooled or as a mean over groups. A tie counts one half."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from multirank.engine.compiled import kernel, parallel_map, thread_count
from multirank.engine.grouping import Shard, shards
from multirank.engine.sorting import Sorting
from multirank.validation import LabelledRows, check_ranking, check_rows


class UndefinedAUCWarning(UserWarning):
    """A label has no positive-negative pair, so its AUC is NaN.

    Examples
    --------
    >>> with warnings.catch_warnings(action="ignore", category=UndefinedAUCWarning):
    ...     label_aucs([1, 1], [0.2, 0.7]).tolist()
    [nan]
    """


def label_aucs(
    Y: ArrayLike, scores: ArrayLike, groups: ArrayLike | None = None, sample_weight: ArrayLike | None = None
) -> np.ndarray:
    """One AUC a label, over the rows that the label rates.

    Parameters
    ----------
    Y : (rows, labels) of 0, 1, or NaN for not rated.
    scores : (rows,); higher ranks first, and a tie counts one half.
    groups : (rows,) ids. The AUC is then the mean over the groups in which the label has both classes.
    sample_weight : (rows,); a pair weighs the product of its rows' weights.

    Returns
    -------
    (labels,). An undefined AUC is NaN, and an `UndefinedAUCWarning` gives the reason.

    Examples
    --------
    >>> label_aucs([[1, 0], [0, 1], [0, 0]], [0.9, 0.4, 0.4]).tolist()
    [1.0, 0.25]
    """
    rows = check_rows(Y, groups, sample_weight, scores=scores)
    return measure_and_warn(rows, check_ranking(scores, len(rows)))


def measure_and_warn(rows: LabelledRows, scores: np.ndarray) -> np.ndarray:
    aucs = AucMeter(rows, thread_count(None))(scores)
    for label in np.flatnonzero(np.isnan(aucs)):
        message = f"The AUC of label {rows.names[label]!r} is undefined: it has {rows.why_undefined(label)}"
        warnings.warn(message, UndefinedAUCWarning, stacklevel=3)
    return aucs


class AucMeter:
    """Measures many score vectors against the same rows."""

    THREADED_ROWS = 50_000  # Below this, waking a thread costs more than it saves.

    def __init__(self, rows: LabelledRows, threads: int = 1) -> None:
        self.rows, self._shards = rows, shards(rows)
        self._threads = threads if len(rows) >= self.THREADED_ROWS else 1

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        # With many labels, one argsort for all beats sorting each label's values.
        if self.rows.groups is None and self.rows.weights is None and len(self.rows.labels) <= 4:
            return np.array(
                parallel_map(lambda label: _plain_auc(label, scores), list(self.rows.labels), self._threads)
            )
        return mean_of_defined(self.by_group(scores))

    def pairs_by_group(self) -> np.ndarray:
        """Whether each label has a pair in each group."""
        return ~np.isnan(self.by_group(np.zeros(len(self.rows))))

    def has_pairs(self) -> np.ndarray:
        """Whether each label has a pair at all."""
        return np.asarray(self.pairs_by_group().any(axis=1))

    def by_group(self, scores: np.ndarray, placements: np.ndarray | None = None) -> np.ndarray:
        """AUCs, labels by groups, with NaN where there is no pair.

        Without groups, `placements` (labels by rows) can receive the share of each row's pairs that are in order.
        """
        rows = self.rows

        def measure(shard: Shard) -> np.ndarray:
            own_scores = scores[shard.rows]
            sorting = Sorting(own_scores, shard.bounds)
            ordered = sorting.apply(own_scores)
            weights = np.ones(len(ordered)) if rows.weights is None else sorting.apply(rows.weights[shard.rows])
            aucs, placed = [], np.empty(len(ordered))
            for at, label in enumerate(rows.labels):
                aucs.append(_place(sorting.apply(label[shard.rows]), ordered, weights, shard.bounds, placed))
                if placements is not None:
                    placements[at] = sorting.undo(placed)
            return np.array(aucs)

        return np.hstack(parallel_map(measure, self._shards, self._threads))


def mean_of_defined(by_group: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.nansum(by_group, axis=1) / (~np.isnan(by_group)).sum(axis=1)


def _plain_auc(label: np.ndarray, scores: np.ndarray) -> float:
    both = np.empty(len(scores) + 1)
    n_negative, first_positive = _separate(label, scores, both)
    negatives, positives = both[:n_negative], both[first_positive:]
    negatives.sort()
    positives.sort()
    return _merge(negatives, positives)


@kernel
def _separate(label: np.ndarray, scores: np.ndarray, both: np.ndarray) -> tuple[int, int]:
    """Negatives' scores to the front of `both` and positives' to the back, without a branch."""
    front, back = 0, len(scores)
    for row in range(len(scores)):
        both[front] = both[back] = scores[row]
        front += label[row] == 0
        back -= label[row] == 1
    return front, back + 1


@kernel
def _merge(negatives: np.ndarray, positives: np.ndarray) -> float:
    half_wins = below = not_above = 0
    for score in positives:
        while below < len(negatives) and negatives[below] < score:
            below += 1
        not_above = max(not_above, below)
        while not_above < len(negatives) and negatives[not_above] == score:
            not_above += 1
        half_wins += below + not_above
    return half_wins / (2.0 * len(negatives) * len(positives))


@kernel
def _place(
    label: np.ndarray, scores: np.ndarray, weights: np.ndarray, bounds: np.ndarray, placements: np.ndarray
) -> np.ndarray:
    """Each group's AUC, from rows sorted by score within groups."""
    aucs = np.empty(len(bounds) - 1)
    for group in range(len(aucs)):
        start, stop = bounds[group], bounds[group + 1]
        negative = positive = 0.0
        for row in range(start, stop):
            negative += weights[row] * (label[row] == 0)
            positive += weights[row] * (label[row] == 1)
        negative_below = positive_below = wins = 0.0
        while start < stop:
            end, negative_tied, positive_tied = start, 0.0, 0.0
            while end < stop and scores[end] == scores[start]:
                negative_tied += weights[end] * (label[end] == 0)
                positive_tied += weights[end] * (label[end] == 1)
                end += 1
            beaten = (negative_below + negative_tied / 2) / negative
            beating = 1 - (positive_below + positive_tied / 2) / positive
            for row in range(start, end):
                placements[row] = beaten if label[row] == 1 else beating
            wins += positive_tied * beaten
            negative_below += negative_tied
            positive_below += positive_tied
            start = end
        auc = wins / positive
        aucs[group] = 1.0 if auc > 1 else auc
    return aucs
