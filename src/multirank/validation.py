"""Check labels, groups, weights and scores once, and hold them in the form that the kernels read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Self

import narwhals.stable.v2 as narwhals
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

MAX_LABELS = 64
UNRATED = -1


class NothingToRank(ValueError):
    """The input is well formed, but has no pair to order, or could only give a constant model."""


@dataclass(frozen=True)
class LabelledRows:
    """Everything about a set of rows but their features.

    `labels` is labels by rows and holds 0, 1 or `UNRATED`. `groups` numbers the groups from 0 in order of
    first appearance, as `clusters` does the clusters, and `times` numbers the moments from the earliest. These and
    `weights` are None where the caller gave none.
    """

    labels: np.ndarray
    names: tuple[Any, ...]
    groups: np.ndarray | None = None
    weights: np.ndarray | None = None
    clusters: np.ndarray | None = None
    times: np.ndarray | None = None
    baseline: np.ndarray | None = None  # Scores to lose little against.
    shuffle: bool = False  # New rows will be mixed in with these, so no check for leaks is wanted.

    def __len__(self) -> int:
        return self.labels.shape[1]

    def take(self, index: np.ndarray) -> Self:
        return type(self)(
            self.labels.take(index, axis=1),
            self.names,
            None if self.groups is None else pd.factorize(self.groups[index])[0],
            None if self.weights is None else self.weights[index],
            None if self.clusters is None else pd.factorize(self.clusters[index])[0],
            None if self.times is None else self.times[index],
            None if self.baseline is None else self.baseline[index],
            self.shuffle,
        )

    def arguments(self) -> dict[str, Any]:
        """The rows as the keyword arguments of a ranker's `fit`."""
        Y = pd.DataFrame(np.where(self.labels == UNRATED, np.float32(np.nan), self.labels).T, columns=list(self.names))
        return {
            "Y": Y,
            "groups": self.groups,
            "sample_weight": self.weights,
            "clusters": self.clusters,
            "times": self.times,
        }

    def with_labels(self, names: Sequence[Any] | Mapping[Any, Any]) -> Self:
        """With only these labels. A mapping leads from new names to the present ones."""
        present = names.values() if isinstance(names, Mapping) else names
        return replace(self, labels=self.labels[[self.names.index(name) for name in present]], names=tuple(names))

    def has_groups(self) -> bool:
        return self.groups is not None and bool(self.groups.any())

    def units(self) -> np.ndarray | None:
        """What is held out whole: groups, clusters, or the sets that both link up. None stands for single rows."""
        if self.groups is None or not self.has_groups():
            return self.clusters
        if self.clusters is None:
            return self.groups
        from scipy.sparse import coo_array, csgraph

        nodes = self.groups.max() + 1 + self.clusters
        links = coo_array((np.ones(len(self)), (self.groups, nodes)), (nodes.max() + 1,) * 2)
        return pd.factorize(csgraph.connected_components(links, directed=False)[1][self.groups])[0]

    def row_weights(self) -> np.ndarray:
        return np.ones(len(self)) if self.weights is None else self.weights

    def class_counts(self, label: int | np.integer) -> tuple[int, int]:
        """The numbers of negative and of positive rows, of those with any weight."""
        counted = self.labels[label] if self.weights is None else self.labels[label][self.weights > 0]
        return int(np.count_nonzero(counted == 0)), int(np.count_nonzero(counted == 1))

    def has_both_classes(self, label: int | np.integer) -> bool:
        return all(self.class_counts(label))

    def why_undefined(self, label: int | np.integer) -> str:
        """Name the cause, given that the label has no positive-negative pair."""
        for count, kind in zip(self.class_counts(label), ("negative", "positive"), strict=True):
            if count == 0:
                return f"no {kind} rows" + ("" if self.weights is None else " with any weight")
        return "no group with both a positive and a negative row"


def check_rows(
    Y: ArrayLike,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    times: ArrayLike | None = None,
    baseline: ArrayLike | None = None,
    **aligned: Any,
) -> LabelledRows:
    """`aligned` names further arguments, such as X, whose rows must be in the same order."""
    _check_same_order(
        Y=Y, groups=groups, sample_weight=sample_weight, clusters=clusters, times=times, baseline=baseline, **aligned
    )
    labels, names = _check_labels(Y)
    n_rows = labels.shape[1]
    return LabelledRows(
        labels,
        names,
        None if groups is None else _check_ids(groups, n_rows, "groups"),
        None if sample_weight is None else _check_weights(sample_weight, n_rows),
        None if clusters is None else _check_ids(clusters, n_rows, "clusters"),
        None if times is None else _check_times(times, n_rows),
        None if baseline is None else check_ranking(baseline, n_rows, "baseline"),
    )


def as_frame(table: Any) -> pd.DataFrame | None:
    """A pandas, Polars or Arrow table, or a list of dicts, as a pandas frame. None for anything else."""
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, list) and table and isinstance(table[0], Mapping):
        return pd.DataFrame(table)
    wrapped = narwhals.from_native(table, pass_through=True, eager_only=True)
    return wrapped.to_pandas() if isinstance(wrapped, narwhals.DataFrame) else None


