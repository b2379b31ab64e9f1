"""Write a table in each of its forms."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from multirank.atomic import write_bytes
from multirank.reporting.latex import to_latex
from multirank.reporting.typesetting import Table
from multirank.tabular.write import csv_bytes


def write_table(paths: Iterable[Path], numbers: pd.DataFrame, shown: Table, column_inches: float = 3.25) -> None:
    """The `numbers` go into a .csv file, and the table as it is `shown` into a .tex file."""
    for path in paths:
        is_csv = path.suffix == ".csv"
        write_bytes(path, csv_bytes(numbers, "%.5f") if is_csv else to_latex(shown, path.stem, column_inches).encode())
