"""LETOR text: one row a line, written as `grade qid:7 1:0.5 2:3 # comment`.

One compiled pass checks and converts the bytes. A CSV reader takes several times as long, because it must
convert every index as a column of its own and cannot check where the colons stand.
"""

from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pandas as pd

from multirank.engine.compiled import kernel
from multirank.tabular.packed import open_unpacked

BLOCK_BYTES = 1 << 21
MAX_LINE_BYTES = 1 << 22
MAX_INDEX = 10_000  # rows are stored densely, so one stray index must not exhaust the memory
THREADS = 2

_TAB, _LINE_FEED, _RETURN, _SPACE, _HASH, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _COLON = b"\t\n\r #+-.09:"
_EXPONENT_MARKS, _QID = tuple(b"eE"), tuple(b"qid:")
_MAX_DIGITS = 18  # as many as always fit into an int64
_POWERS_OF_TEN = np.array([float(10**power) for power in range(100)])
_ONE = np.uint64(1)  # unsigned positions spare Numba a test for negative indices at every byte

# Nothing compiled here allocates, and counting references to the text would take three quarters of the time.
_compiled = partial(kernel, forceinline=True, _nrt=False)


class LetorChunk(NamedTuple):
    """Consecutive rows: int64 grades and query ids, and a float32 matrix of rows by features."""

    grades: np.ndarray
    queries: np.ndarray
    features: np.ndarray


class _Stop(IntEnum):
    """Why a scan ended."""

    DONE = 0
    NEEDS_COLUMNS = 1
    GRADE = 2
    QUERY = 3
    FEATURE = 4
    ORDER = 5
    INCOMPLETE = 6


_EXPECTED = {
    _Stop.GRADE: "a whole-number grade",
    _Stop.QUERY: "qid:<whole number>",
    _Stop.FEATURE: "<index>:<number that is finite in float32>",
    _Stop.ORDER: "indices that rise from 1 to at most {last}",
    _Stop.INCOMPLETE: "all {last} features",
}