def check_ranking(scores: ArrayLike, n_rows: int, name: str = "scores") -> np.ndarray:
    """Like `check_scores`, where only the order matters: whole numbers too large for a float become their ranks."""
    values = check_scores(scores, n_rows, name)
    exact = np.asarray(scores)
    if exact.dtype.kind != "f" and np.abs(values).max() >= 2**53:
        return np.unique(exact, return_inverse=True)[1].astype(float)
    return values


def check_scores(scores: ArrayLike, n_rows: int, name: str = "scores") -> np.ndarray:
    values = _as_floats(scores, name)
    _check_one_per_row(values, n_rows, name)
    if not np.isfinite(values).all():
        row = np.flatnonzero(~np.isfinite(values))[0]
        raise ValueError(f"{name} must be finite, with no NaN or infinity, but row {row} is {values[row]}")
    return np.require(values, requirements=["C", "W"])


def check_choice(value: object, choices: Sequence[str], name: str) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def _as_floats(values: Any, name: str) -> np.ndarray:
    try:
        if isinstance(values, pd.DataFrame | pd.Series):
            return values.to_numpy(dtype=float, na_value=np.nan)
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers: {error}") from None


def _check_same_order(**arguments: Any) -> None:
    """Rows match by position, so two pandas indexes with the same entries in another order are a mistake."""
    indexes = {name: each.index for name, each in arguments.items() if isinstance(each, pd.DataFrame | pd.Series)}
    for (first, one), (second, other) in combinations(indexes.items(), 2):
        if len(one) == len(other) and not one.equals(other) and one.isin(other).all() and other.isin(one).all():
            raise ValueError(
                f"{first} and {second} have the same index in another order. Rows match by position: "
                "align them with .loc or, if the positions are right, use .reset_index(drop=True)"
            )


def _check_one_per_row(values: np.ndarray, n_rows: int, name: str) -> None:
    if values.shape != (n_rows,):
        raise ValueError(f"Mismatched lengths: Y has {n_rows} rows, but {name} has shape {values.shape}")


def _check_labels(Y: Any) -> tuple[np.ndarray, tuple[Any, ...]]:
    if Y is None:
        raise ValueError("A ranker requires y to be passed, but the target y is None")
    if narwhals.dependencies.is_into_series(Y) and hasattr(Y, "to_frame"):
        Y = Y.to_frame()
    if (frame := as_frame(Y)) is not None:
        Y = frame
    plain = isinstance(Y, np.ndarray) and Y.dtype.kind in "biuf"
    values = np.asarray(Y) if plain else _as_floats(Y, "Binary labels (0, 1, or NaN for not rated)")
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2 or values.size == 0:
        raise ValueError(f"Y must be rows by labels and not empty, but has shape {values.shape}")
    if values.shape[1] > MAX_LABELS:
        raise ValueError(f"Y must be rows by at most {MAX_LABELS} labels, but has shape {values.shape}")
    names = tuple(Y.columns.tolist() if isinstance(Y, pd.DataFrame) else range(values.shape[1]))
    if len(set(names)) < len(names):
        raise ValueError(f"Label names must differ, but they are {list(names)}")

    positive, negative = values == 1, values == 0
    unrated = ~(positive | negative)
    wrong = unrated & ~np.isnan(values) if unrated.any() else unrated
    if wrong.any():
        row, label = np.argwhere(wrong)[0]
        raise ValueError(
            f"Labels must be binary (0, 1, or NaN for not rated), but label {names[label]!r} "
            f"is {values[row, label]} in row {row}"
        )
    return np.ascontiguousarray((positive.view(np.int8) - unrated.view(np.int8)).T), names


def _check_ids(given: Any, n_rows: int, name: str) -> np.ndarray:
    ids = given if isinstance(given, pd.Series) else np.asarray(given)
    _check_one_per_row(ids, n_rows, f"{name} (one id a row, not sizes)")
    codes = pd.factorize(ids)[0]
    if codes.min() < 0:
        raise ValueError(f"{name} has no id in row {codes.argmin()}")
    return codes


def _check_times(times: Any, n_rows: int) -> np.ndarray:
    moments = times if isinstance(times, pd.Series) else np.asarray(times)
    _check_one_per_row(moments, n_rows, "times")
    if pd.api.types.infer_dtype(np.asarray(moments)) in ("string", "mixed", "mixed-integer"):
        raise ValueError("times must be numbers or dates, since text may sort in another order; use pd.to_datetime")
    order = pd.factorize(np.asarray(moments), sort=True)[0]
    if order.min() < 0:
        raise ValueError(f"times has no value in row {order.argmin()}")
    return order


def _check_weights(sample_weight: ArrayLike, n_rows: int) -> np.ndarray:
    weights = check_scores(sample_weight, n_rows, "sample_weight")
    if weights.min() < 0:
        raise ValueError(f"sample_weight must not be negative, but row {weights.argmin()} is {weights.min()}")
    if weights.max() == 0:
        raise ValueError("sample_weight is zero in every row")
    # Only ratios matter, and this keeps products of two weights from overflowing.
    return weights / weights.max()
