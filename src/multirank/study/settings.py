"""The variants of an experiment. Any setting that is a list is swept, and several lists give a grid."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

# These LightGBM parameters are lists by nature.
_LIST_PARAMS = ("monotone_constraints", "interaction_constraints", "feature_contri", "max_bin_by_feature")


@dataclass(frozen=True)
class Setting:
    """One variant. `swept` holds the values that tell it from the others, and `labels` maps names to rules."""

    name: str
    swept: dict[str, Any]
    labels: dict[str, str]
    model: str
    params: dict[str, Any] = field(default_factory=dict)
    features: list[str] | None = None
    scaling: str | None = None
    train_rows: float | str | None = None
    train_prior: float | None = None
    prior_of: str | None = None  # The rule of the label whose prior is set.


def expand_settings(labels: Mapping[str, str], experiment: Mapping[str, Any]) -> list[Setting]:
    first = next(iter(labels))
    if (prior_of := experiment.get("prior_of", first)) not in labels:
        raise ValueError(f"prior_of is {prior_of!r}, but the labels are {', '.join(labels)}")
    params = dict(experiment.get("params", {}))
    nested = params.pop("lightgbm_params") if isinstance(params.get("lightgbm_params"), dict) else {}
    plain: dict[str, Any] = {
        key: experiment.get(key) for key in ("model", "features", "scaling", "train_rows", "train_prior")
    }
    axes = {key: values for key, values in (plain | params | nested).items() if _is_swept(key, values)}
    pairs = {rule: name for name, rules in experiment.get("second_label", {}).items() for rule in rules}
    if first in pairs.values():
        raise ValueError(f"second_label cannot be named {first!r}, which is the first label")
    axes |= {"second_label": list(pairs)} if pairs else {}
    settings = []
    for values in product(*axes.values()):
        swept = dict(zip(axes, values, strict=True))
        own, own_params, own_nested = (
            {key: swept.get(key, value) for key, value in each.items()} for each in (plain, params, nested)
        )
        rule = swept.get("second_label")
        settings.append(
            Setting(
                ", ".join(
                    _spell(value) if len(axes) == 1 else f"{key}={_spell(value)}" for key, value in swept.items()
                ),
                swept,
                {first: labels[first], pairs[rule]: rule} if rule else dict(labels),
                params=own_params | ({"lightgbm_params": own_nested} if nested else {}),
                prior_of=labels[prior_of],
                **own,
            )
        )
    if len({setting.name for setting in settings}) < len(settings):
        raise ValueError("a swept value is listed twice")
    return settings


def _is_swept(key: str, values: Any) -> bool:
    if key == "features":
        return bool(values) and isinstance(values[0], list)
    return isinstance(values, list) and key not in _LIST_PARAMS


def _spell(value: Any) -> str:
    return "+".join(value) if isinstance(value, list) else str(value)
