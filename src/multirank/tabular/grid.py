"""Find the table among the rows of a sheet or a delimited file."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from statistics import median_low
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from multirank.tabular.spellings import DATE, NUMBER

MAX_COLUMNS = 20_000
ROWS_SEARCHED = 50  # for the header
_FILLED = r"[^\s-]"  # a row of dashes is a ruling
_IS_FILLED, _IS_VALUE = re.compile(_FILLED).search, re.compile(f"{NUMBER}|{DATE}").fullmatch
_CELLS_PER_BATCH = 200_000  # held as Python strings at a time
type NumberedRows = Iterable[tuple[int, list[str]]]


@dataclass
class Grid:
    """A table's column names and the line of its first row. It counts the empty rows that it passes over."""

    names: list[str]
    first_line: int
    empty_rows: int = 0

    @classmethod
    def find(cls, rows: NumberedRows, source: str, header: bool | None) -> Self:
        """`header` says whether there is one. If it is None, a header that looks like data is refused."""
        top = list(islice(((line, row) for line, row in rows if _IS_FILLED("".join(row))), ROWS_SEARCHED))
        if not top:
            raise ValueError("the table has no data rows")
        start = _header_position([row for _, row in top])
        width = len(top[start][1])
        if header is False:  # A row of data may be nearly empty, but it has all its cells.
            start = next(at for at, (_, row) in enumerate(top) if len(row) == width)
        line, first = top[start]
        if header is False and first[0] == "column_1":  # As `multirank score` writes such a table.
            header = True
        if start:
            role = "first row" if header is False else "header"
            warnings.warn(f"{source}: took line {line} as the {role} and skipped the text above it", stacklevel=2)
        if header is False:
            return cls(column_names([f"column_{number}" for number in range(1, width + 1)]), line)
        if header is None and _looks_like_data(
            [cell.strip().lower() for cell in first], [row for _, row in top[start + 1 :]]
        ):
            raise ValueError(f"line {line} looks like data, not like column names. Give --no-header, or else --header")
        names = column_names(first[: _extent(first)])
        if len(top) == start + 1:
            raise ValueError("the table has no data rows")
        last_line = line + len(re.findall(r"\r\n?|\n", "".join(first)))  # A quoted name may span lines.
        return cls(names, top[start + 1][0], empty_rows=max(0, top[start + 1][0] - last_line - 1))

    def table(self, rows: NumberedRows) -> pa.Table:
        """These rows of the body, as text."""
        width = len(self.names)
        body = (self._fitted(line, row) for line, row in rows)
        # Flat batches, since a great many live rows would keep the garbage collector busy.
        batches = iter(lambda: list(chain.from_iterable(islice(body, _CELLS_PER_BATCH // width))), [])
        arrays = [pa.FixedSizeListArray.from_arrays(text_cells(batch), width) for batch in batches]
        lists = pa.chunked_array(arrays, pa.list_(pa.large_string(), width))
        return self.without_empty_rows(pa.table([pc.list_element(lists, at) for at in range(width)], self.names))

    def without_empty_rows(self, table: pa.Table) -> pa.Table:
        filled = False
        for column in table.columns:
            filled = pc.or_(filled, pc.match_substring_regex(column, _FILLED).fill_null(False))
            if pc.all(filled).as_py():
                return table
        kept = table.filter(filled)
        self.empty_rows += len(table) - len(kept)
        return kept

    def report_empty_rows(self, source: str) -> None:
        if self.empty_rows:
            warnings.warn(f"{source}: skipped {self.empty_rows:,} empty row{'s' * (self.empty_rows > 1)}", stacklevel=2)

    def _fitted(self, line: int, row: list[str]) -> list[str]:
        width = len(self.names)
        if len(row) == width:
            return row
        if not _IS_FILLED("".join(row)):
            return [""] * width
        if len(row) < width or _extent(row) > width:
            found = len(row) if len(row) < width else _extent(row)
            raise ValueError(f"line {line} has {found} cells, but the table has {width} columns")
        return row[:width]


def text_cells(cells: Sequence[str]) -> pa.Array:
    array = pa.array(cells, pa.large_string())
    return pc.if_else(pc.equal(array, ""), None, array)


def column_names(header: Sequence[str]) -> list[str]:
    if len(header) > MAX_COLUMNS:
        raise ValueError(f"the table has more than the limit of {MAX_COLUMNS:,} columns")
    names = [name.strip() or f"unnamed_{position}" for position, name in enumerate(header, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(
                f"{count} columns are named {name!r}; give each its own name or, if that is data, --no-header"
            )
    return names


def _extent(row: list[str]) -> int:
    return next(end for end in range(len(row), 0, -1) if row[end - 1].strip())


def _header_position(rows: list[list[str]]) -> int:
    """The first row that is as wide and nearly as full as a typical one. Titles and notes are neither."""
    shapes = [(_extent(row), sum(bool(cell.strip()) for cell in row)) for row in rows]
    extent, count = (median_low(sizes) for sizes in zip(*shapes[len(shapes) // 2 :], strict=True))
    fitting = (i for i, shape in enumerate(shapes) if shape[0] >= extent and 2 * shape[1] > count)
    return next(fitting, 0)


def _looks_like_data(first: list[str], below: list[list[str]]) -> bool:
    """Whether no column of numbers has a word above it or, where none holds numbers, most of these cells recur."""
    numeric, recurring = [], 0
    for at, name in enumerate(first):
        cells = {row[at].strip().lower() for row in below if at < len(row)} - {""}
        recurring += name in cells
        if name not in ("", "?", "na", "nan") and 2 * sum(bool(_IS_VALUE(cell)) for cell in cells) > len(cells):
            if not _IS_VALUE(name):
                return False
            numeric.append(at)
    if not numeric:
        return 2 * recurring > len(first)
    whole = {at: int(first[at]) for at in numeric if first[at].isdecimal()}
    are_years = all(1800 <= number <= 2200 for number in whole.values()) and len(set(whole.values())) == len(whole)
    count_up = len({number - at for at, number in whole.items()}) == 1 and min(whole.values()) < 2
    return not (len(whole) == len(numeric) > 1 and (are_years or count_up))
