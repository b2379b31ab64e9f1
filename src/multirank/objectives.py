"""Objectives say which rows should outrank which, and what each wrong pair costs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from inspect import signature
from numbers import Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from multirank.validation import UNRATED, LabelledRows, check_choice

type LabelWeights = Sequence[float] | np.ndarray | Mapping[str, float] | None


@dataclass(frozen=True)
class Target:
    """A graded order that scores should follow, and its share of the objective.

    `levels` holds each row's index into the ascending `grades`, or `UNRATED`. A pair in the wrong order costs
    the difference of its grades if `linear`, else 1. `label` is set where the target is one label as it is.
    """

    levels: np.ndarray
    grades: np.ndarray
    linear: bool = False
    share: float = 1.0
    label: int | None = None

    def cost(self, upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
        """What it costs to rank a row of level `upper` below one of level `lower`."""
        grades = np.append(self.grades, 0)  # The last is for UNRATED, as there may be no other.
        gap = np.where((upper > lower) & (lower != UNRATED), grades[upper] - grades[lower], 0.0)
        return gap if self.linear else np.sign(gap)


class Objective(ABC):
    """A weighted sum of the AUCs of some targets. By default, each label is one target."""

    title: ClassVar[str] = ""  # For tables and figures; the default is the class's name.

    @abstractmethod
    def label_weights(self, names: Sequence[Any]) -> np.ndarray:
        """Each label's weight; they sum to 1."""

    def targets(self, rows: LabelledRows) -> list[Target]:
        return [
            Target(rows.labels[label], np.array([0.0, 1.0]), share=share, label=label)
            for label, share in enumerate(self.label_weights(rows.names))
            if share > 0
        ]

    def summarise(self, aucs: np.ndarray, names: Sequence[Any]) -> float:
        """One number from the labels' AUCs, passing over the undefined ones."""
        weights = self.label_weights(names) * ~np.isnan(aucs)
        return float(np.nansum(weights * aucs) / weights.sum()) if weights.any() else np.nan


@dataclass(frozen=True)
class SingleLabel(Objective):
    """The AUC of one label.

    Parameters
    ----------
    label : its column's name or, unless the labels are named by whole numbers, its position.

    Examples
    --------
    >>> SingleLabel("buy").label_weights(["click", "buy"]).tolist()
    [0.0, 1.0]
    """

    label: int | str

    def label_weights(self, names: Sequence[Any]) -> np.ndarray:
        return np.eye(len(names))[label_position(self.label, names)]


@dataclass(frozen=True)
class LossAggregation(Objective):
    """LoA: the weighted mean of the labels' AUCs, Σ a_k AUC_k.

    The best scorer orders by Σ a_k η_k / (π_k (1 − π_k)), so a skewed label counts for more than its weight.

    Parameters
    ----------
    weights : one number a label, in column order or in a dict by name. The default is equal weights.

    Examples
    --------
    >>> LossAggregation({"buy": 3, "click": 1}).label_weights(["click", "buy"]).tolist()
    [0.25, 0.75]
    """

    title = "LoA"
    weights: LabelWeights = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", _check_label_weights(self.weights))

    def label_weights(self, names: Sequence[Any]) -> np.ndarray:
        return _shares(self.weights, names)


@dataclass(frozen=True)
class LabelAggregation(Objective):
    """LaA: the multipartite AUC of one label made from all of them.

    With the defaults, the best scorer orders by Σ η_k.

    Parameters
    ----------
    how : "sum" grades a row by the mean of the ratings that it has, and "product" by whether they are all 1.
    cost : a pair in the wrong order costs its grades' difference with "linear", and 1 with "uniform".
    weights : the labels' weights in the sum, in column order or in a dict by name.

    Examples
    --------
    >>> LabelAggregation(weights=[1, 3]).label_weights(["click", "buy"]).tolist()
    [0.25, 0.75]
    """

    title = "LaA"
    how: str = "sum"
    cost: str = "linear"
    weights: LabelWeights = None

    def __post_init__(self) -> None:
        check_choice(self.how, ("sum", "product"), "how")
        check_choice(self.cost, ("linear", "uniform"), "cost")
        if self.how == "product" and self.weights is not None:
            raise ValueError("Label weights have no effect on a product; use how='sum', or no weights")
        object.__setattr__(self, "weights", _check_label_weights(self.weights))

    def label_weights(self, names: Sequence[Any]) -> np.ndarray:
        return _shares(self.weights, names)

    def targets(self, rows: LabelledRows) -> list[Target]:
        positive, rated = np.zeros((2, len(rows)))
        for weight, label in zip(self.label_weights(rows.names), rows.labels, strict=True):
            positive += weight * (label == 1)
            rated += weight * (label != UNRATED)
        with np.errstate(invalid="ignore"):
            mean = positive / rated
        # Rounding makes equal sums equal, whatever their terms.
        levels, grades = pd.factorize(mean.round(12) if self.how == "sum" else np.floor(mean), sort=True)
        return [Target(levels, grades, linear=self.cost == "linear")]


