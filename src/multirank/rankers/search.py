"""The hook for objectives whose label weights are found during the fit."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import singledispatch

import numpy as np

from multirank.objectives import Objective
from multirank.validation import LabelledRows


class WeightSearch(ABC):
    """Proposes `weights` for loss aggregation, and learns from the scores that they give to rows not trained on."""

    weights: np.ndarray
    settled = False
    max_refits: int  # Where each proposal costs a fit.

    @abstractmethod
    def observe(self, scores: np.ndarray) -> float:
        """Return the merit of the current weights, given their scores, and move on to the next."""

    def run(self, scores_for: Callable[[np.ndarray], np.ndarray], rounds: int | None = None) -> np.ndarray:
        """The best weights that were tried."""
        tried: list[tuple[np.ndarray, float]] = []
        while len(tried) < (rounds or self.max_refits) and not self.settled:
            tried.append((self.weights, self.observe(scores_for(self.weights))))
        return max(tried, key=lambda attempt: attempt[1])[0]


# From the rows that will be scored to a fresh search.
type StartSearch = Callable[[LabelledRows], WeightSearch]


@singledispatch
def search_for(objective: Objective) -> StartSearch | None:
    """None if the objective's weights are fixed. Any other objective registers its search here."""
    return None
