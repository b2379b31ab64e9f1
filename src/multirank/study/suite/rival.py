"""What a careful practitioner does without this library: one tuned LightGBM classifier a label, blended."""

from typing import Any

import lightgbm
import numpy as np
from scipy.optimize import minimize
from sklearn.model_selection import GroupKFold, StratifiedKFold

from multirank.measures.auc import AucMeter
from multirank.validation import LabelledRows

LEAVES, FOLDS, PATIENCE, REFIT_ROUNDS = (7, 31), 3, 20, 1.1


class Rival:
    """Each classifier's leaves and rounds are chosen by cross-validated log loss; then it is refitted on all rows."""

    def __init__(self, X: np.ndarray, categorical: list[int], rows: LabelledRows, seed: int, threads: int) -> None:
        self._params = {"objective": "binary", "verbosity": -1, "seed": seed, "num_threads": threads}
        self._boosters, held_out = zip(*(self._tune(X, categorical, y, rows.groups) for y in rows.labels), strict=True)
        priors = rows.labels.mean(axis=1)
        self._for_mean = 1 / (priors * (1 - priors))  # Proposition 5.2.
        chances, meter, start = np.column_stack(held_out), AucMeter(rows), np.log(self._for_mean)
        options = {
            "initial_simplex": start + np.vstack([np.zeros(len(start)), np.eye(len(start))]),
            "maxfev": 30 * len(start),
        }
        found = minimize(
            lambda logs: -meter(chances @ np.exp(logs)).min(), start, method="Nelder-Mead", options=options
        )
        self._for_min = np.exp(found.x)

    def predict(self, X: np.ndarray) -> dict[str, np.ndarray]:
        """The scores for the mean AUC (`loa`) and for Min (`maxmin`)."""
        threads = self._params["num_threads"]
        chances = np.column_stack([booster.predict(X, num_threads=threads) for booster in self._boosters])
        return {"loa": chances @ self._for_mean, "maxmin": chances @ self._for_min}

    def _tune(
        self, X: np.ndarray, categorical: Any, y: np.ndarray, groups: np.ndarray | None
    ) -> tuple[Any, np.ndarray]:
        splitter = (
            StratifiedKFold(FOLDS, shuffle=True, random_state=self._params["seed"])
            if groups is None
            else GroupKFold(FOLDS)
        )
        folds = list(splitter.split(X, y, groups))
        data = lightgbm.Dataset(X, y, categorical_feature=categorical, params=self._params, free_raw_data=False)
        tried: dict[int, Any] = {
            leaves: lightgbm.cv(
                self._params | {"num_leaves": leaves, "early_stopping_round": PATIENCE},
                data,
                2000,
                folds,
                return_cvbooster=True,
            )
            for leaves in LEAVES
        }
        leaves = min(tried, key=lambda each: tried[each]["valid binary_logloss-mean"][-1])
        best, held_out = tried[leaves]["cvbooster"], np.empty(len(y))
        for booster, (_, held) in zip(best.boosters, folds, strict=True):
            held_out[held] = booster.predict(
                X[held], num_iteration=best.best_iteration, num_threads=self._params["num_threads"]
            )
        return lightgbm.train(
            self._params | {"num_leaves": leaves}, data, round(REFIT_ROUNDS * best.best_iteration)
        ), held_out
