"""Lay out a table of AUCs for people."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from multirank.objectives import objective_titles
from multirank.reporting.typesetting import Cell, Table, signed

METRIC_TITLES = {"diff_auc": "Diff", "min_auc": "Min"}
WITH_INTERVAL = ", ± a 95% interval"
type Row = Mapping[Any, Any]


def lay_out(
    numbers: pd.DataFrame,
    caption: str,
    keys: Mapping[str, str],
    titles: Mapping[str, str] | None = None,
    *,
    per_label: bool = True,
    rivals: Sequence[str] = (),
    caveat: str = "",
) -> Table:
    """`keys` maps the columns that tell settings apart to their headings. The paper's own objectives come first."""
    titles = objective_titles() | dict(titles or {})
    labels = list(numbers.filter(regex="^auc_"))
    metrics = [*(labels if per_label else []), *METRIC_TITLES]
    published = list(numbers.filter(regex="^published_"))
    digits = 2 if numbers[published].equals(numbers[published].round(2)) else 3
    settings: dict[tuple[Any, ...], list[Row]] = {}
    for row in numbers.to_dict("records"):
        settings.setdefault(tuple(row[key] for key in keys), []).append(row)
    blocks = []
    for key, own in settings.items():
        papers = [row for row in own if row["objective"] in ("laa", "loa") or f"auc_{row['objective']}" in labels]
        cells = [
            [
                Cell(_title(row["objective"], titles)),
                *(_metric_cell(row, metric) for metric in metrics),
                *(_rival_cell(row, rival) for rival in rivals),
                *(Cell("" if pd.isna(row[column]) else f"{row[column]:.{digits}f}") for column in published),
            ]
            for row in [*papers, *(row for row in own if not any(row is each for each in papers))]
        ]
        paired = [
            [
                Cell("LaA − LoA"),
                *(_paired_cell(row, metric) for metric in metrics),
                *[Cell("")] * len([*rivals, *published]),
            ]
            for row in own
            if row["objective"] == "laa" and "laa_minus_loa_min_auc" in row
        ]
        parts = [cells + paired] if keys else [cells[: len(papers)], paired, cells[len(papers) :]]
        heads = [Cell(f"{value:g}".replace("inf", "∞") if isinstance(value, float) else str(value)) for value in key]
        blocks += [
            [[*(heads if at == 0 else [Cell("")] * len(keys)), *row] for at, row in enumerate(part)]
            for part in parts
            if part
        ]
    header = [
        *keys.values(),
        "Objective",
        *map(_heading, metrics),
        *(f"Min against {titles[rival]}" for rival in rivals),
        *(_heading(column.removeprefix("published_")) for column in published),
    ]
    align = "l" * (len(keys) + 1) + "r" * (len(header) - len(keys) - 1)
    span = ("Published", len(published)) if published else None
    notes = [*filter(None, [caveat]), *_notes(numbers, bool(rivals))]
    return Table(f"{caption} ({numbers['data'].iloc[0]}).", header, align, blocks, notes, span)


def lay_out_in_one_column(numbers: pd.DataFrame, caption: str, titles: Mapping[str, str], caveat: str) -> Table:
    """For print. Only the paired difference keeps its interval, in a row of its own."""
    table = lay_out(numbers.filter(regex="^(?!published_)"), caption, {}, titles, caveat=caveat)
    blocks = [[[replace(cell, margin="") for cell in row] for row in block] for block in table.blocks]
    if len(blocks) > 1:  # With one trial, there is no paired row.
        margins = [cell.margin for cell in table.blocks[1][0][1:]]
        blocks[1].append(
            [Cell("95% interval"), *(Cell(f"±{float(margin):.3f}" if margin else "") for margin in margins)]
        )
    return replace(table, blocks=blocks, notes=[note.replace(WITH_INTERVAL, "") for note in table.notes])


def _title(objective: str, titles: Mapping[str, str]) -> str:
    if objective.startswith("weighted "):
        return objective.replace("weighted", "LoA,")
    return titles.get(objective, f"{objective} only")


def _heading(metric: str) -> str:
    return METRIC_TITLES.get(metric, metric.removeprefix("auc_"))


