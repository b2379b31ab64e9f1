"""Find the table among the rows of a sheet or a delimited file."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from statistics import median_low

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from tqdm import tqdm

MAX_COLUMNS = 20_000
_ROWS_SEARCHED = 50  # for the header
_VALUE = re.compile(r"[^\s-]")  # a row of dashes is a ruling
_CELLS_PER_BATCH = 200_000  # held as Python strings at a time


def grid_cells(rows: Iterable[tuple[int, list[str]]], source: str) -> pd.DataFrame:
    """The cells below the header, given each row with its line number. Empty rows are passed over."""
    filled = ((line, row) for line, row in rows if _VALUE.search("".join(row)))
    top = list(islice(filled, _ROWS_SEARCHED))
    if not top:
        return pd.DataFrame()
    start = _header_position([row for _, row in top])
    line, header = top[start]
    if start:
        warnings.warn(f"{source}: took line {line} as the header and skipped the text above it", stacklevel=2)
    width = _extent(header)
    names = column_names(header[:width])

    body = (_fitted(line, row, width) for line, row in chain(top[start + 1 :], filled))
    counted = iter(tqdm(body, "Reading", unit=" rows", leave=False, delay=2, disable=None))
    # Flat batches, since a great many live rows would keep the garbage collector busy.
    batches = iter(lambda: list(chain.from_iterable(islice(counted, _CELLS_PER_BATCH // width))), [])
    arrays = [pa.FixedSizeListArray.from_arrays(pa.array(batch, pa.large_string()), width) for batch in batches]
    table = pa.chunked_array(arrays, pa.list_(pa.large_string(), width))
    columns = {name: text_column(pc.list_element(table, position)) for position, name in enumerate(names)}
    margins = [
        name for name, cell in zip(names, header, strict=False) if not cell.strip() and columns[name].isna().all()
    ]
    return pd.DataFrame(columns, copy=False).drop(columns=margins)


def text_column(cells: pa.Array | pa.ChunkedArray) -> pd.Series:
    return pc.if_else(pc.equal(cells, ""), None, cells).to_pandas()


def column_names(header: Sequence[str]) -> list[str]:
    if len(header) > MAX_COLUMNS:
        raise ValueError(f"the table has more than the limit of {MAX_COLUMNS:,} columns")
    names = [name.strip() or f"unnamed_{position}" for position, name in enumerate(header, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{count} columns are named {name!r}; the header row must give each its own name")
    return names


def _extent(row: list[str]) -> int:
    return max(position for position, cell in enumerate(row, 1) if cell.strip())


def _header_position(rows: list[list[str]]) -> int:
    """The first row that is as wide and nearly as full as a typical one. Titles and notes are neither."""
    shapes = [(_extent(row), sum(bool(cell.strip()) for cell in row)) for row in rows]
    extent, count = (median_low(sizes) for sizes in zip(*shapes[len(shapes) // 2 :], strict=True))
    fitting = (i for i, shape in enumerate(shapes) if shape[0] >= extent and 2 * shape[1] > count)
    return next(fitting, 0)


def _fitted(line: int, row: list[str], width: int) -> list[str]:
    if len(row) == width:
        return row
    if len(row) < width or _extent(row) > width:
        found = len(row) if len(row) < width else _extent(row)
        raise ValueError(f"line {line} has {found} cells, but the header names {width} columns")
    return row[:width]
