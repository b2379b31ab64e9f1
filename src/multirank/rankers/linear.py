"""A linear scorer, fitted to all pairs by L-BFGS."""

import warnings
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm import tqdm

from multirank.compiled import thread_count
from multirank.engine.loss import PairEngine
from multirank.objectives import MaxMin, Objective
from multirank.rankers.base import Ranker
from multirank.rankers.design import Design, Whitening
from multirank.rankers.holdout import halves
from multirank.rankers.steering import Steering
from multirank.validation import LabelledRows

TRUSTED_ROWS_PER_FEATURE = 5
STEERING_ROUNDS = 8
STEERING_TOL = 2e-3


class LinearRanker(Ranker):
    """Scores X @ coef_, minimising the objective's pairwise loss plus l2/2 · ‖coef_‖².

    Parameters
    ----------
    objective : what to maximise; None means `LabelAggregation()`.
    surrogate : "logistic", "hinge" or "squared_hinge".
    l2 : the penalty, beside a loss that is a mean over pairs. It treats all features alike, so scale them alike.
    max_iter, tol : L-BFGS stops at this many iterations, or when the whitened gradient is below `tol`.
    n_jobs : threads; None means every core.
    random_state : chooses the held-out rows that steer `MaxMin` when features are many.
    verbose : show a progress bar on a terminal.

    Attributes
    ----------
    coef_, n_iter_, label_names_, and label_weights_, which for `MaxMin` are the weights that it reached.
    """

    model = "linear"
    coef_: np.ndarray
    n_iter_: int

    def __init__(
        self,
        objective: Objective | None = None,
        *,
        surrogate: str = "logistic",
        l2: float = 1e-4,
        max_iter: int = 1000,
        tol: float = 1e-4,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.objective = objective
        self.surrogate = surrogate
        self.l2 = l2
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return Design(self._check_features(X, reset=False), thread_count(self.n_jobs)).scores(self.coef_)

    def _check_features(self, X: Any, reset: bool) -> Any:
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=[np.float64, np.float32], order="C")

    def _trainer(self, features: Any, rows: LabelledRows) -> "LinearTrainer":
        check_scalar(self.l2, "l2", Real, min_val=0)
        check_scalar(self.tol, "tol", Real, min_val=0)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        return LinearTrainer(self, features, rows, Whitening(features, rows, self.l2))

    def _state(self) -> dict[str, Any]:
        check_is_fitted(self)
        return {"coefficients": self.coef_.tolist(), "n_iter": self.n_iter_}

    def _restore(self, state: dict[str, Any]) -> None:
        self.coef_ = np.array(state["coefficients"], dtype=float).reshape(self.n_features_in_)
        self.n_iter_ = state["n_iter"]


class LinearTrainer:
    def __init__(self, settings: LinearRanker, features: Any, rows: LabelledRows, whitening: Whitening) -> None:
        self._settings, self._rows, self._threads = settings, rows, thread_count(settings.n_jobs)
        self._design = Design(features, self._threads)
        self._whitening = whitening
        self._coefficients = np.zeros(features.shape[1])
        self._derivatives = np.empty((2, len(rows)))

    def fit(self, objective: Objective) -> dict[str, Any]:
        engine = self._engine(objective, self._rows)
        return self._finish(engine, engine.shares)

    def fit_maxmin(self) -> dict[str, Any]:
        """Search the label weights with warm-started rough fits, then finish at the best ones."""
        engine, features = self._engine(MaxMin(), self._rows), self._design.features
        rarest = min(min(self._rows.class_counts(label)) for label in range(len(self._rows.names)))
        overfits = rarest < TRUSTED_ROWS_PER_FEATURE * features.shape[1]
        if overfits and (folds := halves(self._rows, self._settings.random_state)):
            pilots = [LinearTrainer(self._settings, features[fold], self._rows.take(fold), self._whitening) for fold in folds]
            engines = [self._engine(MaxMin(), pilot._rows) for pilot in pilots]
        else:
            pilots, engines = [self], [engine]
        judges = pilots[::-1]
        steering = Steering(self._rows, [judge._rows for judge in judges], self._threads)
        tried = []
        while len(tried) < STEERING_ROUNDS and not steering.settled:
            for pilot, own_engine in zip(pilots, engines, strict=True):
                pilot._minimise(own_engine, steering.weights, STEERING_TOL)
            solutions = [pilot._coefficients for pilot in pilots]
            aucs = steering.measure([judge._design.scores(own) for judge, own in zip(judges, solutions, strict=True)])
            tried.append((steering.soft_minimum(aucs), steering.weights, np.mean(solutions, axis=0)))
            steering.leap(aucs)
        _, weights, self._coefficients = max(tried, key=lambda attempt: attempt[0])
        return self._finish(engine, weights) | {"label_weights_": weights}

    def _engine(self, objective: Objective, rows: LabelledRows) -> PairEngine:
        return PairEngine(objective, rows, self._settings.surrogate, self._threads)

    def _finish(self, engine: PairEngine, shares: np.ndarray) -> dict[str, Any]:
        tol, max_iter = self._settings.tol, self._settings.max_iter
        if np.abs(self._loss(engine, shares, 0 * self._coefficients)[1]).max() <= 1e-9:
            raise ValueError(
                "The best linear scorer is constant: either no feature varies between rows that are compared, "
                "or the labels cancel each other"
            )
        n_iter = self._minimise(engine, shares, tol)
        if n_iter >= max_iter:
            warnings.warn(f"The fit stopped at max_iter={max_iter}; raise it or l2", ConvergenceWarning, stacklevel=4)
        return {"coef_": self._coefficients, "n_iter_": n_iter}

    def _loss(self, engine: PairEngine, shares: np.ndarray, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        """The penalised loss, and its gradient in whitened coordinates."""
        by_row, hessian = self._derivatives
        value = engine.fill(self._design.scores(coefficients), shares, by_row, hessian)
        penalty = self._settings.l2 * coefficients
        gradient = self._whitening.from_gradient(self._design.weighted_sum(by_row) + penalty)
        return value + (penalty * coefficients).sum() / 2, gradient

    def _minimise(self, engine: PairEngine, shares: np.ndarray, tol: float) -> int:
        """Move on from the current coefficients, and return the number of iterations."""
        start = self._coefficients
        at_start = self._loss(engine, shares, start)
        # L-BFGS-B's first step has length 1. In this unit, that is the Newton step.
        unit = np.linalg.norm(at_start[1])
        if unit <= 1e-9:
            return 0

        def scaled_loss(step: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = self._loss(engine, shares, moved(step)) if step.any() else at_start
            return value, unit * gradient

        def moved(step: np.ndarray) -> np.ndarray:
            return start + self._whitening.to_coefficients(unit * step)

        options = {"maxiter": self._settings.max_iter, "gtol": unit * min(tol, np.abs(at_start[1]).max() / 2), "ftol": tol**2 / 10}
        with tqdm(desc="Iterations", leave=False, delay=1, disable=None if self._settings.verbose else True) as bar:
            result = minimize(
                scaled_loss, 0 * start, jac=True, method="L-BFGS-B", options=options, callback=lambda _: bar.update()
            )
        self._coefficients = moved(result.x)
        return result.nit
