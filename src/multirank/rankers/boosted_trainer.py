"""Grow LightGBM trees on the pair engine's derivatives, with early stopping and `MaxMin`'s moving weights."""

from collections.abc import Callable
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import lightgbm
import numpy as np
from sklearn.utils import check_random_state, check_scalar

from multirank.engine.loss import PairEngine
from multirank.measures.auc import AucMeter
from multirank.objectives import Objective
from multirank.progress import progress_bar
from multirank.rankers import tree_defaults
from multirank.rankers.lightgbm_params import main_names
from multirank.rankers.maxmin_search import MaxMinSearch
from multirank.rankers.native_threads import park_openmp_threads
from multirank.rankers.search import StartSearch
from multirank.rankers.trainer import Fitted, Trainer
from multirank.rankers.trees import bin_features, common_params, lightgbm_errors, standalone
from multirank.splits import Partition, hold_out
from multirank.validation import LabelledRows, NothingToRank, check_choice

DEFAULT_PATIENCE = 20
PARKING_ROWS_PER_THREAD = 40_000  # With fewer, restarting threads costs more than it saves.
MOSTLY_PAIRED = 0.8
PILOT_STRIDE = 4  # One round of a pilot stands for this many of the real fit.
REWEIGHT_EVERY = 2
LAST_STRETCH = 0.7  # MaxMin keeps the best-balanced round from this share of the fit onwards.


class Ensemble:
    """A growing booster, and its AUCs."""

    def __init__(self, engine: PairEngine, booster: lightgbm.Booster, held_meter: AucMeter | None = None) -> None:
        self.engine, self.booster, self.held_meter = engine, booster, held_meter
        self._derivatives = np.empty((2, len(engine.rows)), np.float32)

    def add_tree(self, label_weights: np.ndarray | None = None) -> None:
        gradient, hessian = self._derivatives
        shares = self.engine.shares if label_weights is None else label_weights[self.engine.labels]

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


