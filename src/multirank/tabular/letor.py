"""SVMlight and LETOR text: one row a line, written as `grade qid:7 1:0.5 2:3 # comment`.

One compiled pass checks and converts the bytes. scikit-learn's reader takes 37 times as long, and reads neither
unordered indices, nor text ids, nor comments.
"""

from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from enum import IntEnum
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from multirank.engine.compiled import kernel
from multirank.tabular.cells import whole_if_possible

BLOCK_BYTES = 1 << 21
MAX_LINE_BYTES = 1 << 22
MAX_INDEX = 10_000  # rows are stored densely, so one stray index must not exhaust the memory
THREADS = 2

_TAB, _LINE_FEED, _RETURN, _SPACE, _HASH, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _COLON = b"\t\n\r #+-.09:"
_EXPONENT_MARKS, _QID = tuple(b"eE"), tuple(b"qid:")
_NAN, _INF, _NULL = tuple(b"nan"), tuple(b"inf"), tuple(b"null")
_MAX_DIGITS = 18  # as many as always fit into an int64
_POWERS_OF_TEN = np.array([float(10**power) for power in range(100)])
_ONE = np.uint64(1)  # unsigned positions spare Numba a test for negative indices at every byte

# Nothing compiled here allocates, and counting references to the text would take three quarters of the time.
_compiled = partial(kernel, forceinline=True, _nrt=False)


class LetorChunk(NamedTuple):
    """Consecutive rows. `features` is float32, with a column for each index from `first_index`, which is 0 or 1."""

    grades: np.ndarray
    queries: pa.Array
    comments: pa.Array
    features: np.ndarray
    first_index: int


class _Stop(IntEnum):
    """Why a scan ended."""

    DONE = 0
    NEEDS_COLUMNS = 1
    GRADE = 2
    QUERY = 3
    FEATURE = 4
    INDEX = 5
    INCOMPLETE = 6


_EXPECTED = {
    _Stop.GRADE: "a grade",
    _Stop.QUERY: "a query id after qid:",
    _Stop.FEATURE: "<index>:<number that fits a float32>",
    _Stop.INDEX: "each index once, and none above {last}",
    _Stop.INCOMPLETE: "all {last} features",
}


