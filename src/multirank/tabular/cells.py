"""Read a column's cells as numbers, dates or categories."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from multirank.tabular.names import fold
from multirank.tabular.spellings import (
    CLOCK,
    COMMA,
    DATE,
    NUMBER,
    OPPOSITE,
    POINT,
    TRUTH,
    Readings,
    narrow_to_thousands,
    read_dates,
    read_numbers,
    read_seconds,
    read_truths,
)

MISSING = ("", "na", "n/a", "nan", "null", "<na>", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!")
# Among words these can be real categories.
_MISSING_AMONG_VALUES = pa.array([*MISSING, "none", "nat", "-", "--", "–", "?", "."])
_LONGEST_VALUE = 64
# Such digits are an id: as a number it would lose its zeros or its last places.
_PADDED, _LONG = r"^0\d+$", r"^[+-]?\d{16,}$"
_DECIMAL_POINT = r"\.(?:\d{1,2}|\d{4,})$|^-?(?:0|\d{4,})\.\d"  # Such a point cannot mark thousands.
_POINT_OR_CODE = rf"\.|{_PADDED}|{_LONG}"
_PLAINLY_MISSING = pa.array(["NA", "N/A", "n/a", "null", "NULL", "None", "?"], pa.large_string())
_CELLS_SAMPLED = 200
_NUMERIC_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty")


class AmbiguousCell(ValueError):
    """A number or a date can be read in two ways."""


class _Column(NamedTuple):
    """A text column as its distinct texts, folded, and each row's position among them (-1 if missing)."""

    codes: np.ndarray
    texts: pa.Array

    def spread(self, values: np.ndarray) -> np.ndarray:
        return np.append(values, np.array(["NaT" if values.dtype.kind == "M" else "nan"], values.dtype))[self.codes]


