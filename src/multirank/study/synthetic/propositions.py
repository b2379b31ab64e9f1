"""Check the paper's propositions by trying every order of six points, and derive its partial orders."""

from collections.abc import Callable
from itertools import permutations

import numpy as np
import pandas as pd

from multirank.engine.classes import classify
from multirank.objectives import LabelAggregation, LossAggregation, Objective, SingleLabel
from multirank.validation import check_rows

PATTERNS = np.array([[1, 1], [1, 0], [0, 1], [0, 0]])
RANKS = np.array(list(permutations(range(6))))
ABOVE = (RANKS[:, :, None] > RANKS[:, None]).reshape(len(RANKS), -1).astype(float)
TIE = 1e-12
# Uniform cost is beaten on both labels here. Such cases are too rare for a few random draws to meet.
COUNTEREXAMPLE = np.array([[0.37, 0.08, 0.23, 0.86, 0.58, 0.20], [0.05, 0.35, 0.20, 0.97, 0.35, 0.41]]).T
ORDER_CASES = {
    "LoA, α₁ > α₂": LossAggregation([2, 1]),
    "LoA, α₁ < α₂": LossAggregation([1, 2]),
    "LaA, sum": LabelAggregation(),
    "LaA, product": LabelAggregation(how="product"),
}


def pattern_weights(objective: Objective, masses: np.ndarray) -> np.ndarray:
    """The engine's weight on ranking one of `PATTERNS` above another, when they are this common."""
    targets = objective.targets(check_rows(PATTERNS))
    classes = classify(targets, masses)
    costs = np.tensordot([target.share for target in targets], classes.costs, 1)
    return costs[np.ix_(classes.of_row, classes.of_row)]


def order_values(objective: Objective, chances: np.ndarray) -> np.ndarray:
    """The objective's value for each order in `RANKS`, of equally likely points with independent labels."""
    joint = np.where(PATTERNS, chances[:, None], 1 - chances[:, None]).prod(axis=2) / len(chances)
    pairs = joint @ pattern_weights(objective, joint.sum(axis=0)) @ joint.T
    return ABOVE @ pairs.ravel() + pairs.trace() / 2


def best_orders(objective: Objective, chances: np.ndarray) -> np.ndarray:
    values = order_values(objective, chances)
    return values >= values.max() - TIE


def is_best(scores: np.ndarray, objective: Objective, chances: np.ndarray) -> bool:
    return bool((RANKS[best_orders(objective, chances)] == scores.argsort().argsort()).all(axis=1).any())


def is_dominated(objective: Objective, chances: np.ndarray) -> bool:
    """Whether some order beats one of the objective's best on a label, and is no worse on the other."""
    aucs = np.column_stack([order_values(SingleLabel(label), chances) for label in (0, 1)])
    gains = aucs[:, None] - aucs[best_orders(objective, chances)]
    return bool(((gains > -TIE).all(axis=2) & (gains > TIE).any(axis=2)).any())


def _loa_orders_by_weighted_chances(rng: np.random.Generator) -> bool:
    chances, weights = rng.random((6, 2)), rng.uniform(0.1, 1, 2)
    priors = chances.mean(axis=0)
    return is_best(chances @ (weights / (priors * (1 - priors))), LossAggregation(weights), chances)


def _laa_orders_by_summed_chances(rng: np.random.Generator) -> bool:
    chances = rng.random((6, 2))
    return is_best(chances.sum(axis=1), LabelAggregation(), chances) and not is_dominated(LabelAggregation(), chances)


def _uniform_cost_can_be_dominated(_: np.random.Generator) -> bool:
    uniform, linear = (is_dominated(LabelAggregation(cost=cost), COUNTEREXAMPLE) for cost in ("uniform", "linear"))
    return uniform and not linear


def _larger_alpha_dictates(rng: np.random.Generator) -> bool:
    kinds, weights = np.array([1, 2, *rng.integers(4, size=4)]), rng.uniform(0.1, 1, 2)
    priors = PATTERNS[kinds].mean(axis=0)
    alpha = weights / (priors * (1 - priors))
    ranks = RANKS[best_orders(LossAggregation(weights), PATTERNS[kinds])]
    gaps = ranks[:, kinds == 1, None] - ranks[:, None, kinds == 2]
    return bool((np.sign(gaps) == np.sign(alpha[0] - alpha[1])).all())


CHECKS: dict[str, tuple[str, Callable[[np.random.Generator], bool]]] = {
    "5.2": ("LoA's best order follows the α-weighted sum of chances", _loa_orders_by_weighted_chances),
    "5.3": ("LaA's best order with uniform cost can be Pareto-dominated", _uniform_cost_can_be_dominated),
    "5.4": ("LaA's with linear cost follows the sum, and is Pareto-optimal", _laa_orders_by_summed_chances),
    "6.1": ("With certain labels, the larger α wins every dispute", _larger_alpha_dictates),
}


def check_propositions(draws: int, seed: int) -> pd.DataFrame:
    records = []
    for number, (statement, check) in CHECKS.items():
        rng, problems = np.random.default_rng(seed), 1 if check is _uniform_cost_can_be_dominated else draws
        confirmed = sum(check(rng) for _ in range(problems))
        records.append((number, statement, problems, confirmed, "holds" if confirmed == problems else "fails"))
    return pd.DataFrame(records, columns=["proposition", "statement", "problems", "confirmed", "verdict"])


def partial_orders() -> pd.DataFrame:
    """Each pair of patterns that an objective weighs more one way round than the other, all patterns being alike."""
    names, records = [f"({first}, {second})" for first, second in PATTERNS], []
    for case, objective in ORDER_CASES.items():
        weights = pattern_weights(objective, np.full(4, 0.25))
        net = weights - weights.T
        records += [(case, names[upper], names[lower], net[upper, lower]) for upper, lower in np.argwhere(net > TIE)]
    return pd.DataFrame(records, columns=["case", "upper", "lower", "net_weight"])
