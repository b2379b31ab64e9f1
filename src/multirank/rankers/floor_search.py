"""The search for `Constrained`: the least weight on each guarded label at which its floor holds on new rows."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import stdtrit

from multirank.measures.inference import auc_parts, spread_of
from multirank.objectives import Constrained, label_position
from multirank.rankers.search import StartSearch, WeightSearch, search_for
from multirank.validation import LabelledRows, NothingToRank

MAX_LOG_RATIO = 8.0
FIRST_STEP, LAST_STEP = 2.0, 0.03  # In log weight.
CLOSE_ENOUGH = 0.0002  # In AUC, above a floor.


class FloorsOutOfReach(NothingToRank):
    """No weights keep every floor with the stated confidence."""


class FloorSearch(WeightSearch):
    """A guarded label's log weight steps up while its floor fails and down while it holds; a turn halves the step.

    The margin allows for the noise in these rows and in as many new ones. Several floors share the risk equally.
    """

    def __init__(self, objective: Constrained, rows: LabelledRows) -> None:
        self._objective, self._rows = objective, rows
        floors, losses = objective.floors or {}, objective.max_loss or {}
        if losses and rows.baseline is None:
            raise ValueError("max_loss needs fit(..., baseline=scores), and cannot be judged on an eval_set")
        self._main = label_position(objective.label, rows.names)
        self._guarded = np.array([label_position(label, rows.names) for label in [*floors, *losses]])
        self._is_relative = np.repeat([False, True], [len(floors), len(losses)])
        self._floors = np.array([*floors.values(), *(-loss for loss in losses.values())])
        if losses and rows.baseline is not None:
            baseline_aucs, self._baseline_parts = auc_parts(rows, rows.baseline)
            self._floors += self._is_relative * baseline_aucs[self._guarded]
        self._labels = np.unique(self._guarded)
        self._log_weights, self._last_direction = np.zeros((2, len(self._labels)))
        self._steps = np.full(len(self._labels), FIRST_STEP)
        self._bracketed = np.zeros(len(self._labels), bool)
        self._closest: tuple[float, np.ndarray, np.ndarray] | None = None
        self.max_refits = 4 + 6 * len(self._labels)
        self._set_weights()

    def observe(self, scores: np.ndarray) -> float:
        aucs, parts = auc_parts(self._rows, scores)
        margins = self._margins(parts)
        if np.isnan(slack := aucs[self._guarded] - margins - self._floors).any() or np.isnan(aucs[self._main]):
            raise FloorsOutOfReach("The held-out rows have too few pairs to vouch for a floor")
        if self._closest is None or slack.min() > self._closest[0]:
            self._closest = slack.min(), aucs[self._guarded], margins
        self._step(np.array([slack[self._guarded == label].min() for label in self._labels]))
        return aucs[self._main] if slack.min() >= 0 else slack.min()  # Any AUC beats any shortfall.

    def run(self, scores_for: Callable[[np.ndarray], np.ndarray], rounds: int | None = None) -> np.ndarray:
        weights = super().run(scores_for, rounds)
        assert self._closest is not None
        slack, aucs, margins = self._closest
        if slack < 0:
            reached = "; ".join(
                f"{self._rows.names[label]!r} needs an AUC of {floor:.4f}, and the best that can be promised is "
                f"{auc - margin:.4f} ({auc:.4f} on held-out rows, less a margin of {margin:.4f})"
                for label, floor, auc, margin in zip(self._guarded, self._floors, aucs, margins, strict=True)
            )
            hint = ". A baseline's scores must come from a model that did not train on these rows"
            raise FloorsOutOfReach(
                f"The floors cannot be met with {self._objective.confidence:.0%} confidence: {reached}"
                + hint * bool(self._is_relative.any())
            )
        return weights

    def _margins(self, parts: np.ndarray) -> np.ndarray:
        spread = spread_of(self._rows, parts)
        errors = spread.se[self._guarded]
        if self._is_relative.any():
            paired = spread_of(self._rows, parts - self._baseline_parts).se[self._guarded]
            errors = np.where(self._is_relative, paired, errors)
        each = 1 - (1 - self._objective.confidence) / len(self._guarded)
        return stdtrit(spread.freedom[self._guarded], each) * np.sqrt(2) * errors

    def _step(self, slack: np.ndarray) -> None:
        direction = np.where(slack < 0, 1.0, -1.0)
        turned = direction * self._last_direction < 0
        # With one label this is bisection. With more, a step may grow again, as the others move its goal.
        self._bracketed |= turned
        self._steps *= np.where(turned | (self._bracketed & (len(slack) == 1)), 0.5, 1.2)
        moved = (self._log_weights + direction * self._steps).clip(-MAX_LOG_RATIO, MAX_LOG_RATIO)
        done = (moved == self._log_weights) | ((slack >= 0) & ((slack < CLOSE_ENOUGH) | (self._steps < LAST_STEP)))
        self.settled = bool(done.all())
        self._log_weights, self._last_direction = np.where(done, self._log_weights, moved), direction
        self._set_weights()

    def _set_weights(self) -> None:
        weights = np.zeros(len(self._rows.names))
        weights[self._main], weights[self._labels] = 1, np.exp(self._log_weights)
        self.weights = weights / weights.sum()


@search_for.register
def _(objective: Constrained) -> StartSearch:
    return partial(FloorSearch, objective)
