"""`multirank fit`: from a table to a saved model."""

from pathlib import Path
from typing import Any

import click

from multirank.cli.options import OUTPUT_FILE, safe_output, table_options


@click.command()
@table_options
@click.option(
    "--objective",
    metavar="NAME",
    default="maxmin",
    help="maxmin (the worst label's AUC), laa (label aggregation), loa (loss aggregation) or a label.",
)
@click.option("--out", metavar="MODEL", type=OUTPUT_FILE, required=True, help="Where to save the model.")
def fit(file: Path, model: str, seed: int, objective: str, out: Path, **columns: Any) -> None:
    """Fit a ranker to a table and save it.

    FILE is CSV, TSV, Parquet, JSON Lines, xlsx or LETOR. Every column with no other role is a feature.
    An empty label cell means not rated.

    \b
    Example:
      multirank fit shop.csv --labels 'bought,rating>=4' --ignore id --out shop.model
    """
    from multirank.cli.table_input import TableInput
    from multirank.rankers.saved import TableModel
    from multirank.tabular.roles import Roles

    target, roles = safe_output(out, file), Roles(**columns)
    goal = _objective(objective, list(roles.labels))
    given = TableInput.read(file, roles)
    fitter = given.ranker(model, seed).fitter_for_rows(given.X, given.rows)
    click.echo(given.describe(fitter.ranker.encoder_), err=True)
    TableModel(fitter(goal), roles).save(target)
    click.echo(f"Saved the {model} model for {objective} to {out}", err=True)


def _objective(name: str, labels: list[str]) -> Any:
    from multirank.objectives import SingleLabel, standard_objectives
    from multirank.tabular.names import listing, matching_columns

    objectives = {label: SingleLabel(label) for label in labels} | standard_objectives()
    if not (matches := matching_columns(name, objectives)):
        known = ", ".join(standard_objectives())
        raise ValueError(f"--objective must be {known} or one of {listing(labels)}, not {name!r}")
    return objectives[matches[0]]
