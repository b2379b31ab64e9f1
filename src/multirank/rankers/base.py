"""What all rankers share: encoding, fitting, scoring and saving."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils import ClassifierTags, Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from multirank.atomic import write_bytes
from multirank.engine.loss import check_objective
from multirank.measures.auc import AucMeter
from multirank.objectives import Constrained, LabelAggregation, Objective, objective_from_dict, objective_to_dict
from multirank.rankers import floor_search, maxmin_search, model_name  # noqa: F401  # They register their searches.
from multirank.rankers.model_file import write_model
from multirank.rankers.search import search_for
from multirank.rankers.trainer import Trainer
from multirank.tabular.encoder import TableEncoder
from multirank.validation import LabelledRows, as_frame, check_rows, check_scores


class Ranker(BaseEstimator, ABC):
    """A subclass names its `Trainer` and scores a matrix. To be saved, it also needs `_state` and `_restore`."""

    trainer: ClassVar[type[Trainer]]
    needs_scaling: ClassVar[bool] = True  # If so, a table arrives standardised, one-hot and with no gaps.
    takes_eval_set: ClassVar[bool] = False

    objective: Objective | None
    encoder: TableEncoder | None
    encoder_: TableEncoder | None
    label_names_: list[Any]
    label_weights_: np.ndarray
    n_features_in_: int
    feature_names_in_: np.ndarray

    def __init__(self, objective: Objective | None = None, *, encoder: TableEncoder | None = None) -> None:
        self.objective = objective
        self.encoder = encoder

    @abstractmethod
    def predict_encoded(self, features: Any) -> np.ndarray:
        """Like `predict`, for the result of `encode`."""

    @staticmethod
    def predict_each(rankers: list[Any], features: Any) -> list[np.ndarray]:
        """`predict_encoded` for several results of one `fitter`, which a subclass may know to share work."""
        return [ranker.predict_encoded(features) for ranker in rankers]

    def _state(self) -> dict[str, Any]:
        """What was fitted, as JSON."""
        raise ValueError(f"{type(self).__name__} cannot be saved")

    def _restore(self, state: dict[str, Any]) -> None:
        raise ValueError(f"{type(self).__name__} cannot be loaded")

    def fit(
        self,
        X: Any,
        Y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        clusters: ArrayLike | None = None,
        *,
        times: ArrayLike | None = None,
        eval_set: tuple[Any, ...] | None = None,
        baseline: ArrayLike | None = None,
        shuffle: bool = False,
        y: ArrayLike | None = None,
    ) -> Self:
        """Fit the objective.

        Parameters
        ----------
        X : (rows, features): an array, a sparse matrix, or a pandas, Polars or Arrow table.
        Y : (rows, labels) of 0, 1, or NaN for not rated. `y` is another name for it.
        groups : (rows,) ids. Pairs then lie within a group.
        sample_weight : (rows,); a pair weighs the product of its rows' weights.
        clusters : (rows,) ids of related rows, which still pair with all others but are held out together.
        times : (rows,) numbers or dates. Rows that the fit holds out are then the latest.
        eval_set : (X, Y) or (X, Y, groups): validation rows to use instead of holding some out.
        baseline : (rows,) scores, against which `Constrained` measures its `max_loss`.
        shuffle : new rows will be mixed in with these, so related rows need not be held out together.
        """
        if baseline is not None and not getattr(self.objective, "max_loss", None):
            raise ValueError("baseline acts only with Constrained(..., max_loss=...)")
        if shuffle and (times is not None or eval_set is not None):
            raise ValueError("With times or eval_set no rows are shuffled, so shuffle cannot apply")
        rows = check_rows(_either(Y, y), groups, sample_weight, clusters, times, baseline, X=X)
        fitter = self.fitter_for_rows(X, replace(rows, shuffle=shuffle), eval_set)
        if isinstance(self.objective, Constrained) and eval_set is None:  # Floors are a promise about new rows.
            from multirank.rankers.leaks import guard_against_leaks  # It fits a ranker of its own.

            fitter = replace(fitter, rows=guard_against_leaks(self.encoder, X, fitter.rows))
        fitted = fitter(self.objective)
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
        *,
        times: ArrayLike | None = None,
        eval_set: tuple[Any, ...] | None = None,
        baseline: ArrayLike | None = None,
    ) -> Fitter:
        """A function from an objective to a fitted copy. Its fits share what does not depend on the objective."""
        return self.fitter_for_rows(X, check_rows(Y, groups, sample_weight, clusters, times, baseline, X=X), eval_set)

    def fitter_for_rows(self, X: Any, rows: LabelledRows, eval_set: tuple[Any, ...] | None = None) -> Fitter:
        template = clone(self)
        features = template._fit_encoding(X)
        _check_lengths(features, rows)
        if eval_set is None:
            return Fitter(template, features, rows)
        if not self.takes_eval_set:
            raise ValueError(f"{type(self).__name__} holds no rows out, so it has no use for eval_set")
        if not (isinstance(eval_set, tuple) and len(eval_set) in (2, 3)):
            raise ValueError("eval_set must be a tuple, (X, Y) or (X, Y, groups)")
        validation = template.encode(eval_set[0]), align_labels(check_rows(*eval_set[1:], X=eval_set[0]), rows.names)
        _check_lengths(*validation)
        if rows.has_groups() and validation[1].groups is None:
            raise ValueError("The training rows have groups, so eval_set must be (X, Y, groups)")
        return Fitter(template, features, rows, validation)

    def encode(self, X: Any) -> Any:
        """The matrix that the model sees for these rows. `feature_names()` names its columns."""
        if not hasattr(self, "encoder_"):
            check_is_fitted(self)
        if self.encoder_ is None:
            frame = as_frame(X)
            return _as_csr_matrix(validate_data(self, X if frame is None else frame, reset=False, **self._checks()))
        return self._check_encoded(self.encoder_.transform(X))

    def feature_names(self) -> list[str]:
        if self.encoder_ is None:
            return [f"x{position}" for position in range(self.n_features_in_)]
        return [name for _, name in self.encoder_.features()]

    def predict(self, X: Any) -> np.ndarray:
        """One score a row. Only the order has meaning: higher goes first."""
        return self.predict_encoded(self.encode(X))

    def decision_function(self, X: Any) -> np.ndarray:
        """The scores in the shape of Y, once for each label, which is what `scoring="roc_auc"` needs."""
        scores = self.predict(X)
        return scores if len(self.label_names_) == 1 else np.repeat(scores[:, None], len(self.label_names_), axis=1)

    def score(
        self,
        X: Any,
        Y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        y: ArrayLike | None = None,
    ) -> float:
        """The labels' mean AUC under the objective's weights or, for `MaxMin`, the smallest."""
        scores = self.predict(X)
        rows = align_labels(check_rows(_either(Y, y), groups, sample_weight, X=X), self.label_names_)
        return self._objective().summarise(AucMeter(rows)(check_scores(scores, len(rows), "X")), self.label_names_)

    def save(self, path: str | Path) -> None:
        """Write one file that `multirank.load` opens."""
        write_model(path, {"ranker": self.to_dict()})

    def export_onnx(self, path: str | Path) -> None:
        """Write an ONNX model with one input of shape (rows, 1) for each feature column, whose output is the score."""
        from multirank.rankers.onnx_export import to_onnx

        check_is_fitted(self)
        write_bytes(path, to_onnx(self))

    @property
    def feature_importances_(self) -> pd.Series:
        """Each input column's share of what the model uses, by name. The shares sum to 1."""
        check_is_fitted(self)
        columns = [column for column, _ in self.encoder_.features()] if self.encoder_ else self.feature_names()
        shares = pd.Series(self._importances(), columns).groupby(level=0).sum()
        return (shares / shares.sum()).reindex(self.encoder_.names_in_ if self.encoder_ else columns, fill_value=0.0)

    def _importances(self) -> np.ndarray:
        """Of the encoded features, in any unit."""
        raise AttributeError(f"{type(self).__name__} has no feature_importances_")

    def to_dict(self) -> dict[str, Any]:
        check_is_fitted(self)
        params = self.get_params(deep=False) | {"objective": objective_to_dict(self._objective())}
        if isinstance(params.get("random_state"), np.random.RandomState):
            params["random_state"] = None
        return {
            "model": model_name(self),
            "params": params | {"encoder": self.encoder and self.encoder.get_params()},
            "labels": self.label_names_,
            "label_weights": self.label_weights_.tolist(),
            "n_features": self.n_features_in_,
            "encoder": self.encoder_ and self.encoder_.to_dict(),
            **self._state(),
        }

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Self:
        params = document["params"]
        encoder = params["encoder"] and TableEncoder(**params["encoder"])
        ranker = cls(**params | {"objective": objective_from_dict(params["objective"]), "encoder": encoder})
        ranker.label_names_, ranker.label_weights_ = document["labels"], np.array(document["label_weights"])
        ranker.n_features_in_ = document["n_features"]
        ranker._set_encoder(document["encoder"] and TableEncoder.from_dict(document["encoder"]))
        ranker._restore(document)
        return ranker

    def _objective(self) -> Objective:
        return LabelAggregation() if self.objective is None else self.objective

    def _new_encoder(self, frame: pd.DataFrame) -> TableEncoder:
        encoder = TableEncoder() if self.encoder is None else clone(self.encoder)
        return encoder.set_params(scaling=encoder.scaling or ("robust" if self.needs_scaling else None))

    def _fit_encoding(self, X: Any) -> Any:
        frame = as_frame(X)
        if frame is None and self.encoder is None:
            self._set_encoder(None)
            return _as_csr_matrix(validate_data(self, X, **self._checks()))
        frame = pd.DataFrame(X) if frame is None else frame
        encoder = self._new_encoder(frame)
        features = encoder.fit_transform(frame)
        self._set_encoder(encoder)
        return self._check_encoded(features)

    def _set_encoder(self, encoder: TableEncoder | None) -> None:
        self.encoder_ = encoder
        if encoder is not None:
            self.n_features_in_ = len(encoder.names_in_)
            if encoder.by_name_:
                self.feature_names_in_ = np.array(encoder.names_in_, object)

    def _checks(self) -> dict[str, Any]:
        """What `check_array` demands of a matrix."""
        dense = {"order": "C"} if self.needs_scaling else {"ensure_all_finite": False}
        return {"accept_sparse": "csr", "dtype": [np.float64, np.float32], **dense}

    def _check_encoded(self, features: Any) -> Any:
        return check_array(features, **self._checks(), input_name="X") if self.needs_scaling else features

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = tags.target_tags.multi_output = True
        tags.input_tags.allow_nan = not self.needs_scaling
        tags.classifier_tags = ClassifierTags(multi_class=False, multi_label=True)  # This says that Y is binary.
        return tags


