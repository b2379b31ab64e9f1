"""Estimate each label's chance once, with predictions for held-out rows, from which any blend can be chosen."""

from functools import cached_property
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from sklearn.utils import check_random_state

from multirank.measures.diagnosis import skew_factors
from multirank.objectives import MaxMin, Objective
from multirank.progress import progress_bar
from multirank.rankers import tree_defaults
from multirank.rankers.blending import HeldOut, blend
from multirank.rankers.chances import ChanceModel
from multirank.rankers.lightgbm_params import main_names
from multirank.rankers.native_threads import one_blas_thread
from multirank.rankers.ridge import MAX_RIDGE_FEATURES, ridge_paths
from multirank.rankers.search import StartSearch
from multirank.rankers.stacking import log_loss, stack
from multirank.rankers.trainer import LARGE_ROWS, Fitted, Trainer
from multirank.rankers.trees import bin_features, common_params, lightgbm_errors, standalone
from multirank.splits import Partition
from multirank.tabular.scaling import Scaler
from multirank.validation import UNRATED, LabelledRows, NothingToRank

FOLDS = 3
MAX_ROUNDS = 2000
PATIENCE = 12
SMALLEST_GAIN = 1e-4  # In held-out log loss, as a share of it.
SOON, FEWEST_LEAVES = 50, 5
REFIT_ROUNDS = 1.15  # All rows bear this many times the rounds that were best for a fold.


class Fold(NamedTuple):
    """The bins and the rows of one fold's training part, and of its held-out part."""

    bins: lightgbm.Dataset
    rows: LabelledRows
    held_bins: lightgbm.Dataset
    held_rows: LabelledRows


class Stopped(NamedTuple):
    """The best round's held-out loss and logits. `booster` is the first fold's."""

    loss: float
    params: dict[str, Any]
    booster: lightgbm.Booster
    rounds: int
    logits: np.ndarray


