"""The one splitter: which rows train and which are held out, for test rows and for choices inside a fit.

Groups and clusters are never divided. With times, held-out rows come after all training rows.
"""

from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from multirank.validation import UNRATED, LabelledRows, check_choice

type Partition = tuple[np.ndarray, np.ndarray]  # The positions of the training rows and of the held-out rows.
SCHEMES = ("folds", "random", "rotate")
FOLDS = 5
SHORTEST_OVERLAP = 0.05  # As a share of the rows.


@dataclass(frozen=True)
class Split:
    """How to draw the test rows of each trial.

    Parameters
    ----------
    scheme : "folds" is five-fold cross-validation, shuffled anew after every five trials. "random" draws
        `test_share` of the rows in each trial. "rotate" cuts the rows, in their order, into five parts that take
        turns: three train, one is unused and one tests. Rows with times follow no scheme: each trial tests one
        period of their later half.
    trials : the number of splits.
    test_share : for the random scheme.
    seed : seeds the shuffles.

    Examples
    --------
    >>> from multirank import LinearRanker, compare_objectives
    >>> X = np.random.default_rng(0).normal(size=(100, 2))
    >>> compare_objectives(LinearRanker(), X, X > 0, cv=Split("random", trials=3)).attrs["split"]
    '3 random splits'
    """

    scheme: str = "folds"
    trials: int = FOLDS
    test_share: float = 0.3
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice(self.scheme, SCHEMES, "scheme")
        if self.trials < 1:
            raise ValueError(f"A split needs at least one trial, not {self.trials}")
        if self.scheme == "rotate" and self.trials > FOLDS:
            raise ValueError(
                f"The rotate scheme has only {FOLDS} different trials, not {self.trials}; use folds for more"
            )

    def partitions(self, rows: LabelledRows) -> list[Partition]:
        if rows.times is not None:
            if self.scheme != "folds":
                raise ValueError(f"Rows with times are split by time, so the scheme {self.scheme!r} cannot apply")
            return split_by_time(rows, 0.5, self.trials)
        units = _unit_of_each_row(rows)
        n_units = units.max() + 1
        if n_units < FOLDS:
            raise ValueError(f"A split needs at least {FOLDS} rows, groups or clusters, but there are {n_units}")
        drawn = [self._draw(trial, n_units) for trial in range(self.trials)]
        if self.scheme == "folds" and 2 * len({test.tobytes() for _, test in drawn}) <= self.trials:
            raise ValueError(f"{n_units} rows, groups or clusters are too few for {self.trials} different trials")
        return [(np.flatnonzero(train[units]), np.flatnonzero(test[units])) for train, test in drawn]

    def describe(self, rows: LabelledRows) -> str:
        """How `partitions` splits these rows, in words."""
        if rows.times is not None:
            how = f"{self.trials} periods of the later half, each tested on a model of the rows before it"
        elif self.scheme == "folds":
            how = f"{self.trials} trials of shuffled five-fold cross-validation"
        else:
            how = f"{self.trials} {'random splits' if self.scheme == 'random' else 'rotations of five parts'}"
        whole = [name for name in ("groups", "clusters") if getattr(rows, name) is not None]
        return f"{how}, with {' and '.join(whole)} kept whole" if whole else how

    def _draw(self, trial: int, n_units: int) -> tuple[np.ndarray, np.ndarray]:
        """Whether each unit trains, and whether it tests."""
        test, unused = np.zeros((2, n_units), bool)
        if self.scheme == "rotate":
            parts = np.array_split(np.arange(n_units), FOLDS)
            unused[parts[(trial + 3) % FOLDS]] = test[parts[(trial + 4) % FOLDS]] = True
        elif self.scheme == "folds":
            shuffled = np.random.default_rng([self.seed, trial // FOLDS]).permutation(n_units)
            test[shuffled[trial % FOLDS :: FOLDS]] = True
        else:
            shuffled = np.random.default_rng([self.seed, trial]).permutation(n_units)
            test[shuffled[: min(max(round(self.test_share * n_units), 1), n_units - 1)]] = True
        return ~(test | unused), test


def split_by_time(rows: LabelledRows, share: float, n_periods: int, counted: Any = slice(None)) -> list[Partition]:
    """Cut the latest `share` of the `counted` rows into periods. A group or cluster belongs to the one it starts in."""
    assert rows.times is not None
    units = _unit_of_each_row(rows)
    first_times = np.full(units.max() + 1, np.inf)
    np.minimum.at(first_times, units, rows.times)
    starts = first_times[units]
    cuts = np.quantile(starts[counted], np.linspace(1 - share, 1, n_periods + 1)[:-1], method="higher")
    later = np.unique(starts)[1:]
    if not len(later):
        raise ValueError("The rows cannot be split by time: they, or all their groups or clusters, start together")
    cuts = np.unique(np.maximum(cuts, later[0]))
    return [
        (np.flatnonzero(rows.times < begin), np.flatnonzero((begin <= starts) & (starts < end)))
        for begin, end in pairwise([*cuts, np.inf])
    ]


def hold_out(rows: LabelledRows, fraction: float, random_state: Any) -> Partition:
    """One stratified split. Without times, every label that has a pair keeps one among the training rows."""
    if not (isinstance(fraction, Real) and 0 < fraction < 1):
        raise ValueError(f"validation_fraction must lie between 0 and 1, not {fraction!r}")
    if rows.times is not None:
        return split_by_time(rows, fraction, 1)[0]
    units, strata, order = _stratify(rows, random_state)
    held = np.empty(len(order), bool)
    held[order] = np.diff(np.floor(np.arange(len(order) + 1) * fraction + 0.5)) > 0
    return _partition(units, strata, held)


def stratified_folds(rows: LabelledRows, n_folds: int, random_state: Any) -> list[Partition]:
    """Like `hold_out`, for several folds. Some may be dropped for want of rows."""
    if rows.times is not None:
        return split_by_time(rows, 0.5, n_folds)
    units, strata, order = _stratify(rows, random_state)
    fold_of = np.empty(len(order), int)
    fold_of[order] = np.arange(len(order)) % n_folds
    partitions = (_partition(units, strata, fold_of == fold) for fold in range(n_folds))
    return [(train, held) for train, held in partitions if len(held)]


def while_all_rated(rows: LabelledRows) -> np.ndarray:
    """Whether each row lies between the first and the last rating of every label. If hardly any does, all count."""
    assert rows.times is not None
    inside = np.ones(len(rows), bool)
    for label in rows.labels:
        if len(rated := rows.times[label != UNRATED]):
            inside &= (rated.min() <= rows.times) & (rows.times <= rated.max())
    return inside if inside.mean() >= SHORTEST_OVERLAP else np.ones_like(inside)


def _unit_of_each_row(rows: LabelledRows) -> np.ndarray:
    units = rows.units()
    return np.arange(len(rows)) if units is None else units


def _stratify(rows: LabelledRows, random_state: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's unit; which units hold what training needs; and the units shuffled, then sorted by the rarest need."""
    from sklearn.utils import check_random_state

    units = _unit_of_each_row(rows)
    needs = np.vstack([rows.labels == 1, rows.labels == 0]) & (rows.row_weights() > 0)
    if rows.groups is not None and rows.has_groups():
        positive, negative = np.split(np.array([np.bincount(rows.groups, own) > 0 for own in needs]), 2)
        needs = (positive & negative)[:, rows.groups]
    strata = np.array([np.bincount(units, own) > 0 for own in needs])
    shuffled = check_random_state(random_state).permutation(strata.shape[1])
    return units, strata, shuffled[np.lexsort(strata[np.argsort(-strata.sum(axis=1), kind="stable")][:, shuffled])]


def _partition(units: np.ndarray, strata: np.ndarray, held: np.ndarray) -> Partition:
    for holders in strata:
        if not (holders & ~held).any():
            held[holders.argmax()] = False
    return np.flatnonzero(~held[units]), np.flatnonzero(held[units])