@dataclass(frozen=True)
class MaxMin(Objective):
    """The AUC of the worst label: LoA, with weights that are searched for during the fit.

    The search starts from `label_weights`, and passes over labels with a weight of 0 there.

    Examples
    --------
    >>> MaxMin().summarise(np.array([0.9, 0.6]), ["click", "buy"])
    0.6
    """

    title = "MaxMin"

    def label_weights(self, names: Sequence[Any]) -> np.ndarray:
        return _shares(None, names)

    def summarise(self, aucs: np.ndarray, names: Sequence[Any]) -> float:
        return float(np.fmin.reduce(aucs[np.asarray(self.label_weights(names)) > 0]))


@dataclass(frozen=True)
class Constrained(Objective):
    """The best AUC for one label that keeps others above their floors on new rows.

    Floors are judged on held-out rows, with a margin. If they cannot be met, the fit raises a ValueError that gives
    the best reachable values.

    Parameters
    ----------
    label : the label to gain on.
    floors : by label, the least AUC.
    max_loss : by label, the most AUC to lose against `fit(..., baseline=scores)`. Those scores must come from a
        model that did not train on the same rows.
    confidence : the chance that all floors hold on as many new rows as were held out.

    Examples
    --------
    >>> Constrained("buy", max_loss={"click": 0.005}).label_weights(["click", "buy", "share"]).tolist()
    [0.5, 0.5, 0.0]
    """

    label: int | str
    floors: Mapping[Any, float] | None = None
    max_loss: Mapping[Any, float] | None = None
    confidence: float = 0.9

    def __post_init__(self) -> None:
        for name, (low, high) in {"floors": (0, 1), "max_loss": (-1, 1)}.items():
            given = dict(getattr(self, name) or {})
            if not all(isinstance(value, Real) and low <= float(value) <= high for value in given.values()):
                raise ValueError(f"{name} must map labels to numbers from {low} to {high}, not {given}")
            object.__setattr__(self, name, given or None)
        if not (self.floors or self.max_loss):
            raise ValueError("Constrained needs floors or max_loss")
        if not 0.5 <= self.confidence < 1:
            raise ValueError(f"confidence must be at least 0.5 and below 1, not {self.confidence}")

    def label_weights(self, names: Sequence[Any]) -> np.ndarray:
        """Where the search starts: equal weights on the labels that are named."""
        main, *guarded = (
            label_position(each, names) for each in [self.label, *(self.floors or ()), *(self.max_loss or ())]
        )
        if main in guarded:
            raise ValueError(f"{self.label!r} is the label to gain on, so it cannot have a floor too")
        return _shares(1.0 * np.isin(range(len(names)), [main, *guarded]), names)

    def summarise(self, aucs: np.ndarray, names: Sequence[Any]) -> float:
        """The label's AUC or, if an absolute floor fails, minus the largest shortfall."""
        slack = min(
            (aucs[label_position(label, names)] - floor for label, floor in (self.floors or {}).items()), default=0
        )
        return float(slack if slack < 0 else aucs[label_position(self.label, names)])


# The registry. Files, the command line, the workflow's schema, its tables and its figures all follow it.
OBJECTIVES: dict[str, Any] = {
    "single": SingleLabel,
    "laa": LabelAggregation,
    "loa": LossAggregation,
    "maxmin": MaxMin,
    "constrained": Constrained,
}