class BlendedTrainer(Trainer):
    def fit(self, objective: Objective) -> Fitted:
        return self._estimated | blend(objective, self.rows.names, **self._blending)

    def fit_searching(self, objective: Objective, start_search: StartSearch) -> Fitted:
        return self.fit(objective)

    @property
    def _blending(self) -> dict[str, Any]:
        return {name: self._estimated[f"{name}_"] for name in ("skew_factors", "held_out", "maxmin_weights")}

    @cached_property
    def _estimated(self) -> Fitted:
        if np.isnan(factors := skew_factors(self.rows)).all():
            raise NothingToRank(f"Label {self.rows.names[0]!r} has {self.rows.why_undefined(0)}")
        partitions: list[Partition]
        if self.validation:
            partitions, held_rows = [], self.validation[1]
        else:
            partitions = self.validation_folds(FOLDS)
            held_rows = self.rows_to_split.take(np.concatenate([held for _, held in partitions]))
        self._refuse_unjudged_labels(partitions, held_rows)
        boosters, tree_logits = self._grow_trees(partitions)
        with one_blas_thread:
            scaler, coefficients, linear_scores = self._fit_ridge(partitions, held_rows)
            intercepts, tree_weights, linear_weights, logits = stack(held_rows, tree_logits, linear_scores)
        model = ChanceModel(boosters, tree_weights, intercepts, scaler)
        if coefficients is not None:
            model.coefficients, model.intercepts = (
                coefficients[1:] @ linear_weights,
                intercepts + coefficients[0] @ linear_weights,
            )
        if not any(booster.feature_importance().any() for booster in boosters) and not np.any(model.coefficients):
            raise NothingToRank("The ranker would be constant: no feature varies with the labels")
        held_out = HeldOut(held_rows, expit(logits))
        # Found now, because a saved model keeps no rows to search on.
        maxmin = blend(MaxMin(), self.rows.names, factors, held_out, None)["label_weights_"]
        return {"chances_": model, "held_out_": held_out, "skew_factors_": factors, "maxmin_weights_": maxmin}

    def _refuse_unjudged_labels(self, partitions: list[Partition], held_rows: LabelledRows) -> None:
        """Without rated rows on both sides, a label would get one tree and no warning."""
        for label, name in enumerate(self.rows.names):
            if not self.rows.has_both_classes(label):
                continue
            if self.validation and not held_rows.has_both_classes(label):
                raise NothingToRank(f"In eval_set, label {name!r} has {held_rows.why_undefined(label)}")
            rated = self.rows.labels[label] != UNRATED
            if (
                self.rows.times is not None
                and partitions
                and not any(rated[train].any() and rated[held].any() for train, held in partitions)
            ):
                raise NothingToRank(
                    f"Label {name!r} was rated for too short a time, or never while the others were, for the blend to "
                    "judge it on later rows. Leave out the times, or use the lightgbm or the linear model"
                )

    def _grow_trees(self, partitions: list[Any]) -> tuple[list[lightgbm.Booster], np.ndarray]:
        """A booster for each label, and the held-out rows' logits."""
        seed = int(check_random_state(self.ranker.random_state).randint(2**31 - 1))
        given = main_names(self.ranker.lightgbm_params or {})
        if "boosting" in given and given["boosting"] != "gbdt":
            raise ValueError(f"The blend stops early, so it cannot use boosting={given['boosting']!r}")
        max_rounds = given.pop("num_iterations", MAX_ROUNDS)
        shared = (
            common_params(len(self.rows), seed)
            | tree_defaults.for_features(*self.features.shape)
            | {"objective": "binary", "metric": "none"}
        )
        bins, threads = bin_features(self.ranker, self.features, shared | given)
        folds = [
            Fold(bins.subset(train), self.rows.take(train), bins.subset(held), self.rows.take(held))
            for train, held in partitions
        ]
        if self.validation:
            folds = [
                Fold(bins, self.rows, bins.create_valid(self.validation[0], params=bins.params), self.validation[1])
            ]
        # One held-out part is small, so its model is kept, unless that part is the latest rows.
        refit = len(folds) > 1 or (self.rows.times is not None and not self.validation)
        boosters, logits = [], []
        for label in progress_bar(range(len(self.rows.names)), "Labels", self.ranker.verbose):
            by_size = tree_defaults.for_classifier(min(self.rows.class_counts(label)))
            params: dict[str, Any] = shared | by_size | {"num_threads": threads} | given
            tried = [_stop_early(folds, label, params, max_rounds)]
            # Trees that overfit so soon may be too large.
            if tried[0].rounds < SOON and params["num_leaves"] >= 3 * FEWEST_LEAVES and "num_leaves" not in given:
                smaller = (
                    params
                    | {"num_leaves": max(FEWEST_LEAVES, params["num_leaves"] // 6), "learning_rate": 0.12}
                    | given
                )
                tried.append(_stop_early(folds, label, smaller, max_rounds))
            _, params, booster, rounds, held_logits = min(tried, key=lambda each: each.loss)
            if refit:
                rounds = min(round(REFIT_ROUNDS * rounds), max_rounds)
                booster = _start(bins, self.rows, label, params)
                for _ in range(rounds):
                    booster.update()
            boosters.append(standalone(self.ranker, booster.model_to_string(num_iteration=rounds)))
            logits.append(held_logits)
        return boosters, np.column_stack(logits)

    def _fit_ridge(
        self, partitions: list[Any], held_rows: LabelledRows
    ) -> tuple[Scaler | None, np.ndarray | None, np.ndarray]:
        """The scaler, the intercept and coefficients for each label, and the held-out rows' scores."""
        encoder = self.ranker.encoder_
        sizes = encoder.category_sizes() if encoder and not encoder.scaler_ else np.zeros(self.features.shape[1], int)
        too_large = len(self.rows) >= LARGE_ROWS or np.maximum(sizes, 1).sum() > MAX_RIDGE_FEATURES
        if too_large or sparse.issparse(self.features):  # With so many rows, trees leave a line little to add.
            return None, None, np.empty((len(held_rows), 0))
        scaler, scaled = Scaler.fit(self.features, sizes, "robust")
        held_features = (
            [scaler.transform(self.validation[0])] if self.validation else [scaled[h] for _, h in partitions]
        )
        trains = [train for train, _ in partitions] or [np.arange(len(self.rows))]
        return scaler, *ridge_paths(scaled, self.rows, trains, held_features, held_rows)


def _start(bins: lightgbm.Dataset, rows: LabelledRows, label: int, params: dict[str, Any]) -> lightgbm.Booster:
    """The same bins serve each label in turn. An unrated row has no weight."""
    weights = rows.row_weights() * (rows.labels[label] != UNRATED)
    bins.construct().set_label(rows.labels[label] == 1)
    bins.set_field(
        "weight", None if (weights == 1).all() else weights / (weights[weights > 0].mean() if weights.any() else 1)
    )
    with lightgbm_errors():
        return lightgbm.Booster(params, bins)


def _stop_early(folds: list[Fold], label: int, params: dict[str, Any], max_rounds: int) -> Stopped:
    """Grow the folds together, until their held-out loss stops falling."""
    boosters = [_start(fold.bins, fold.rows, label, params) for fold in folds]
    for booster, fold in zip(boosters, folds, strict=True):
        booster.add_valid(fold.held_bins, "held out")
    values = np.concatenate([fold.held_rows.labels[label] for fold in folds])
    weights = np.concatenate([fold.held_rows.row_weights() for fold in folds]) * (values != UNRATED)
    best_loss, best_round, best_chances = np.inf, 0, np.empty(0)
    for round_ in range(1, max_rounds + 1):
        for booster in boosters:
            booster.update()
        # A custom metric is the public way to LightGBM's running predictions.
        chances = np.concatenate([each.eval_valid(lambda found, _: ("", found, True))[-1][2] for each in boosters])
        if (loss := log_loss(values == 1, chances, weights)) < best_loss * (1 - SMALLEST_GAIN):
            best_loss, best_round, best_chances = loss, round_, chances
        if round_ - best_round >= PATIENCE:
            break
    return Stopped(best_loss, params, boosters[0], best_round, logit(best_chances.clip(1e-12, 1 - 1e-12)))
