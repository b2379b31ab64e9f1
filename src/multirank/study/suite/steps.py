"""The workflow's steps for the suite."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from multirank.atomic import write_parquet
from multirank.measures.auc import AucMeter
from multirank.objectives import LossAggregation, MaxMin
from multirank.rankers import make_ranker
from multirank.splits import Split
from multirank.study.binarising import load_rows
from multirank.study.settings import Setting
from multirank.study.suite.label_pairs import frequent_pairs, judge_pairs
from multirank.study.suite.rival import Rival
from multirank.study.training import load_features, thin
from multirank.tabular.roles import Roles
from multirank.validation import LabelledRows


@dataclass(frozen=True)
class Task:
    """A data set's features and labels, by name. `data` says which rows they are."""

    X: pd.DataFrame
    rows: LabelledRows
    roles: Roles
    data: str

    @classmethod
    def load(
        cls,
        table: Path,
        matrix: Path,
        record: Path,
        roles: Roles,
        labels: Mapping[str, str],
        sample: Sequence[int] | None,
    ) -> Self:
        """`sample` is a number of rows, and the number of the table's first rows to draw them from."""
        X, data = load_features(table, matrix, roles), json.loads(record.read_text("utf-8"))["remark"]
        rows = roles.rows(pd.read_parquet(table)).with_labels(labels)
        if sample and sample[0] < len(rows):
            kept = np.sort(np.random.default_rng(0).choice(min(sample[1], len(rows)), sample[0], replace=False))
            return cls(X.take(kept), rows.take(kept), roles, f"{sample[0]:,} rows drawn from {data}")
        return cls(X, rows, roles, data)

    def ranker(self, model: str, seed: int, threads: int, scaling: str | None = None, **params: Any) -> Any:
        encoder = self.roles.encoder(list(self.X.columns), scaling=scaling)
        return make_ranker(model, encoder=encoder, random_state=seed, n_jobs=threads, **params)


def run_label_pairs(
    task: Task,
    name: str,
    model: str,
    candidates: Sequence[dict[str, Any]],
    min_rows: int,
    split: Split,
    threads: int,
    output: Path,
) -> None:
    rankers = [task.ranker(model, split.seed, threads, **params) for params in candidates]
    pairs, (partition,) = frequent_pairs(task.rows, min_rows), split.partitions(task.rows)
    found = judge_pairs(rankers, task.X, task.rows, pairs, partition, split.seed) if pairs else pd.DataFrame()
    write_parquet(found.assign(dataset=name, model=model, data=task.data), output)


def run_sweep_check(
    task: Task, labels: Path, settings: Sequence[Setting], seed: int, threads: int, output: Path
) -> None:
    """The same rule on each setting of a sweep, in the sweep's first trial and with its own ranker."""
    by_rule, ((train, test), *_) = load_rows(labels)
    found = []
    for setting in settings:
        ranker = task.ranker(setting.model, seed, threads, setting.scaling, **setting.params)
        X, partition = task.X[setting.features or list(task.X)], (thin(train, by_rule, setting, [seed, 0]), test)
        first, second = setting.labels
        pairs = {f"{labels.stem}, {setting.name}": (first, second)}
        found.append(judge_pairs([ranker], X, task.rows, pairs, partition, seed).assign(model=setting.model))
    write_parquet(pd.concat(found).assign(data=task.data), output)


def run_task(task: Task, name: str, split: Split, threads: int, output: Path) -> None:
    """Each contestant's test AUCs and CPU times in each trial, all from the same table."""
    records = []
    for trial, (train, test) in enumerate(split.partitions(task.rows)):
        X, rows, X_test, meter = (
            task.X.take(train),
            task.rows.take(train),
            task.X.take(test),
            AucMeter(task.rows.take(test)),
        )
        contestants: dict[str, Callable[..., Any]] = {
            "rival": _rival,
            "blend": partial(_ours, "blend"),
            "lightgbm": partial(_ours, "lightgbm"),
        }
        for contestant, fit in contestants.items():
            if trial == 0:  # So that loading libraries and kernels is not timed.
                fit(task, X[:2000], rows.take(np.arange(min(2000, len(rows)))), split.seed, threads)
            (predict, n_fits), fit_seconds = _timed(fit, task, X, rows, split.seed, threads)
            scores, predict_seconds = _timed(predict, X_test)
            for objective, own in scores.items():
                place = {"contestant": contestant, "objective": objective, "trial": trial}
                seconds = {"fit_seconds": fit_seconds / n_fits, "predict_seconds": predict_seconds / n_fits}
                records += [
                    place | {"label": label, "auc": auc} | seconds
                    for label, auc in zip(rows.names, meter(own), strict=True)
                ]
    write_parquet(pd.DataFrame(records).assign(task=name, seed=split.seed, data=task.data), output)


def _rival(task: Task, X: pd.DataFrame, rows: LabelledRows, seed: int, threads: int) -> tuple[Callable[..., Any], int]:
    encoder = task.roles.encoder(list(X.columns))
    rival = Rival(encoder.fit_transform(X), list(encoder.categories()), rows, seed, threads)
    return lambda X_test: rival.predict(encoder.transform(X_test)), 1


def _ours(
    model: str, task: Task, X: pd.DataFrame, rows: LabelledRows, seed: int, threads: int
) -> tuple[Callable[..., Any], int]:
    """A function for both objectives' scores, and how many models they took: one blend, but two boosted rankers."""
    fit = task.ranker(model, seed, threads).fitter_for_rows(X, rows)
    rankers = [fit(LossAggregation()), fit(MaxMin())]

    def predict(X_test: pd.DataFrame) -> dict[str, np.ndarray]:
        return dict(zip(["loa", "maxmin"], rankers[0].predict_each(rankers, rankers[0].encode(X_test)), strict=True))

    return predict, 1 if model == "blend" else 2


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return function(*arguments), time.process_time() - start
