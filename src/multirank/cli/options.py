"""The arguments and options that commands share."""

import csv
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import click

from multirank.rankers import SCORERS

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)


def _names(_: click.Context, __: click.Parameter, lists: tuple[str, ...]) -> list[str]:
    try:
        rows = [next(csv.reader([text], skipinitialspace=True)) for text in lists]
    except csv.Error:
        raise click.BadParameter("put a name that holds a line break in double quotes") from None
    return [name.strip() for row in rows for name in row if name.strip()]


def _labels(ctx: click.Context, param: click.Parameter, lists: tuple[str, ...]) -> list[str]:
    from multirank.tabular.labels import check_label_count

    rules = _names(ctx, param, lists)
    check_label_count(len(rules))
    if repeated := [rule for rule in rules if rules.count(rule) > 1]:
        raise ValueError(f"The label {repeated[0]!r} is given twice")
    return rules


_TABLE_OPTIONS = (
    click.argument("file", type=INPUT_FILE),
    click.option(
        "--labels",
        metavar="RULES",
        required=True,
        multiple=True,
        callback=_labels,
        help="Comma-separated 0/1, yes/no or true/false columns, or rules such as 'rating>=4'. "
        "Put a name that holds a comma in double quotes.",
    ),
    click.option("--group", metavar="COLUMN", help="Rank only within rows that share this column's value."),
    click.option("--weight", metavar="COLUMN", help="How much each row counts."),
    click.option("--cluster", metavar="COLUMN", help="Rows that share this column's value are held out together."),
    click.option("--time", metavar="COLUMN", help="Hold out the latest rows, by this column's dates or numbers."),
    click.option("--ignore", metavar="COLUMNS", multiple=True, callback=_names, help="Not features: ids, say."),
    click.option("--text", metavar="COLUMNS", multiple=True, callback=_names, help="Free text, read as words."),
    click.option("--categorical", metavar="COLUMNS", multiple=True, callback=_names, help="Codes, not numbers."),
    click.option("--model", type=click.Choice(list(SCORERS)), default="lightgbm", help="The scorer."),
    click.option("--seed", type=click.IntRange(0, 2**31 - 1), metavar="N", default=0, help="Seeds all random choices."),
)


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the parameters file, model and seed, and the fields of `Roles`."""
    for option in reversed(_TABLE_OPTIONS):
        command = option(command)
    return command


def safe_output(out: Path, *inputs: Path) -> Path:
    """The file that `out` leads to, if it can be written and would destroy no input or device."""
    if out.exists():
        if not out.is_file():
            raise ValueError(f"--out {out} is not a regular file")
        if any(map(out.samefile, inputs)):
            raise ValueError(f"--out {out} would overwrite an input; choose another name")
    target = out.resolve()
    try:  # Now, and not after a long fit.
        TemporaryFile(dir=next(folder for folder in target.parents if folder.exists())).close()
    except OSError as error:
        raise ValueError(f"--out {out} cannot be written: {error.strerror}") from None
    return target
