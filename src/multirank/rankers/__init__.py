"""The rankers, and the registry that names them. This module stays light, so that `--help` is instant."""

from importlib import import_module
from typing import Any, NamedTuple


class Scorer(NamedTuple):
    """Where a subclass of `Ranker` is defined, and what tables call it."""

    module: str
    class_name: str
    title: str


# Saved models, the command line, the workflow's schema, its tables and its figures all follow this.
SCORERS = {
    "linear": Scorer("multirank.rankers.linear", "LinearRanker", "linear"),
    "lightgbm": Scorer("multirank.rankers.boosted", "BoostedRanker", "LightGBM"),
    "blend": Scorer("multirank.rankers.blended", "BlendedRanker", "blended"),
}


def ranker_class(model: str) -> Any:
    if model not in SCORERS:
        raise ValueError(f"model must be one of {', '.join(SCORERS)}, not {model!r}")
    return getattr(import_module(SCORERS[model].module), SCORERS[model].class_name)


def make_ranker(model: str, **params: Any) -> Any:
    ranker = ranker_class(model)()
    if unknown := set(params) - set(ranker.get_params()):
        known = ", ".join(name for name in ranker.get_params() if name not in ("objective", "encoder"))
        raise ValueError(f"The {model} model has no parameter {unknown.pop()!r}; it has {known}")
    return ranker.set_params(**params)


def model_name(ranker: Any) -> str:
    """The name under which a ranker's class, or the nearest of its base classes, is registered."""
    names = {scorer[:2]: name for name, scorer in SCORERS.items()}
    for kind in type(ranker).__mro__:
        if name := names.get((kind.__module__, kind.__name__)):
            return name
    raise ValueError(f"{type(ranker).__name__} cannot be saved until it is listed in SCORERS")
