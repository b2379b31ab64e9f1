"""The logistic loss log(1 + exp(−m)) over blocks, by whichever of three routes is cheapest.

A small block loops over its pairs. A large one spreads its weights onto a grid of scores, convolves them with
the loss and its derivatives, and reads the result back. Scores that lie far apart are sorted and swept.
"""

from typing import Any

import numpy as np

from multirank.engine.compiled import kernel, vector_kernel
from multirank.engine.logistic_sweep import logistic_sweep

NODES_PER_UNIT = 16  # Cubic interpolation at this density errs by about 1e-6 of the largest entry.
MAX_RANGE = 128.0

# Rough times, in units of one pair's derivatives, that choose between the pair loop and the grid.
WITH_VALUE_COST = 2.5
GRID_ENTRY_COST = 20.0
GRID_NODE_PAIR_COST = 2.0


def _tabulate() -> np.ndarray:
    reach = int(MAX_RANGE + 2) * NODES_PER_UNIT
    margins = np.arange(-reach, reach + 1) / NODES_PER_UNIT
    wrong, right = 1 / (1 + np.exp(margins)), 1 / (1 + np.exp(-margins))
    return np.array([np.logaddexp(0, -margins), -wrong, right, wrong * right])


# By own score minus the rival's: the loss, the upper row's gradient, the lower row's, and the hessian.
TABLE = _tabulate()


def logistic(
    scores: np.ndarray, weights: np.ndarray, bounds: np.ndarray, with_value: bool
) -> tuple[float, np.ndarray, np.ndarray]:
    if scores.max() - scores.min() > MAX_RANGE:
        return logistic_sweep(scores, weights, bounds)
    gradient, hessian = np.zeros((2, len(scores)))
    return _near_blocks(scores, weights, bounds, with_value, TABLE, gradient, hessian), gradient, hessian


@kernel
def _near_blocks(
    scores: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    with_value: bool,
    table: np.ndarray,
    gradient: np.ndarray,
    hessian: np.ndarray,
) -> float:
    """Fill the zeroed derivatives of blocks whose scores lie within `MAX_RANGE` of each other."""
    exponentials = _exponentials(scores)
    value = 0.0
    for side in range(0, len(bounds) - 1, 2):
        block = slice(bounds[side], bounds[side + 2])
        size, n_lower = bounds[side + 2] - bounds[side], bounds[side + 1] - bounds[side]
        loop_cost = n_lower * (size - n_lower) * (WITH_VALUE_COST if with_value else 1.0)
        if loop_cost > size * GRID_ENTRY_COST * 2:
            origin, n_nodes = lay_grid(scores[block])
            if loop_cost > size * GRID_ENTRY_COST + n_nodes**2 * GRID_NODE_PAIR_COST:
                classes, costs = np.zeros(size, np.uint8), np.zeros((2, 2))
                classes[n_lower:], costs[1, 0] = 1, 1.0
                masses = spread(scores[block], classes, weights[block], origin, 2, n_nodes)
                block_value, fields = convolve(masses, costs, table)
                read_back(scores[block], classes, weights[block], origin, fields, gradient[block], hessian[block])
                value += block_value
                continue
        _pair_derivatives(exponentials[block], weights[block], n_lower, gradient[block], hessian[block])
        if with_value:
            value += _pair_losses(scores[block], exponentials[block], weights[block], n_lower)
    return value


@vector_kernel
def _exponentials(scores: np.ndarray) -> np.ndarray:
    """exp(score − the first score), as a short series squared ten times: unlike `math.exp`, it vectorises."""
    exponentials = np.empty(len(scores))
    first = scores[0]
    for entry in range(len(scores)):
        x = (scores[entry] - first) / 1024
        power = 1.0
        for term in range(9, 0, -1):
            power = 1 + power * x * (1 / term)
        for _ in range(10):
            power *= power
        exponentials[entry] = power
    return exponentials


@kernel
def _loop_order(n_lower: int, size: int) -> tuple[tuple[Any, Any], tuple[Any, Any], bool]:
    """The longer side goes in the inner loop. Unsigned indices need no test for wrapping around."""
    lower, upper = (np.uint64(0), np.uint64(n_lower)), (np.uint64(n_lower), np.uint64(size))
    return (lower, upper, True) if 2 * n_lower < size else (upper, lower, False)


