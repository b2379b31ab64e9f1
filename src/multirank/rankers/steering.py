"""Multiplicative weights for `MaxMin`: raise the weights of the labels whose AUC lags.

The target is a soft minimum, −T log Σ exp(−AUC_k / T), whose temperature T follows the AUCs' standard error.
At its best, weights are proportional to exp(−AUC_k / T). So on little data they stay near equal, as in LoA,
unless the labels differ by more than noise.
"""

from collections.abc import Sequence

import numpy as np

from multirank.metrics import AucMeter
from multirank.validation import LabelledRows

TEMPERATURE_PER_ERROR = 0.25
MAX_LOG_RATIO = 7.0  # No label falls so far that it cannot come back.
MAX_STEP = 1.5
FIRST_GAIN = 10.0
SETTLED_GAP = 0.0005
INTEGRAL_GAIN = 60.0
PROPORTIONAL_GAIN = 10.0


class Steering:
    """Label weights, moved by the AUCs that pilot models reach on `folds`."""

    def __init__(self, rows: LabelledRows, folds: Sequence[LabelledRows], threads: int) -> None:
        self._meters = [AucMeter(fold, threads) for fold in folds]
        # A standard error at an AUC of one half, by the Mann-Whitney variance.
        errors = [np.sqrt((1 / np.array(rows.class_counts(label))).sum() / 12) for label in range(len(rows.names))]
        self._temperature = TEMPERATURE_PER_ERROR * float(np.median(errors))
        self._log_weights = np.zeros(len(rows.names))
        self.weights = _softmax(self._log_weights)
        self._previous: tuple[np.ndarray, np.ndarray] | None = None
        self._gain = FIRST_GAIN
        self.settled = False

    def measure(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        return np.mean([meter(own) for meter, own in zip(self._meters, scores, strict=True)], axis=0)

    def soft_minimum(self, aucs: np.ndarray) -> float:
        return -self._temperature * np.logaddexp.reduce(-aucs / self._temperature)

    def leap(self, aucs: np.ndarray) -> None:
        """For a model that is refitted after each move: a secant (Barzilai-Borwein) step."""
        lag = self._lag(aucs)
        if self._previous:
            moved, gained = self._log_weights - self._previous[0], self._previous[1] - lag
            moved -= self.weights @ moved
            response = self.weights @ (moved * gained)
            self._gain = self.weights @ moved**2 / response if response > 0 else 2 * self._gain
        self._previous = self._log_weights, lag
        self.settled = lag.max() < SETTLED_GAP
        gain = min(self._gain, MAX_STEP / max(lag.max(), self.weights @ np.abs(lag), 1e-12))
        self._move(np.maximum(gain * lag, -2 * MAX_STEP))
        self.weights = _softmax(self._log_weights)

    def nudge(self, aucs: np.ndarray, share_of_fit: float) -> None:
        """For a model that follows its weights slowly, as boosting does. The second term damps the swings."""
        lag = self._lag(aucs)
        self._move(np.clip(INTEGRAL_GAIN * share_of_fit * lag, -MAX_STEP, MAX_STEP))
        self.weights = _softmax(self._log_weights + np.clip(PROPORTIONAL_GAIN * lag, -MAX_STEP, MAX_STEP))

    def _lag(self, aucs: np.ndarray) -> np.ndarray:
        standing = aucs + self._temperature * self._log_weights
        return self.weights @ standing - standing

    def _move(self, step: np.ndarray) -> None:
        moved = self._log_weights + step
        self._log_weights = np.maximum(moved - moved.max(), -MAX_LOG_RATIO)


def _softmax(values: np.ndarray) -> np.ndarray:
    powers = np.exp(values - values.max())
    return powers / powers.sum()
