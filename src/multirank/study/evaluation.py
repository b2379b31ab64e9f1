"""Step: test scores become one AUC for each setting, method, trial and label."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import chain

import numpy as np
import pandas as pd

from multirank.atomic import atomic_path
from multirank.metrics import AucMeter, mean_of_defined
from multirank.study.binarising import Labelled
from multirank.study.job import Job, Settings
from multirank.study.scores import Scored, load_scores
from multirank.study.splits import TEST, TRAIN
from multirank.validation import check_rows


def measure(outcomes: Iterable[Scored], labelled: Labelled, settings: list[Settings], threads: int) -> pd.DataFrame:
    by_name = {setting["name"]: setting for setting in settings}
    priors = {rule: pd.Series(values).mean() for rule, values in zip(labelled.rules, labelled.values, strict=True)}
    # Trials share training rows; intervals allow for that by this ratio.
    overlap = np.count_nonzero(labelled.roles == TEST) / np.count_nonzero(labelled.roles == TRAIN)

    @lru_cache(maxsize=1)
    def meters(trial: int, labels: tuple[tuple[str, str], ...]) -> tuple[AucMeter, AucMeter]:
        rows = check_rows(*labelled.select(dict(labels), np.flatnonzero(labelled.roles[trial] == TEST)))
        return AucMeter(rows, threads), AucMeter(replace(rows, groups=None), threads)

    records = []
    for outcome in outcomes:
        labels = by_name[outcome.setting]["labels"]
        meter, pooled_meter = meters(outcome.trial, tuple(labels.items()))
        columns = {"auc": np.full(len(labels), np.nan)}
        if outcome.scores is not None:
            columns["auc"] = pooled_meter(outcome.scores)
            if labelled.groups is not None:
                by_group = meter.by_group(outcome.scores)
                columns = {
                    "auc": mean_of_defined(by_group),
                    "pooled_auc": columns["auc"],
                    "groups_left_out": np.isnan(by_group).sum(axis=1),
                }
        for position, (label, rule) in enumerate(labels.items()):
            undefined = outcome.scores is not None and np.isnan(columns["auc"][position])
            reason = (
                f"{label} is undefined where the test rows have {meter.rows.why_undefined(position)}"
                if undefined
                else ""
            )
            records.append(
                {
                    "setting": outcome.setting,
                    "objective": outcome.method,
                    "trial": outcome.trial,
                    "label": label,
                    **{name: values[position] for name, values in columns.items()},
                    "prior": priors[rule],
                    "train_rows": outcome.train_rows,
                    "note": "; ".join(filter(None, [reason, outcome.note])),
                }
            )
    return pd.DataFrame(records).assign(overlap=overlap)


def run(job: Job) -> None:
    record_path, labels_path, *score_paths = job.inputs
    outcomes = chain.from_iterable(map(load_scores, score_paths))
    aucs = measure(outcomes, Labelled.load(labels_path), job.settings["settings"], job.threads)
    with atomic_path(job.outputs[0]) as scratch:
        aucs.assign(data=json.loads(record_path.read_text("utf-8"))["remark"]).to_parquet(scratch)
