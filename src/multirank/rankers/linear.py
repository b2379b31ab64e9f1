"""A linear scorer, fitted to all pairs by L-BFGS."""

from typing import Any

import numpy as np
import pandas as pd

from multirank.engine.compiled import thread_count
from multirank.objectives import Objective
from multirank.rankers.base import Ranker
from multirank.rankers.design import Design
from multirank.rankers.linear_trainer import LinearTrainer
from multirank.tabular.encoder import TableEncoder


class LinearRanker(Ranker):
    """Scores X @ coef_, minimising the objective's pairwise loss plus an L2 penalty.

    A table with categories, dates or missing values is encoded and scaled first, and then scored as
    `encode(X) @ coef_`.

    Parameters
    ----------
    objective : what to maximise; None means `LabelAggregation()`.
    surrogate : "logistic", "hinge" or "squared_hinge".
    l2 : the penalty is l2/2 · ‖coef_‖², beside a loss that is a mean over pairs.
    standardize : penalise each coefficient in units of its feature's spread, so that the units of X do not matter.
    max_iter, tol : L-BFGS stops at this many iterations, or when the whitened gradient is below `tol`.
    encoder : a `TableEncoder`, to say which columns are text or categories.
    n_jobs : threads; None means every core.
    random_state : seeds the sample of pairs that preconditions the optimiser; it moves the result within `tol`.
    verbose : show a progress bar on a terminal.

    Attributes
    ----------
    coef_ : (features,). `weights_` has them by name, in the columns' own units.
    feature_importances_ : each column's share of the coefficients, each times its feature's spread.
    label_weights_ : (labels,), summing to 1. For `MaxMin`, the weights that it reached.
    n_iter_, label_names_, encoder_

    Examples
    --------
    >>> X, Y = [[3, 0], [2, 1], [1, 0], [0, 1]], [[1, 1], [1, 0], [0, 0], [0, 0]]
    >>> LinearRanker().fit(X, Y).score(X, Y)
    1.0
    """

    trainer = LinearTrainer
    coef_: np.ndarray
    spreads_: np.ndarray
    n_iter_: int

    def __init__(
        self,
        objective: Objective | None = None,
        *,
        surrogate: str = "logistic",
        l2: float = 1e-3,
        standardize: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-4,
        encoder: TableEncoder | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.objective = objective
        self.surrogate = surrogate
        self.l2 = l2
        self.standardize = standardize
        self.max_iter = max_iter
        self.tol = tol
        self.encoder = encoder
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def predict_encoded(self, features: Any) -> np.ndarray:
        return Design(features, thread_count(self.n_jobs)).scores(self.coef_)

    @property
    def weights_(self) -> pd.Series:
        """`coef_` by the features' names, with each number's in the units of its own column."""
        weights = self.coef_.copy()
        if self.encoder_ and self.encoder_.scaler_:
            weights[: len(self.encoder_.scaler_.deviation)] /= self.encoder_.scaler_.deviation
        return pd.Series(weights, self.feature_names())

    def _importances(self) -> np.ndarray:
        return np.abs(self.coef_) * self.spreads_

    def _new_encoder(self, frame: pd.DataFrame) -> TableEncoder:
        if (
            self.encoder is None
            and all(dtype.kind in "biuf" for dtype in frame.dtypes)
            and frame.notna().all(axis=None)
        ):
            return TableEncoder()  # It is a matrix already, so `coef_` can be in its own units.
        if not self.standardize:
            raise ValueError("standardize=False needs a table of plain numbers; any other is standardised")
        return super()._new_encoder(frame)

    def _state(self) -> dict[str, Any]:
        return {"coefficients": self.coef_.tolist(), "spreads": self.spreads_, "n_iter": self.n_iter_}

    def _restore(self, state: dict[str, Any]) -> None:
        self.coef_ = np.array(state["coefficients"], dtype=float).reshape(len(self.feature_names()))
        self.spreads_, self.n_iter_ = np.array(state["spreads"]), state["n_iter"]
