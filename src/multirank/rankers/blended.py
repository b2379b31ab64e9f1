"""A blend of each label's chance, which is the form of the paper's best scorers."""

import copy
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from multirank.engine.compiled import thread_count
from multirank.objectives import Objective
from multirank.rankers.base import Ranker
from multirank.rankers.blended_trainer import BlendedTrainer
from multirank.rankers.blending import HeldOut, blend
from multirank.rankers.chances import ChanceModel
from multirank.tabular.encoder import TableEncoder


class BlendedRanker(Ranker):
    """Estimates each label's chance once, and scores a row by a weighted sum of its chances.

    It chooses its own rounds and regularisation on held-out rows. X may have missing values, and a table also
    categories, dates and text.

    Parameters
    ----------
    objective : what to maximise; None means `LabelAggregation()`. LaA with a product or a uniform cost is no blend
        of chances, and is refused.
    lightgbm_params : LightGBM parameters that replace its own choices. Each acts or is refused.
    encoder : a `TableEncoder`, to say which columns are text or categories.
    n_jobs : the most threads to use; None means every core.
    random_state : seeds LightGBM and the folds.
    verbose : show a progress bar on a terminal.

    Attributes
    ----------
    label_weights_ : (labels,), the objective's weights. For `MaxMin` and `Constrained`, those that it reached.
    blend_weights_ : (labels,), so that `predict(X)` is `predict_proba(X) @ blend_weights_`.
    boosters_ : a `lightgbm.Booster` for each label.
    feature_importances_ : each column's share of the splits' gain and of the linear weights, by `label_weights_`.
    label_names_, encoder_

    Examples
    --------
    >>> from multirank import MaxMin
    >>> X = np.random.default_rng(0).normal(size=(500, 2))
    >>> ranker = BlendedRanker().fit(X, X > [0, 1])
    >>> ranker.predict_proba(X).shape, ranker.with_objective(MaxMin()).predict(X).shape
    ((500, 2), (500,))
    """

    trainer = BlendedTrainer
    needs_scaling = False
    takes_eval_set = True
    chances_: ChanceModel
    blend_weights_: np.ndarray
    skew_factors_: np.ndarray
    maxmin_weights_: np.ndarray
    held_out_: HeldOut | None

    def __init__(
        self,
        objective: Objective | None = None,
        *,
        lightgbm_params: dict[str, Any] | None = None,
        encoder: TableEncoder | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.objective = objective
        self.lightgbm_params = lightgbm_params
        self.encoder = encoder
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @property
    def boosters_(self) -> list[Any]:
        return self.chances_.boosters

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows by labels: each label's calibrated chance of being 1."""
        return self._chances(self.encode(X))

    def predict_encoded(self, features: Any) -> np.ndarray:
        return self._blend(self._chances(features))

    @staticmethod
    def predict_each(rankers: list[Any], features: Any) -> list[np.ndarray]:
        chances = rankers[0]._chances(features)
        return [ranker._blend(chances) for ranker in rankers]

    def with_objective(self, objective: Objective) -> Self:
        """A copy that is blended for another objective, with no training."""
        check_is_fitted(self)
        if not isinstance(objective, Objective):
            raise ValueError(f"objective must be an objective such as LabelAggregation(), not {objective!r}")
        other = copy.copy(self)
        other.__dict__.update(
            blend(objective, self.label_names_, self.skew_factors_, self.held_out_, self.maxmin_weights_)
        )
        other.objective = objective
        return other

    def _chances(self, features: Any) -> np.ndarray:
        return self.chances_.predict(features, thread_count(self.n_jobs))

    def _blend(self, chances: np.ndarray) -> np.ndarray:
        return np.einsum("rl,l", chances, self.blend_weights_)  # Unlike BLAS, the same for a row in any batch.

    def _importances(self) -> np.ndarray:
        return self.chances_.importances() @ self.label_weights_

    def _state(self) -> dict[str, Any]:
        weights = {"blend_weights": self.blend_weights_, "maxmin_weights": self.maxmin_weights_}
        return {"chances": self.chances_.to_dict(), "skew_factors": np.nan_to_num(self.skew_factors_), **weights}

    def _restore(self, state: dict[str, Any]) -> None:
        self.chances_, self.held_out_ = ChanceModel.from_dict(state["chances"], self), None
        self.blend_weights_, self.maxmin_weights_, self.skew_factors_ = (
            np.reshape(state[name], len(self.label_names_))
            for name in ("blend_weights", "maxmin_weights", "skew_factors")
        )
