"""Read a table from a file of any supported format."""

import re
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import pandas as pd
import pyarrow as pa

from multirank.tabular import formats
from multirank.tabular.cells import type_columns
from multirank.tabular.letor import read_letor
from multirank.tabular.names import matching_columns
from multirank.tabular.packed import is_packed, open_unpacked

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PEEKED_BYTES = 4096
_LETOR_LINE = re.compile(rb"^(?:\xef\xbb\xbf)?[-+\d.]+[ \t]+qid:\d+[ \t]+\d+:", re.MULTILINE)


def read_table(path: str | Path, keep: Sequence[str] = (), known: Sequence[str] = ()) -> tuple[pd.DataFrame, list[str]]:
    """A file as columns of numbers, dates and text, and its conventions. The arguments are as in `type_columns`."""
    cells = read_cells(path)
    return type_columns(cells, known, {column for name in keep for column in matching_columns(name, cells.columns)})


def read_cells(path: str | Path) -> pd.DataFrame:
    """Read a file's cells as they stand: as text, unless the format has types of its own."""
    path = Path(path)
    with open_unpacked(path) as stream:
        if _LETOR_LINE.search(stream.peek(_PEEKED_BYTES)):
            return read_letor(path)
        data = stream.read()
    suffix = (Path(path.stem) if is_packed(path) else path).suffix.lower()
    try:
        return _parse(data, suffix, path.name)
    except (ValueError, OSError, pa.ArrowException) as error:
        raise ValueError(f"{path}: {error}") from None


def _parse(data: bytes, suffix: str, name: str) -> pd.DataFrame:
    if not data or data.isspace():
        raise ValueError("the file is empty")
    if suffix in (".parquet", ".pq"):
        cells = formats.parquet_cells(data)
    elif suffix in _WORKBOOKS:
        cells = formats.workbook_cells(BytesIO(data), name)
    elif suffix in (".jsonl", ".ndjson", ".json"):
        cells = formats.json_cells(formats.decode(data, name))
    else:
        cells = formats.delimited_cells(formats.decode(data, name), name)
    if cells.empty:
        raise ValueError("the table has no data rows")
    return cells
