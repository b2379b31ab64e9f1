"""What both rankers share: fitting, scoring and saving."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags

from multirank.metrics import AucMeter
from multirank.model_file import write_model
from multirank.objectives import LabelAggregation, MaxMin, Objective, objective_from_dict, objective_to_dict
from multirank.validation import LabelledRows, check_rows, check_scores


class Trainer(Protocol):
    """Training rows, prepared once for any number of objectives. Methods return the fitted attributes."""

    def fit(self, objective: Objective) -> dict[str, Any]: ...

    def fit_maxmin(self) -> dict[str, Any]: ...


class Ranker(BaseEstimator, ABC):
    model: ClassVar[str]
    objective: Objective | None
    label_names_: list[Any]
    label_weights_: np.ndarray
    n_features_in_: int
    feature_names_in_: np.ndarray

    @abstractmethod
    def _check_features(self, X: Any, reset: bool) -> Any: ...

    @abstractmethod
    def _trainer(self, features: Any, rows: LabelledRows) -> Trainer: ...

    @abstractmethod
    def predict(self, X: Any) -> np.ndarray:
        """One score a row. Only the order has meaning: higher goes first."""

    @abstractmethod
    def _state(self) -> dict[str, Any]: ...

    @abstractmethod
    def _restore(self, state: dict[str, Any]) -> None: ...

    def fit(
        self,
        X: Any,
        Y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        clusters: ArrayLike | None = None,
    ) -> Self:
        """Fit to `Y`, rows by labels: 0, 1, or NaN for not rated. With `groups`, pairs lie within a group.

        `clusters` mark related rows that still pair with all others. `MaxMin` and early stopping hold them out whole.
        """
        fitted = self.fitter(X, Y, groups, sample_weight, clusters)(self.objective)
        self.__dict__.pop("feature_names_in_", None)
        self.__dict__.update({name: value for name, value in vars(fitted).items() if name.endswith("_")})
        return self

    def fitter(
        self,
        X: Any,
        Y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        clusters: ArrayLike | None = None,
    ) -> Callable[[Objective | None], Self]:
        """A function from an objective to a fitted copy. Its fits share LightGBM's bins, or start warm."""
        template = clone(self)
        features = template._check_features(X, reset=True)
        rows = check_rows(Y, groups, sample_weight, clusters)
        if features.shape[0] != len(rows):
            raise ValueError(f"Mismatched lengths: X has {features.shape[0]} rows, but Y has {len(rows)}")
        trainer = template._trainer(features, rows)

        def fit(objective: Objective | None) -> Any:
            fitted = copy.copy(template)
            fitted.objective, fitted.label_names_ = objective, list(rows.names)
            if isinstance(objective, MaxMin):
                vars(fitted).update(trainer.fit_maxmin())
            else:
                vars(fitted).update(trainer.fit(fitted._objective()))
                fitted.label_weights_ = fitted._objective().label_weights(rows.names)
            return fitted

        return fit

    def score(
        self, X: Any, Y: ArrayLike, groups: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """The labels' mean AUC under the objective's weights or, for `MaxMin`, the smallest."""
        rows = check_rows(Y, groups, sample_weight)
        aucs = AucMeter(rows)(check_scores(self.predict(X), len(rows), "X"))
        if len(aucs) != len(self.label_names_):
            raise ValueError(f"Y has {len(aucs)} labels, but the ranker was fitted on {len(self.label_names_)}")
        if set(rows.names) == set(self.label_names_):
            aucs = aucs[[rows.names.index(name) for name in self.label_names_]]
        return self._objective().summarise(aucs, self.label_names_)

    def save(self, path: str | Path) -> None:
        """Write one file that `multirank.load` opens."""
        write_model(path, {"ranker": self.to_dict()})

    def to_dict(self) -> dict[str, Any]:
        state = self._state()
        params = self.get_params(deep=False) | {"objective": objective_to_dict(self._objective())}
        if isinstance(params.get("random_state"), np.random.RandomState):
            params["random_state"] = None
        return {
            "model": self.model,
            "params": params,
            "labels": self.label_names_,
            "label_weights": self.label_weights_.tolist(),
            "n_features": self.n_features_in_,
            "feature_names": list(getattr(self, "feature_names_in_", [])),
            **state,
        }

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Self:
        ranker = cls(**document["params"] | {"objective": objective_from_dict(document["params"]["objective"])})
        ranker.label_names_, ranker.label_weights_ = document["labels"], np.array(document["label_weights"])
        ranker.n_features_in_ = document["n_features"]
        if document["feature_names"]:
            ranker.feature_names_in_ = np.array(document["feature_names"], dtype=object)
        ranker._restore(document)
        return ranker

    def _objective(self) -> Objective:
        return LabelAggregation() if self.objective is None else self.objective

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = tags.target_tags.multi_output = True
        return tags
