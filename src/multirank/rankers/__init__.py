"""The scikit-learn estimators, by the names that files and the command line give them."""

from importlib import import_module
from typing import Any

from multirank.validation import check_choice

MODELS = {"linear": ("linear", "LinearRanker"), "lightgbm": ("boosted", "BoostedRanker")}


def _ranker_class(model: str) -> Any:
    check_choice(model, list(MODELS), "model")
    module, name = MODELS[model]
    return getattr(import_module(f"{__name__}.{module}"), name)


def make_ranker(model: str, **params: Any) -> Any:
    return _ranker_class(model)(**params)


def ranker_from_dict(document: dict[str, Any]) -> Any:
    return _ranker_class(document["model"]).from_dict(document)