def iter_letor(stream: BinaryIO, *, width: int | None = None) -> Iterator[LetorChunk]:
    """Read `stream` a few megabytes at a time; a malformed line is a ValueError with its number.

    An absent index means 0, and a chunk is as wide as its own largest index. With `width`, every line must
    list the features from 1 to that, which tells a line that was cut short from a sparse one.
    """
    pending: deque[Future[LetorChunk]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for text, first_number, lines in _blocks(stream):
            pending.append(pool.submit(_parse_block, text, lines, width, first_number))
            if len(pending) > THREADS and len((chunk := pending.popleft().result()).grades):
                yield chunk
        yield from (chunk for chunk in map(Future.result, pending) if len(chunk.grades))


def letor_cells(stream: BinaryIO, size: int) -> pd.DataFrame:
    """A whole file of about `size` bytes: `grade`, `qid` if it has one, `feature_<index>`, and any `comment`."""
    grades, queries, comments, features, filled, first_index = [], [], [], np.zeros((0, 0), np.float32), 0, 1
    for chunk in iter_letor(stream):
        rows, end = len(chunk.grades), chunk.first_index + chunk.features.shape[1]
        if filled + rows > len(features) or end > features.shape[1]:
            # Room for the whole file at this chunk's density. Pages that stay unused cost nothing.
            capacity = max(2 * (filled + rows), rows * (size // BLOCK_BYTES + 1) * 5 // 4)
            earlier, features = features, np.zeros((capacity, max(end, features.shape[1])), np.float32)
            features[:filled, : earlier.shape[1]] = earlier[:filled]
        features[filled : filled + rows, chunk.first_index : end] = chunk.features
        filled, first_index = filled + rows, min(first_index, chunk.first_index)
        grades.append(chunk.grades)
        queries.append(chunk.queries)
        comments.append(chunk.comments)
    names = [f"feature_{index}" for index in range(first_index, features.shape[1])]
    table = pd.DataFrame(features[:filled, first_index:], columns=names, copy=False)
    for place, name, texts in [(len(names), "comment", comments), (0, "qid", queries)]:
        if any(each.null_count < len(each) for each in texts):
            table.insert(place, name, pa.chunked_array(texts).to_pandas())
    table.insert(0, "grade", whole_if_possible(np.concatenate([[], *grades])))
    table.attrs["svmlight"] = True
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


def _parse_block(text: bytes, lines: int, width: int | None, first_number: int) -> LetorChunk:
    grades, spans = np.empty(lines), np.empty((2, lines, 2), np.int64)
    last = width or MAX_INDEX
    columns = 1 + (width or min(max(text.count(b":", 0, text.find(b"\n")), 1), last))
    while True:
        features, last_row = np.zeros((lines, columns), np.float32), np.full(columns, -1)
        found = _scan(np.frombuffer(text, np.uint8), grades, spans, features, last_row, last, bool(width))
        stop, at, rows, widest = found
        if stop == _Stop.DONE:
            first = 0 if last_row[0] >= 0 else 1
            queries, comments = (_texts(text, own[:rows]) for own in spans)
            return LetorChunk(grades[:rows], queries, comments, features[:rows, first : widest + 1], first)
        if stop != _Stop.NEEDS_COLUMNS:
            number = first_number + text.count(b"\n", 0, at)
            token = text[at : at + 40].partition(b"\n")[0].partition(b" ")[0].decode(errors="replace")
            shown = repr(token) if token.strip() else "the end of the line"
            raise ValueError(f"line {number}: expected {_EXPECTED[stop].format(last=last)}, found {shown}")
        columns = min(max(widest + 1, 2 * columns), last + 1)


def _texts(text: bytes, spans: np.ndarray) -> pa.Array:
    """The text between each start and end; null where there is none."""
    offsets = pa.py_buffer(np.append(spans, len(text)))
    pieces = pa.Array.from_buffers(pa.large_binary(), 2 * len(spans), [None, offsets, pa.py_buffer(text)])[::2]
    try:
        texts = pc.utf8_trim_whitespace(pieces.cast(pa.large_string()))
    except pa.ArrowInvalid:
        texts = pa.array([piece.decode(errors="replace").strip() for piece in pieces.to_pylist()], pa.large_string())
    return pc.if_else(pc.equal(texts, ""), None, texts)


@_compiled
def _scan(
    text: np.ndarray,
    grades: np.ndarray,
    spans: np.ndarray,
    features: np.ndarray,
    last_row: np.ndarray,
    last: int,
    dense: bool,
) -> tuple[_Stop, np.uint64, int, int]:
    """Fill the arrays. Return why the scan ended, at which byte, the rows read and the largest index.

    `spans` gets where each row's query id and comment start and end, and `last_row` where each index last stood.
    """
    at, row, widest = np.uint64(0), 0, 0
    while at < len(text):
        at = start = _skip_blanks(text, at)
        is_row = text[at] != _LINE_FEED and text[at] != _HASH
        if is_row:
            grades[row], at = _number(text, start)
            if not (_ends_token(text[at]) and np.isfinite(grades[row])):
                return _Stop.GRADE, start, row, widest
            at = start = _skip_blanks(text, at)
            if _spells(text, at, _QID):
                at = start = at + np.uint64(len(_QID))
                while not _ends_token(text[at]):
                    at += _ONE
                if at == start:
                    return _Stop.QUERY, start, row, widest
            spans[0, row, 0], spans[0, row, 1] = start, at

            listed, at = 0, _skip_blanks(text, at)
            while text[at] != _LINE_FEED and text[at] != _HASH:
                start = at
                index, digits, at = _digits(text, at, 0)
                if not (0 < digits <= _MAX_DIGITS and text[at] == _COLON):
                    return _Stop.FEATURE, start, row, widest
                number, end = _number(text, at + _ONE)
                value = np.float32(number)
                if not np.isfinite(value):
                    number, end = _word(text, at + _ONE)
                    value = np.float32(number)
                    if dense or end == at + _ONE:
                        return _Stop.FEATURE, start, row, widest
                if not _ends_token(text[end]):
                    return _Stop.FEATURE, start, row, widest
                if index > last or index < dense or (index < len(last_row) and last_row[index] == row):
                    return _Stop.INDEX, start, row, widest
                if index >= len(last_row):
                    return _Stop.NEEDS_COLUMNS, start, row, index
                features[row, index], last_row[index] = value, row
                listed, widest, at = listed + 1, max(widest, index), _skip_blanks(text, end)
            if dense and listed != last:
                return _Stop.INCOMPLETE, at, row, widest
        start = at + _ONE if text[at] == _HASH else at
        while text[at] != _LINE_FEED:
            if text[at] == _RETURN and text[at + _ONE] != _LINE_FEED:  # It could hide a further row.
                return _Stop.FEATURE, at, row, widest
            at += _ONE
        if is_row:
            spans[1, row, 0], spans[1, row, 1] = start, at
            row += 1
        at += _ONE
    return _Stop.DONE, at, row, widest


@_compiled
def _spells(text: np.ndarray, at: np.uint64, word: tuple[int, ...]) -> bool:
    """In either letter case. The block's last line feed ends any match before the end of the text."""
    for letter in word:
        if text[at] | 32 != letter:
            return False
        at += _ONE
    return True


@_compiled
def _word(text: np.ndarray, at: np.uint64) -> tuple[float, np.uint64]:
    """nan, null or inf, and its end, which is `at` if none of them stands there."""
    sign, start = _sign(text, at)
    if _spells(text, start, _NULL):
        return np.nan, start + np.uint64(len(_NULL))
    if _spells(text, start, _NAN):
        return np.nan, start + np.uint64(len(_NAN))
    return sign * np.inf, start + np.uint64(len(_INF)) if _spells(text, start, _INF) else at


@_compiled
def _ends_token(byte: int) -> bool:
    return byte in (_SPACE, _LINE_FEED, _RETURN, _TAB, _HASH)


@_compiled
def _skip_blanks(text: np.ndarray, at: np.uint64) -> np.uint64:
    """A return counts only at a line's end."""
    while text[at] == _SPACE or text[at] == _TAB:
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
