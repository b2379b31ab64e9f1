"""The objective and the ranker's parameters, as the command line gives them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from multirank.objectives import Constrained, Objective, SingleLabel, standard_objectives
from multirank.tabular.names import listing, matching_columns


@dataclass(frozen=True)
class ObjectiveOptions:
    objective: str | None
    label_weights: Sequence[str]
    floor: Sequence[str]
    max_loss: Sequence[str]
    confidence: float | None

    def build(self, labels: Sequence[str], baseline: str | None) -> tuple[str, Objective] | None:
        """The objective and its name; None if no option asks for one."""
        floors, losses = (
            _by_label(given, labels, option)
            for given, option in [(self.floor, "--floor"), (self.max_loss, "--max-loss")]
        )
        if bool(losses) != bool(baseline):
            raise ValueError("--max-loss and --baseline go together")
        if floors or losses:
            return "constrained", self._constrained(labels, floors, losses)
        if self.confidence is not None:
            raise ValueError("--confidence acts only with --floor or --max-loss")
        if not (self.objective or self.label_weights):
            return None
        known = {label: SingleLabel(label) for label in labels} | standard_objectives()
        if not (matches := matching_columns(self.objective or "loa", known)):
            raise ValueError(
                f"--objective must be {', '.join(standard_objectives())} or one of {listing(list(labels))}, "
                f"not {self.objective!r}"
            )
        name, objective = matches[0], known[matches[0]]
        if not self.label_weights:
            return name, objective
        if not hasattr(objective, "weights"):
            raise ValueError(f"--label-weights cannot apply to --objective {name}; use laa or loa")
        by_name = any("=" in each for each in self.label_weights)
        weights = (
            _by_label(self.label_weights, labels, "--label-weights")
            if by_name
            else [_number(each, "--label-weights") for each in self.label_weights]
        )
        weighted: Any = objective
        return f"{name} with your weights", replace(weighted, weights=weights)

    def _constrained(self, labels: Sequence[str], floors: dict[str, float], losses: dict[str, float]) -> Constrained:
        free = [label for label in labels if label not in floors | losses]
        to_gain = matching_columns(self.objective, free) if self.objective else free
        if self.label_weights or len(to_gain) != 1:
            raise ValueError(
                "With floors, --objective names the one label to gain on, and --label-weights cannot apply"
            )
        return Constrained(
            to_gain[0], floors, losses, Constrained.confidence if self.confidence is None else self.confidence
        )


def ranker_params(assignments: Sequence[str], known: Sequence[str]) -> dict[str, Any]:
    """From NAME=VALUE. A name that is not among the ranker's `known` ones goes to LightGBM, if the ranker uses that."""
    params: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not equals or name in ("objective", "encoder"):
            raise ValueError(f"--param takes a setting of the model, such as num_leaves=15, not {assignment!r}")
        try:
            value = json.loads({"True": "true", "False": "false", "None": "null"}.get(text, text))
        except ValueError:
            value = float(text) if text.replace(".", "", 1).isdecimal() else text
        is_lightgbms = name not in known and "lightgbm_params" in known
        (params.setdefault("lightgbm_params", {}) if is_lightgbms else params)[name] = value
    return params


def _by_label(assignments: Sequence[str], labels: Sequence[str], option: str) -> dict[str, float]:
    found = {}
    for assignment in assignments:
        name, _, text = assignment.rpartition("=")
        if len(matches := matching_columns(name, labels)) != 1 or matches[0] in found:
            raise ValueError(
                f"{option} takes LABEL=NUMBER, once for any of {listing(list(labels))}, not {assignment!r}"
            )
        found[matches[0]] = _number(text, option)
    return found


def _number(text: str, option: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"{option} needs a number, not {text!r}") from None