def type_columns(
    cells: pd.DataFrame, known: Collection[str] = (), keep: Collection[str] = (), proven: Collection[str] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """Give each column but those to `keep` the type that all its cells fit, and list the conventions at work.

    `1,234` and `01/02/2024` follow the table's other columns, or else the `known` conventions, unless those are
    of a file with another separator. `proven` is what other rows of the same file have shown. A column in
    doubt stays text, so that it is refused only where it is used.
    """
    typed, shown = type_and_prove(cells, known, keep, proven)
    known = _applicable(known, cells.attrs.get("separator"))
    return typed, sorted(shown | {each for each in known if OPPOSITE.get(each) not in shown})


def type_and_prove(
    cells: pd.DataFrame, known: Collection[str], keep: Collection[str], proven: Collection[str]
) -> tuple[pd.DataFrame, set[str]]:
    """Like `type_columns`, but the conventions are only those that the file itself shows."""
    separator, shown = cells.attrs.get("separator"), set(proven)
    untyped = {name for name, dtype in cells.dtypes.items() if name not in keep and not _is_typed(dtype)}
    if not untyped:
        return cells, shown
    columns: dict[Any, Any] = dict(_without_attrs(cells).items())
    candidates = {}
    for name in untyped:
        columns[name] = column = _plain(columns[name])
        if plain := plain_numbers(column):
            columns[name], shown = whole_if_possible(plain[0]), shown | plain[1]
        elif _is_text(column):
            candidates[name] = _candidates(column)
    shown |= {next(iter(readings)) for _, readings in candidates.values() if len(readings) == 1} & set(OPPOSITE)
    for name, (distinct, readings) in candidates.items():
        # Semicolons separate cells where a point marks thousands.
        values = _choose(distinct, readings, [shown, _applicable(known, separator)], point_by_default=separator != ";")
        if values is not None:
            columns[name] = whole_if_possible(distinct.spread(values))
    return pd.DataFrame(columns, cells.index, copy=False), shown


def plain_numbers(column: pd.Series) -> tuple[np.ndarray, set[str]] | None:
    """The quick way for text that can mean only one thing: its numbers, and the convention that it proves, if any."""
    if not _is_text(column):
        return None
    texts = pa.array(column)
    try:
        head = _without_missing(texts[:_CELLS_SAMPLED])
        head.cast(pa.float64())
        proves_point = pc.any(pc.match_substring_regex(head, _DECIMAL_POINT)).as_py()
        if not proves_point and pc.any(pc.match_substring_regex(texts, _POINT_OR_CODE)).as_py():
            return None
        try:
            values = texts.cast(pa.float64())
        except pa.ArrowInvalid:
            values = _without_missing(texts).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return values.to_numpy(zero_copy_only=False), {POINT} if proves_point else set()


def as_numbers(column: pd.Series) -> np.ndarray:
    """Floats with NaN for missing cells; a ValueError names the first cell that is no number."""
    column = _plain(column)
    if column.dtype == np.float32:
        return column.to_numpy()
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    return _convert(column, _read_quantities, "a number", "1234.5")


def as_dates(column: pd.Series) -> np.ndarray:
    """Microsecond dates with NaT for missing cells; a ValueError names the first cell that is no date."""
    column = _plain(column)
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    return _convert(column, read_dates, "a date", "2024-01-31")


def holds_dates(column: pd.Series) -> bool:
    """Judged by its first value, so that the reader of dates can say what is wrong with the others."""
    first = _plain(column.dropna().head(1))
    return first.dtype.kind == "M" or any(re.match(DATE, fold(str(cell))) for cell in first)


def as_text(values: Any) -> pd.Series:
    """Cells as strings, with 3.0 as `3`: one missing cell is enough to turn whole numbers into floats."""
    values = pd.Series(values)
    text = values.astype("str")
    return text.str.removesuffix(".0") if values.dtype.kind == "f" else text


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        return value.decode() if value.isascii() and value.decode().isprintable() else value.hex()
    return "" if value is None else str(value)


def arrow_text(values: Any) -> Any:
    """An Arrow array of any type as text."""
    kind = values.type
    if pa.types.is_nested(kind) or "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType):
        return pa.array([cell_text(cell) or None for cell in values.to_pylist()], pa.large_string())
    return values.cast(pa.large_string())


def distinct_values(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each row's position (-1 if missing) among the distinct values, which are plain text or numbers."""
    codes, distinct = _from_arrow(column).array.factorize()
    if distinct.dtype.kind in "fmM" and distinct.dtype != float:  # As a CSV file would spell them.
        return codes, as_text(distinct).tolist()
    return codes, [_plain_value(value) for value in distinct.tolist()]


def category_codes(column: pd.Series, key: Callable[[str], str] = fold) -> tuple[np.ndarray, list[str]]:
    """Each row's position (-1 if missing) among the distinct keys of the cells, and those keys."""
    codes, values = distinct_values(column)
    levels: dict[str, int] = {}
    positions = [
        -1 if text.strip().lower() in MISSING else levels.setdefault(key(text), len(levels))
        for text in map(str, values)
    ]
    return np.array([*positions, -1])[codes], list(levels)


def refuse_spoilt_values(column: pd.Series) -> None:
    """Refuse numbers or dates that a stray cell, a unit or a doubtful spelling would turn into categories."""
    codes, levels = category_codes(column)
    sample = levels[:_CELLS_SAMPLED]
    counts = np.bincount(codes + 1, minlength=len(levels) + 1)[1 : len(sample) + 1]

    def mostly(pattern: str) -> bool:
        """Nine in ten distinct values fit, or all rows but one do; a scale ending in "3+" fails both."""
        fits = np.array([len(s) <= _LONGEST_VALUE and bool(re.fullmatch(pattern, s)) for s in sample], bool)
        return bool(fits.sum() > 0.9 * len(fits) or (counts[~fits].sum() == 1 and counts.sum() > 10))

    # A few values with a unit, such as "36 months" and "60 months", do well as categories.
    unit = r"(?: \D{1,8})?" if len(levels) > 20 else ""
    try:
        if mostly(DATE):
            as_dates(column)
        elif mostly(rf"{CLOCK}|[-−($€£¥₹ ]*(?:{NUMBER})[-)%$€£¥₹ ]*{unit}") and not _holds_codes(_distinct(column)):
            as_numbers(column)
    except ValueError as error:
        raise ValueError(f"{error}. Correct it, ignore the column, or list it as categorical or text") from None


def refuse_cells(column: pd.Series, wrong: np.ndarray, reason: str, kind: type[ValueError] = ValueError) -> None:
    """Raise a ValueError about the first cell that is `wrong`, if any."""
    if wrong.any():
        position = int(wrong.argmax())
        cell, row = column.iloc[position], column.index[position]
        shown = "empty" if pd.isna(cell) else repr(str(cell)[:_LONGEST_VALUE])
        number = row + 1 if pd.api.types.is_integer(row) else position + 1
        raise kind(f"Column {column.name!r} is {shown} in data row {number}, {reason}")


def _is_text(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.StringDtype)


def _applicable(known: Collection[str], separator: str | None) -> set[str]:
    """Conventions hold for a file with the same separator, and for a table that comes from no such file."""
    if separator is None:
        return set(known)
    return set(known) if f"separator {separator}" in known else {f"separator {separator}"}


def _without_attrs(cells: pd.DataFrame) -> pd.DataFrame:
    """pandas would copy them for every column."""
    bare = cells.copy(deep=False)
    bare.attrs = {}
    return bare


def _without_missing(texts: Any) -> Any:
    return pc.if_else(pc.is_in(texts, _PLAINLY_MISSING), None, texts)


def _is_typed(dtype: Any) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) or (dtype.kind in "biufM" and not isinstance(dtype, pd.ArrowDtype))


def _plain_value(value: Any) -> str | int | float:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and value.is_integer():  # One missing cell turns whole numbers into floats.
        return int(value)
    return value if isinstance(value, str | int | float) else str(value)


def _plain(column: pd.Series) -> pd.Series:
    """A column of any dtype as numbers, dates, categories, or text that may yet spell numbers or dates."""
    column = _from_arrow(column)
    if _is_typed(column.dtype) or _is_text(column):
        return column
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if pd.api.types.infer_dtype(column) in _NUMERIC_OBJECTS:
        return pd.Series(column.to_numpy(float, na_value=np.nan), column.index, name=column.name)
    return column.astype("str")


def _from_arrow(column: pd.Series) -> pd.Series:
    """Parquet's many types as NumPy numbers, dates or text."""
    if not isinstance(column.dtype, pd.ArrowDtype):
        return column
    values = pa.array(column)
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        values = values.cast(pa.timestamp("us"), safe=False)
    elif pa.types.is_duration(values.type):
        return values.to_pandas().dt.total_seconds().set_axis(column.index).rename(column.name)
    elif pa.types.is_decimal(values.type) and values.type.scale > 0:
        values = values.cast("string").cast("float64")
    elif not pa.types.is_floating(values.type) and not (pa.types.is_integer(values.type) and not values.null_count):
        values = arrow_text(values)
    return values.to_pandas().set_axis(column.index).rename(column.name)


def _distinct(column: pd.Series) -> _Column:
    codes, distinct = pd.factorize(column)
    texts = pa.chunked_array([pa.array(as_text(distinct), "large_string")]).combine_chunks()
    texts = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(texts, "NFKC")))
    present = ~np.asarray(pc.is_in(texts, _MISSING_AMONG_VALUES))
    positions = np.append(np.where(present, present.cumsum() - 1, -1), -1)
    return _Column(positions[codes], texts.filter(present))


