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
@click.option("--shuffle", is_flag=True, help="Skip the check for leaks: new rows will be mixed in with these.")
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write table.csv, table.tex, tradeoff.png, tradeoff.pdf and report.html here.",
)
def compare(
    file: Path,
    model: str,
    seed: int,
    trials: int,
    test_file: Path | None,
    shuffle: bool,
    out: Path | None,
    **roles: Any,
) -> None:
    """Diagnose a table's labels, and cross-validate every objective.

    FILE is CSV, TSV, Parquet, JSON Lines, xlsx or LETOR. Every column with no other role is a feature.
    An empty label cell means not rated.

    \b
    Example:
      multirank compare shop.csv --labels 'bought,rating>=4' --ignore id --out comparison
    """
    from multirank.cli.comparing import compare_file
    from multirank.splits import Split
    from multirank.tabular.roles import Roles

    if test_file and click.get_current_context().get_parameter_source("trials") is not ParameterSource.DEFAULT:
        raise ValueError("--test gives one trial, so --trials cannot apply")
    if shuffle and (test_file or roles["time"]):
        raise ValueError("With --test or --time no rows are shuffled, so --shuffle cannot apply")
    if out:
        safe_output(out / "table.csv", file, test_file or file)
    compare_file(file, Roles(**roles), model, Split(trials=trials, seed=seed), test_file, shuffle, out)
