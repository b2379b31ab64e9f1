"""What a ranker's trainer must do, and what it gets for free."""

import copy
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from multirank.objectives import LossAggregation, Objective
from multirank.rankers.related_rows import with_related_together
from multirank.rankers.search import StartSearch
from multirank.splits import Partition, hold_out, split_by_time, stratified_folds, while_all_rated
from multirank.validation import LabelledRows, NothingToRank

type Fitted = dict[str, Any]  # A ranker's fitted attributes by name, such as {"coef_": ...}.
LARGE_ROWS = 100_000  # From here on, one held-out part is as telling as several folds.
HELD_OUT_SHARE = 0.12


class Trainer(ABC):
    """Training rows, prepared once for any number of objectives. `ranker` holds the settings.

    `validation` is the user's own held-out features and rows, if the ranker `takes_eval_set`.
    """

    def __init__(
        self, ranker: Any, features: Any, rows: LabelledRows, validation: tuple[Any, LabelledRows] | None = None
    ) -> None:
        self.ranker, self.features, self.rows, self.validation = ranker, features, rows, validation

    @abstractmethod
    def fit(self, objective: Objective) -> Fitted:
        """Fit an objective whose weights are fixed."""

    def fit_searching(self, objective: Objective, start_search: StartSearch) -> Fitted:
        """Find the objective's label weights by cross-validation, and fit them. A subclass may know a quicker way."""
        if self.validation is not None:
            judged, folds = self.validation[1], [(self, self.validation[0])]
        else:
            partitions = self.validation_folds(5)
            judged = self.rows_to_split.take(np.concatenate([held for _, held in partitions]))
            folds = [
                (type(self)(self.ranker, self.features[train], self.rows.take(train)), self.features[held])
                for train, held in partitions
            ]

        def held_out_scores(weights: np.ndarray) -> np.ndarray:
            rankers = (trainer.ranker_with(trainer.fit(LossAggregation(weights))) for trainer, _ in folds)
            return np.concatenate([each.predict_encoded(held) for each, (_, held) in zip(rankers, folds, strict=True)])

        weights = start_search(judged).run(held_out_scores)
        return self.fit(LossAggregation(weights)) | {"label_weights_": weights}

    @cached_property
    def rows_to_split(self) -> LabelledRows:
        """The rows, for holding some out. Unless the user has said how they are related, that is looked for."""
        is_told = self.rows.shuffle or self.rows.clusters is not None or self.rows.times is not None
        return self.rows if is_told else with_related_together(self.features, self.rows)

    def validation_folds(self, n_folds: int) -> list[Partition]:
        seed = getattr(self.ranker, "random_state", 0)
        rows, large = self.rows_to_split, len(self.rows) >= LARGE_ROWS
        if rows.times is None:
            partitions = [hold_out(rows, HELD_OUT_SHARE, seed)] if large else stratified_folds(rows, n_folds, seed)
        else:  # A label that began late or ended early must still be both learnt and judged.
            share, n_periods = (HELD_OUT_SHARE, 1) if large else (0.5, n_folds)
            partitions = split_by_time(rows, share, n_periods, while_all_rated(rows))
        if not (partitions and len(partitions[0][1])):
            raise NothingToRank("No rows can be held out: there are too few rows, groups or clusters")
        return partitions

    def ranker_with(self, fitted: Fitted) -> Any:
        ranker = copy.copy(self.ranker)
        vars(ranker).update(fitted)
        return ranker
