"""A user's own table."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from multirank.study.datasets.files import Parsed, checksums_of, subsample
from multirank.tabular.names import find_columns
from multirank.tabular.read import read_table, with_absent_features


def parse(files: list[Path], keep: Sequence[str], max_rows: int | None, header: bool | None) -> Parsed:
    """`files` is the table and, perhaps, its test rows. The columns to `keep` stay as they are spelt."""
    table, conventions = read_table(files[0], keep, header=header)
    if table.attrs.get("svmlight") and "comment" not in keep:
        table = table.drop(columns="comment", errors="ignore")
    table.attrs = {}
    parts, rows = [subsample(table, max_rows)], len(table)
    for path in files[1:]:
        test = read_table(path, [*keep, *table.select_dtypes("str")], conventions, header)[0]
        test = with_absent_features(test, list(table.columns))
        parts.append(test[find_columns(list(table.columns), test.columns)].set_axis(table.columns, axis=1))
    test_rows = sum(map(len, parts[1:]))
    return Parsed(pd.concat(parts, ignore_index=True), rows + test_rows, files[0].name, checksums_of(files), test_rows)
