"""An objective's surrogate loss over every pair of rows."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from multirank.engine.blocks import Blocks, Surrogate, add_to_rows, split_into_blocks
from multirank.engine.classes import MAX_LEVELS, ClassGrid
from multirank.engine.compiled import parallel_map, thread_count
from multirank.engine.grouping import Shard, shards
from multirank.engine.hinge import hinge
from multirank.engine.logistic import logistic
from multirank.engine.sorting import gather
from multirank.objectives import Constrained, MaxMin, Objective
from multirank.validation import LabelledRows, NothingToRank, check_choice, check_rows, check_scores

SURROGATES: dict[str, Surrogate] = {
    "logistic": logistic,
    "hinge": hinge,
    "squared_hinge": partial(hinge, squared=True),
}


class PairwiseLoss:
    """Call it on scores to get the loss, its gradient and its hessian's diagonal, over all pairs.

    A pair weighs w_i·w_j times its cost. Pair weights sum to 1 for each of the objective's targets; with
    `groups` they do so within each group, and the groups that have a pair are averaged. `MaxMin` and
    `Constrained` give the loss at their starting point, equal weights. For XGBoost and LightGBM, which need
    another scale, use `boosting_objective`.

    Parameters
    ----------
    objective : such as `LabelAggregation()`.
    Y : (rows, labels) of 0, 1, or NaN for not rated.
    surrogate : "logistic", "hinge" or "squared_hinge".
    groups, sample_weight : (rows,) each.
    n_jobs : threads; None means every core.

    Examples
    --------
    >>> from multirank import LabelAggregation
    >>> value, gradient, hessian = PairwiseLoss(LabelAggregation(), [[1, 1], [1, 0], [0, 0]])([0, 0, 0])
    >>> round(value, 4), gradient.round(4).tolist()
    (0.6931, [-0.375, 0.0, 0.375])
    """

    def __init__(
        self,
        objective: Objective,
        Y: ArrayLike,
        surrogate: str = "logistic",
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._engine = PairEngine(objective, check_rows(Y, groups, sample_weight), surrogate, thread_count(n_jobs))

    def __call__(self, scores: ArrayLike) -> tuple[float, np.ndarray, np.ndarray]:
        values = check_scores(scores, len(self._engine.rows))
        gradient, hessian = np.empty_like(values), np.empty_like(values)
        return self._engine.fill(values, self._engine.shares, gradient, hessian), gradient, hessian


def boosting_objective(
    objective: Objective,
    Y: ArrayLike,
    surrogate: str = "logistic",
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Callable[[Any, Any], tuple[np.ndarray, np.ndarray]]:
    """An objective function for XGBoost or LightGBM, in their native and their scikit-learn interfaces alike.

    Train on the rows of `Y`, in their order. The labels that the library is given play no part.

    Parameters
    ----------
    objective, Y, surrogate, groups, sample_weight, n_jobs : as in `PairwiseLoss`. The weights must be fixed ones.

    Examples
    --------
    >>> from lightgbm import LGBMRegressor
    >>> from multirank import LossAggregation
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> model = LGBMRegressor(objective=boosting_objective(LossAggregation(), X > 0), verbosity=-1)
    >>> model.fit(X, np.zeros(200)).booster_.num_trees()
    100
    """
    if isinstance(objective, MaxMin | Constrained):
        raise ValueError(f"{type(objective).__name__} searches for its weights during a fit; use BoostedRanker")
    loss = PairwiseLoss(objective, Y, surrogate, groups, sample_weight, n_jobs)

    def derivatives(first: Any, second: Any) -> tuple[np.ndarray, np.ndarray]:
        # The native interfaces pass (scores, data set), and scikit-learn's (labels, scores).
        _, gradient, hessian = loss(np.ravel(second if isinstance(second, np.ndarray) else first))
        return len(gradient) * gradient, len(hessian) * hessian  # Their thresholds expect values of order 1 a row.

    return derivatives


class PairEngine:
    """`PairwiseLoss` for inner loops: checked input, the caller's buffers, and shares that may change."""

    def __init__(
        self, objective: Objective, rows: LabelledRows, surrogate: str, threads: int, allow_no_pairs: bool = False
    ) -> None:
        """With `allow_no_pairs`, a target that has none adds nothing, where it would otherwise be an error."""
        check_choice(surrogate, list(SURROGATES), "surrogate")
        if not allow_no_pairs:
            check_objective(objective, rows)
        self.rows, self.threads, self._surrogate = rows, threads, SURROGATES[surrogate]
        self._targets = objective.targets(rows)
        self.shares = np.array([target.share for target in self._targets])
        self.labels = [target.label for target in self._targets if target.label is not None]

        one_group = not rows.has_groups()
        few_levels = all(len(target.grades) <= MAX_LEVELS for target in self._targets)
        self._grid = None
        if surrogate == "logistic" and one_group and few_levels:
            self._grid = ClassGrid(self._targets, rows.row_weights(), threads)
        for target, pairs in zip(self._targets, self._grid.has_pairs if self._grid else self._n_groups, strict=True):
            if pairs or allow_no_pairs:
                continue
            if target.label is not None:
                raise NothingToRank(f"Label {rows.names[target.label]!r} has {rows.why_undefined(target.label)}")
            where = "" if one_group else " within each group"
            raise NothingToRank(f"{objective} gives every row the same grade{where}, so there is no pair to rank")

    @cached_property
    def _blocks(self) -> list[tuple[Shard, list[Blocks]]]:
        weights = self.rows.row_weights()
        return parallel_map(
            lambda shard: (shard, [split_into_blocks(target, weights, shard) for target in self._targets]),
            shards(self.rows),
            self.threads,
        )

    @cached_property
    def _n_groups(self) -> np.ndarray:
        return np.sum([[blocks.n_groups for blocks in by_target] for _, by_target in self._blocks], axis=0)

    def fill(
        self,
        scores: np.ndarray,
        shares: np.ndarray,
        gradient: np.ndarray,
        hessian: np.ndarray,
        with_value: bool = True,
    ) -> float:
        """Write the derivatives of the targets' losses, summed by `shares`. The result needs `with_value`."""
        if self._grid and (value := self._grid.fill(scores, shares, gradient, hessian)) is not None:
            return float(value)
        scales = shares / np.maximum(self._n_groups, 1)

        def fill_shard(shard_blocks: tuple[Shard, list[Blocks]]) -> float:
            shard, by_target = shard_blocks
            own_scores = scores[shard.rows]
            total, derivatives = 0.0, np.zeros((2, len(own_scores)))
            for scale, blocks in zip(scales, by_target, strict=True):
                if blocks.n_groups:
                    value, *by_entry = self._surrogate(
                        gather(own_scores, blocks.rows), blocks.weights, blocks.bounds, with_value
                    )
                    add_to_rows(blocks.rows, scale, *by_entry, *derivatives)
                    total += scale * value
            gradient[shard.rows], hessian[shard.rows] = derivatives
            return total

        return float(sum(parallel_map(fill_shard, self._blocks, self.threads)))


def check_objective(objective: Objective, rows: LabelledRows) -> None:
    if not isinstance(objective, Objective):
        raise ValueError(f"objective must be an objective such as LabelAggregation(), not {objective!r}")
    labels = np.flatnonzero(objective.label_weights(rows.names))
    constant = [label for label in labels if not rows.has_both_classes(label)]
    # An objective that merges the labels can do without one of them.
    if constant and (type(objective).targets is Objective.targets or len(constant) == len(labels)):
        raise NothingToRank(f"Label {rows.names[constant[0]]!r} has only one class: {rows.why_undefined(constant[0])}")
