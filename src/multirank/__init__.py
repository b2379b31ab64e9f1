"""One ranking from several binary labels.

Names are imported on first use, because scikit-learn and LightGBM take far longer to load than most calls.
"""

from importlib import import_module

_HOMES = {
    "SingleLabel": "objectives",
    "LossAggregation": "objectives",
    "LabelAggregation": "objectives",
    "MaxMin": "objectives",
    "LinearRanker": "rankers.linear",
    "BoostedRanker": "rankers.boosted",
    "PairwiseLoss": "engine.loss",
    "label_aucs": "metrics",
    "UndefinedAUCWarning": "metrics",
    "evaluate": "inference",
    "compare_scores": "inference",
    "diagnose": "diagnosis",
    "pareto_front": "pareto",
    "plot_pareto_front": "plotting",
    "load": "loading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