def standard_objectives() -> dict[str, Objective]:
    """Each registered objective that needs no argument, at its defaults."""
    return {
        name: kind()
        for name, kind in OBJECTIVES.items()
        if all(parameter.default is not parameter.empty for parameter in signature(kind).parameters.values())
    }


def check_label_names(names: Sequence[Any]) -> None:
    """Tables name a row after each label and each objective."""
    if taken := set(names) & {*standard_objectives(), "weighted"}:
        raise ValueError(f"A label cannot be named {taken.pop()!r}, which names an objective; rename it")


def objective_titles() -> dict[str, str]:
    return {name: vars(type(each)).get("title") or type(each).__name__ for name, each in standard_objectives().items()}


def tilted_objectives(n_labels: int, n_points: int) -> list[LossAggregation]:
    """LoA with one label's weight from e⁻³ to e³ times each other's, for every label; neighbours are adjacent."""
    tilts = np.linspace(-3, 3, n_points) if n_points > 1 else np.zeros(n_points)
    powers = [np.exp(tilt * own) for own in np.eye(n_labels)[: 1 if n_labels == 2 else None] for tilt in tilts]
    return list(dict.fromkeys(LossAggregation(power / power.sum()) for power in powers))


def weighted_objectives(n_labels: int, n_points: int) -> dict[str, LossAggregation]:
    """`tilted_objectives`, with names such as "weighted 0.269:0.731"."""
    return {
        "weighted " + ":".join(f"{weight:.3f}" for weight in each.label_weights(range(n_labels))): each
        for each in tilted_objectives(n_labels, n_points)
    }


def objective_to_dict(objective: Any) -> dict[str, Any]:
    kinds = {objective_class: kind for kind, objective_class in OBJECTIVES.items()}
    if type(objective) not in kinds:
        raise ValueError(f"{type(objective).__name__} cannot be saved until it is listed in OBJECTIVES")
    settings = asdict(objective)
    if isinstance(objective, Constrained):  # As pairs, since a position would become text as a key of JSON.
        settings |= {name: list((settings[name] or {}).items()) for name in ("floors", "max_loss")}
    return {"kind": kinds[type(objective)], **settings}


def objective_from_dict(description: Mapping[str, Any]) -> Objective:
    settings = dict(description)
    kind = settings.pop("kind")
    check_choice(kind, list(OBJECTIVES), "An objective's kind")
    if unknown := set(settings) - set(signature(OBJECTIVES[kind]).parameters):
        raise ValueError(f"The objective {kind!r} has no parameter {unknown.pop()!r}")
    return OBJECTIVES[kind](**settings)


def label_position(label: Any, names: Sequence[Any]) -> int:
    if label in names:
        return list(names).index(label)
    named_by_numbers = any(isinstance(name, int | np.integer) for name in names)
    if isinstance(label, int | np.integer) and 0 <= label < len(names) and not named_by_numbers:
        return int(label)
    hint = ". As they are named by numbers, a number is a name and not a position" * named_by_numbers
    raise ValueError(f"There is no label {label!r}; the labels are {list(names)}{hint}")


def _check_label_weights(weights: Any) -> LabelWeights:
    if weights is None:
        return None
    by_name = dict(weights) if isinstance(weights, Mapping | pd.Series) else None
    values = np.asarray(weights if by_name is None else list(by_name.values()), dtype=float)
    if values.ndim != 1 or not np.isfinite(values).all() or (values < 0).any() or not values.any():
        raise ValueError(f"Label weights must be finite, not negative and not all zero, but are {weights}")
    return tuple(values.tolist()) if by_name is None else dict(zip(by_name, values.tolist(), strict=True))


def _shares(weights: LabelWeights, names: Sequence[Any]) -> np.ndarray:
    if isinstance(weights, Mapping):
        by_name = {str(name): weight for name, weight in weights.items()}
        if set(by_name) != set(map(str, names)):
            raise ValueError(f"Label weights are given for {list(weights)}, but the labels are {list(names)}")
        weights = [by_name[str(name)] for name in names]
    values = np.ones(len(names)) if weights is None else np.array(weights)
    if len(values) != len(names):
        raise ValueError(f"There are {len(values)} label weights for {len(names)} labels")
    return values / values.sum()