def _candidates(cells: pd.Series) -> tuple[_Column, Readings]:
    """The readings that fit every cell."""
    if _starts_with_words(cells) or cells.str.strip().str.len().max() > _LONGEST_VALUE:
        return _Column(np.empty(0, int), pa.array([], "string")), {}
    column = _distinct(cells)
    first = column.texts[0].as_py() if len(column.texts) else "0"
    read = read_dates if re.match(DATE, first) else _read_quantities
    if first not in TRUTH and _complete(read(column.texts[:_CELLS_SAMPLED])) and not _holds_codes(column):
        return column, narrow_to_thousands(_complete(read(column.texts)))
    return column, {}


def _starts_with_words(cells: pd.Series) -> bool:
    texts = (fold(cell) for cell in cells[:_CELLS_SAMPLED].dropna())
    return any(
        not re.search(r"\d|inf", text) and text not in _MISSING_AMONG_VALUES.to_pylist() for text in islice(texts, 5)
    )


def _read_quantities(texts: pa.Array) -> Readings:
    first = texts[0].as_py() if len(texts) else "0"
    if first in TRUTH:
        return read_truths(texts)
    return read_seconds(texts) if re.match(CLOCK, first) else read_numbers(texts)


def _holds_codes(column: _Column) -> bool:
    """Whether leading zeros or overlong digits are the column's habit, and not one cell's accident."""
    counts = np.bincount(column.codes + 1, minlength=len(column.texts) + 1)[1:]
    padded, long = (counts @ np.asarray(pc.match_substring_regex(column.texts, each)) for each in (_PADDED, _LONG))
    one_width = len(pc.unique(pc.utf8_length(column.texts))) == 1
    habit, plenty = max(1, counts.sum() / 100), counts.sum() / 4
    return bool(long > habit or (one_width and padded > habit) or max(padded, long) > plenty)


def _complete(readings: Readings) -> Readings:
    return {convention: values for convention, values in readings.items() if not pd.isna(values).any()}


def _choose(
    column: _Column, readings: Readings, hints: Sequence[Collection[str]], *, point_by_default: bool
) -> np.ndarray | None:
    """The one reading that the cells, or else the first hint that takes a side, leave open."""
    if not readings:
        return None
    first, *others = readings.values()
    if all(np.array_equal(first, other) for other in others):
        return first
    for hint in hints:
        if len(sides := readings.keys() & hint) == 1:
            return readings[sides.pop()]
    if point_by_default and COMMA in readings and not pc.any(pc.match_substring(column.texts, ",")).as_py():
        return readings[POINT]
    return None


def _convert(cells: pd.Series, read: Callable[[pa.Array], Readings], kind: str, example: str) -> np.ndarray:
    column = _distinct(cells)
    readings = read(column.texts)
    values = _choose(column, _complete(readings), [], point_by_default=False)
    if values is None:
        ranked = sorted(readings.values(), key=lambda values: pd.isna(values).sum())
        best, other = ranked[0], ranked[-1]
        refuse_cells(cells, column.spread(pd.isna(best) * 1.0) == 1, f"which is not {kind} like the others")
        doubt = f"which is ambiguous ({' or '.join(readings)}); write it like {example}"
        refuse_cells(cells, column.spread((best != other) * 1.0) == 1, doubt, AmbiguousCell)
        values = best
    return column.spread(values)


def whole_if_possible(values: np.ndarray) -> np.ndarray:
    whole = (
        values.dtype.kind == "f"
        and (values[:9] % 1 == 0).all()
        and (np.abs(values) < 2**53).all()
        and (values == values.round()).all()
    )
    return values.astype(np.int64) if whole else values
