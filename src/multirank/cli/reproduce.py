"""`multirank reproduce`: the packaged workflow, in the current folder."""

import os
import sys
from pathlib import Path

import click

_PACKAGE = Path(__file__).parents[1]


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[SNAKEMAKE ARGUMENTS]")
def reproduce(arguments: tuple[str, ...]) -> None:
    """Reproduce the paper into ./results.

    A config.yaml in this folder adds to the packaged one. All arguments go to Snakemake.

    \b
    Examples:
      multirank reproduce --cores 8
      multirank reproduce tables --config data_dir=my-data download=false
    """
    # A wheel carries the workflow inside the package; an editable install leaves it in the checkout.
    packaged = _PACKAGE / "packaged"
    home = packaged if packaged.is_dir() else _PACKAGE.parents[1]
    os.execv(
        sys.executable,
        [sys.executable, "-m", "snakemake", "--snakefile", str(home / "Snakefile"), *arguments],
    )
