"""`multirank score`: add a saved model's scores to a table."""

import sys
import warnings
from pathlib import Path

import click

from multirank.cli.options import INPUT_FILE, OUTPUT_FILE, safe_output

_OTHER_FORMATS = (".gz", ".json", ".jsonl", ".parquet", ".tsv", ".xls", ".xlsx", ".zip")


@click.command()
@click.argument("model", type=INPUT_FILE)
@click.argument("file", type=INPUT_FILE)
@click.option("--out", metavar="PATH", type=OUTPUT_FILE, help="Write the CSV here, not to standard output.")
def score(model: Path, file: Path, out: Path | None) -> None:
    """Write a table's rows as CSV, with a score for each.

    Rows keep their order, and a higher score ranks first. FILE needs the model's feature columns, in any
    order; labels, groups and weights may be absent.

    \b
    Example:
      multirank score shop.model new.csv --out scored.csv
    """
    from multirank.atomic import write_text
    from multirank.rankers.saved import load
    from multirank.tabular.read import read_cells
    from multirank.tabular.write import csv_text

    if out and out.suffix.lower() in _OTHER_FORMATS:
        raise ValueError(f"Scores are written as CSV, so --out cannot end in {out.suffix}")
    target = safe_output(out, model, file) if out and str(out) != "-" else None
    ranker, cells = load(model), read_cells(file)
    if not hasattr(ranker, "feature_names_in_"):
        raise ValueError(
            "This ranker was fitted on an array, so it has no column names to look for in a file. "
            "Fit it on a DataFrame or with `multirank fit`, or call its predict method from Python"
        )
    scores = ranker.predict(cells)

    kept_as = "score"
    while kept_as in cells.columns:
        kept_as = f"input_{kept_as}"
    if kept_as != "score":
        warnings.warn(f"The file's own column 'score' is kept as {kept_as!r}", stacklevel=1)
    # Copying gathers a wide table's columns, without which pandas warns of fragmentation.
    text = csv_text(cells.rename(columns={"score": kept_as}).copy().assign(score=scores))
    if target:
        write_text(target, text)
    else:
        unwritten = memoryview(text.encode())
        while unwritten:  # An unbuffered stream may take only a part.
            unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
        sys.stdout.buffer.flush()
