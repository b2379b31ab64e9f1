"""What `multirank compare` does, apart from its options."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from sklearn.base import clone

from multirank.cli.table_input import Request, TableInput, describe, read_for_model
from multirank.engine.loss import check_objective
from multirank.measures.diagnosis import diagnose_rows
from multirank.objectives import (
    LossAggregation,
    Objective,
    check_label_names,
    objective_titles,
    standard_objectives,
    weighted_objectives,
)
from multirank.rankers import SCORERS
from multirank.reporting.page import write_page
from multirank.reporting.table_files import write_table
from multirank.reporting.tables import lay_out
from multirank.reporting.typesetting import Cell, Table, to_html, to_text
from multirank.selection.comparison import compare_objectives, default_objectives
from multirank.selection.summary import summarise
from multirank.splits import Split
from multirank.tabular.names import find_column
from multirank.validation import LabelledRows

RIVALS = ["laa", "loa"]


def compare_file(request: Request, trials: int, test_file: Path | None, out: Path | None) -> None:
    check_label_names(request.roles.labels)
    given = TableInput.read(request)
    check_objective(LossAggregation(), given.rows)
    kinds = describe(given.rows, clone(given.encoder).fit(given.X))
    rows, splitting, how = _split(request, given, Split(trials=trials, seed=request.seed), test_file)
    click.echo(f"{kinds}\nSplit: {how}.")

    def measured(ranker: Any, objectives: dict[str, Objective]) -> pd.DataFrame:
        arguments = rows.arguments() | splitting
        return compare_objectives(
            ranker, given.X, **arguments, baseline=rows.baseline, objectives=objectives, by_trial=True
        )

    named = default_objectives(rows.names) | dict([request.objective] if request.objective else [])
    with_trade_off = out is not None and len(rows.names) > 1
    weighted = weighted_objectives(len(rows.names), 11 if len(rows.names) == 2 else 3) if with_trade_off else {}
    aucs = measured(request.ranker(given.encoder), named | weighted)
    shown = [aucs[aucs["objective"].isin(list(named))]]
    titles = {name: name.capitalize() for name in named if name not in default_objectives(rows.names)}
    if request.model == "blend":  # Beside it, the single model that is quicker to serve.
        single = {f"{name} (lightgbm)": objective for name, objective in standard_objectives().items()}
        shown.append(measured(request.ranker(given.encoder, "lightgbm"), single))
        titles |= {f"{name} (lightgbm)": f"{title}, one boosted model" for name, title in objective_titles().items()}
    data = f"{request.file.name}, {len(rows):,} rows"
    numbers = summarise(pd.concat(shown), rivals=RIVALS).assign(data=data)
    if numbers.filter(regex="^auc_").isna().all(axis=None):
        raise ValueError(f"No ranker could be trained and tested: {numbers['note'].iloc[-1]}")
    diagnosis = _diagnosis(rows, numbers, data)
    table = lay_out(numbers, f"Test AUCs of {SCORERS[request.model].title} rankers", {}, titles, rivals=RIVALS)
    advice = _advice(numbers[numbers["objective"].isin(list(default_objectives(rows.names)))])
    click.echo(f"\n{to_text(diagnosis)}\n\n{to_text(table)}\n\n{advice}")
    if out:
        write_table([out / "table.csv", out / "table.tex"], numbers, table)
        figure = _draw_trade_off(aucs, data, out) if with_trade_off else None
        parts = {"diagnosis": to_html(diagnosis), "table": to_html(table), "caption": table.caption}
        write_page(
            out / "report.html",
            "compare.jinja",
            name=request.file.name,
            split=how,
            advice=advice,
            figure=figure,
            **parts,
        )
        click.echo(f"Wrote {out / 'report.html'}", err=True)


def _split(
    request: Request, given: TableInput, split: Split, test_file: Path | None
) -> tuple[LabelledRows, dict[str, Any], str]:
    """The rows, the arguments that split them, and the same in words."""
    if test_file is None:
        rows = given.guarded_rows()
        how = split.describe(given.rows) + ", with repeated rows kept together" * (rows is not given.rows)
        return rows, {"cv": split.partitions(rows), "shuffle": rows.shuffle}, how
    roles = replace(request.roles, time=None, baseline=None)
    table = read_for_model(test_file, request.header, roles, list(given.X), given.encoder.conventions)
    if roles.cluster:
        ours, theirs = (each[find_column(roles.cluster, each.columns)].astype(str) for each in (given.others, table))
        if (shared := theirs[theirs.isin(ours)]).size:
            raise ValueError(
                f"Both files have rows whose {roles.cluster!r} is {shared.iloc[0]!r}; keep each on one side"
            )
    test = roles.rows(table).arguments()
    return (
        given.rows,
        {"test": (table, test["Y"], test["groups"], test["sample_weight"], test["clusters"])},
        f"{test_file.name} holds the test rows",
    )


def _diagnosis(labelled: LabelledRows, tested: pd.DataFrame, data: str) -> Table:
    aucs = tested[tested["objective"].isin(RIVALS)].filter(regex="^auc_").mean().to_numpy()
    found = diagnose_rows(labelled, aucs=None if np.isnan(aucs).all() else aucs)
    numbers = found.table[["prior", "alpha", "balancing_weight", "disagreement"]]
    rows = [[Cell(str(label)), *(Cell(f"{value:.3f}") for value in row)] for label, row in numbers.iterrows()]
    header = ["Label", "Prior", "Weight under LoA", "Balancing weight", "Disagreement"]
    return Table(f"The labels ({data}).", header, "lrrrr", [rows], [found.summary])


def _advice(numbers: pd.DataFrame) -> str:
    mins = numbers.set_index("objective")["min_auc"]
    if np.isnan(mins).all():
        return "No trial could measure every label, so no objective can be said to have the best Min."
    return f"The best worst-label AUC, {mins.max():.3f}, comes from --objective {shlex.quote(str(mins.idxmax()))}."


def _draw_trade_off(aucs: pd.DataFrame, data: str, out: Path) -> Path:
    from multirank.reporting.style import Style
    from multirank.reporting.trade_off import plot_pareto_front

    paths = [out / "tradeoff.png", out / "tradeoff.pdf"]
    Style(titles=True).save(plot_pareto_front(summarise(aucs)), f"The trade-off between labels ({data})", paths)
    return paths[0]
