"""`multirank compare`: which objective suits a table."""

from pathlib import Path
from typing import Any

import click

from multirank.cli.options import safe_output, table_options


@click.command()
@table_options
@click.option(
    "--trials",
    type=click.IntRange(1, 1000),
    metavar="N",
    default=5,
    help="Test folds, each a fifth of the rows. Past five, the rows are shuffled anew, which narrows the intervals.",
)
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write table.csv, table.tex, tradeoff.png, tradeoff.pdf and report.html here.",
)
def compare(file: Path, labels: list[str], model: str, seed: int, trials: int, out: Path | None, **roles: Any) -> None:
    """Diagnose a table's labels, and cross-validate every objective.

    FILE is CSV, TSV, Parquet, JSON Lines, xlsx or LETOR. Every column with no other role is a feature.
    An empty label cell means not rated.

    \b
    Example:
      multirank compare shop.csv --labels 'bought,rating>=4' --ignore id --out comparison
    """
    from multirank.study.comparison import Comparison, Request
    from multirank.study.typesetting import to_text
    from multirank.tabular.read import read_table

    if out:
        safe_output(out / "table.csv", file)
    comparison = Comparison(read_table(file), Request(file.name, {"rules": labels, **roles}, model, trials, seed))
    if out:
        out.mkdir(parents=True, exist_ok=True)
    click.echo(to_text(comparison.diagnosis))
    comparison.train(with_trade_off=out is not None)
    click.echo(f"\n{to_text(comparison.table)}\n\n{comparison.advice()}")
    if out:
        comparison.write(out)
        click.echo(f"Wrote {out / 'report.html'}", err=True)
