"""`multirank compare`: which objective suits a table."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from multirank.cli.options import INPUT_FILE, safe_output, table_options


@click.command()
@table_options
@click.option(
    "--trials",
    type=click.IntRange(1, 1000),
    metavar="N",
    default=5,
    help="Test folds, each a fifth of the rows. Past five, the rows are shuffled anew, which narrows the intervals.",
)
@click.option("--test", "test_file", metavar="FILE", type=INPUT_FILE, help="Test on this file's rows instead.")
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write table.csv, table.tex, tradeoff.png, tradeoff.pdf and report.html here.",
)
def compare(trials: int, test_file: Path | None, out: Path | None, **options: Any) -> None:
    """Diagnose a table's labels, and cross-validate every objective.

    FILE is as for `fit`. --objective, --label-weights and floors add a row to the table.
    An empty label cell means not rated.

    \b
    Example:
      multirank compare shop.csv --labels 'bought,rating>=4' --ignore id --out comparison
    """
    from multirank.cli.comparing import compare_file
    from multirank.cli.table_input import Request

    if test_file and click.get_current_context().get_parameter_source("trials") is not ParameterSource.DEFAULT:
        raise ValueError("--test gives one trial, so --trials cannot apply")
    if test_file and options["shuffle"]:
        raise ValueError("With --test no rows are shuffled, so --shuffle cannot apply")
    if out:
        safe_output(out / "table.csv", options["file"], test_file or options["file"])
    compare_file(Request.from_options(**options), trials, test_file, out)
