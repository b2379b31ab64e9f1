"""Per-trial AUCs become a table's numbers: one row for each setting and objective."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from multirank.study.trials import estimate, metrics_by_trial


def gather(aucs: pd.DataFrame, keys: Sequence[str] = ("setting",), rivals: Sequence[str] = ()) -> pd.DataFrame:
    """`keys` are the columns that tell settings apart. Each row's Min is compared, in pairs, with each of `rivals`."""
    records = []
    for key, own in aucs.groupby(list(keys), sort=False):
        metrics, overlap = metrics_by_trial(own), own["overlap"].iloc[0]
        for objective, trials in own.groupby("objective", sort=False):
            record: dict[str, Any] = {"objective": objective, **dict(zip(keys, key, strict=True))}
            by_trial = metrics.loc[objective]
            for metric, values in by_trial.items():
                found = estimate(values, overlap)
                low, high = np.clip([found.low, found.high], 0, 1)
                record |= {
                    metric: found.mean,
                    f"se_{metric}": found.se,
                    f"ci_low_{metric}": low,
                    f"ci_high_{metric}": high,
                }
            for rival in rivals:
                gain = estimate(by_trial["min_auc"] - metrics.loc[rival, "min_auc"], overlap)
                name = f"min_vs_{rival}"
                record |= {name: gain.mean, f"ci_low_{name}": gain.low, f"ci_high_{name}": gain.high}
            records.append(record | _context(trials, by_trial))
    table = pd.DataFrame(records)
    first = ["objective", *table.filter(regex="^auc_"), "diff_auc", "min_auc", *keys]
    last = ["trials", "trials_defined", "note", "data"]
    return table[[*first, *table.columns.drop([*first, *last]), *last]]


def _context(trials: pd.DataFrame, by_trial: pd.DataFrame) -> dict[str, Any]:
    context: dict[str, Any] = {}
    labels = trials["label"].to_numpy()
    for column in trials.columns.intersection(["prior", "pooled_auc", "groups_left_out"]):
        for label in dict.fromkeys(labels):
            context[f"{column}_{label}"] = trials[column][labels == label].mean()
    if "train_rows" in trials:
        context["train_rows"] = round(trials["train_rows"].mean())
    notes = dict.fromkeys(part for note in trials["note"].unique() for part in note.split("; ") if part)
    counts = {"trials": len(by_trial), "trials_defined": by_trial["min_auc"].count()}
    return context | counts | {"note": "; ".join(notes), "data": trials["data"].iloc[0]}
