"""The generator: x is uniform on [−1, 1]², and label k is 1 with chance σ(τ (w_k·x − ρ_k))."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from multirank.measures.auc import AucMeter
from multirank.validation import LabelledRows

# Fibonacci lattices: far more even than random points, and with no two points in one row or column.
FINE, COARSE = (46_368, 28_657), (10_946, 6_765)


class World:
    """Labels with the given angles (degrees from the x₂ axis) and priors. An infinite τ makes them certain."""

    def __init__(self, angles: Sequence[float], priors: Sequence[float], tau: float, lattice: tuple[int, int]) -> None:
        size, stride = lattice
        self.points = (np.outer(np.arange(size), [1, stride]) % size + 0.5) * 2 / size - 1
        self.priors, self._tau = np.array(priors), min(tau, 1e12)
        self._directions = np.array([np.sin(np.radians(angles)), np.cos(np.radians(angles))])
        self._offsets = np.array([self._solve_offset(label) for label in range(len(priors))])
        self.chances = self._chances(self.points)
        # Each point stands once as a positive and once as a negative, weighted by its chance of being so.
        both = np.repeat(np.array([[1, 0]], np.int8), size, axis=1)
        self._meters = [
            AucMeter(LabelledRows(both, (0,), None, np.concatenate([own, 1 - own]))) for own in self.chances.T
        ]

    def sample(self, n_rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        X = rng.uniform(-1, 1, (n_rows, 2))
        return X, rng.random((n_rows, len(self.priors))) < self._chances(X)

    def aucs(self, scores: np.ndarray) -> np.ndarray:
        """The population AUCs of a scorer, from its scores at `points`."""
        return np.concatenate([meter(np.tile(scores, 2)) for meter in self._meters])

    def _chances(self, X: np.ndarray) -> np.ndarray:
        return expit(self._tau * (X @ self._directions - self._offsets))

    def _solve_offset(self, label: int) -> float:
        if self.priors[label] == 0.5:
            return 0.0
        along, offset = self.points @ self._directions[:, label], 0.0
        for step in 8 / 2 ** np.arange(24):
            offset += step * np.sign(expit(self._tau * (along - offset)).mean() - self.priors[label])
        return offset


def two_labels(angle: float, tau: float, prior: float, lattice: tuple[int, int]) -> World:
    return World([angle, 0], [0.5, prior], tau, lattice)


def best_aucs(world: World) -> dict[str, np.ndarray]:
    """The AUCs of each objective's best scorer, for two labels."""

    def tilted(log_ratio: float) -> np.ndarray:
        return world.aucs(world.chances @ [np.exp(log_ratio), 1])

    alpha = 1 / (world.priors * (1 - world.priors))
    found = {"laa": tilted(0), "loa": tilted(np.log(alpha[0] / alpha[1]))}
    # Bisect for equal AUCs. Sharp labels tip over within 1e-15 of equal weights, hence the sinh scale.
    tried, position = list(found.values()), 0.0
    for step in 20 / 2 ** np.arange(14):
        position += step * np.sign(np.diff(tried[-1] if position else found["laa"])[0])
        tried.append(tilted(1e-16 * np.sinh(position)))
    return found | {"maxmin": max(tried, key=min)}