@dataclass(frozen=True)
class Fitter:
    """Call it on an objective to get a fitted copy of `ranker`, whose encoder is already fitted."""

    ranker: Any
    features: Any
    rows: LabelledRows
    validation: tuple[Any, LabelledRows] | None = None

    def __call__(self, objective: Objective | None) -> Any:
        goal = LabelAggregation() if objective is None else objective
        check_objective(goal, self.rows)
        if (start_search := search_for(goal)) is None:
            fitted = {"label_weights_": goal.label_weights(self.rows.names)} | self._trainer.fit(goal)
        elif type(goal).targets is not Objective.targets:
            raise ValueError(f"{type(goal).__name__} searches for the labels' weights, so it cannot have other targets")
        else:
            fitted = self._trainer.fit_searching(goal, start_search)
        return self._trainer.ranker_with(fitted | {"objective": objective, "label_names_": list(self.rows.names)})

    def with_labels(self, names: Sequence[Any] | Mapping[Any, Any]) -> Self:
        """For some of the labels, with the same features."""
        validation = self.validation and (self.validation[0], self.validation[1].with_labels(names))
        return replace(self, rows=self.rows.with_labels(names), validation=validation)

    @cached_property
    def _trainer(self) -> Trainer:
        return self.ranker.trainer(self.ranker, self.features, self.rows, self.validation)


def align_labels(rows: LabelledRows, names: Sequence[Any]) -> LabelledRows:
    """Other rows with their labels in the order of `names`: by name if they have these names, else by position."""
    if len(rows.names) != len(names):
        raise ValueError(f"Y has {len(rows.names)} labels, but the ranker was fitted on {len(names)}")
    return rows.with_labels(names) if set(rows.names) == set(names) else replace(rows, names=tuple(names))


def _either(Y: Any, y: Any) -> Any:
    if Y is not None and y is not None:
        raise ValueError("Give the labels as Y or as y, not both")
    return y if Y is None else Y


def _check_lengths(features: Any, rows: LabelledRows) -> None:
    if features.shape[0] != len(rows):
        raise ValueError(f"Mismatched lengths: X has {features.shape[0]} rows, but Y has {len(rows)}")


def _as_csr_matrix(features: Any) -> Any:
    return sparse.csr_matrix(features) if sparse.issparse(features) else features  # LightGBM takes no csr_array.
