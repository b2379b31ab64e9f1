"""`multirank export`: a saved model as ONNX."""

from pathlib import Path

import click

from multirank.cli.options import INPUT_FILE, OUTPUT_FILE, safe_output


@click.command()
@click.argument("model", type=INPUT_FILE)
@click.option("--out", metavar="PATH", type=OUTPUT_FILE, required=True, help="Where to write the ONNX file.")
def export(model: Path, out: Path) -> None:
    """Write a model as ONNX, with its preprocessing.

    It has one input of shape (rows, 1) for each feature, named like its column, and its output is the score.

    \b
    Example:
      multirank export shop.model --out shop.onnx
    """
    from multirank.rankers.saved import load

    load(model).export_onnx(safe_output(out, model))
    click.echo(f"Wrote {out}", err=True)