def iter_letor(stream: BinaryIO, name: str, *, width: int | None = None) -> Iterator[LetorChunk]:
    """Read `stream` a few megabytes at a time; a malformed line is a ValueError with `name` and its number.

    An absent index means 0, and a chunk is as wide as its own largest index. With `width`, every line must
    list exactly that many features, which tells a line that was cut short from a sparse one.
    """
    pending: deque[Future[LetorChunk]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for text, first_number, lines in _blocks(stream):
            pending.append(pool.submit(_parse_block, text, lines, width, name, first_number))
            if len(pending) > THREADS and len((chunk := pending.popleft().result()).grades):
                yield chunk
        yield from (chunk for chunk in map(Future.result, pending) if len(chunk.grades))


def read_letor(path: str | Path) -> pd.DataFrame:
    """Read a whole file into the columns `grade`, `qid` and `feature_1` to `feature_N`."""
    grades, queries, features, filled = [], [], np.zeros((0, 0), np.float32), 0
    with open_unpacked(Path(path)) as stream:
        for chunk in iter_letor(stream, str(path)):
            rows, width = chunk.features.shape
            if filled + rows > len(features) or width > features.shape[1]:
                # Room for the whole file at this chunk's density. Pages that stay unused cost nothing.
                capacity = max(2 * (filled + rows), rows * (Path(path).stat().st_size // BLOCK_BYTES + 1) * 5 // 4)
                earlier, features = features, np.zeros((capacity, max(width, features.shape[1])), np.float32)
                features[:filled, : earlier.shape[1]] = earlier[:filled]
            features[filled : filled + rows, :width] = chunk.features
            filled += rows
            grades.append(chunk.grades)
            queries.append(chunk.queries)
    if not filled:
        raise ValueError(f"{path}: holds no rows")
    names = [f"feature_{index + 1}" for index in range(features.shape[1])]
    table = pd.DataFrame(features[:filled], columns=names, copy=False)
    table.insert(0, "qid", np.concatenate(queries))
    table.insert(0, "grade", np.concatenate(grades))
    return table


def _blocks(stream: BinaryIO) -> Iterator[tuple[bytes, int, int]]:
    """Blocks of whole lines, each with the number of its first line and its count of lines."""
    first_number = 1
    while text := stream.read(BLOCK_BYTES) + (rest := stream.readline(MAX_LINE_BYTES)):
        if first_number == 1:
            text = text.removeprefix(BOM_UTF8)
        if not text.endswith(b"\n"):
            # The scan relies on a final line feed to stay inside the block. No line may hold a NUL, so
            # one that was cut at the limit is reported instead of being read as two.
            text += b"\r\0\n" if len(rest) == MAX_LINE_BYTES else b"\n"
        lines = int(np.count_nonzero(np.frombuffer(text, np.uint8) == _LINE_FEED))
        yield text, first_number, lines
        first_number += lines


def _parse_block(text: bytes, lines: int, width: int | None, name: str, first_number: int) -> LetorChunk:
    grades, queries = np.empty((2, lines), dtype=np.int64)
    last = width or MAX_INDEX
    columns = width or min(max(text.count(b":", 0, text.find(b"\n")) - 1, 1), last)
    while True:
        features = np.zeros((lines, columns), dtype=np.float32)
        stop, at, rows, widest = _scan(np.frombuffer(text, np.uint8), grades, queries, features, last, bool(width))
        if stop == _Stop.DONE:
            return LetorChunk(grades[:rows], queries[:rows], features[:rows, :widest])
        if stop != _Stop.NEEDS_COLUMNS:
            number = first_number + text.count(b"\n", 0, at)
            token = text[at : at + 40].partition(b"\n")[0].partition(b" ")[0].decode(errors="replace")
            found = repr(token) if token.strip() else "the end of the line"
            expected = _EXPECTED[stop].format(last=last)
            raise ValueError(f"{name}, line {number}: expected {expected}, found {found}")
        columns = min(max(widest, 2 * columns), last)


@_compiled
def _scan(
    text: np.ndarray, grades: np.ndarray, queries: np.ndarray, features: np.ndarray, last: int, dense: bool
) -> tuple[_Stop, np.uint64, int, int]:
    """Fill the arrays. Return why the scan ended, at which byte, the rows read and the largest index."""
    at, row, widest = np.uint64(0), 0, 0
    while at < len(text):
        start = _next_token(text, at)
        at = start
        if text[start] != _LINE_FEED:
            grade, at = _number(text, start)
            if not (_ends_token(text[at]) and abs(grade) < 2.0**53 and grade == np.floor(grade)):
                return _Stop.GRADE, start, row, widest
            start = at = _next_token(text, at)
            for letter in _QID:
                if text[at] != letter:
                    return _Stop.QUERY, start, row, widest
                at += _ONE
            sign, at = _sign(text, at)
            query, digits, at = _digits(text, at, 0)
            if not (0 < digits <= _MAX_DIGITS and _ends_token(text[at])):
                return _Stop.QUERY, start, row, widest
            grades[row], queries[row] = grade, sign * query

            previous = listed = 0
            at = _next_token(text, at)
            while text[at] != _LINE_FEED:
                start = at
                index, digits, at = _digits(text, at, 0)
                if not (0 < digits <= _MAX_DIGITS and text[at] == _COLON):
                    return _Stop.FEATURE, start, row, widest
                number, at = _number(text, at + _ONE)
                value = np.float32(number)
                if not (_ends_token(text[at]) and np.isfinite(value)):
                    return _Stop.FEATURE, start, row, widest
                if not previous < index <= last:
                    return _Stop.ORDER, start, row, widest
                if index > features.shape[1]:
                    return _Stop.NEEDS_COLUMNS, start, row, index
                features[row, index - 1] = value
                previous, listed = index, listed + 1
                at = _next_token(text, at)
            if dense and listed != last:
                return _Stop.INCOMPLETE, at, row, widest
            row, widest = row + 1, max(widest, previous)
        at += _ONE
    return _Stop.DONE, at, row, widest


@_compiled
def _ends_token(byte: int) -> bool:
    return byte in (_SPACE, _LINE_FEED, _RETURN, _TAB, _HASH)


@_compiled
def _next_token(text: np.ndarray, at: np.uint64) -> np.uint64:
    """Skip blanks and comments. A return counts only at a line's end, so it cannot hide a further row."""
    while text[at] == _SPACE or text[at] == _TAB:
        at += _ONE
    if text[at] == _HASH:
        while text[at] != _LINE_FEED and text[at] != _RETURN:
            at += _ONE
    if text[at] == _RETURN and text[at + _ONE] == _LINE_FEED:
        at += _ONE
    return at


@_compiled
def _sign(text: np.ndarray, at: np.uint64) -> tuple[int, np.uint64]:
    if text[at] == _MINUS:
        return -1, at + _ONE
    return 1, at + _ONE if text[at] == _PLUS else at


@_compiled
def _digits(text: np.ndarray, at: np.uint64, value: float) -> tuple[float, int, np.uint64]:
    """Append a run of digits to `value`, an integer or a float; also return their count and their end."""
    count = 0
    while _ZERO <= text[at] <= _NINE:
        value = value * 10 + (np.int64(text[at]) - _ZERO)
        at, count = at + _ONE, count + 1
    return value, count, at


@_compiled
def _number(text: np.ndarray, at: np.uint64) -> tuple[float, np.uint64]:
    """A decimal number, or NaN, and its end. Up to 15 digits round exactly; more, far finer than float32."""
    sign, at = _sign(text, at)
    value, whole_digits, at = _digits(text, at, 0.0)
    decimals = 0
    if text[at] == _POINT:
        value, decimals, at = _digits(text, at + _ONE, value)
    valid = 0 < whole_digits + decimals < 200  # with more digits, the scale below could overflow
    power = -float(decimals)
    if text[at] in _EXPONENT_MARKS:
        exponent_sign, at = _sign(text, at + _ONE)
        exponent, exponent_digits, at = _digits(text, at, 0.0)
        valid = valid and exponent_digits > 0
        power += exponent_sign * exponent
    if power != 0 and value != 0:
        size = abs(power)
        scale = _POWERS_OF_TEN[int(size)] if size < len(_POWERS_OF_TEN) else 10.0**size
        value = value / scale if power < 0 else value * scale
    return sign * value if valid else np.nan, at
