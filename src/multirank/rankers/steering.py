"""Multiplicative weights for `MaxMin`: raise the weights of the labels whose AUC lags.

The target is a soft minimum, −T log Σ exp(−AUC_k / T), whose temperature T follows the AUCs' standard error.
At its best, weights are proportional to exp(−AUC_k / T). So on little data they stay near equal, as in LoA,
unless the labels differ by more than noise.
"""

import numpy as np

from multirank.validation import LabelledRows

MAX_LOG_RATIO = 7.0  # No label falls so far that it cannot come back.
MAX_STEP = 1.5
SETTLED_LAG = 0.0005
# Gains turn a lag in AUC into a change of log weight.
FIRST_LEAP_GAIN = 10.0
LASTING_GAIN = 2.0
PASSING_GAIN = 4.0


class Steering:
    """Label weights, moved by AUCs that are measured on `rows`."""

    def __init__(self, rows: LabelledRows) -> None:
        n_labels = len(rows.names)
        counts = np.maximum([rows.class_counts(label) for label in range(n_labels)], 1)
        errors = np.sqrt((1 / counts).sum(axis=1) / 12)  # Mann-Whitney's, at an AUC of one half.
        # The more labels there are, the likelier it is that one lags by chance.
        self._temperature = float(np.median(errors)) * max(1, np.log(n_labels))
        self._log_weights = self._last_log_weights = self._last_lag = np.zeros(n_labels)
        self._leap_gain, self._damping = FIRST_LEAP_GAIN, 1.0
        self.weights = _softmax(self._log_weights)
        self.settled = False

    def soft_minimum(self, aucs: np.ndarray) -> float:
        return -self._temperature * np.logaddexp.reduce(-aucs / self._temperature)

    def leap(self, aucs: np.ndarray) -> None:
        """For a model that is refitted after each move: a secant (Barzilai-Borwein) step."""
        lag = self._lag(aucs)
        if self._last_lag.any():
            moved = self._log_weights - self._last_log_weights
            moved -= self.weights @ moved
            response = self.weights @ (moved * (self._last_lag - lag))
            self._leap_gain = self.weights @ moved**2 / response if response > 0 else 2 * self._leap_gain
        self.settled = lag.max() < SETTLED_LAG
        gain = min(self._leap_gain, MAX_STEP / max(lag.max(), self.weights @ np.abs(lag), SETTLED_LAG))
        self._move(lag, np.maximum(gain * lag, -2 * MAX_STEP))
        self.weights = _softmax(self._log_weights)

    def nudge(self, aucs: np.ndarray, progress: float) -> None:
        """For boosting, which follows its weights slowly; `progress` sums the learning rates since the last call.

        Part of the move lasts and part passes, which damps swings. Where labels are sharp, a small change of
        weights turns the whole order over, so the gains halve whenever the lag changes sides.
        """
        lag = self._lag(aucs)
        swung = self.weights @ (lag * self._last_lag) < -(self._temperature**2)
        self._damping = min(1.0, self._damping * (0.5 if swung else 1.25))
        self._move(lag, self._damping * LASTING_GAIN * progress * lag)
        self.weights = _softmax(self._log_weights + self._damping * PASSING_GAIN * lag)

    def _lag(self, aucs: np.ndarray) -> np.ndarray:
        standing = aucs + self._temperature * self._log_weights
        known = self.weights * ~np.isnan(aucs)  # Held-out rows may lack a rare label's pairs.
        standing[known == 0] = 0
        return np.where(known > 0, known @ standing / known.sum() - standing, 0)

    def _move(self, lag: np.ndarray, step: np.ndarray) -> None:
        self._last_log_weights, self._last_lag = self._log_weights, lag
        moved = self._log_weights + step
        self._log_weights = np.maximum(moved - moved.max(), -MAX_LOG_RATIO)


def _softmax(values: np.ndarray) -> np.ndarray:
    powers = np.exp(values - values.max())
    return powers / powers.sum()
