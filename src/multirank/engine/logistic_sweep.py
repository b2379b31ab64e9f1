"""The logistic loss over blocks whose scores lie too far apart for a grid, by one sort and two sweeps.

With t = exp(−|m|), the loss is max(0, −m) + log(1 + t), and it and its derivatives are polynomials in t to about
1e-8. A sweep keeps each side's weighted sums of t's powers, which a step to the next score only multiplies.
"""

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from multirank.engine.blocks import sweep_sorted
from multirank.engine.compiled import vector_kernel

POWERS = 12
FAR = 40.0  # Past this gap t is below 5e-18, and counts as 0.
TINY = 1e-60  # So does a sum below this, because subnormal numbers are slow.

# The coefficients of t, t², … in log(1 + t), in the slope t/(1 + t), and in the bend t/(1 + t)².
SERIES = np.array(
    [
        Chebyshev.interpolate(over_t, POWERS - 1, [0, 1]).convert(kind=Polynomial).coef
        for over_t in (lambda t: np.log1p(t) / t, lambda t: 1 / (1 + t), lambda t: 1 / (1 + t) ** 2)
    ]
)


def logistic_sweep(scores: np.ndarray, weights: np.ndarray, bounds: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    return sweep_sorted(_sweep_blocks, scores, weights, bounds, SERIES)


@vector_kernel
def _sweep_blocks(
    scores: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    series: np.ndarray,
    gradient: np.ndarray,
    hessian: np.ndarray,
) -> float:
    """Merge each block's sorted sides upwards, then downwards. An entry meets the rivals that came before it."""
    value = 0.0
    sums = np.empty((2, POWERS))
    for side in range(0, len(bounds) - 1, 2):
        start, middle, stop = bounds[side], bounds[side + 1], bounds[side + 2]
        for step in (1, -1):
            # The `early` side should come first, and does so in a tie. Any other meeting is in the wrong order.
            early, early_end, late, late_end = (
                (start, middle, middle, stop) if step == 1 else (stop - 1, middle - 1, middle - 1, start - 1)
            )
            sums[:] = late_mass = late_excess = previous = 0.0
            for count in range(stop - start):
                is_late = early == early_end or (late != late_end and step * scores[late] < step * scores[early])
                entry = late if is_late else early
                early, late = early + step * (not is_late), late + step * is_late
                gap = abs(scores[entry] - previous) if count else 0.0
                previous, weight = scores[entry], weights[entry]
                loss, slope, bend = _meet(sums, int(is_late), weight, gap, series)
                late_excess += late_mass * gap
                value += weight * (loss if is_late else loss + late_excess) * (step == 1)
                gradient[entry] += step * weight * (-slope if is_late else late_mass - slope)
                hessian[entry] += weight * bend
                late_mass += weight * is_late
    return value


@vector_kernel
def _meet(sums: np.ndarray, own: int, weight: float, gap: float, series: np.ndarray) -> tuple[float, float, float]:
    """Move the sums on by `gap`, add an entry to its own side's, and give the three series over the other side."""
    t = np.exp(-gap) if gap < FAR else 0.0
    power, loss, slope, bend = 1.0, 0.0, 0.0, 0.0
    for k in range(POWERS):
        power *= t
        rivals = sums[1 - own, k] * power
        sums[own, k], sums[1 - own, k] = sums[own, k] * power + weight, rivals if rivals > TINY else 0.0
        loss += series[0, k] * rivals
        slope += series[1, k] * rivals
        bend += series[2, k] * rivals
    return loss, slope, bend
