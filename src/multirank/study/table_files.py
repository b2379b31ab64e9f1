"""Write a table in each of its forms."""

from pathlib import Path

import pandas as pd

from multirank.atomic import atomic_path, write_text
from multirank.study.typesetting import Table, to_html, to_latex
from multirank.tabular.write import csv_text


def write_table(paths: list[Path], numbers: pd.DataFrame, shown: Table) -> None:
    """CSV and LaTeX are for people; HTML and Parquet feed the report and the figures."""
    for path in paths:
        if path.suffix == ".csv":
            write_text(path, csv_text(numbers, "%.5f"))
        elif path.suffix == ".tex":
            write_text(path, to_latex(shown, path.stem))
        elif path.suffix == ".html":
            write_text(path, to_html(shown))
        else:
            with atomic_path(path) as scratch:
                numbers.to_parquet(scratch)
