"""Gradient-boosted trees: LightGBM, driven by the pair engine."""

from typing import Any

import lightgbm
import numpy as np

from multirank.engine.compiled import thread_count
from multirank.objectives import Objective
from multirank.rankers.base import Ranker
from multirank.rankers.boosted_trainer import BoostedTrainer
from multirank.rankers.trees import open_trees
from multirank.tabular.encoder import TableEncoder


class BoostedRanker(Ranker):
    """One model of LightGBM trees, fitted to the objective's pairwise loss.

    X may have missing values, and a table also categories, dates and text.

    Parameters
    ----------
    objective : what to maximise; None means `LabelAggregation()`.
    surrogate : "logistic", "hinge" or "squared_hinge".
    preset : "auto" chooses the rounds, leaves, penalty and sampled features by the size of the data and the rarity of
        the labels. "lightgbm" keeps LightGBM's own defaults: 100 trees of 31 leaves at a rate of 0.1.
    n_estimators, learning_rate, num_leaves : as in LightGBM; None leaves them to the preset.
    min_child_samples : as in LightGBM; None means 20, or a twentieth of the rows if that is less.
    early_stopping : True (20) or the number of rounds to wait for a better `score` on held-out rows. An `eval_set`
        turns it on.
    validation_fraction : the share held out for early stopping.
    lightgbm_params : further LightGBM parameters, such as {"feature_fraction": 0.8}. Each acts or is refused.
    encoder : a `TableEncoder`, to say which columns are text or categories.
    n_jobs : the most threads to use; None means every core. Small data takes fewer.
    random_state : seeds LightGBM and the choice of held-out rows.
    verbose : show a progress bar on a terminal.

    Attributes
    ----------
    booster_ : the `lightgbm.Booster`, which knows the features' names and categories.
    label_weights_ : (labels,), summing to 1. For `MaxMin`, the weights that it reached.
    feature_importances_ : each column's share of the splits' gain.
    n_estimators_, label_names_, encoder_

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(500, 2))
    >>> BoostedRanker().fit(X, np.abs(X) > 1).score(X, np.abs(X) > 1) > 0.85
    True
    """

    trainer = BoostedTrainer
    needs_scaling = False
    takes_eval_set = True
    booster_: lightgbm.Booster
    n_estimators_: int

    def __init__(
        self,
        objective: Objective | None = None,
        *,
        surrogate: str = "logistic",
        preset: str = "auto",
        n_estimators: int | None = None,
        learning_rate: float | None = None,
        num_leaves: int | None = None,
        min_child_samples: int | None = None,
        early_stopping: bool | int = False,
        validation_fraction: float = 0.2,
        lightgbm_params: dict[str, Any] | None = None,
        encoder: TableEncoder | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.objective = objective
        self.surrogate = surrogate
        self.preset = preset
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.num_leaves = num_leaves
        self.min_child_samples = min_child_samples
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.lightgbm_params = lightgbm_params
        self.encoder = encoder
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def predict_encoded(self, features: Any) -> np.ndarray:
        return np.asarray(self.booster_.predict(features, num_threads=thread_count(self.n_jobs)))

    def _importances(self) -> np.ndarray:
        return self.booster_.feature_importance("gain")

    def _state(self) -> dict[str, Any]:
        return {"trees": self.booster_.model_to_string()}

    def _restore(self, state: dict[str, Any]) -> None:
        self.booster_ = open_trees(self, state["trees"])
        self.n_estimators_ = self.booster_.num_trees()
