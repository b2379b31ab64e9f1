"""Fit linear coefficients by L-BFGS in whitened coordinates, each fit starting from the last."""

import warnings
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_scalar

from multirank.engine.compiled import thread_count
from multirank.engine.loss import PairEngine
from multirank.objectives import Objective
from multirank.progress import progress_bar
from multirank.rankers.design import Design, Whitening, feature_spreads
from multirank.rankers.leave_out import Shift, leave_out_shift
from multirank.rankers.native_threads import one_blas_thread
from multirank.rankers.search import StartSearch
from multirank.rankers.trainer import Fitted, Trainer
from multirank.validation import LabelledRows, NothingToRank

FLAT = 1e-9  # A whitened gradient this small is rounding error.
SEARCH_TOLERANCE = 10  # While the weights move, the tolerance is this many times looser.
# With this many rows of the rarest class for each feature, training AUCs are as good as held-out ones.
TRUSTED_ROWS_PER_FEATURE = 50
STALLED = 5e-3  # L-BFGS may stop for want of progress. Above this whitened gradient, that is not the optimum.
MAX_RESTARTS = 30


class LinearTrainer(Trainer):
    def __init__(self, ranker: Any, features: Any, rows: LabelledRows, validation: Any = None) -> None:
        super().__init__(ranker, features, rows)
        check_scalar(ranker.l2, "l2", Real, min_val=0)
        check_scalar(ranker.tol, "tol", Real, min_val=0)
        check_scalar(ranker.max_iter, "max_iter", Integral, min_val=1)
        self._threads = thread_count(ranker.n_jobs)
        self._design = Design(features, self._threads)
        is_scaled = ranker.encoder_ and ranker.encoder_.scaler_
        self._spreads = np.ones(features.shape[1]) if is_scaled else feature_spreads(features, rows.weights)
        self._penalties = ranker.l2 * (self._spreads**2 if ranker.standardize else np.ones_like(self._spreads))
        with one_blas_thread:
            self._whitening = Whitening.from_pairs(features, rows, self._spreads, self._penalties, ranker.random_state)
        self._coefficients = np.zeros(features.shape[1])
        # Of the loss that was evaluated last, by row.
        self._scores, self._gradient, self._hessian = np.empty((3, len(rows)))

    def fit(self, objective: Objective) -> Fitted:
        engine = PairEngine(objective, self.rows, self.ranker.surrogate, self._threads)
        with one_blas_thread:
            return self._finish(engine, engine.shares)

    def fit_searching(self, objective: Objective, start_search: StartSearch) -> Fitted:
        """Rough fits, judged by the scores that rows would get if they were left out."""
        if self.rows.times is not None:  # Leaving one row out says nothing of later rows.
            return super().fit_searching(objective, start_search)
        rows, engine = self.rows_to_split, PairEngine(objective, self.rows, self.ranker.surrogate, self._threads)
        rarest = min(min(rows.class_counts(label)) for label in engine.labels)
        shift: Shift = np.zeros_like
        tried: dict[bytes, np.ndarray] = {}

        def left_out_scores(weights: np.ndarray) -> np.ndarray:
            nonlocal shift
            self._minimise(engine, weights[engine.labels], self.ranker.tol * (SEARCH_TOLERANCE if tried else 1))
            if not tried and rarest < TRUSTED_ROWS_PER_FEATURE * len(self._coefficients):
                shift = leave_out_shift(self.features, rows, self._hessian, self._penalties)
            tried[weights.tobytes()] = self._coefficients
            return self._scores + shift(self._gradient)

        with one_blas_thread:
            weights = start_search(rows).run(left_out_scores)
            self._coefficients = tried[weights.tobytes()]
            return self._finish(engine, weights[engine.labels]) | {"label_weights_": weights}

    def _finish(self, engine: PairEngine, shares: np.ndarray) -> Fitted:
        zero = 0 * self._coefficients
        if self._coefficients.any() and self._steepness(self._loss(engine, shares, zero)[1]) <= FLAT:
            self._coefficients = zero
        n_iter, converged = self._minimise(engine, shares, self.ranker.tol)
        if not self._coefficients.any():
            raise NothingToRank(
                "The best linear scorer is constant: either no feature varies between the rows that are compared, "
                "or the labels cancel each other"
            )
        if n_iter >= self.ranker.max_iter:
            warnings.warn(f"The fit stopped at max_iter={n_iter}; raise that or l2", ConvergenceWarning, stacklevel=5)
        elif not converged:
            message = "The fit stalled short of its optimum; look for extreme values in X"
            warnings.warn(message, ConvergenceWarning, stacklevel=5)
        return {"coef_": self._coefficients, "spreads_": self._spreads, "n_iter_": n_iter}

    def _loss(self, engine: PairEngine, shares: np.ndarray, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        """The penalised loss and its gradient."""
        self._scores = self._design.scores(coefficients)
        value = engine.fill(self._scores, shares, self._gradient, self._hessian)
        penalty = self._penalties * coefficients
        return value + (penalty * coefficients).sum() / 2, self._design.weighted_sum(self._gradient) + penalty

    def _steepness(self, gradient: np.ndarray) -> float:
        return np.abs(self._whitening.from_gradient(gradient)).max()

    def _minimise(self, engine: PairEngine, shares: np.ndarray, tol: float) -> tuple[int, bool]:
        """Move on from the current coefficients. Return the number of iterations, and whether they sufficed."""
        budget, limit = self.ranker.max_iter, max(STALLED, 2 * tol)
        n_iter, gradient = self._descend(engine, shares, self._whitening, tol, budget)
        if self._steepness(gradient) <= limit or n_iter >= budget:
            return n_iter, n_iter < budget
        # A huge cell bends the loss sharply near the start and not at all further on. So jump to the fit that clips
        # such cells, if that is better, and then go on with the bend measured anew at each restart.
        stalled, design = self._coefficients, self._design
        self._design = design.without_huge_cells(self._spreads)
        n_iter += self._descend(engine, shares, self._whitening, tol, budget - n_iter)[0]
        self._design = design
        self._coefficients = min(stalled, self._coefficients, key=lambda each: self._loss(engine, shares, each)[0])
        for _ in range(MAX_RESTARTS):
            before, gradient = self._loss(engine, shares, self._coefficients)
            if self._steepness(gradient) <= limit or n_iter >= budget:
                break
            stiffened = self._whitening.stiffened(design.weighted_squares(self._hessian))
            n_iter += self._descend(engine, shares, stiffened, 0, min(20, budget - n_iter))[0]
            if self.ranker.surrogate == "hinge" and before - self._loss(engine, shares, self._coefficients)[0] < tol**2:
                return n_iter, True  # At a kink, no gradient vanishes.
        return n_iter, self._steepness(gradient) <= limit

    def _descend(
        self, engine: PairEngine, shares: np.ndarray, whitening: Whitening, tol: float, max_iter: int
    ) -> tuple[int, np.ndarray]:
        """One run of L-BFGS. Return its iterations and the last gradient."""
        start = self._coefficients
        at_start = last = self._loss(engine, shares, start)
        if self._steepness(at_start[1]) <= FLAT:
            return 0, at_start[1]
        slope = whitening.from_gradient(at_start[1])
        # L-BFGS-B's first step has length 1. In this unit, that is the Newton step.
        unit = np.linalg.norm(slope)

        def moved(step: np.ndarray) -> np.ndarray:
            return start + whitening.to_coefficients(unit * step)

        def scaled_loss(step: np.ndarray) -> tuple[float, np.ndarray]:
            nonlocal last
            last = self._loss(engine, shares, moved(step)) if step.any() else at_start
            return last[0], unit * whitening.from_gradient(last[1])

        options = {"maxiter": max_iter, "gtol": unit * min(tol, np.abs(slope).max() / 2), "ftol": tol**2 / 10}
        with progress_bar(None, "Iterations", self.ranker.verbose) as bar:
            result = minimize(
                scaled_loss, 0 * start, jac=True, method="L-BFGS-B", options=options, callback=lambda _: bar.update()
            )
        self._coefficients = moved(result.x)
        # After a failed line search, the last point that was tried is not the result.
        return result.nit, (last if result.success else self._loss(engine, shares, self._coefficients))[1]
