"""Grow LightGBM trees on the pair engine's derivatives, with early stopping and `MaxMin`'s steering."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import lightgbm
import numpy as np
from sklearn.utils import check_random_state

from multirank.compiled import thread_count
from multirank.engine.loss import PairEngine, check_objective
from multirank.metrics import AucMeter
from multirank.objectives import MaxMin, Objective
from multirank.progress import progress_bar
from multirank.rankers.holdout import hold_out
from multirank.rankers.native_threads import park_openmp_threads
from multirank.rankers.steering import Steering
from multirank.validation import LabelledRows, NothingToRank

DEFAULT_PATIENCE = 20
# With fewer cells to add up and bins to search, LightGBM's threads mostly wait, above all on a busy machine.
CELLS_PER_THREAD, BINS_PER_THREAD = 200_000, 5_000
PARKING_ROWS_PER_THREAD = 40_000  # With fewer, restarting threads costs more than it saves.
PILOT_STRIDE = 4  # One round of a pilot stands for this many of the real fit.
STEER_EVERY = 2
LAST_STRETCH = 0.7  # MaxMin keeps the best-balanced round from this share of the fit onwards.


class Ensemble:
    """A growing booster, and its AUCs."""

    def __init__(self, engine: PairEngine, booster: lightgbm.Booster, held_meter: AucMeter | None = None) -> None:
        self.engine, self.booster, self.held_meter = engine, booster, held_meter
        self._derivatives = np.empty((2, len(engine.rows)), np.float32)

    def add_tree(self, shares: np.ndarray) -> None:
        gradient, hessian = self._derivatives

        def derivatives(scores: np.ndarray, _: lightgbm.Dataset) -> Any:
            if self.engine.threads > 1 and len(scores) > PARKING_ROWS_PER_THREAD * self.engine.threads:
                park_openmp_threads()
            # LightGBM's thresholds are absolute, and expect derivatives of order 1 a row.
            self.engine.fill(scores, len(scores) * shares, gradient, hessian, with_value=False)
            return gradient, hessian

        self.booster.update(fobj=derivatives)

    def training_aucs(self) -> np.ndarray:
        return self._measure(self.booster.eval_train, self._training_meter)

    def held_aucs(self) -> np.ndarray:
        return self._measure(self.booster.eval_valid, self.held_meter)

    @cached_property
    def _training_meter(self) -> AucMeter:
        return AucMeter(self.engine.rows, self.engine.threads)

    @staticmethod
    def _measure(evaluate: Any, meter: Any) -> np.ndarray:
        # A custom metric is the public way to LightGBM's running scores.
        return evaluate(lambda scores, _: ("aucs", meter(scores), True))[-1][2]


class BoostedTrainer:
    def __init__(self, settings: Any, features: Any, rows: LabelledRows) -> None:
        self._settings, self._rows = settings, rows
        self._seed = int(check_random_state(settings.random_state).randint(2**31 - 1))
        leaf_rows = settings.min_child_samples
        self._params = {
            "learning_rate": settings.learning_rate,
            "num_leaves": settings.num_leaves,
            "min_data_in_leaf": min(20, max(1, len(rows) // 20)) if leaf_rows is None else leaf_rows,
            "min_gain_to_split": 1e-7,  # Or rounding error alone would pass for a split.
            "seed": self._seed,
            "deterministic": True,
            "force_row_wise": True,
            "feature_pre_filter": False,
            "verbosity": -1,
            **(settings.lightgbm_params or {}),
            "objective": "none",
        }
        categorical: Any = list(settings.categories_)
        most_threads = thread_count(settings.n_jobs)
        binning = {"num_threads": most_threads} | self._params
        self._bins = lightgbm.Dataset(features, categorical_feature=categorical, params=binning).construct()
        n_bins = sum(map(self._bins.feature_num_bin, range(features.shape[1])))
        self._threads = min(most_threads, 1 + int(features.size / CELLS_PER_THREAD + n_bins / BINS_PER_THREAD))
        self._params.setdefault("num_threads", self._threads)

    def fit(self, objective: Objective) -> dict[str, Any]:
        trees = self._start(objective)

        def add_round(_: int) -> float | None:
            trees.add_tree(trees.engine.shares)
            return objective.summarise(trees.held_aucs(), self._rows.names) if trees.held_meter else None

        return self._grow(trees, add_round)

    def fit_maxmin(self) -> dict[str, Any]:
        """Steer by early stopping's held-out rows, or else by the training AUCs less their optimism."""
        trees, n_rounds = self._start(MaxMin()), self._settings.n_estimators
        steering = Steering(trees.held_meter.rows if trees.held_meter else self._rows)
        optimism = [] if trees.held_meter else self._run_pilots(steering)
        used = []

        def add_round(round_: int) -> float | None:
            used.append(steering.weights)
            trees.add_tree(steering.weights)
            if trees.held_meter:
                aucs = trees.held_aucs()
                steering.nudge(aucs, self._settings.learning_rate)
                return MaxMin().summarise(aucs, self._rows.names)
            if (n_rounds - round_) % STEER_EVERY:
                return None
            aucs = trees.training_aucs() - optimism[min(round_ // PILOT_STRIDE, len(optimism) - 1)]
            steering.nudge(aucs, STEER_EVERY * self._settings.learning_rate)
            return steering.soft_minimum(aucs) if round_ >= LAST_STRETCH * n_rounds else None

        fitted = self._grow(trees, add_round)
        return fitted | {"label_weights_": np.mean(used[: fitted["n_estimators_"]], axis=0)}

    def _grow(self, trees: Ensemble, add_round: Callable[[int], float | None]) -> dict[str, Any]:
        """Keep the trees up to the round of highest merit, or all if `add_round` gives none."""
        settings = self._settings
        patience = DEFAULT_PATIENCE if settings.early_stopping is True else settings.early_stopping
        best_merit, best_round, kept = -np.inf, 0, None
        for round_ in progress_bar(range(1, settings.n_estimators + 1), "Trees", settings.verbose):
            merit = add_round(round_)
            if merit is not None and merit > best_merit:
                best_merit, best_round, kept = merit, round_, trees.booster.num_trees()
            if patience and round_ - best_round >= patience:
                break
        booster = lightgbm.Booster(model_str=trees.booster.model_to_string(num_iteration=kept))
        if not booster.feature_importance().any():
            raise NothingToRank(
                "No tree found a split, so the ranker would be constant: no feature varies with the labels, "
                "the labels cancel each other, or min_child_samples is too large for these rows"
            )
        return {"booster_": booster, "n_estimators_": booster.num_trees()}

    def _run_pilots(self, steering: Steering) -> list[np.ndarray]:
        """Steer two quick models, each grown on half of the rows and judged on the other half.

        Return by how much training AUCs exceed held-out ones, round by round. Every row counts on both sides,
        so its luck cancels. Half the leaves on half the rows overfit about as the real fit will.
        """
        settings = self._settings
        first, second = hold_out(self._rows, 0.5, self._seed)
        if not self._has_pairs(second).all():
            return [np.zeros(len(self._rows.names))]
        rate = min(PILOT_STRIDE * settings.learning_rate, max(settings.learning_rate, 0.5))
        params = self._params | {"learning_rate": rate, "num_leaves": max(2, (settings.num_leaves + 1) // 2)}
        pilots = [self._start_on(MaxMin(), *split, params) for split in ((first, second), (second, first))]
        excesses = []
        for _ in progress_bar(range(settings.n_estimators // PILOT_STRIDE + 1), "Pilots", settings.verbose):
            for pilot in pilots:
                pilot.add_tree(steering.weights)
            held = (pilots[0].held_aucs() + pilots[1].held_aucs()) / 2
            excesses.append((pilots[0].training_aucs() + pilots[1].training_aucs()) / 2 - held)
            steering.nudge(held, rate)
        reach, by_round = len(excesses) // 5, np.array(excesses)
        return [by_round[max(0, at - reach) : at + reach + 1].mean(axis=0) for at in range(len(by_round))]

    def _start(self, objective: Objective) -> Ensemble:
        if not self._settings.early_stopping:
            engine = PairEngine(objective, self._rows, self._settings.surrogate, self._threads)
            return Ensemble(engine, lightgbm.Booster(self._params, self._bins))
        train, held = hold_out(self._rows, self._settings.validation_fraction, self._seed)
        check_objective(objective, self._rows)
        if not self._has_pairs(held) @ objective.label_weights(self._rows.names):
            raise NothingToRank("The held-out rows have no pair: raise validation_fraction, or turn early_stopping off")
        return self._start_on(objective, train, held, self._params)

    def _start_on(self, objective: Objective, train: Any, held: Any, params: dict[str, Any]) -> Ensemble:
        engine = PairEngine(objective, self._rows.take(train), self._settings.surrogate, self._threads)
        booster = lightgbm.Booster(params, self._bins.subset(train))
        booster.add_valid(self._bins.subset(held), "held out")
        return Ensemble(engine, booster, AucMeter(self._rows.take(held), self._threads))

    def _has_pairs(self, index: np.ndarray) -> np.ndarray:
        if len(index) == 0:
            return np.zeros(len(self._rows.names), bool)
        return AucMeter(self._rows.take(index)).has_pairs()
