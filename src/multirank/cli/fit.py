"""`multirank fit`: from a table to a saved model."""

from pathlib import Path
from typing import Any

import click

from multirank.cli.options import OUTPUT_FILE, safe_output, table_options

FEATURES_SHOWN = 8


@click.command()
@table_options
@click.option("--out", metavar="MODEL", type=OUTPUT_FILE, required=True, help="Where to save the model.")
def fit(out: Path, **options: Any) -> None:
    """Fit a ranker to a table and save it.

    FILE is CSV or other delimited text, Parquet, JSON, xlsx, ARFF or SVMlight. Every column with no other role is a
    feature. An empty label cell means not rated.

    \b
    Examples:
      multirank fit shop.csv --labels 'bought,rating>=4' --ignore id --out shop.model
      multirank fit log.csv --labels click,buy --baseline live --max-loss click=0.005 --out new.model
    """
    from multirank.cli.table_input import Request, TableInput, describe
    from multirank.objectives import MaxMin
    from multirank.rankers.saved import TableModel

    target, request = safe_output(out, options["file"]), Request.from_options(**options)
    name, objective = request.objective or ("maxmin", MaxMin())
    given = TableInput.read(request)
    fitter = request.ranker(given.encoder).fitter_for_rows(given.X, _rows_without_leaks(given, objective))
    del given  # The table is encoded now, and need not be held during the fit.
    click.echo(describe(fitter.rows, fitter.ranker.encoder_), err=True)
    ranker = fitter(objective)
    TableModel(ranker, request.roles, request.header is not False).save(target)
    click.echo(f"{_what_was_learnt(ranker)}\nSaved the {request.model} model for {name} to {out}", err=True)


def _rows_without_leaks(given: Any, objective: Any) -> Any:
    """Floors are a promise about new rows, so they get the whole check of `compare`."""
    from multirank.objectives import Constrained

    if isinstance(objective, Constrained):
        return given.guarded_rows()
    if given.others.empty:
        return given.rows
    from multirank.rankers.leaks import cluster_by_ignored

    rows, column = cluster_by_ignored(given.encoder, given.X, given.rows, given.others)
    if column is not None:
        click.echo(f"Rows with the same {column!r} resemble each other, so any are held out together", err=True)
    return rows


def _what_was_learnt(ranker: Any) -> str:
    def listed(values: Any, spelling: str) -> str:
        return ", ".join(f"{name} {value:{spelling}}" for name, value in values)

    lines = [f"Label weights: {listed(zip(ranker.label_names_, ranker.label_weights_, strict=True), '.3f')}"]
    if hasattr(ranker, "feature_importances_"):
        shares = ranker.feature_importances_.nlargest(FEATURES_SHOWN)
        lines.append(f"Most important features: {listed(shares[shares > 0].items(), '.1%')}")
    if hasattr(ranker, "weights_") and len(ranker.weights_) <= FEATURES_SHOWN:
        lines.append(f"Feature weights, per unit: {listed(ranker.weights_.items(), '.4g')}")
    return "\n".join(lines)
