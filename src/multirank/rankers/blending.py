"""How much each label's chance counts under an objective: Propositions 5.2 and 5.4, or a search on held-out rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from multirank.objectives import LabelAggregation, MaxMin, Objective
from multirank.rankers.search import search_for
from multirank.validation import LabelledRows, NothingToRank

SEARCH_ROUNDS = 40  # A round costs no fit.


class HeldOut(NamedTuple):
    """Rows, and their chances (rows by labels) from models that did not train on them."""

    rows: LabelledRows
    chances: np.ndarray


def blend(
    objective: Objective,
    names: Sequence[Any],
    skew_factors: np.ndarray,
    held_out: HeldOut | None,
    maxmin_weights: np.ndarray | None,
) -> dict[str, np.ndarray]:
    """The fitted attributes `label_weights_` and `blend_weights_`."""
    weights, factors = np.asarray(objective.label_weights(names)), np.nan_to_num(skew_factors)
    if type(objective) is LabelAggregation and (objective.how, objective.cost) == ("sum", "linear"):
        factors = np.ones(len(names))
    elif type(objective).targets is not Objective.targets:
        raise NothingToRank(f"The best scorer for {objective} is no blend of the labels' chances; use BoostedRanker")
    elif objective == MaxMin() and maxmin_weights is not None:
        weights = maxmin_weights
    elif start_search := search_for(objective):
        if held_out is None:
            raise ValueError(f"{objective} searches on held-out rows, which a saved model does not keep; fit it anew")
        chances = held_out.chances
        weights = start_search(held_out.rows).run(
            lambda tried: np.einsum("rl,l", chances, tried * factors), SEARCH_ROUNDS
        )
    if not weights @ factors:
        raise NothingToRank(f"There is no group with both a positive and a negative row for {objective}")
    return {"label_weights_": weights, "blend_weights_": weights * factors / (weights @ factors)}
