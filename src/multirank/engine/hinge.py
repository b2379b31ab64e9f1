"""Hinge and squared hinge over blocks: exact, by one sort and running sums."""

import numpy as np

from multirank.engine.blocks import sweep_sorted
from multirank.engine.compiled import kernel


def hinge(
    scores: np.ndarray, weights: np.ndarray, bounds: np.ndarray, with_value: bool, squared: bool = False
) -> tuple[float, np.ndarray, np.ndarray]:
    """max(0, 1 − m), or its square.

    The plain hinge has no curvature. Its hessian here is each row's total pair weight, which bounds the size
    of its gradient, so that no Newton step is longer than the margin.
    """
    return sweep_sorted(_sweep_blocks, scores, weights, bounds, squared)


@kernel
def _sweep_blocks(
    scores: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    squared: bool,
    gradient: np.ndarray,
    hessian: np.ndarray,
) -> float:
    value = 0.0
    for side in range(len(bounds) - 1):
        # Lower entries walk upwards and upper entries downwards, so that each has more violations than the last.
        step = -1 if side % 2 else 1
        other = side + step
        entries = range(bounds[side], bounds[side + 1])
        first = entries.start if step == 1 else entries.stop - 1
        rival = bounds[other] if step == 1 else bounds[other + 1] - 1
        rival_mass = weights[bounds[other] : bounds[other + 1]].sum()
        # Weighted sums of 1, the violation and its square. Only positive terms are added, so nothing cancels.
        mass = violation = square = 0.0
        previous = scores[first]
        for count in range(len(entries)):
            entry = first + step * count
            moved, previous = abs(scores[entry] - previous), scores[entry]
            square += moved * (2 * violation + moved * mass)
            violation += moved * mass
            while bounds[other] <= rival < bounds[other + 1]:
                shortfall = 1 - step * (scores[rival] - scores[entry])
                if shortfall <= 0:
                    break
                mass += weights[rival]
                violation += weights[rival] * shortfall
                square += weights[rival] * shortfall**2
                rival += step
            weight = weights[entry]
            value += weight * (square if squared else violation)
            gradient[entry] = step * weight * (2 * violation if squared else mass)
            hessian[entry] = weight * (2 * mass if squared else rival_mass)
    return value / 2
