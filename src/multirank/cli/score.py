"""`multirank score`: add a saved model's scores to a table."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from multirank.cli.options import INPUT_FILE, OUTPUT_FILE, header_option, safe_output

_OTHER_FORMATS = (".arff", ".gz", ".json", ".jsonl", ".tsv", ".xls", ".xlsx", ".zip")


@click.command()
@click.argument("model", type=INPUT_FILE)
@click.argument("file", type=INPUT_FILE)
@header_option
@click.option("--out", metavar="PATH", type=OUTPUT_FILE, help="Write CSV or .parquet here, not to standard output.")
def score(model: Path, file: Path, header: bool | None, out: Path | None) -> None:
    """Write a table's rows with a score for each.

    Rows keep their order, and a higher score ranks first. FILE needs the model's feature columns, in any
    order; labels, groups and weights may be absent.

    \b
    Example:
      multirank score shop.model new.csv --out scored.csv
    """
    from multirank.atomic import atomic_path
    from multirank.cli.scoring import open_model, score_file
    from multirank.tabular.packed import rereadable

    if out and out.suffix.lower() in _OTHER_FORMATS:
        raise ValueError(f"Scores are written as CSV or Parquet, so --out cannot end in {out.suffix}")
    target = safe_output(out, model, file) if out and str(out) != "-" else None
    ranker, has_header = open_model(model, header)
    # Standard output waits for the whole table too, so that an error leaves no part of it there.
    with rereadable(file) as source, TemporaryDirectory() as folder:
        with atomic_path(target or Path(folder, "scored.csv")) as scratch:
            score_file(ranker, source, has_header, scratch)
        if not target:
            _print(Path(folder, "scored.csv"))


def _print(path: Path) -> None:
    with path.open("rb") as file:
        while unwritten := memoryview(file.read(1 << 20)):
            while unwritten:  # An unbuffered stream may take only a part.
                unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
    sys.stdout.buffer.flush()
