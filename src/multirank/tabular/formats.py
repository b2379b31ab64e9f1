"""Cells from workbooks, JSON, ARFF and Parquet, each read by its usual library."""

import json
import re
import warnings
from collections.abc import Iterator
from io import BytesIO, TextIOWrapper
from typing import Any, BinaryIO
from zipfile import ZipFile, is_zipfile

import pyarrow as pa

from multirank.tabular.cells import arrow_text, cell_text
from multirank.tabular.grid import MAX_COLUMNS, Grid, column_names, text_cells
from multirank.tabular.packed import check_unpacked_size

MAX_NESTING = 32
MAX_CELLS = 2_000_000_000
PARQUET_BATCH_CELLS = 1_500_000
_TOO_DEEP = f"its JSON is nested more deeply than the limit of {MAX_NESTING} levels"


def workbook_table(data: bytes, source: str, header: bool | None) -> pa.Table:
    """The first visible sheet that is large enough to hold a table."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if is_zipfile(BytesIO(data)):
        check_unpacked_size(sum(member.file_size for member in ZipFile(BytesIO(data)).infolist()), len(data))
    try:
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in visible]
    except CalamineError as error:
        raise ValueError(f"not a readable workbook ({error}); if it is a zip archive, unpack it") from None
    sheets = [sheet for sheet in sheets if min(sheet.height, sheet.width) > 1]
    if not sheets:
        return pa.table({})
    if len(sheets) > 1:
        warnings.warn(f"{source}: read only the sheet {sheets[0].name!r} of {len(sheets)}", stacklevel=2)

    def rows() -> Iterator[tuple[int, list[str]]]:
        return enumerate(([cell_text(cell) for cell in row] for row in sheets[0].iter_rows()), 1)

    grid = Grid.find(rows(), source, header)
    table = grid.table((line, row) for line, row in rows() if line >= grid.first_line)
    grid.report_empty_rows(source)
    return table


def json_table(text: bytes) -> pa.Table:
    """One object a line, or one array of objects. An absent key is a missing cell, and `a.b` names a nested one."""
    columns: dict[str, list[str]] = {}
    try:
        for row, record in enumerate(json.loads(text) if text.lstrip().startswith(b"[") else _json_lines(text)):
            if not isinstance(record, dict):
                raise ValueError(f"record {row + 1} is not a JSON object")
            for key, value in _flattened(record, "", 1):
                cells = columns.setdefault(key, [])
                if len(cells) > row:
                    raise ValueError(f"record {row + 1} has two fields named {key!r}")
                cells += [""] * (row - len(cells)) + [cell_text(value)]
            if len(columns) > MAX_COLUMNS:
                break
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    # A field that is null in some records and an object in others is only its parts.
    parents = {key.rpartition(".")[0] for key in columns}
    columns = {key: cells for key, cells in columns.items() if key not in parents or any(cells)}
    names = column_names(list(columns))
    return pa.table([text_cells(cells + [""] * (row + 1 - len(cells))) for cells in columns.values()], names)


def arff_table(text: bytes) -> pa.Table:
    """Dense or sparse. An absent value of a sparse row is 0, or an attribute's first nominal value."""
    import arff

    content = re.sub(r"(?im)^(\s*@attribute\s.*?\s)date(?:\s.*)?$", r"\1string", text.decode())  # It knows no dates.
    try:
        document = arff.loads(re.sub(r"(?im)^(@\w+)\t", r"\1 ", content), return_type=arff.DENSE_GEN)
        grid = Grid(column_names([name for name, _ in document["attributes"]]), 1)
        return grid.table(enumerate(([cell_text(cell) for cell in row] for row in document["data"]), 1))
    except arff.ArffException as error:
        raise ValueError(f"not readable as ARFF: {error}") from None


def parquet_tables(stream: BinaryIO) -> Iterator[pa.Table]:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(stream, pre_buffer=False, buffer_size=1 << 16)
    if file.metadata.num_rows * file.metadata.num_columns > MAX_CELLS:
        raise ValueError(f"it has more than the limit of {MAX_CELLS:,} cells")
    # pandas stores the row numbers of a filtered frame under this name; they are not the user's data.
    kept = [at for at, name in enumerate(file.schema_arrow.names) if not name.startswith("__index_level_")]
    for batch in file.iter_batches(max(5000, PARQUET_BATCH_CELLS // max(1, len(kept))), use_threads=False):
        table = pa.table(batch).select(kept)
        while any(map(pa.types.is_struct, table.schema.types)):
            table = table.flatten()
        yield pa.table([_usual_type(column) for column in table.columns], column_names(table.column_names))


def _usual_type(column: pa.ChunkedArray) -> Any:
    """pandas cannot work with these three."""
    if isinstance(column.type, pa.UuidType):
        return arrow_text(column)
    if pa.types.is_string_view(column.type):
        return column.cast(pa.large_string())
    return column.cast(pa.large_binary()) if pa.types.is_binary_view(column.type) else column


def _flattened(record: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    if depth > MAX_NESTING:
        raise ValueError(_TOO_DEEP)
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, value


def _json_lines(text: bytes) -> Iterator[Any]:
    for number, line in enumerate(TextIOWrapper(BytesIO(text), encoding="utf-8"), 1):
        try:
            if line.strip():
                yield json.loads(line)
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number} is not valid JSON: {error.msg}") from None
