"""The obvious baselines, which need no pairs: linear models fitted to single rows."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from multirank.objectives import LabelAggregation, LossAggregation, Objective
from multirank.rankers.base import Ranker
from multirank.rankers.trainer import Fitted, Trainer
from multirank.tabular.encoder import TableEncoder

# The objective whose best scorer each baseline estimates.
BASELINES = {
    "regression": LabelAggregation(),
    "summed_chances": LabelAggregation(),
    "weighted_chances": LossAggregation(),
}


class PointwiseTrainer(Trainer):
    def fit(self, objective: Objective) -> Fitted:
        from sklearn.linear_model import Ridge

        if self.ranker.regression:
            return {"models_": [self._fit(Ridge(self._penalty()), self.rows.arguments()["Y"].mean(axis=1).to_numpy())]}
        weights = self.rows.row_weights()
        priors = (self.rows.labels == 1) @ weights / ((self.rows.labels >= 0) @ weights)
        factors = 1 / (priors * (1 - priors)) if isinstance(objective, LossAggregation) else np.ones(len(priors))
        return {"models_": self._classifiers, "factors_": factors}

    @cached_property
    def _classifiers(self) -> list[Any]:
        from sklearn.linear_model import LogisticRegression

        labels = self.rows.arguments()["Y"].to_numpy().T
        return [self._fit(LogisticRegression(alpha=self._penalty(), max_iter=1000), label) for label in labels]

    def _penalty(self) -> float:
        return max(self.ranker.l2 * len(self.rows), 1e-12)

    def _fit(self, model: Any, target: np.ndarray) -> Any:
        weights = self.rows.row_weights()
        return model.fit(
            self.features, np.nan_to_num(target), sample_weight=weights / weights.mean() * ~np.isnan(target)
        )


class PointwiseRanker(Ranker):
    """Least squares on the label sum, or one classifier a label, combined as in Proposition 5.4 or 5.2.

    The penalty matches the pairwise ranker's `l2`.
    """

    trainer = PointwiseTrainer
    models_: list[Any]
    factors_: np.ndarray

    def __init__(
        self, objective: Objective | None = None, *, regression: bool, l2: float, encoder: TableEncoder | None = None
    ) -> None:
        super().__init__(objective, encoder=encoder)
        self.regression = regression
        self.l2 = l2

    def predict_encoded(self, features: Any) -> np.ndarray:
        if self.regression:
            return self.models_[0].predict(features).astype(float)
        return self.factors_ @ expit(np.array([model.decision_function(features) for model in self.models_], float))
