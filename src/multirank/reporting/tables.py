"""Lay out a table of AUCs for people."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from multirank.objectives import objective_titles
from multirank.reporting.typesetting import Cell, Table

METRIC_TITLES = {"diff_auc": "Diff", "min_auc": "Min"}


def lay_out(
    numbers: pd.DataFrame,
    caption: str,
    keys: Mapping[str, str],
    titles: Mapping[str, str] | None = None,
    per_label: bool = True,
) -> Table:
    """`keys` maps the columns that tell settings apart to their headings. The paper's own methods come first."""
    titles = objective_titles() | dict(titles or {})
    labels = list(numbers.filter(regex="^auc_"))
    metrics = [*(labels if per_label else []), *METRIC_TITLES]
    rivals = list(numbers.filter(regex="^min_vs_"))
    published = list(numbers.filter(regex="^published_"))
    digits = 2 if numbers[published].equals(numbers[published].round(2)) else 3
    blocks = []
    for _, own in numbers.groupby(list(keys), sort=False) if keys else [("", numbers)]:
        ours = ~(own["objective"].isin(["laa", "loa"]) | ("auc_" + own["objective"]).isin(labels))
        contest = own.loc[~ours, metrics].round(3)
        best = contest.max().to_dict() | {"diff_auc": contest["diff_auc"].min()}
        used = {metric for metric in metrics if metric in METRIC_TITLES or _has_label(own, metric)}
        rows = [
            [
                *(Cell(str(row[key]) if position == 0 else "") for key in keys),
                Cell(_title(row["objective"], titles)),
                *(_metric_cell(row, metric, best[metric]) if metric in used else Cell("") for metric in metrics),
                *(_rival_cell(row, rival) for rival in rivals),
                *(Cell("" if pd.isna(row[column]) else f"{row[column]:.{digits}f}") for column in published),
            ]
            for position, row in enumerate(pd.concat([own[~ours], own[ours]]).to_dict("records"))
        ]
        cut = len(rows) if keys and len(rows) <= 3 else len(contest)
        blocks += [block for block in (rows[:cut], rows[cut:]) if block]
    header = [
        *keys.values(),
        "Objective",
        *map(_heading, metrics),
        *(f"Min against {titles[rival.removeprefix('min_vs_')]}" for rival in rivals),
        *(_heading(column.removeprefix("published_")) for column in published),
    ]
    align = "l" * (len(keys) + 1) + "r" * (len(header) - len(keys) - 1)
    span = ("Published", len(published)) if published else None
    return Table(f"{caption} ({numbers['data'].iloc[0]}).", header, align, blocks, _notes(numbers, bool(rivals)), span)


def _has_label(own: pd.DataFrame, metric: str) -> bool:
    prior = metric.replace("auc_", "prior_", 1)
    return own[prior if prior in own else metric].notna().any()


def _title(objective: str, titles: Mapping[str, str]) -> str:
    if objective.startswith("weighted "):
        return objective.replace("weighted", "LoA,")
    return titles.get(objective, f"{objective} only")


def _heading(metric: str) -> str:
    return METRIC_TITLES.get(metric, metric.removeprefix("auc_"))


def _metric_cell(row: Mapping[Any, Any], metric: str, best: float) -> Cell:
    value = row[metric]
    if pd.isna(value):
        return Cell("undefined")
    reach = max(row[f"ci_high_{metric}"] - value, value - row[f"ci_low_{metric}"]) if f"se_{metric}" in row else None
    wins = round(value, 3) <= best if metric == "diff_auc" else round(value, 3) >= best
    return Cell(f"{value:.3f}", "" if pd.isna(reach) else f"{reach:.3f}".removeprefix("0"), bool(wins))


def _rival_cell(row: Mapping[Any, Any], rival: str) -> Cell:
    if rival == f"min_vs_{row['objective']}" or pd.isna(row[rival]):
        return Cell("")
    low, high = row[f"ci_low_{rival}"], row[f"ci_high_{rival}"]
    outcome = "" if pd.isna(low) else " wins" if low > 0 else " loses" if high < 0 else " ties"
    return Cell(f"{round(row[rival], 3) + 0:+.3f}{outcome}".replace("-", "−"))


def _notes(numbers: pd.DataFrame, has_rivals: bool) -> list[str]:
    trials = numbers["trials"].max() if "trials" in numbers else 0
    method = f"Mean test AUC over {trials} trials, ± a 95% interval. " if trials > 1 else ""
    notes = [f"{method}Bold: the best of the paper's objectives, and any other that matches or beats it."]
    if has_rivals:
        notes.append("A method ties with another when the 95% interval of their paired difference includes 0.")
    if trials and (fewer := numbers["trials_defined"].between(1, trials - 1)).any():
        notes.append(f"Some means are defined in as few as {numbers.loc[fewer, 'trials_defined'].min()} of the trials.")
    if left_out := list(numbers.filter(regex="^groups_left_out_")):
        counts = ", ".join(
            f"{numbers[column].mean():,.0f} for {column.removeprefix('groups_left_out_')}" for column in left_out
        )
        notes.append(f"AUC is a mean over groups. Groups without a pair are left out, on average in a trial: {counts}.")
    causes = dict.fromkeys(part for note in numbers.get("note", []) for part in note.split("; ") if part)
    return notes + ([f"Notes: {'; '.join(causes)}."] if causes else [])
