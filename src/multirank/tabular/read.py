"""Read a table from a file of any supported format."""

import gzip
import re
import zlib
from io import BytesIO
from pathlib import Path

import pandas as pd
import pyarrow as pa

from multirank.tabular import formats
from multirank.tabular.cells import type_columns
from multirank.tabular.letor import read_letor

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_LETOR_LINE = re.compile(rb"^(?:\xef\xbb\xbf)?[-+\d.]+[ \t]+qid:\d+[ \t]+\d+:", re.MULTILINE)


def read_table(path: str | Path) -> pd.DataFrame:
    """Read a file into columns of numbers, dates and text."""
    return type_columns(read_cells(path))[0]


def read_cells(path: str | Path) -> pd.DataFrame:
    """Read a file's cells as they stand: as text, unless the format has types of its own."""
    path = Path(path)
    packed = path.suffix.lower() == ".gz"
    suffix = (Path(path.stem) if packed else path).suffix.lower()
    data = path.read_bytes()
    try:
        if packed:
            data = gzip.decompress(data)
        if not data or data.isspace():
            raise ValueError("the file is empty")
        if not _LETOR_LINE.search(data[:4096]):
            return _parse(data, suffix, path.name)
        if packed:
            raise ValueError("unpack a LETOR file first")
    except (ValueError, OSError, EOFError, zlib.error, pa.ArrowException) as error:
        raise ValueError(f"{path}: {error}") from None
    del data
    return read_letor(path)


def _parse(data: bytes, suffix: str, name: str) -> pd.DataFrame:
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