@vector_kernel
def _pair_derivatives(
    exponentials: np.ndarray, weights: np.ndarray, n_lower: int, gradient: np.ndarray, hessian: np.ndarray
) -> None:
    """One division a pair: the chance of the wrong order is e_lower / (e_lower + e_upper)."""
    outer, inner, lower_outside = _loop_order(n_lower, len(weights))
    for i in range(*outer):
        own, weight = exponentials[i], weights[i]
        pull = curve = 0.0
        for j in range(*inner):
            inverse = 1 / (own + exponentials[j])
            rival = exponentials[j] * inverse
            slope = weights[j] * weight * (own * inverse if lower_outside else -rival)
            bend = weights[j] * weight * own * inverse * rival
            pull += slope
            curve += bend
            gradient[j] -= slope
            hessian[j] += bend
        gradient[i], hessian[i] = pull, curve


@vector_kernel
def _pair_losses(scores: np.ndarray, exponentials: np.ndarray, weights: np.ndarray, n_lower: int) -> float:
    """The loss is max(0, −m) + log(1 + e^−|m|). That logarithm is 2·atanh(u), u ≤ 1/3, whose series vectorises."""
    outer, inner, lower_outside = _loop_order(n_lower, len(weights))
    sign = 1.0 if lower_outside else -1.0
    value = 0.0
    for i in range(*outer):
        own, total = exponentials[i], 0.0
        for j in range(*inner):
            small, large = (own, exponentials[j]) if own < exponentials[j] else (exponentials[j], own)
            u = small / (2 * large + small)
            series = 0.0
            for power in range(17, 0, -2):
                series = series * (u * u) + 2 / power
            excess = sign * (scores[i] - scores[j])
            total += weights[j] * (u * series + (excess if excess > 0 else 0.0))
        value += weights[i] * total
    return value


@kernel
def lay_grid(scores: np.ndarray) -> tuple[float, int]:
    """The origin and size of a grid. Nodes keep their places as scores move, so the loss stays continuous."""
    low = high = scores[0]
    for score in scores:
        low, high = min(low, score), max(high, score)
    origin = np.floor(low * NODES_PER_UNIT) / NODES_PER_UNIT
    return origin, int((high - origin) * NODES_PER_UNIT) + 4


@vector_kernel
def _stencil(score: float, origin: float, weight: float) -> tuple[int, tuple[float, float, float, float]]:
    """The first of the four nodes around a score, and their cubic Lagrange weights."""
    position = (score - origin) * NODES_PER_UNIT
    node = int(position)
    t = position - node
    ends, middles = weight * t * (t - 1) * (1 / 6), weight * (t + 1) * (t - 2) * 0.5
    return node, (ends * (2 - t), middles * (t - 1), -middles * t, ends * (t + 1))


@vector_kernel
def spread(
    scores: np.ndarray, classes: np.ndarray, weights: np.ndarray, origin: float, n_classes: int, n_nodes: int
) -> np.ndarray:
    """Each class's weight at each node."""
    masses = np.zeros((n_classes, n_nodes))
    for row in range(len(scores)):
        node, shares = _stencil(scores[row], origin, weights[row])
        own = classes[row]
        for offset in range(4):
            masses[own, np.uint64(node + offset)] += shares[offset]
    return masses


@vector_kernel
def convolve(masses: np.ndarray, costs: np.ndarray, table: np.ndarray) -> tuple[float, np.ndarray]:
    """The loss, and each class's gradient and hessian at each node; `costs[a, b]` puts class a above b."""
    n_classes, n_nodes = masses.shape
    fields = np.zeros((n_classes, 2, n_nodes))
    value = 0.0
    for own in range(n_classes):
        mass, gradient, hessian = masses[own], fields[own, 0], fields[own, 1]
        for node in range(n_nodes):
            below = above = 0.0
            for rival in range(n_classes):
                below += costs[own, rival] * masses[rival, node]
                above += costs[rival, own] * masses[rival, node]
            if below == 0 and above == 0:
                continue
            shift = np.uint64(table.shape[1] // 2 - node)
            loss = 0.0
            for at in range(np.uint64(n_nodes)):
                loss += mass[at] * table[0, at + shift]
                gradient[at] += below * table[1, at + shift] + above * table[2, at + shift]
                hessian[at] += (below + above) * table[3, at + shift]
            value += below * loss
    return value, fields


@vector_kernel
def read_back(
    scores: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    origin: float,
    fields: np.ndarray,
    gradient: np.ndarray,
    hessian: np.ndarray,
) -> None:
    """Add to each row its class's derivatives at its score."""
    for row in range(len(scores)):
        node, shares = _stencil(scores[row], origin, weights[row])
        own = classes[row]
        slope = bend = 0.0
        for offset in range(4):
            slope += shares[offset] * fields[own, 0, np.uint64(node + offset)]
            bend += shares[offset] * fields[own, 1, np.uint64(node + offset)]
        gradient[row] += slope
        hessian[row] += max(bend, 0.0)
