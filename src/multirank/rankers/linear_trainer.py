"""Fit linear coefficients by L-BFGS in whitened coordinates, each fit starting from the last."""

import warnings
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

from multirank.compiled import thread_count
from multirank.engine.loss import PairEngine
from multirank.metrics import AucMeter
from multirank.objectives import MaxMin, Objective
from multirank.progress import progress_bar
from multirank.rankers.design import Design, Whitening
from multirank.rankers.leave_out import Shift, leave_out_shift
from multirank.rankers.native_threads import one_blas_thread
from multirank.rankers.steering import Steering
from multirank.validation import LabelledRows, NothingToRank

FLAT = 1e-9  # A whitened gradient this small is rounding error.
STEERING_ROUNDS = 7
ROUGHNESS = 10  # While the weights move, the tolerance is this many times looser.
# With this many rows of the rarest class for each feature, training AUCs are as good as held-out ones.
TRUSTED_ROWS_PER_FEATURE = 50


class LinearTrainer:
    def __init__(self, settings: Any, features: Any, rows: LabelledRows) -> None:
        self._settings, self._rows, self._threads = settings, rows, thread_count(settings.n_jobs)
        self._design = Design(features, self._threads)
        with one_blas_thread():
            self._whitening = Whitening(features, rows, settings.l2, settings.random_state)
        self._coefficients = np.zeros(features.shape[1])
        # Of the loss that was evaluated last, by row.
        self._scores, self._gradient, self._hessian = np.empty((3, len(rows)))

    def fit(self, objective: Objective) -> dict[str, Any]:
        engine = PairEngine(objective, self._rows, self._settings.surrogate, self._threads)
        with one_blas_thread():
            return self._finish(engine, engine.shares)

    def fit_maxmin(self) -> dict[str, Any]:
        engine = PairEngine(MaxMin(), self._rows, self._settings.surrogate, self._threads)
        with one_blas_thread():
            weights = self._search_weights(engine)
            return self._finish(engine, weights) | {"label_weights_": weights}

    def _search_weights(self, engine: PairEngine) -> np.ndarray:
        """Rough fits, judged by the scores of rows as if left out. The coefficients end at the best of them."""
        rows = self._rows
        steering, meter = Steering(rows), AucMeter(rows, self._threads)
        rarest = min(min(rows.class_counts(label)) for label in range(len(rows.names)))
        shift: Shift = np.zeros_like
        tried: list[tuple[float, np.ndarray, np.ndarray]] = []
        while len(tried) < STEERING_ROUNDS and not steering.settled:
            self._minimise(engine, steering.weights, self._settings.tol * (ROUGHNESS if tried else 1))
            if not tried and rarest < TRUSTED_ROWS_PER_FEATURE * len(self._coefficients):
                shift = leave_out_shift(self._design.features, rows, self._hessian, self._settings.l2)
            aucs = meter(self._scores + shift(self._gradient))
            tried.append((steering.soft_minimum(aucs), steering.weights, self._coefficients))
            steering.leap(aucs)
        _, weights, self._coefficients = max(tried, key=lambda attempt: attempt[0])
        return weights

    def _finish(self, engine: PairEngine, shares: np.ndarray) -> dict[str, Any]:
        if self._coefficients.any() and np.abs(self._loss(engine, shares, 0 * self._coefficients)[1]).max() <= FLAT:
            self._coefficients = 0 * self._coefficients
        n_iter = self._minimise(engine, shares, self._settings.tol)
        if not self._coefficients.any():
            raise NothingToRank(
                "The best linear scorer is constant: either no feature varies between the rows that are compared, "
                "or the labels cancel each other"
            )
        if n_iter >= self._settings.max_iter:
            warnings.warn(f"The fit stopped at max_iter={n_iter}; raise that or l2", ConvergenceWarning, stacklevel=5)
        return {"coef_": self._coefficients, "n_iter_": n_iter}

    def _loss(self, engine: PairEngine, shares: np.ndarray, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        """The penalised loss, and its gradient in whitened coordinates."""
        self._scores = self._design.scores(coefficients)
        value = engine.fill(self._scores, shares, self._gradient, self._hessian)
        penalty = self._settings.l2 * coefficients
        gradient = self._whitening.from_gradient(self._design.weighted_sum(self._gradient) + penalty)
        return value + (penalty * coefficients).sum() / 2, gradient

    def _minimise(self, engine: PairEngine, shares: np.ndarray, tol: float) -> int:
        """Move on from the current coefficients, and return the number of iterations."""
        start = self._coefficients
        at_start = self._loss(engine, shares, start)
        steepest = np.abs(at_start[1]).max()
        if steepest <= FLAT:
            return 0
        # L-BFGS-B's first step has length 1. In this unit, that is the Newton step.
        unit = np.linalg.norm(at_start[1])

        def moved(step: np.ndarray) -> np.ndarray:
            return start + self._whitening.to_coefficients(unit * step)

        def scaled_loss(step: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = self._loss(engine, shares, moved(step)) if step.any() else at_start
            return value, unit * gradient

        options = {
            "maxiter": self._settings.max_iter,
            "gtol": unit * min(tol, steepest / 2),
            "ftol": tol**2 / 10,
        }
        with progress_bar(None, "Iterations", self._settings.verbose) as bar:
            result = minimize(
                scaled_loss,
                0 * start,
                jac=True,
                method="L-BFGS-B",
                options=options,
                callback=lambda _: bar.update(),
            )
        self._coefficients = moved(result.x)
        return result.nit
