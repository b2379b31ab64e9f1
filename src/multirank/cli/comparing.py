"""What `multirank compare` does, apart from its options."""

import shlex
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.base import clone

from multirank.cli.table_input import TableInput
from multirank.engine.loss import check_objective
from multirank.measures.diagnosis import diagnose_rows
from multirank.objectives import LossAggregation, check_label_names, weighted_objectives
from multirank.rankers import SCORERS
from multirank.reporting.page import write_page
from multirank.reporting.table_files import write_table
from multirank.reporting.tables import lay_out
from multirank.reporting.typesetting import Cell, Table, to_html, to_text
from multirank.selection.comparison import compare_objectives, default_objectives
from multirank.selection.leaks import guard_against_leaks
from multirank.selection.summary import summarise
from multirank.splits import Split
from multirank.tabular.names import find_column
from multirank.tabular.roles import Roles


def compare_file(
    file: Path, roles: Roles, model: str, split: Split, test_file: Path | None, shuffle: bool, out: Path | None
) -> None:
    check_label_names(roles.labels)
    given = TableInput.read(file, roles)
    check_objective(LossAggregation(), given.rows)
    ranker, rows = given.ranker(model, split.seed), given.rows
    kinds = given.describe(clone(given.encoder).fit(given.X))
    if test_file:
        how, splitting = f"{test_file.name} holds the test rows", {"test": _test_rows(test_file, roles, given)}
    else:
        ignored = given.table[[find_column(name, given.table.columns) for name in roles.ignore]]
        rows = rows if shuffle else guard_against_leaks(given.encoder, given.X, rows, ignored)
        how = split.describe(given.rows) + ", with repeated rows kept together" * (rows is not given.rows)
        splitting = {"cv": split.partitions(rows)}
    data = f"{file.name}, {len(rows):,} rows"
    diagnosis = _diagnosis(given, data)
    click.echo(f"{kinds}\nSplit: {how}.\n\n{to_text(diagnosis)}")

    named = default_objectives(rows.names)
    with_trade_off = out is not None and len(rows.names) > 1
    weighted = weighted_objectives(len(rows.names), 11 if len(rows.names) == 2 else 3) if with_trade_off else {}
    aucs = compare_objectives(
        ranker, given.X, **rows.arguments(), objectives=named | weighted, by_trial=True, **splitting
    )
    numbers = summarise(aucs[aucs["objective"].isin(list(named))], rivals=("laa", "loa")).assign(data=data)
    if numbers.filter(regex="^auc_").isna().all(axis=None):
        raise ValueError(f"No ranker could be trained and tested: {numbers['note'].iloc[-1]}")
    table = lay_out(numbers, f"Test AUCs of {SCORERS[model].title} rankers", {}, rivals=("laa", "loa"))
    advice = _advice(numbers)
    click.echo(f"\n{to_text(table)}\n\n{advice}")
    if out:
        write_table([out / "table.csv", out / "table.tex"], numbers, table)
        figure = _draw_trade_off(aucs, data, out) if with_trade_off else None
        parts = {
            "diagnosis": to_html(diagnosis),
            "table": to_html(table),
            "caption": table.caption,
            "split": how,
            "advice": advice,
        }
        write_page(out / "report.html", "compare.jinja", name=file.name, figure=figure, **parts)
        click.echo(f"Wrote {out / 'report.html'}", err=True)


def _test_rows(file: Path, roles: Roles, training: TableInput) -> tuple[object, ...]:
    table = training.read_alike(file, roles)
    if roles.cluster:
        ours, theirs = (each[find_column(roles.cluster, each.columns)].astype(str) for each in (training.table, table))
        if (shared := theirs[theirs.isin(ours)]).size:
            raise ValueError(
                f"Both files have rows whose {roles.cluster!r} is {shared.iloc[0]!r}; keep each on one side"
            )
    arguments = roles.rows(table).arguments()
    return table, arguments["Y"], arguments["groups"], arguments["sample_weight"], arguments["clusters"]


def _diagnosis(given: TableInput, data: str) -> Table:
    found = diagnose_rows(given.rows)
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
