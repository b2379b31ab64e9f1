"""Cells from delimited text, a block at a time."""

import csv
import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BytesIO, TextIOWrapper
from itertools import chain, groupby, islice
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from multirank.tabular.grid import ROWS_SEARCHED, Grid, NumberedRows

MAX_CELL_LENGTH = 10_000_000
BLOCK_BYTES = 8 << 20
PIECE_BYTES = 1 << 20
BYTES_PER_COLUMN = 20_000  # A wide table takes larger blocks, as each has a cost for every column.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_QUOTED_CELL = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"')


def decode(data: bytes, source: str) -> bytes:
    """The same text in UTF-8."""
    if data.isascii() and b"\0" not in data:
        return data
    from charset_normalizer import from_bytes

    # The library's own ranking takes some valid UTF-8, such as a column of "−1", for a code page.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10)
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise ValueError("this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    if match.encoding == "cp1252":
        warnings.warn(f"{source}: not Unicode, so read as Windows-1252 (Western European)", stacklevel=2)
    return str(match).encode().removeprefix(BOM_UTF8)


def delimited_tables(stream: Any, source: str, header: bool | None) -> Iterator[pa.Table]:
    """Tables of text, with the separator in their metadata."""
    if b"\0" in stream.peek(4096)[:4096]:  # UTF-16 cannot be cut at a line feed's byte.
        stream = BytesIO(decode(stream.read(), source))
    block = _next_block(stream, BLOCK_BYTES, source)
    separator = _sniff_separator(block)
    grid = Grid.find(_rows(block, separator, 1), source, header)
    size = max(BLOCK_BYTES, BYTES_PER_COLUMN * len(grid.names))
    above = sum(len(line.encode()) for line in islice(_lines(block), grid.first_line - 1))
    first = block[above:] + (_next_block(stream, size, source) if size > BLOCK_BYTES else b"")
    line = grid.first_line
    for block in chain([first], iter(lambda: _next_block(stream, size, source), b"")):
        plain = _read_plain(block, separator, grid.names)
        table = grid.table(_rows(block, separator, line)) if plain is None else grid.without_empty_rows(plain)
        line += block.count(b"\n") or block.count(b"\r")
        yield table.replace_schema_metadata({"separator": separator})
    grid.report_empty_rows(source)


def _next_block(stream: BinaryIO, size: int, source: str) -> bytes:
    """Whole lines, and not cut inside a quoted cell."""
    parts = [stream.read(size), stream.readline()]
    inside, spare = sum(part.count(b'"') for part in parts if b'"' in part) % 2, MAX_CELL_LENGTH
    while inside and spare > 0 and (line := stream.readline()):
        parts.append(line)
        inside, spare = (inside + line.count(b'"')) % 2, spare - len(line)
    return decode(b"".join(parts), source)


def _sniff_separator(block: bytes) -> str:
    """The one that splits the longest run of the first lines into one number of cells, and then into the most."""
    lines = _QUOTED_CELL.sub("text", block[: 1 << 20].decode(errors="ignore")).splitlines()
    lines = list(islice(filter(str.strip, lines), ROWS_SEARCHED))

    def merit(separator: str | None) -> tuple[int, int]:
        runs = groupby(len(line.split(separator)) for line in lines)
        return max(((len(list(run)), width) for width, run in runs if width > 1), default=(0, 0))

    # In a tie the comma comes last, as it may be a decimal mark.
    best = max("\t;|,", key=merit)
    by_blanks = merit(None)[0] == len(lines) > 1 or merit(None)[0] > max(3, 0.8 * len(lines))
    return " " if by_blanks and 2 * merit(best)[0] < len(lines) else best if merit(best)[0] else ","


def _lines(block: bytes) -> TextIOWrapper:
    return TextIOWrapper(BytesIO(block), encoding="utf-8", newline="")


def _rows(block: bytes, separator: str, first_line: int) -> NumberedRows:
    """By the strict standard reader, which unlike faster ones reports a quote that swallows rows."""
    csv.field_size_limit(MAX_CELL_LENGTH)
    lines = (line.strip().replace("\t", " ") + "\n" for line in _lines(block)) if separator == " " else _lines(block)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for row in reader:
            yield line, row
            line = first_line + reader.line_num
    except csv.Error as error:
        raise ValueError(f"line {line} has a misplaced quote or an overlong cell ({error})") from None


def _read_plain(block: bytes, separator: str, names: list[str]) -> pa.Table | None:
    """By Arrow, which is many times as fast, if the block is so regular that both readers agree on it."""
    cell = rf'(?:"(?:[^"]|"")*"|[^ "{separator}\r\n][^"{separator}\r\n]*)?'
    well_formed = rf"^{cell}(?:[{separator}\r\n]{cell})*$"
    has_quotes = b'"' in block
    if separator == " " or (has_quotes and not pc.match_substring_regex(pa.scalar(block), well_formed).as_py()):
        return None
    # Smaller pieces stay in the processor's cache, but a cut must not fall inside a quoted line break.
    piece = len(block) + 1 if has_quotes else max(PIECE_BYTES, BYTES_PER_COLUMN * len(names))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(column_names=names, block_size=piece, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return None
    if b" " in block and not has_quotes:  # Blanks after a separator are no part of a cell.
        table = pa.table([_without_leading_blanks(column) for column in table.columns], names)
    suspects = (column for column in table.columns if column.nbytes > MAX_CELL_LENGTH)
    return None if any(pc.max(pc.utf8_length(column)).as_py() > MAX_CELL_LENGTH for column in suspects) else table


def _without_leading_blanks(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pc.any(pc.starts_with(cells, " ")).as_py():
        return cells
    trimmed = pc.ascii_ltrim(cells, " ")
    return pc.if_else(pc.equal(trimmed, ""), None, trimmed)