class BoostedTrainer(Trainer):
    def __init__(self, ranker: Any, features: Any, rows: LabelledRows, validation: Any = None) -> None:
        super().__init__(ranker, features, rows, validation)
        self._seed = int(check_random_state(ranker.random_state).randint(2**31 - 1))
        own = {
            "num_iterations": ranker.n_estimators,
            "learning_rate": ranker.learning_rate,
            "num_leaves": ranker.num_leaves,
            "min_data_in_leaf": ranker.min_child_samples,
        }
        check_choice(ranker.preset, tree_defaults.PRESETS, "preset")
        self._given = {name: value for name, value in own.items() if value is not None}
        self._given |= main_names(ranker.lightgbm_params or {})
        preset = tree_defaults.LIGHTGBM_DEFAULTS
        if ranker.preset == "auto":
            preset = tree_defaults.for_features(*features.shape) | tree_defaults.for_rounds(*features.shape)
            if "num_iterations" in self._given:  # Fewer trees need longer steps.
                preset |= {"learning_rate": 0.1}
        self._params: dict[str, Any] = (
            common_params(len(rows), self._seed) | preset | self._given | {"objective": "none"}
        )
        self._n_rounds = check_scalar(self._params.pop("num_iterations"), "n_estimators", Integral, min_val=1)
        self._rate = self._params["learning_rate"]
        check_scalar(self._rate, "learning_rate", Real, min_val=0, include_boundaries="neither")
        check_scalar(self._params["num_leaves"], "num_leaves", Integral, min_val=2)
        patience = check_scalar(ranker.early_stopping, "early_stopping", Integral, min_val=0)
        self._patience = DEFAULT_PATIENCE if patience is True or (validation and not patience) else patience
        self._bins: Any
        self._bins, self._threads = bin_features(ranker, features, self._params)
        self._params.setdefault("num_threads", self._threads)

    def fit(self, objective: Objective) -> Fitted:
        if self._patience:
            self._refuse_dart("early stopping")
        trees = self._start(objective)

        def add_round(_: int) -> float | None:
            trees.add_tree()
            return objective.summarise(trees.held_aucs(), self.rows.names) if trees.held_meter else None

        return self._grow(trees, add_round)

    def fit_searching(self, objective: Objective, start_search: StartSearch) -> Fitted:
        """MaxMin's weights move between trees: by held-out AUCs, or else by training AUCs less their optimism."""
        search = start_search(self.rows)
        if not isinstance(search, MaxMinSearch):
            return super().fit_searching(objective, start_search)
        self._refuse_dart("MaxMin")
        trees = self._start(objective)
        return self._follow_search(
            objective, trees, MaxMinSearch(objective, trees.held_meter.rows) if trees.held_meter else search
        )

    def _follow_search(self, objective: Objective, trees: Ensemble, search: MaxMinSearch) -> Fitted:
        optimism = [] if trees.held_meter else self._run_pilots(objective, search)
        used = []

        def add_round(round_: int) -> float | None:
            used.append(search.weights)
            trees.add_tree(search.weights)
            if trees.held_meter:
                aucs = trees.held_aucs()
                search.follow_boosting(aucs, self._rate)
                return objective.summarise(aucs, self.rows.names)
            if (self._n_rounds - round_) % REWEIGHT_EVERY:
                return None
            aucs = trees.training_aucs() - optimism[min(round_ // PILOT_STRIDE, len(optimism) - 1)]
            search.follow_boosting(aucs, REWEIGHT_EVERY * self._rate)
            return search.soft_minimum(aucs) if round_ >= LAST_STRETCH * self._n_rounds else None

        fitted = self._grow(trees, add_round)
        return fitted | {"label_weights_": np.mean(used[: fitted["n_estimators_"]], axis=0)}

    def _refuse_dart(self, purpose: str) -> None:
        if self._params.get("boosting") == "dart":
            raise ValueError(f"boosting='dart' rescales earlier trees, so {purpose} cannot keep the best round")

    def _grow(self, trees: Ensemble, add_round: Callable[[int], float | None]) -> Fitted:
        """Keep the trees up to the round of highest merit, or all if `add_round` gives none."""
        best_merit, best_round, kept = -np.inf, 0, None
        for round_ in progress_bar(range(1, self._n_rounds + 1), "Trees", self.ranker.verbose):
            merit = add_round(round_)
            if merit is not None and merit > best_merit:
                best_merit, best_round, kept = merit, round_, trees.booster.num_trees()
            if self._patience and round_ - best_round >= self._patience:
                break
        booster = standalone(self.ranker, trees.booster.model_to_string(num_iteration=kept))
        if not booster.feature_importance().any():
            raise NothingToRank(
                "No tree found a split, so the ranker would be constant: no feature varies with the labels, "
                "the labels cancel each other, or min_child_samples is too large for these rows"
            )
        return {"booster_": booster, "n_estimators_": booster.num_trees()}

    def _run_pilots(self, objective: Objective, search: MaxMinSearch) -> list[np.ndarray]:
        """Move the weights with two quick models, each grown on half of the rows and judged on the other half.

        Return by how much training AUCs exceed held-out ones, round by round. Every row counts on both sides,
        so its luck cancels; with times, only the earlier half trains. Half the leaves on half the rows overfit about
        as the real fit will.
        """
        halves = hold_out(self.rows_to_split, 0.5, self._seed)
        if not all(self._has_pairs(half)[search.weights > 0].all() for half in halves):
            return [np.zeros(len(self.rows.names))]
        rate = min(PILOT_STRIDE * self._rate, max(self._rate, 0.5))
        params = self._params_for(objective) | {"learning_rate": rate}
        params["num_leaves"] = max(2, (params["num_leaves"] + 1) // 2)
        partitions = [halves, (halves[1], halves[0])] if self.rows.times is None else [halves]
        pilots = [self._start_on(objective, partition, params) for partition in partitions]
        excesses = []
        for _ in progress_bar(range(self._n_rounds // PILOT_STRIDE + 1), "Pilots", self.ranker.verbose):
            for pilot in pilots:
                pilot.add_tree(search.weights)
            held = np.mean([pilot.held_aucs() for pilot in pilots], axis=0)
            excesses.append(np.mean([pilot.training_aucs() for pilot in pilots], axis=0) - held)
            search.follow_boosting(held, rate)
        radius, by_round = len(excesses) // 5, np.array(excesses)
        return [by_round[max(0, at - radius) : at + radius + 1].mean(axis=0) for at in range(len(by_round))]

    def _start(self, objective: Objective) -> Ensemble:
        if self._patience and self.validation is None:
            partition = hold_out(self.rows_to_split, self.ranker.validation_fraction, self._seed)
            if not self._has_pairs(partition[1]) @ objective.label_weights(self.rows.names):
                raise NothingToRank(
                    "The held-out rows have no pair: raise validation_fraction, or turn early_stopping off"
                )
            return self._start_on(objective, partition, self._params_for(objective))
        trees = self._start_on_all(objective)
        if self.validation is not None:
            features, rows = self.validation
            trees.booster.add_valid(self._bins.create_valid(features, params=self._bins.params), "held out")
            trees.held_meter = AucMeter(rows, self._threads)
            if not trees.held_meter.has_pairs() @ objective.label_weights(rows.names):
                raise NothingToRank("eval_set has no pair of a positive and a negative row")
        return trees

    def _start_on_all(self, objective: Objective) -> Ensemble:
        """Rows that have no pair teach nothing, so where they are many, the trees are grown without them."""
        engine = PairEngine(objective, self.rows, self.ranker.surrogate, self._threads)
        if self.ranker.preset != "auto":
            return self._ensemble(engine, self._bins, self._params)
        gradient, hessian = _initial_derivatives(engine)
        paired = np.flatnonzero(hessian)
        if len(paired) > MOSTLY_PAIRED * len(self.rows):
            return self._ensemble(engine, self._bins, self._sized(gradient, hessian))
        engine = PairEngine(objective, self.rows.take(paired), self.ranker.surrogate, self._threads)
        return self._ensemble(engine, self._bins.subset(paired), self._sized(*_initial_derivatives(engine)))

    def _params_for(self, objective: Objective) -> dict[str, Any]:
        if self.ranker.preset != "auto":
            return self._params
        engine = PairEngine(objective, self.rows, self.ranker.surrogate, self._threads)
        return self._sized(*_initial_derivatives(engine))

    def _sized(self, gradient: np.ndarray, hessian: np.ndarray) -> dict[str, Any]:
        sized = tree_defaults.for_pairs(gradient, hessian, self._params["num_leaves"])
        return self._params | {name: value for name, value in sized.items() if name not in self._given}

    def _start_on(self, objective: Objective, partition: Partition, params: dict[str, Any]) -> Ensemble:
        train, held = partition
        engine = PairEngine(objective, self.rows.take(train), self.ranker.surrogate, self._threads)
        trees = self._ensemble(engine, self._bins.subset(train), params)
        trees.booster.add_valid(self._bins.subset(held), "held out")
        trees.held_meter = AucMeter(self.rows.take(held), self._threads)
        return trees

    def _ensemble(self, engine: PairEngine, bins: Any, params: dict[str, Any]) -> Ensemble:
        with lightgbm_errors():
            return Ensemble(engine, lightgbm.Booster(params, bins))

    def _has_pairs(self, index: np.ndarray) -> np.ndarray:
        if len(index) == 0:
            return np.zeros(len(self.rows.names), bool)
        return AucMeter(self.rows.take(index)).has_pairs()


def _initial_derivatives(engine: PairEngine) -> tuple[np.ndarray, np.ndarray]:
    """The gradient and the hessian by row at equal scores, on the scale that LightGBM sees."""
    gradient, hessian = np.empty((2, len(engine.rows)), np.float32)
    engine.fill(np.zeros(len(engine.rows)), len(engine.rows) * engine.shares, gradient, hessian, with_value=False)
    return gradient, hessian
