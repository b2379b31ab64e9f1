"""Gradient-boosted trees: LightGBM, driven by the pair engine."""

from numbers import Integral, Real
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import Tags, check_array, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from multirank.compiled import thread_count
from multirank.objectives import Objective
from multirank.rankers.base import Ranker
from multirank.rankers.boosted_trainer import BoostedTrainer
from multirank.rankers.columns import encode_categories, find_categories
from multirank.validation import LabelledRows


class BoostedRanker(Ranker):
    """LightGBM trees fitted to the objective's pairwise loss.

    X may have missing values. In a DataFrame, columns that are not numeric are categorical.

    Parameters
    ----------
    objective : what to maximise; None means `LabelAggregation()`.
    surrogate : "logistic", "hinge" or "squared_hinge".
    n_estimators, learning_rate, num_leaves : as in LightGBM.
    min_child_samples : as in LightGBM; None means 20, or a twentieth of the rows if that is less.
    early_stopping : True (20) or the number of rounds to wait for a better `score` on held-out rows or groups.
    validation_fraction : the share held out for early stopping.
    lightgbm_params : further LightGBM parameters, such as {"feature_fraction": 0.8}.
    n_jobs : the most threads to use; None means every core. Small data takes fewer.
    random_state : seeds LightGBM and the choice of held-out rows.
    verbose : show a progress bar on a terminal.

    Attributes
    ----------
    booster_, n_estimators_, label_names_, and label_weights_, which for `MaxMin` are the weights that it reached.
    """

    model = "lightgbm"
    booster_: lightgbm.Booster
    n_estimators_: int

    def __init__(
        self,
        objective: Objective | None = None,
        *,
        surrogate: str = "logistic",
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        num_leaves: int = 31,
        min_child_samples: int | None = None,
        early_stopping: bool | int = False,
        validation_fraction: float = 0.2,
        lightgbm_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.objective = objective
        self.surrogate = surrogate
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.num_leaves = num_leaves
        self.min_child_samples = min_child_samples
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.lightgbm_params = lightgbm_params
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        features = self._check_features(X, reset=False)
        return np.asarray(self.booster_.predict(features, num_threads=thread_count(self.n_jobs)))

    def _check_features(self, X: Any, reset: bool) -> Any:
        is_frame = isinstance(X, pd.DataFrame)
        if reset:
            self.categories_ = find_categories(X) if is_frame else {}
        if self.categories_ and not is_frame:
            raise ValueError("The ranker was fitted on a DataFrame with categorical columns, so X must be one too")
        checks = {"accept_sparse": "csr", "dtype": [np.float64, np.float32], "ensure_all_finite": False}
        if not is_frame:
            features = validate_data(self, X, reset=reset, **checks)
            return sparse.csr_matrix(features) if sparse.issparse(features) else features
        validate_data(self, X, reset=reset, skip_check_array=True)
        return check_array(encode_categories(X, self.categories_), **checks)

    def _trainer(self, features: Any, rows: LabelledRows) -> BoostedTrainer:
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        check_scalar(self.num_leaves, "num_leaves", Integral, min_val=2)
        check_scalar(self.learning_rate, "learning_rate", Real, min_val=0, include_boundaries="neither")
        check_scalar(self.early_stopping, "early_stopping", Integral, min_val=0)
        return BoostedTrainer(self, features, rows)

    def _state(self) -> dict[str, Any]:
        check_is_fitted(self)
        return {"trees": self.booster_.model_to_string(), "categories": list(self.categories_.items())}

    def _restore(self, state: dict[str, Any]) -> None:
        self.booster_, self.categories_ = (
            lightgbm.Booster(model_str=state["trees"]),
            dict(state["categories"]),
        )
        self.n_estimators_ = self.booster_.num_trees()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
