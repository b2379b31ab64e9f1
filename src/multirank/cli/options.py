"""The arguments and options that commands share."""

import csv
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import click

from multirank.rankers import SCORERS

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)


def names(_: click.Context, __: click.Parameter, lists: tuple[str, ...]) -> list[str]:
    try:
        rows = [next(csv.reader([text], skipinitialspace=True)) for text in lists]
    except csv.Error:
        raise click.BadParameter("put a name that holds a line break in double quotes") from None
    return [name.strip() for row in rows for name in row if name.strip()]


def _labels(ctx: click.Context, param: click.Parameter, lists: tuple[str, ...]) -> list[str]:
    from multirank.tabular.labels import check_label_count

    rules = names(ctx, param, lists)
    if lists:
        check_label_count(len(rules))
    if repeated := [rule for rule in rules if rules.count(rule) > 1]:
        raise ValueError(f"The label {repeated[0]!r} is given twice")
    return rules


def _together(*options: Callable[..., Any]) -> Callable[..., Any]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def _list_option(name: str, metavar: str, help_text: str) -> Callable[..., Any]:
    return click.option(name, metavar=metavar, multiple=True, callback=names, help=help_text)


def labels_option(required: bool) -> Callable[..., Any]:
    return click.option(
        "--labels",
        metavar="RULES",
        required=required,
        multiple=True,
        callback=_labels,
        help="Comma-separated 0/1, yes/no or true/false columns, or rules such as 'rating>=4'. "
        "Put a name that holds a comma in double quotes.",
    )


header_option = click.option(
    "--header/--no-header",
    default=None,
    help="Whether the first row names the columns. If not, they are column_1 and so on.",
)
row_options = _together(
    click.option("--group", metavar="COLUMN", help="Rank only within rows that share this column's value."),
    click.option("--weight", metavar="COLUMN", help="How much each row counts."),
    click.option(
        "--cluster", metavar="COLUMN", help="Rows that share this column's value are related, and stay together."
    ),
)
# What `Request.from_options` takes.
table_options = _together(
    click.argument("file", type=INPUT_FILE),
    labels_option(required=True),
    header_option,
    row_options,
    click.option("--time", metavar="COLUMN", help="Hold out the latest rows, by this column's dates or numbers."),
    click.option("--shuffle", is_flag=True, help="Skip the check for leaks: new rows will be mixed in with these."),
    _list_option("--ignore", "COLUMNS", "Not features: ids, say."),
    _list_option("--features", "COLUMNS", "Only these are features."),
    _list_option("--text", "COLUMNS", "Free text, read as words."),
    _list_option("--categorical", "COLUMNS", "Codes, not numbers."),
    click.option(
        "--objective",
        metavar="NAME",
        help="maxmin (the worst label's AUC; fit's default), laa (summed label), loa (summed losses) or a label.",
    ),
    _list_option("--label-weights", "WEIGHTS", "For loa (the default then) or laa: 3,1 or buy=3,click=1."),
    _list_option("--floor", "LABEL=AUC", "Gain on the other label, but keep this one's AUC on new rows."),
    _list_option("--max-loss", "LABEL=AUC", "Likewise, but lose no more than this against --baseline."),
    click.option("--baseline", metavar="COLUMN", help="Today's scores. No feature, unless --features lists it."),
    click.option("--confidence", type=float, metavar="P", help="That the floors hold.  [default: 0.9]"),
    click.option("--model", type=click.Choice(list(SCORERS)), default="blend", help="The scorer."),
    click.option("--param", metavar="NAME=VALUE", multiple=True, help="A setting of the model, or of LightGBM."),
    click.option("--seed", type=click.IntRange(0, 2**31 - 1), metavar="N", default=0, help="Seeds all random choices."),
)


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