def _margin(row: Row, name: str) -> str:
    if pd.isna(row.get(f"se_{name}")):
        return ""
    return f"{max(row[f'ci_high_{name}'] - row[name], row[name] - row[f'ci_low_{name}']):.3f}".removeprefix("0")


def _metric_cell(row: Row, metric: str) -> Cell:
    if pd.isna(row[metric]):
        return Cell("" if _is_absent(row, metric) else "undefined")
    return Cell(f"{row[metric]:.3f}", _margin(row, metric), metric in row.get("clearly_best", "").split("; "))


def _is_absent(row: Row, metric: str) -> bool:
    """Whether the label belongs to other settings only."""
    return pd.isna(row.get(metric.replace("auc_", "prior_", 1), 0)) and metric not in METRIC_TITLES


def _paired_cell(row: Row, metric: str) -> Cell:
    name = f"laa_minus_loa_{metric}"
    return Cell(signed(row[name]), _margin(row, name), bool(row[f"ci_low_{name}"] > 0 or row[f"ci_high_{name}"] < 0))


def _rival_cell(row: Row, rival: str) -> Cell:
    name = f"min_vs_{rival}"
    if rival == row["objective"] or pd.isna(row[name]):
        return Cell("")
    low, high = row[f"ci_low_{name}"], row[f"ci_high_{name}"]
    return Cell(signed(row[name]) + ("" if pd.isna(low) else " wins" if low > 0 else " loses" if high < 0 else " ties"))


def _notes(numbers: pd.DataFrame, has_rivals: bool) -> list[str]:
    trials = numbers["trials"].max() if "trials" in numbers else 0
    notes = [f"Test AUC in one trial{WITH_INTERVAL} for its test rows."] if trials == 1 else []
    if trials > 1:
        notes.append(
            f"Mean test AUC over {trials} trials{WITH_INTERVAL}. LaA − LoA is paired over the shared splits. "
            "Bold: better than each (other) objective of the paper, or not 0, by a paired 95% interval."
        )
    if has_rivals and trials > 1:
        notes.append("A method ties with another when the 95% interval of their paired difference includes 0.")
    if trials and (fewer := numbers["trials_defined"].between(1, trials - 1)).any():
        least = numbers.loc[fewer, "trials_defined"].min()
        notes.append(f"A row covers only the trials in which all its labels are defined: as few as {least}.")
    if left_out := list(numbers.filter(regex="^groups_left_out_")):
        counts = ", ".join(
            f"{numbers[name].mean():,.0f} for {name.removeprefix('groups_left_out_')}" for name in left_out
        )
        notes.append(f"AUC is a mean over groups. Groups without a pair are left out, on average in a trial: {counts}.")
    causes = dict.fromkeys(part for note in numbers.get("note", []) for part in note.split("; ") if part)
    return notes + ([f"Notes: {'; '.join(causes)}."] if causes else [])


def lay_out_metrics(found: pd.DataFrame, metrics: Sequence[str], caption: str) -> Table:
    """The result of `evaluate` or of `compare_scores`: a row for each label and metric."""
    paired = any(name.startswith("difference") for name in found)
    spell = (lambda value: f"{value:+.4f}") if paired else (lambda value: f"{value:.4f}")
    rows = []
    for label, row in found.iterrows():
        for metric in metrics:
            end = "" if metric == "auc" else f"_{metric}"
            value, low, high = row[f"difference{end}" if paired else metric], row[f"ci_low{end}"], row[f"ci_high{end}"]
            texts = [
                "undefined" if pd.isna(value) else spell(value),
                "" if pd.isna(low) else f"[{spell(low)}, {spell(high)}]",
            ]
            rows.append(
                list(map(Cell, [str(label), metric, *texts, *([f"{row[f'p_value{end}']:.3g}"] if paired else [])]))
            )
    header = ["Label", "Metric", "Difference" if paired else "Value", "95% interval", *["p"] * paired]
    notes = [f"{label}: {note}" for label, note in found["note"].items() if note]
    return Table(caption, header, "llrrr"[: len(header)], [rows], notes)
