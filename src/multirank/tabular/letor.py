"""LETOR text: one row a line, written as `grade qid:7 1:0.5 2:3 # comment`."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

BLOCK_BYTES = 1 << 23
MAX_INDEX = 10_000  # rows are stored densely, so one stray index must not exhaust the memory

_GRADE = re.compile(rb"([+-]?\d{1,18})(?:\.0*)?")
_QUERY = re.compile(rb"qid:([+-]?\d{1,18})")
_FEATURE = re.compile(rb"(\d{1,18}):([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)")
_FLOAT32_OVERFLOW = 2.0**128 - 2.0**103
_COLONS_TO_SPACES = bytes.maketrans(b":", b" ")


class LetorChunk(NamedTuple):
    """Consecutive rows: int64 grades and query ids, and a float32 matrix of rows by features."""

    grades: np.ndarray
    queries: np.ndarray
    features: np.ndarray


def iter_letor(stream: BinaryIO, name: str, *, width: int | None = None) -> Iterator[LetorChunk]:
    """Read `stream` a few megabytes at a time; a malformed line is a ValueError with `name` and its number.

    An absent index means 0, and a chunk is as wide as its own largest index. With `width`, every line must
    list exactly that many features, which tells a line that was cut short from a sparse one.
    """
    first_number = 1
    for block in _blocks(stream):
        lines = [line.partition(b"#")[0].strip() for line in block.splitlines()]
        if len(block) > 2 * BLOCK_BYTES:
            raise ValueError(f"{name}, line {first_number}: no line feed in {BLOCK_BYTES:,} bytes")
        if rows := [line for line in lines if line]:
            yield _parse_dense(rows, width) or _parse_each(lines, width, name, first_number)
        first_number += len(lines)


def read_letor(path: str | Path) -> pd.DataFrame:
    """Read a whole file into the columns `grade`, `qid` and `feature_1` to `feature_N`."""
    with Path(path).open("rb") as stream:
        chunks = list(iter_letor(stream, str(path)))
    if not chunks:
        raise ValueError(f"{path}: holds no rows")
    grades, queries, blocks = zip(*chunks, strict=True)
    width = max(block.shape[1] for block in blocks)
    features = np.zeros((sum(map(len, blocks)), width), dtype=np.float32)
    start = 0
    for block in blocks:
        features[start : start + len(block), : block.shape[1]] = block
        start += len(block)
    table = pd.DataFrame(features, columns=[f"feature_{index + 1}" for index in range(width)], copy=False)
    table.insert(0, "qid", np.concatenate(queries))
    table.insert(0, "grade", np.concatenate(grades))
    return table


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    """Blocks of whole lines; only a line of more than BLOCK_BYTES makes one over twice that size."""
    block = stream.read(BLOCK_BYTES).removeprefix(BOM_UTF8)
    while block:
        yield block + stream.readline(2 * BLOCK_BYTES)
        block = stream.read(BLOCK_BYTES)


def _parse_dense(rows: list[bytes], width: int | None) -> LetorChunk | None:
    """Read rows that all list features 1 to N as one CSV table; None if they are anything else."""
    width = width or rows[0].count(b":") - 1
    text = b"\n".join([*rows, b""])
    # The CSV reader will see colons as spaces, so it cannot tell when one stands in the other's place.
    punctuation = text.translate(None, b"0123456789+-.eE")
    if not 0 < width <= MAX_INDEX or punctuation != (b" qid:" + b" :" * width + b"\n") * len(rows):
        return None
    types = [pa.int64(), pa.bool_(), pa.int64(), *[pa.uint16(), pa.float32()] * width]
    schema = pa.schema((str(position), kind) for position, kind in enumerate(types))
    try:
        table = csv.read_csv(
            pa.BufferReader(text.translate(_COLONS_TO_SPACES)),
            csv.ReadOptions(column_names=schema.names),
            csv.ParseOptions(delimiter=" ", quote_char=False),
            csv.ConvertOptions(column_types=schema, null_values=[], true_values=["qid"], false_values=[]),
        )
    except pa.ArrowInvalid:
        return None
    indices, features = (_matrix(table.select(range(first, len(types), 2))) for first in (3, 4))
    if (indices != np.arange(1, width + 1)).any() or not np.isfinite(features).all():
        return None
    return LetorChunk(table[0].to_numpy(), table[2].to_numpy(), features)


def _matrix(table: pa.Table) -> np.ndarray:
    return np.concatenate([batch.to_tensor().to_numpy() for batch in table.to_batches()])


def _parse_each(lines: list[bytes], width: int | None, name: str, first_number: int) -> LetorChunk:
    """Read line by line, which is slow but takes sparse rows and finds the line at fault."""
    rows = []
    for number, line in enumerate(lines, first_number):
        try:
            if line:
                rows.append(_parse_line(line, width))
        except ValueError as error:
            raise ValueError(f"{name}, line {number}: {error}") from None
    grades, queries, columns, values = zip(*rows, strict=True)
    features = np.zeros((len(rows), 1 + max(max(row, default=-1) for row in columns)), dtype=np.float32)
    for row, row_columns, row_values in zip(features, columns, values, strict=True):
        row[row_columns] = row_values
    return LetorChunk(np.array(grades, dtype=np.int64), np.array(queries, dtype=np.int64), features)


def _parse_line(line: bytes, width: int | None) -> tuple[int, int, list[int], list[float]]:
    tokens = iter(line.split())
    grade = int(_match(_GRADE, next(tokens), "a whole-number grade")[1])
    query = int(_match(_QUERY, next(tokens, b""), "qid:<whole number>")[1])
    columns, values, previous = [], [], 0
    for token in tokens:
        found = _match(_FEATURE, token, "<index>:<finite number>")
        index, value = int(found[1]), float(found[2])
        if not previous < index <= MAX_INDEX:
            raise ValueError(f"expected a feature index from {previous + 1} to {MAX_INDEX}, found {index}")
        if abs(value) >= _FLOAT32_OVERFLOW:
            raise ValueError(f"feature {index} is too large for float32")
        columns.append(index - 1)
        values.append(value)
        previous = index
    if width and not len(columns) == previous == width:
        raise ValueError(f"expected features 1 to {width}, found {len(columns)} ending at {previous}")
    return grade, query, columns, values


def _match(pattern: re.Pattern[bytes], token: bytes, expected: str) -> re.Match[bytes]:
    if found := pattern.fullmatch(token):
        return found
    raise ValueError(f"expected {expected}, found {token[:40].decode(errors='replace')!r}")
