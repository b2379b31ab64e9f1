"""Cells from delimited text, workbooks, JSON Lines and Parquet."""

import csv
import json
import re
import warnings
from collections.abc import Iterator
from io import BytesIO, TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from multirank.tabular.grid import MAX_COLUMNS, column_names, grid_cells, text_column

MAX_CELL_LENGTH = 10_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SEPARATORS = frozenset(",;\t|")
_SNIFFED_BYTES = 1 << 18
_QUOTED_CELL = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"')
_TABLE_LINES = 6  # So many in a row with one separator are the table, and no title.


def decode(data: bytes, source: str) -> bytes:
    """The same text in UTF-8."""
    from charset_normalizer import from_bytes

    # The library's own ranking takes some valid UTF-8, such as a column of "−1", for a code page.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10)
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise ValueError("this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    if match.encoding == "cp1252":
        warnings.warn(f"{source}: not Unicode, so read as Windows-1252 (Western European)", stacklevel=2)
    return str(match).encode()


def delimited_cells(text: bytes, source: str) -> pd.DataFrame:
    separator = _sniff_separator(text)
    cells = grid_cells(_delimited_rows(text, separator), source)
    cells.attrs["separator"] = separator
    return cells


def workbook_cells(stream: BinaryIO, source: str) -> pd.DataFrame:
    """The first visible sheet that is large enough to hold a table."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(stream)
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in visible]
    except CalamineError as error:
        raise ValueError(f"not a readable workbook: {error}") from None
    sheets = [sheet for sheet in sheets if min(sheet.height, sheet.width) > 1]
    if not sheets:
        return pd.DataFrame()
    if len(sheets) > 1:
        warnings.warn(f"{source}: read only the sheet {sheets[0].name!r} of {len(sheets)}", stacklevel=2)
    rows = ([_cell_text(cell) for cell in row] for row in sheets[0].iter_rows())
    return grid_cells(enumerate(rows, 1), source)


def json_cells(text: bytes) -> pd.DataFrame:
    """One object a line, or one array of objects. An absent key is a missing cell."""
    is_array = text.lstrip().startswith(b"[")
    records = json.loads(text) if is_array else _json_lines(text)
    columns: dict[str, list[str]] = {}
    for row, record in enumerate(records):
        if not isinstance(record, dict):
            raise ValueError(f"record {row + 1} is not a JSON object")
        for key in record:
            if key not in columns and len(columns) <= MAX_COLUMNS:
                columns[key] = [""] * row
        for key, cells in columns.items():
            cells.append(_cell_text(record.get(key)))
        if len(columns) > MAX_COLUMNS:
            break
    named = zip(column_names(list(columns)), columns.values(), strict=True)
    return pd.DataFrame({name: text_column(pa.array(cells, "large_string")) for name, cells in named})


def parquet_cells(data: bytes) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    table = ParquetFile(pa.BufferReader(data)).read()
    # pandas stores the row numbers of a filtered frame under this name; they are not the user's data.
    table = table.drop_columns([name for name in table.column_names if name.startswith("__index_level_")])
    columns = [_nested_as_text(cells) if pa.types.is_nested(cells.type) else cells for cells in table.columns]
    table = pa.table(columns, column_names(table.column_names))
    return table.to_pandas(types_mapper=pd.ArrowDtype)


def _nested_as_text(cells: pa.ChunkedArray) -> pa.Array:
    return pa.array([_cell_text(cell) or None for cell in cells.to_pylist()], "large_string")


def _sniff_separator(text: bytes) -> str:
    import duckdb

    lines = _below_title(text[:_SNIFFED_BYTES].decode(errors="ignore")) or ["one column"]
    offline = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
    # DuckDB sees only a copy under a plain name, because it would expand `*` or `https:` in the user's.
    with TemporaryDirectory() as folder, duckdb.connect(config={**offline}) as database:
        sample = Path(folder, "sample.csv")
        sample.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        query = "SELECT Delimiter FROM sniff_csv(?, all_varchar = true, ignore_errors = true)"
        try:
            return database.execute(query, [str(sample)]).fetchall()[0][0]
        except duckdb.Error:
            raise ValueError("found no columns separated by commas, semicolons, tabs or bars") from None


def _below_title(text: str) -> list[str]:
    """The table's lines, without their quoted text. The sniffer takes its first line for the header."""
    lines = [line for line in _QUOTED_CELL.sub("text", text).splitlines() if not _SEPARATORS.isdisjoint(line)]
    starts = (at for at in range(len(lines)) if _SEPARATORS.intersection(*lines[at : at + _TABLE_LINES]))
    return lines[next(starts, 0) :]


def _delimited_rows(text: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Rows by the strict standard reader, which unlike faster ones reports a quote that swallows rows."""
    csv.field_size_limit(MAX_CELL_LENGTH)
    stream = TextIOWrapper(BytesIO(text), encoding="utf-8", newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} has a misplaced quote or an overlong cell ({error})") from None


def _json_lines(text: bytes) -> Iterator[Any]:
    for number, line in enumerate(TextIOWrapper(BytesIO(text), encoding="utf-8"), 1):
        try:
            if line.strip():
                yield json.loads(line)
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number} is not valid JSON: {error.msg}") from None


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)
