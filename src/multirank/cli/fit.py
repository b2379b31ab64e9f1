"""`multirank fit`: from a table to a saved model."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from multirank.cli.options import OUTPUT_FILE, safe_output, table_options

if TYPE_CHECKING:
    from pandas import DataFrame

    from multirank.tabular.encoder import TableEncoder


@click.command()
@table_options
@click.option(
    "--objective",
    metavar="NAME",
    default="maxmin",
    help="maxmin (the worst label's AUC), laa (label aggregation), loa (loss aggregation) or a label.",
)
@click.option("--out", metavar="MODEL", type=OUTPUT_FILE, required=True, help="Where to save the model.")
def fit(
    file: Path,
    labels: list[str],
    group: str | None,
    weight: str | None,
    ignore: list[str],
    text: list[str],
    model: str,
    seed: int,
    objective: str,
    out: Path,
) -> None:
    """Fit a ranker to a table and save it.

    FILE is CSV, TSV, Parquet, JSON Lines, xlsx or LETOR. Every column with no other role is a feature.
    An empty label cell means not rated.

    \b
    Example:
      multirank fit shop.csv --labels 'bought,rating>=4' --ignore id --out shop.model
    """
    from multirank.rankers import make_ranker
    from multirank.tabular.cells import type_columns
    from multirank.tabular.encoder import TableEncoder
    from multirank.tabular.labels import binarise
    from multirank.tabular.model import TableModel
    from multirank.tabular.read import read_cells
    from multirank.tabular.roles import feature_columns, row_groups, row_weights

    target, goal = safe_output(out, file), _objective(objective, labels)
    frame, conventions = type_columns(read_cells(file))
    features = feature_columns(frame.columns, rules=labels, group=group, weight=weight, ignore=ignore, text=text)
    Y = binarise(frame, {rule: rule for rule in labels})
    groups, weights = row_groups(frame, group), row_weights(frame, weight)
    encoder = TableEncoder(model, text)
    X = encoder.fit_transform(frame[features])
    click.echo(_summary(Y, encoder), err=True)
    ranker = make_ranker(model, objective=goal, random_state=seed, verbose=True)
    ranker.fit(X, Y, groups=groups, sample_weight=weights)
    TableModel(encoder, ranker, conventions).save(target)
    click.echo(f"Saved the {model} model for {objective} to {out}", err=True)


def _objective(name: str, labels: list[str]) -> Any:
    from multirank.objectives import LabelAggregation, LossAggregation, MaxMin, SingleLabel
    from multirank.tabular.names import listing, matching_columns

    objectives = {label: SingleLabel(label) for label in labels} | {
        "maxmin": MaxMin(),
        "laa": LabelAggregation(),
        "loa": LossAggregation(),
    }
    if not (matches := matching_columns(name, objectives)):
        raise ValueError(f"--objective must be maxmin, laa, loa or one of {listing(labels)}, not {name!r}")
    return objectives[matches[0]]


def _summary(Y: "DataFrame", encoder: "TableEncoder") -> str:
    from multirank.tabular.names import listing

    lines = [f"Read {len(Y):,} rows"]
    lines += [f"  label {name!r}: {y.sum():,.0f} positive of {y.count():,} rated" for name, y in Y.items()]
    lines += [f"  {kind}: {listing(names)}" for kind, names in encoder.columns_by_kind().items()]
    return "\n".join(lines)
