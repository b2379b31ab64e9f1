"""A linear scorer, fitted to all pairs by L-BFGS."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from multirank.compiled import thread_count
from multirank.objectives import Objective
from multirank.rankers.base import Ranker
from multirank.rankers.design import Design
from multirank.rankers.linear_trainer import LinearTrainer
from multirank.validation import LabelledRows


class LinearRanker(Ranker):
    """Scores X @ coef_, minimising the objective's pairwise loss plus l2/2 · ‖coef_‖².

    Parameters
    ----------
    objective : what to maximise; None means `LabelAggregation()`.
    surrogate : "logistic", "hinge" or "squared_hinge".
    l2 : the penalty, beside a loss that is a mean over pairs. It treats all features alike, so scale them alike.
    max_iter, tol : L-BFGS stops at this many iterations, or when the whitened gradient is below `tol`.
    n_jobs : threads; None means every core.
    random_state : seeds the sample of pairs that preconditions the optimiser; it moves the result within `tol`.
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
        l2: float = 1e-3,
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

    def _trainer(self, features: Any, rows: LabelledRows) -> LinearTrainer:
        check_scalar(self.l2, "l2", Real, min_val=0)
        check_scalar(self.tol, "tol", Real, min_val=0)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        return LinearTrainer(self, features, rows)

    def _state(self) -> dict[str, Any]:
        check_is_fitted(self)
        return {"coefficients": self.coef_.tolist(), "n_iter": self.n_iter_}

    def _restore(self, state: dict[str, Any]) -> None:
        self.coef_ = np.array(state["coefficients"], dtype=float).reshape(self.n_features_in_)
        self.n_iter_ = state["n_iter"]
