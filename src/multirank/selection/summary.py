"""Means and intervals over trials."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    mean: float
    se: float
    low: float
    high: float
    trials: int

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.mean, f"se_{name}": self.se, f"ci_low_{name}": self.low, f"ci_high_{name}": self.high}


def estimate(values: Any, overlap: float) -> Estimate:
    """The mean of the defined values, with Nadeau and Bengio's corrected t interval.

    `overlap` is test rows over training rows, or 0 for independent trials. For a paired comparison, pass each
    trial's difference.
    """
    defined = np.asarray(values)[~np.isnan(np.asarray(values))]
    n = len(defined)
    mean = defined.mean() if n else np.nan
    se = np.sqrt(defined.var(ddof=1) * (1 / n + overlap)) if n > 1 else np.nan
    half_width = se * stdtrit(n - 1, (1 + CONFIDENCE) / 2)
    return Estimate(mean, se, mean - half_width, mean + half_width, n)


def metrics_by_trial(aucs: pd.DataFrame) -> pd.DataFrame:
    """One setting's `auc_<label>`, `diff_auc` and `min_auc`, by objective and trial.

    Diff and Min are undefined in a trial where any label is. If an objective has them in any trial, its labels'
    AUCs count in those trials only, so that a row's means all cover the same trials.
    """
    wide = aucs.pivot(index=["objective", "trial"], columns="label", values="auc")[aucs["label"].unique()]
    complete = wide.notna().all(axis=1)
    wide.loc[~complete & complete.groupby(level="objective").transform("any")] = np.nan
    values = wide.to_numpy()
    return wide.add_prefix("auc_").assign(diff_auc=np.ptp(values, axis=1), min_auc=values.min(axis=1))


def summarise(aucs: pd.DataFrame, keys: Sequence[str] = ("setting",), rivals: Sequence[str] = ()) -> pd.DataFrame:
    """Per-trial AUCs as one row for each setting and objective.

    `keys` are the columns that tell settings apart. Each row's Min is compared, in pairs, with each of `rivals`.
    """
    records = []
    for key, own in aucs.groupby(list(keys), sort=False):
        frame, overlap = metrics_by_trial(own), own["overlap"].iloc[0]
        by_objective = {
            name: dict(zip(frame, frame.loc[name].to_numpy().T, strict=True)) for name in own["objective"].unique()
        }
        papers = [name for name in by_objective if name in ("laa", "loa") or f"auc_{name}" in frame]
        for objective, trials in own.groupby("objective", sort=False):
            record: dict[str, Any] = {"objective": objective, **dict(zip(keys, key, strict=True))}
            metrics = by_objective[objective]
            for metric, values in metrics.items():
                found = estimate(values, overlap)
                record |= found._replace(low=np.maximum(found.low, 0), high=np.minimum(found.high, 1)).columns(metric)
            if "se" in trials:
                record |= _within_one_trial(trials)
            for rival in (rival for rival in rivals if rival in by_objective):
                record |= estimate(metrics["min_auc"] - by_objective[rival]["min_auc"], overlap).columns(
                    f"min_vs_{rival}"
                )
            for metric in metrics if objective == "laa" and "loa" in by_objective else ():
                record |= estimate(metrics[metric] - by_objective["loa"][metric], overlap).columns(
                    f"laa_minus_loa_{metric}"
                )
            others = [by_objective[name] for name in papers if name != objective]
            record["clearly_best"] = "; ".join(metric for metric in metrics if _beats(metrics, others, metric, overlap))
            records.append(record | _context(trials, metrics["min_auc"]))
    table = pd.DataFrame(records)
    keys = [key for key in keys if key != "setting" or table[key].any()]
    first = ["objective", *table.filter(regex="^auc_"), "diff_auc", "min_auc", *keys]
    last = [*table.filter(regex="laa_minus_loa_"), "clearly_best", "trials", "trials_defined", "note"]
    return table[[*first, *table.columns.drop([*first, *last, "setting"], errors="ignore"), *last]]


def _beats(own: dict[str, np.ndarray], others: list[dict[str, np.ndarray]], metric: str, overlap: float) -> bool:
    sign = -1 if metric == "diff_auc" else 1
    return bool(others) and all(estimate(sign * (own[metric] - other[metric]), overlap).low > 0 for other in others)


def _within_one_trial(trial: pd.DataFrame) -> dict[str, float]:
    """The test rows' own intervals. Min takes those of the worst label."""
    rows = {f"auc_{row['label']}": row for row in trial.to_dict("records")}
    if trial["auc"].notna().all():
        rows["min_auc"] = min(rows.values(), key=lambda row: row["auc"])
    return {f"{part}_{metric}": row[part] for metric, row in rows.items() for part in ("se", "ci_low", "ci_high")}


def _context(trials: pd.DataFrame, mins: np.ndarray) -> dict[str, Any]:
    context: dict[str, Any] = {}
    labels = trials["label"].to_numpy()
    for column in ("pooled_auc", "groups_left_out", "prior"):
        for label in dict.fromkeys(labels) if column in trials else ():
            context[f"{column}_{label}"] = trials[column][labels == label].mean()
    if "train_rows" in trials:
        context["train_rows"] = round(trials["train_rows"].mean())
    notes = dict.fromkeys(part for note in trials["note"].unique() for part in note.split("; ") if part)
    return context | {"trials": len(mins), "trials_defined": np.count_nonzero(mins == mins), "note": "; ".join(notes)}
