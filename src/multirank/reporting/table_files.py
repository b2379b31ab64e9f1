"""Write a table in each of its forms."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from multirank.atomic import write_text
from multirank.reporting.latex import to_latex
from multirank.reporting.typesetting import Table
from multirank.tabular.write import csv_text


def write_table(paths: Iterable[Path], numbers: pd.DataFrame, shown: Table, column_inches: float = 3.25) -> None:
    """The `numbers` go into a .csv file, and the table as it is `shown` into a .tex file."""
    for path in paths:
        write_text(
            path, csv_text(numbers, "%.5f") if path.suffix == ".csv" else to_latex(shown, path.stem, column_inches)
        )
