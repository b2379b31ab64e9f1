"""Multiplicative weights for `MaxMin`: raise the weights of the labels whose AUC lags.

The target is a soft minimum, −T log Σ exp(−AUC_k / T), whose temperature T follows the AUCs' standard error.
At its best, weights are proportional to exp(−AUC_k / T). So on little data they stay near equal, as in LoA,
unless the labels differ by more than noise.
"""

from functools import partial

import numpy as np

from multirank.measures.auc import AucMeter
from multirank.objectives import MaxMin, Objective
from multirank.rankers.search import StartSearch, WeightSearch, search_for
from multirank.validation import LabelledRows

MAX_LOG_RATIO = 7.0  # No label falls so far that it cannot come back.
MAX_STEP = 1.5
SETTLED_LAG = 0.0005
# Gains turn a lag in AUC into a change of log weight.
FIRST_SECANT_GAIN = 10.0
INTEGRAL_GAIN = 2.0
PROPORTIONAL_GAIN = 4.0


class MaxMinSearch(WeightSearch):
    max_refits = 7

    def __init__(self, objective: Objective, rows: LabelledRows) -> None:
        self._rows = rows
        start = np.asarray(objective.label_weights(rows.names), float)
        self._start = start / start.max()
        counts = np.maximum([rows.class_counts(label) for label in np.flatnonzero(start)], 1)
        errors = np.sqrt((1 / counts).sum(axis=1) / 12)  # Mann-Whitney's, at an AUC of one half.
        # The more labels there are, the likelier it is that one lags by chance.
        self._temperature = float(np.median(errors)) * max(1, np.log(len(counts)))
        self._log_weights = self._last_log_weights = self._last_lag = np.zeros(len(start))
        self._secant_gain, self._damping = FIRST_SECANT_GAIN, 1.0
        self._rounds, self._longest_step = 0, MAX_STEP
        self.weights = self._normalised(self._log_weights)

    def soft_minimum(self, aucs: np.ndarray) -> float:
        counted = (self._start > 0) & ~np.isnan(aucs)
        terms = np.log(self._start[counted]) - aucs[counted] / self._temperature
        return -self._temperature * np.logaddexp.reduce(terms)

    def observe(self, scores: np.ndarray) -> float:
        """A secant (Barzilai-Borwein) step."""
        aucs = AucMeter(self._rows)(scores)
        lag = self._lag(aucs)
        if self._last_lag.any():
            moved = self._log_weights - self._last_log_weights
            moved -= self.weights @ moved
            response = self.weights @ (moved * (self._last_lag - lag))
            self._secant_gain = self.weights @ moved**2 / response if response > 0 else 2 * self._secant_gain
        # Sharp labels tip over all at once, which no secant finds. So where rounds are cheap, the later ones bisect.
        self._rounds += 1
        if self._rounds > self.max_refits and self.weights @ (lag * self._last_lag) < 0:
            self._longest_step /= 2
        self.settled = lag.max() < SETTLED_LAG
        gain = min(self._secant_gain, self._longest_step / max(lag.max(), self.weights @ np.abs(lag), SETTLED_LAG))
        self._move(lag, np.maximum(gain * lag, -2 * MAX_STEP))
        self.weights = self._normalised(self._log_weights)
        return self.soft_minimum(aucs)

    def follow_boosting(self, aucs: np.ndarray, progress: float) -> None:
        """A proportional-integral step between two trees; `progress` sums the learning rates since the last.

        Where labels are sharp, a small change of weights turns the whole order over, so the gains halve
        whenever the lag changes sides.
        """
        lag = self._lag(aucs)
        changed_sides = self.weights @ (lag * self._last_lag) < -(self._temperature**2)
        self._damping = min(1.0, self._damping * (0.5 if changed_sides else 1.25))
        self._move(lag, self._damping * INTEGRAL_GAIN * progress * lag)
        self.weights = self._normalised(self._log_weights + self._damping * PROPORTIONAL_GAIN * lag)

    def _lag(self, aucs: np.ndarray) -> np.ndarray:
        standing = aucs + self._temperature * self._log_weights
        known = self.weights * ~np.isnan(aucs)  # Held-out rows may lack a rare label's pairs.
        standing[known == 0] = 0
        return np.where(known > 0, known @ standing / (known.sum() or 1) - standing, 0)

    def _move(self, lag: np.ndarray, step: np.ndarray) -> None:
        self._last_log_weights, self._last_lag = self._log_weights, lag
        moved = self._log_weights + step
        self._log_weights = np.maximum(moved - moved[self._start > 0].max(), -MAX_LOG_RATIO)

    def _normalised(self, log_weights: np.ndarray) -> np.ndarray:
        powers = self._start * np.exp(log_weights - log_weights.max())
        return powers / powers.sum()


@search_for.register
def _(objective: MaxMin) -> StartSearch:
    return partial(MaxMinSearch, objective)
