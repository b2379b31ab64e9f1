"""Gradient-boosted trees: LightGBM, driven by the pair engine."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.utils import Tags, check_array, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm import tqdm

from multirank.compiled import thread_count
from multirank.engine.loss import PairEngine
from multirank.metrics import AucMeter
from multirank.objectives import LossAggregation, MaxMin, Objective
from multirank.rankers.base import Ranker
from multirank.rankers.columns import encode_categories, find_categories
from multirank.rankers.holdout import halves, hold_out
from multirank.rankers.steering import Steering
from multirank.validation import LabelledRows

DEFAULT_PATIENCE = 20


class BoostedRanker(Ranker):
    """LightGBM trees fitted to the objective's pairwise loss.

    X may have missing values. In a DataFrame, columns that are not numeric are categorical.

    Parameters
    ----------
    objective : what to maximise; None means `LabelAggregation()`.
    surrogate : "logistic", "hinge" or "squared_hinge".
    n_estimators, learning_rate, num_leaves : as in LightGBM.
    min_child_samples : as in LightGBM; None means 20, or a twentieth of the rows if that is less.
    early_stopping : True, or the number of rounds to wait for a better `score` on held-out rows or groups.
    validation_fraction : the share held out for early stopping.
    lightgbm_params : further LightGBM parameters, such as {"feature_fraction": 0.8}.
    n_jobs : threads; None means every core.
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
            return validate_data(self, X, reset=reset, **checks)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return check_array(encode_categories(X, self.categories_), **checks)

    def _trainer(self, features: Any, rows: LabelledRows) -> "BoostedTrainer":
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        return BoostedTrainer(self, features, rows)

    def _state(self) -> dict[str, Any]:
        check_is_fitted(self)
        return {"trees": self.booster_.model_to_string(), "categories": list(self.categories_.items())}

    def _restore(self, state: dict[str, Any]) -> None:
        self.booster_, self.categories_ = lightgbm.Booster(model_str=state["trees"]), dict(state["categories"])
        self.n_estimators_ = self.booster_.num_trees()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class BoostedTrainer:
    def __init__(self, settings: BoostedRanker, features: Any, rows: LabelledRows) -> None:
        self._settings, self._rows, self._threads = settings, rows, thread_count(settings.n_jobs)
        self._seed = int(check_random_state(settings.random_state).randint(2**31 - 1))
        leaf_rows = settings.min_child_samples
        self._params = {
            "learning_rate": settings.learning_rate,
            "num_leaves": settings.num_leaves,
            "min_data_in_leaf": min(20, max(1, len(rows) // 20)) if leaf_rows is None else leaf_rows,
            "num_threads": self._threads,
            "seed": self._seed,
            "deterministic": True,
            "force_col_wise": True,
            "feature_pre_filter": False,
            "verbosity": -1,
            **(settings.lightgbm_params or {}),
            "objective": "none",
        }
        categorical: Any = list(settings.categories_)
        self._bins = lightgbm.Dataset(features, categorical_feature=categorical, params=self._params).construct()
        if not any(self._bins.feature_num_bin(feature) for feature in range(features.shape[1])):
            raise ValueError(f"No feature varies enough over these n_samples={len(rows)} rows to split on")

    def fit(self, objective: Objective) -> dict[str, Any]:
        return self._grow(objective, None)

    def fit_maxmin(self) -> dict[str, Any]:
        weights = self._steer()
        return self._grow(MaxMin(), weights) | {"label_weights_": weights}

    def _grow(self, objective: Objective, shares: np.ndarray | None) -> dict[str, Any]:
        settings = self._settings
        split = hold_out(self._rows, settings.validation_fraction, self._seed) if settings.early_stopping else None
        trees = self._start(objective, split, self._params)
        patience = Patience(settings.early_stopping)
        meter = AucMeter(trees.held_rows, self._threads) if split else None
        for _ in self._rounds(settings.n_estimators, "Trees"):
            if trees.add_tree(shares):
                break
            if meter and patience.runs_out(objective.summarise(meter(trees.held_scores()), self._rows.names)):
                break
        booster = lightgbm.Booster(model_str=trees.booster.model_to_string(num_iteration=patience.best_round))
        if not booster.feature_importance().any():
            raise ValueError(
                "No tree found a split, so the ranker would be constant: the features say nothing of the labels, "
                "the labels cancel each other, or min_child_samples is too large for these rows"
            )
        return {"booster_": booster, "n_estimators_": booster.num_trees()}

    def _steer(self) -> np.ndarray:
        """Find MaxMin's weights with two pilots, each grown on half of the rows and judged on the other half."""
        settings = self._settings
        n_rounds = min(max(settings.n_estimators // 2, 1), MAX_PILOT_ROUNDS)
        params = self._params | {
            "learning_rate": min(2 * settings.learning_rate, max(settings.learning_rate, 0.3)),
            "num_leaves": (settings.num_leaves + 2) // 2,
        }
        everything = np.arange(len(self._rows))
        folds = halves(self._rows, self._seed)
        splits = [folds, folds[::-1]] if folds else [(everything, everything)]
        pilots = [self._start(MaxMin(), split, params) for split in splits]
        steering = Steering(self._rows, [pilot.held_rows for pilot in pilots], self._threads)
        history = []
        for round_ in self._rounds(n_rounds, "Label weights"):
            for pilot in pilots:
                pilot.add_tree(steering.weights)
            history.append(steering.weights)
            steering.nudge(steering.measure([pilot.held_scores() for pilot in pilots]), 1 / n_rounds)
        return np.mean(history[int(TAIL * len(history)) :], axis=0)

    def _start(self, objective: Objective, split: Any, params: dict[str, Any]) -> "Ensemble":
        rows = self._rows.take(split[0]) if split else self._rows
        engine = PairEngine(objective, rows, self._settings.surrogate, self._threads)
        if not split:
            return Ensemble(engine, lightgbm.Booster(params, self._bins))
        train, held = (self._bins.subset(index) for index in split)
        booster = lightgbm.Booster(params, train)
        booster.add_valid(held, "held out")
        return Ensemble(engine, booster, self._rows.take(split[1]))

    def _rounds(self, n_rounds: int, title: str) -> tqdm:
        return tqdm(range(n_rounds), title, leave=False, delay=1, disable=None if self._settings.verbose else True)


MAX_PILOT_ROUNDS = 10000
TAIL = 0.3


class Ensemble:
    def __init__(self, engine: PairEngine, booster: lightgbm.Booster, held_rows: Any = None) -> None:
        self._engine, self.booster, self.held_rows = engine, booster, held_rows
        self._derivatives = np.empty((2, len(engine.rows)), np.float32)

    def add_tree(self, shares: np.ndarray | None) -> bool:
        def derivatives(scores: np.ndarray, _: lightgbm.Dataset) -> Any:
            # LightGBM's thresholds are absolute, and expect derivatives of order 1 a row.
            scaled = len(scores) * (self._engine.shares if shares is None else shares)
            self._engine.fill(scores, scaled, *self._derivatives, with_value=False)
            return self._derivatives

        return self.booster.update(fobj=derivatives)

    def held_scores(self) -> np.ndarray:
        # A custom metric is the public way to LightGBM's running scores.
        return self.booster.eval_valid(lambda scores, _: ("scores", scores, True))[0][2]


class Patience:
    def __init__(self, early_stopping: bool | int) -> None:
        self._rounds = DEFAULT_PATIENCE if early_stopping is True else early_stopping
        self._best, self._seen, self.best_round = -np.inf, 0, 0

    def runs_out(self, score: float) -> bool:
        self._seen += 1
        if score > self._best:
            self._best, self.best_round = score, self._seen
        return self._seen - self.best_round >= self._rounds
