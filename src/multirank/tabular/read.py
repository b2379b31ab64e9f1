"""Read a table from a file of any supported format."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from multirank.progress import progress_bar
from multirank.tabular import formats
from multirank.tabular.cells import plain_numbers, type_columns, whole_if_possible
from multirank.tabular.delimited import decode, delimited_tables
from multirank.tabular.names import matching_columns
from multirank.tabular.packed import open_unpacked, rereadable

# Whether the first row names the columns. None expects that, but checks. The text leaves other formats their names.
type Header = bool | Literal["none in a grid"] | None
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SVMLIGHT_LINE = re.compile(rb"[-+\d.eE]+[ \t]+(?:qid:\S+|\d+:[^\s:,;]+)(?:[ \t]+\d+:|\s*$|\s*#)")


def read_table(
    path: str | Path, keep: Sequence[str] = (), known: Sequence[str] = (), header: Header = None
) -> tuple[pd.DataFrame, list[str]]:
    """A file as columns of numbers, dates and text, and its conventions. `keep` and `known` are as in `type_columns`.

    Plain numbers are converted as they are read, so that the file is never held as text.
    """
    with rereadable(path) as file:
        parts, attrs, proven = _read_columns(file, keep, header)
        # A column that was plain only in places is read again, to be judged as a whole.
        if mixed := [name for name, own in parts.items() if len(set(map(type, own))) > 1]:
            parts, attrs, proven = _read_columns(file, [*keep, *mixed], header)
    columns = {}
    for name in list(parts):
        own = parts.pop(name)
        is_plain = isinstance(own[0], np.ndarray)
        columns[name] = whole_if_possible(np.concatenate(own)) if is_plain else pd.concat(own, ignore_index=True)
        if len(own) > 1:
            del own
            pa.default_memory_pool().release_unused()  # Or the blocks would stay beside their whole.
    cells = pd.DataFrame(columns, copy=False)
    cells.attrs = attrs
    typed, conventions = type_columns(cells, known, _matching(keep, cells.columns), proven)
    typed.attrs = attrs
    return typed, conventions


def iter_cells(path: Path, header: Header = None, title: str = "Reading") -> Iterator[pd.DataFrame]:
    """A file's cells as they stand, some rows at a time: as text, unless the format has types of its own."""
    try:
        with open_unpacked(path) as stream, progress_bar(None, title, unit=" rows") as bar:
            chunks = (chunk for chunk in _chunks(stream, path, header) if not chunk.empty)
            first = list(islice(chunks, 2))
            if not first:
                raise ValueError("the table has no data rows")
            if len(first) == 1:  # The margins of a sheet.
                blank = [name for name in first[0] if name.startswith("unnamed_") and first[0][name].isna().all()]
                first = [first[0].drop(columns=blank)] if blank else first
            rows = 0
            for chunk in chain((first.pop(0) for _ in range(len(first))), chunks):
                chunk.index = pd.RangeIndex(rows, rows := rows + len(chunk))
                yield chunk
                bar.update(len(chunk))
    except (ValueError, pa.ArrowException) as error:
        raise ValueError(f"{path}: {error}") from None


def with_absent_features(cells: pd.DataFrame, wanted: Sequence[str]) -> pd.DataFrame:
    """In SVMlight, a feature that no row lists is 0."""
    if not cells.attrs.get("svmlight"):
        return cells
    absent = [name for name in pd.Index(wanted).difference(cells.columns) if re.fullmatch(r"feature_\d+", name)]
    return pd.concat([cells, pd.DataFrame(np.float32(0), cells.index, absent)], axis=1) if absent else cells


def _read_columns(path: Path, keep: Sequence[str], header: Header) -> tuple[dict[str, list[Any]], Any, set[str]]:
    parts: dict[str, list[Any]] = {}
    proven: set[str] = set()

    def convert(cells: pd.DataFrame) -> None:
        kept = _matching(keep, cells.columns)
        for name, column in cells.items():
            plain = None if name in kept else plain_numbers(column)
            parts.setdefault(str(name), []).append(column if plain is None else plain[0])
            proven.update(() if plain is None else plain[1])

    with overlapped(convert) as submit:
        for cells in iter_cells(path, header):
            attrs, cells.attrs = cells.attrs, {}
            submit(cells)
    return parts, attrs, proven


@contextmanager
def overlapped(consume: Callable[[pd.DataFrame], None]) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Yield a function that hands a block to `consume` on a second thread, once that has finished the last."""
    with ThreadPoolExecutor(1) as thread:
        pending = [thread.submit(lambda: None)]

        def submit(block: pd.DataFrame) -> None:
            pending.pop().result()
            pending.append(thread.submit(consume, block))

        yield submit
        pending.pop().result()


def _matching(names: Sequence[str], columns: Collection[str]) -> set[str]:
    present = set(columns)
    return {column for name in names for column in ([name] if name in present else matching_columns(name, columns))}


def _chunks(stream: Any, path: Path, header: Header) -> Iterator[pd.DataFrame]:
    """The format follows from the content where that is unmistakable, and else from the name."""
    suffix, start = Path(path.name.lower().removesuffix(".gz")).suffix, stream.peek(4)[:4]
    lines = (line.removeprefix(b"\xef\xbb\xbf").strip() for line in iter(lambda: stream.readline(1 << 20), b""))
    first_lines = list(islice((line for line in lines if line and not line.startswith((b"#", b"%"))), 5))
    stream.seek(0)
    if not first_lines:
        raise ValueError("the file is empty")
    in_grid = False if header == "none in a grid" else header
    if start in _WORKBOOK_STARTS or suffix in _WORKBOOKS:
        yield formats.workbook_table(stream.read(), path.name, in_grid).to_pandas()
    elif start == b"PAR1" or suffix in (".parquet", ".pq"):
        _refuse_header(header, "Parquet")
        yield from (table.to_pandas(types_mapper=pd.ArrowDtype) for table in formats.parquet_tables(stream))
    elif suffix in (".jsonl", ".ndjson", ".json"):
        _refuse_header(header, "JSON")
        yield formats.json_table(decode(stream.read(), path.name)).to_pandas()
    elif suffix == ".arff" or first_lines[0].lower().startswith(b"@relation"):
        _refuse_header(header, "ARFF")
        yield formats.arff_table(decode(stream.read(), path.name)).to_pandas()
    elif any(map(_SVMLIGHT_LINE.match, first_lines)) and not first_lines[0][:1].isalpha():
        from multirank.tabular.letor import letor_cells  # It loads Numba.

        _refuse_header(header, "SVMlight")
        yield letor_cells(stream, path.stat().st_size)
    else:
        for table in delimited_tables(stream, path.name, in_grid):
            cells = table.to_pandas(use_threads=False)
            cells.attrs["separator"] = table.schema.metadata[b"separator"].decode()
            yield cells


def _refuse_header(header: Header, kind: str) -> None:
    if header is False:
        raise ValueError(f"{kind} names its own columns, so --no-header cannot apply")
