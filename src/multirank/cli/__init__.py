"""The `multirank` command. Commands import the library when they run, so that `--help` is instant."""

import atexit
import gc

import click

from multirank.cli.compare import compare
from multirank.cli.evaluate import evaluate
from multirank.cli.export import export
from multirank.cli.fit import fit
from multirank.cli.messages import OneLineGroup
from multirank.cli.reproduce import reproduce
from multirank.cli.score import score


@click.group(cls=OneLineGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="multirank")
def main() -> None:
    """Learn one ranking from several binary labels.

    \b
    Example:
      multirank compare bank.csv --labels housing,loan
      multirank fit bank.csv --labels housing,loan --out bank.model
      multirank score bank.model new.csv --out scored.csv
    """


for command in (compare, fit, score, evaluate, export, reproduce):
    main.add_command(command)


def run() -> None:
    """The installed command. Collecting garbage while importing, and again on exit, would add a fifth to its time."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    main()
