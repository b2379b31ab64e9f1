"""The obvious baselines, which need no pairs: linear models fitted to single rows."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd


class Pointwise:
    """Each public method gives test scores. The penalty matches the pairwise ranker's `l2`."""

    def __init__(self, X: Any, Y: pd.DataFrame, weights: np.ndarray | None, X_test: Any, l2: float) -> None:
        self._X, self._Y, self._X_test = X, Y, X_test
        self._weights = np.ones(len(Y)) if weights is None else weights / weights.mean()
        self._penalty = max(l2 * len(Y), 1e-12)

    def regression(self) -> np.ndarray:
        """Least squares on the label sum."""
        from sklearn.linear_model import Ridge

        return self._fit(Ridge(self._penalty), self._Y.mean(axis=1)).predict(self._X_test)

    def summed_chances(self) -> np.ndarray:
        """One classifier a label, combined as LaA's best scorer is: Σ η_k."""
        return self._chances.sum(axis=0)

    def weighted_chances(self) -> np.ndarray:
        """One classifier a label, combined as LoA's best scorer is: Σ η_k / (π_k (1 − π_k))."""
        priors = (
            self._Y.mul(self._weights, axis=0).sum() / self._Y.notna().mul(self._weights, axis=0).sum()
        ).to_numpy()
        return 1 / (priors * (1 - priors)) @ self._chances

    @cached_property
    def _chances(self) -> np.ndarray:
        from sklearn.linear_model import LogisticRegression

        classifier = LogisticRegression(C=1 / self._penalty, max_iter=1000)
        return np.array([self._fit(classifier, y).predict_proba(self._X_test)[:, 1] for _, y in self._Y.items()], float)

    def _fit(self, model: Any, target: pd.Series) -> Any:
        return model.fit(self._X, target.fillna(0), sample_weight=self._weights * target.notna())
