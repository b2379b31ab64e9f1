"""The step that trains some methods on every trial and setting of an experiment, and keeps their test AUCs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multirank.atomic import write_parquet
from multirank.objectives import Objective, SingleLabel, objective_from_dict, weighted_objectives
from multirank.rankers import make_ranker
from multirank.selection.comparison import compare_objectives
from multirank.study.binarising import load_rows
from multirank.study.pointwise import BASELINES, PointwiseRanker
from multirank.study.settings import Setting
from multirank.tabular.cells import refuse_spoilt_values
from multirank.tabular.roles import Roles
from multirank.validation import LabelledRows

TRADE_OFF_POINTS = 11


def train(
    table: Path,
    matrix: Path,
    labels: Path,
    roles: Roles,
    settings: Sequence[Setting],
    methods: dict[str, dict[str, Any]],
    shuffle: bool,
    seed: int,
    threads: int,
    output: Path,
) -> None:
    rows, partitions = load_rows(labels)
    found = []
    # Settings that differ only in their labels share each trial's features.
    for setting, alike in groupby(settings, lambda each: replace(each, name="", swept={}, labels={})):
        label_sets = {each.name: each.labels for each in alike}
        X = load_features(table, matrix, replace(roles, features=setting.features or roles.features))
        cv = [(thin(train, rows, setting, [seed, trial]), test) for trial, (train, test) in enumerate(partitions)]
        overlap = sum(len(test) for _, test in partitions) / sum(len(train) for train, _ in partitions)
        for changes, family in groupby(methods.items(), lambda named: _ranker_changes(named[1])):
            ranker = _ranker(setting, changes, {"random_state": seed, "n_jobs": threads})
            ranker.set_params(encoder=roles.encoder(list(X.columns), scaling=setting.scaling))
            objectives = partial(_objectives, dict(family))
            aucs = compare_objectives(
                ranker,
                X,
                **rows.arguments(),
                objectives=objectives,
                cv=cv,
                shuffle=shuffle,
                label_sets=label_sets,
                by_trial=True,
            )
            found.append(aucs.assign(overlap=overlap))
    write_parquet(pd.concat(found), output)


def load_features(table_path: Path, matrix_path: Path, roles: Roles) -> pd.DataFrame:
    """The columns of the matrix, which is mapped and not read, if the data set has one. Else those of the table."""
    matrix = np.load(matrix_path, mmap_mode="r").view(np.ndarray)
    if matrix.shape[1]:
        frame = pd.DataFrame(matrix, columns=[f"feature_{n}" for n in range(1, matrix.shape[1] + 1)], copy=False)
        chosen = set(roles.feature_columns([*frame.columns, *pd.read_parquet(table_path).columns]))
        if roles.features and (others := chosen - set(frame.columns)):
            raise ValueError(f"{others.pop()!r} cannot be a feature; those are feature_1 to {frame.columns[-1]}")
        return frame if chosen >= set(frame.columns) else frame[[name for name in frame.columns if name in chosen]]
    table = pd.read_parquet(table_path)
    features = table[roles.feature_columns(table.columns)]
    encoder = roles.encoder(list(features.columns))
    # As categories, these columns are read once, and not again in each trial.
    words = [name for name in features.select_dtypes("str") if name not in encoder.text]
    for name in set(words) - set(encoder.categorical):
        refuse_spoilt_values(features[name])
    return features.astype(dict.fromkeys(words, "category"))


def thin(train: np.ndarray, rows: LabelledRows, setting: Setting, seed: list[int]) -> np.ndarray:
    """Subsample training rows: to a count or share, then to one label's prior, keeping as many as possible."""
    size, prior = setting.train_rows, setting.train_prior
    kept = np.random.default_rng([*seed, 1]).permutation(train)
    if isinstance(size, int | float):
        kept = kept[: max(1, round(size * len(train))) if size < 1 else int(size)]
    if prior is not None:
        label = rows.labels[rows.names.index(setting.prior_of)]
        positives, negatives = kept[label[kept] == 1], kept[label[kept] == 0]
        if not (total := min(len(positives) / prior, len(negatives) / (1 - prior))):
            raise ValueError(f"train_prior needs both classes of {setting.prior_of!r} among the training rows")
        kept = np.concatenate([positives[: round(total * prior)], negatives[: round(total * (1 - prior))]])
    return np.sort(kept)


def _ranker_changes(method: dict[str, Any]) -> dict[str, Any]:
    """What a method asks of the ranker, as against the objective."""
    if method["kind"] == "pointwise":
        return {"regression": method["how"] == "regression"}
    return {"surrogate": method["surrogate"]} if "surrogate" in method else {}


def _ranker(setting: Setting, changes: dict[str, Any], shared: dict[str, Any]) -> Any:
    if "regression" in changes:
        return PointwiseRanker(l2=make_ranker("linear", **setting.params).l2, **changes)
    taken = make_ranker(setting.model).get_params()
    return make_ranker(setting.model, **{k: v for k, v in shared.items() if k in taken} | setting.params | changes)


def _objectives(methods: dict[str, dict[str, Any]], labels: list[str]) -> dict[str, Objective]:
    """Two kinds stand for several objectives."""
    found: dict[str, Objective] = {}
    for name, method in methods.items():
        if method["kind"] == "single":
            found |= {label: SingleLabel(label) for label in labels}
        elif method["kind"] == "weighted":
            found |= weighted_objectives(len(labels), TRADE_OFF_POINTS)
        elif method["kind"] == "pointwise":
            found[name] = BASELINES[method["how"]]
        else:
            found[name] = objective_from_dict({key: value for key, value in method.items() if key != "surrogate"})
    return found


def compile_kernels() -> None:
    """Fill Numba's cache, or the training jobs, which start together, would each compile for themselves."""
    X = np.random.default_rng(0).normal(size=(400, 2))
    for features, groups, surrogate in [(X, None, "logistic"), (np.float32(X), np.arange(400) // 8, "hinge")]:
        for ranker in (make_ranker("linear"), make_ranker("linear", surrogate=surrogate)):
            compare_objectives(ranker, features, X > 0, groups, cv=1, shuffle=True)
    make_ranker("lightgbm", n_estimators=2).fit(X, X > 0).fit(X, X > 0, np.arange(400) // 8)
