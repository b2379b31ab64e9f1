"""Step: train some methods on every trial and setting of an experiment, and keep their test scores."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from multirank.metrics import AucMeter
from multirank.objectives import LossAggregation, objective_from_dict, tilted_objectives
from multirank.rankers import make_ranker
from multirank.study.binarising import Labelled
from multirank.study.features import encode_matrix, encode_table
from multirank.study.job import Job, Settings
from multirank.study.pointwise import Pointwise
from multirank.study.scores import Scored, save_scores
from multirank.study.splits import TEST, TRAIN, thin
from multirank.tabular.roles import feature_columns, find_column
from multirank.validation import NothingToRank, check_rows

Encode = Callable[[np.ndarray, np.ndarray], tuple[Any, Any]]


def train_methods(encode: Encode, labelled: Labelled, experiment: Settings, **ranker_params: Any) -> Iterator[Scored]:
    """`experiment` has `model`, `params`, `settings`, `methods` and `seed`."""
    params = {"random_state": experiment["seed"], **experiment["params"], **ranker_params}
    for trial, roles in enumerate(labelled.roles):
        everything, test = np.flatnonzero(roles == TRAIN), np.flatnonzero(roles == TEST)
        encoded, features = everything[:0], None
        for setting in experiment["settings"]:
            first_label = labelled.label(next(iter(setting["labels"].values())))
            train = thin(everything, first_label, setting, [experiment["seed"], trial])
            if len(train) and not np.array_equal(train, encoded):
                del features  # Or two large matrices would be held at once.
                encoded, features = train, encode(train, test)
            rows = labelled.select(setting["labels"], train)
            for outcome in _score_methods(features, rows, experiment["methods"], experiment["model"], params):
                yield Scored(trial, setting["name"], len(train), *outcome)


def list_methods(methods: Settings, labels: list[str]) -> Iterator[tuple[str, Settings]]:
    """Spell out the kinds that stand for several methods."""
    for name, method in methods.items():
        if method["kind"] == "single":
            yield from ((label, {"kind": "single", "label": label}) for label in labels)
        elif method["kind"] == "weighted":
            for objective in tilted_objectives(len(labels), method["points"]):
                weights = objective.label_weights(labels)
                yield f"{name} {':'.join(f'{w:.3f}' for w in weights)}", {"kind": "loa", "weights": weights}
        else:
            yield name, {key: value for key, value in method.items() if key != "title"}


def _score_methods(
    features: Any, rows: Any, methods: Settings, model: str, params: Settings
) -> Iterator[tuple[str, np.ndarray | None, str]]:
    """Each method's name, test scores and note. A label with no pair to train on is left out, and noted."""
    Y, groups, weights, clusters = rows
    labels = list(Y.columns)
    usable = AucMeter(check_rows(*rows)).has_pairs() if len(Y) else np.zeros(len(labels), bool)
    left_out = [label for label, used in zip(labels, usable, strict=True) if not used]
    note = f"trained without {', '.join(left_out)} where the training rows had no pair for it" if left_out else ""
    Y = Y.loc[:, usable]

    @cache
    def fitter(surrogate: str | None) -> Any:
        chosen = params | ({"surrogate": surrogate} if surrogate else {})
        return make_ranker(model, **chosen).fitter(features[0], Y, groups, weights, clusters)

    @cache
    def pointwise() -> Pointwise:
        return Pointwise(features[0], Y, weights, features[1], make_ranker("linear", **params).l2)

    for name, method in list_methods(methods, labels):
        if Y.empty or method.get("label") in left_out:
            yield name, None, "not trained where the training rows had no pair"
        elif method["kind"] == "pointwise":
            yield name, getattr(pointwise(), method["how"])(), note
        else:
            surrogate = method.pop("surrogate", None)
            if "weights" in method:
                method["weights"] = LossAggregation(method["weights"]).label_weights(labels)[usable]
            try:
                ranker = fitter(surrogate)(objective_from_dict(method))
            except NothingToRank as reason:
                yield name, None, f"not trained in some trials: {reason}"
            else:
                yield name, ranker.predict(features[1]), "" if method["kind"] == "single" else note


def table_encoder(table: pd.DataFrame, model: str, columns: Settings) -> Encode:
    """`columns` has the label `rules`, and may have `features`, `ignore`, `text`, `group` and `weight`."""
    text = columns.get("text", [])
    roles = {key: columns.get(key) for key in ("group", "weight")}
    allowed = feature_columns(
        table.columns, rules=columns["rules"], ignore=columns.get("ignore", []), text=text, **roles
    )
    features = table[[find_column(name, allowed) for name in columns.get("features", allowed)]]
    text = [name for name in (find_column(name, allowed) for name in text) if name in features]
    repeating = [name for name, cells in features.items() if cells.dtype == "str" and name not in text]
    return partial(encode_table, features.astype(dict.fromkeys(repeating, "category")), model, text)


def run(job: Job) -> None:
    table_path, matrix_path, labels_path = job.inputs
    experiment = job.settings
    encode: Encode = partial(encode_matrix, matrix_path, experiment["model"])
    if np.load(matrix_path, mmap_mode="r").shape[1] == 0:
        encode = table_encoder(pd.read_parquet(table_path), experiment["model"], experiment["columns"])
    save_scores(job.outputs[0], train_methods(encode, Labelled.load(labels_path), experiment, n_jobs=job.threads))
