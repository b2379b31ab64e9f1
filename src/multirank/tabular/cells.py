"""Read a column's cells as numbers, dates or categories."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from multirank.tabular.names import fold
from multirank.tabular.spellings import (
    COMMA,
    DATE,
    NUMBER,
    POINT,
    Readings,
    narrow_to_thousands,
    read_dates,
    read_numbers,
)

MISSING = ("", "na", "n/a", "nan", "null", "<na>", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!")
# Among words these can be real categories.
_MISSING_AMONG_VALUES = pa.array([*MISSING, "none", "nat", "-", "--", "–", "?", "."])
_LONGEST_VALUE = 64
# Such digits are an id: as a number it would lose its zeros or its last places.
_CODE = r"^(?:0\d+|[+-]?\d{16,})$"
_CELLS_SAMPLED = 200


class _Column(NamedTuple):
    """A text column as its distinct texts, folded, and each row's position among them (-1 if missing)."""

    codes: np.ndarray
    texts: pa.Array

    def spread(self, values: np.ndarray) -> np.ndarray:
        return np.append(values, np.array(["NaT" if values.dtype.kind == "M" else "nan"], values.dtype))[self.codes]


def type_columns(cells: pd.DataFrame, known: Collection[str] = ()) -> tuple[pd.DataFrame, list[str]]:
    """Give each column the type that all its cells fit, and list the conventions that the table proves.

    `1,234` and `01/02/2024` follow the table's other columns, or else the `known` conventions of a table
    with the same separator. A column in doubt stays text, so that it is refused only where it is used.
    """
    typed = {name: _from_arrow(column) for name, column in cells.items()}
    candidates = {name: _candidates(column) for name, column in typed.items() if _is_text(column)}
    proven = {next(iter(readings)) for _, readings in candidates.values() if len(readings) == 1}
    separator = cells.attrs.get("separator")
    origin = f"separator {separator}"
    hints = [proven, known if origin in known else ()]
    for name, (column, readings) in candidates.items():
        # Semicolons separate cells where a point marks thousands.
        values = _choose(column, readings, hints, point_by_default=separator != ";")
        if values is None:
            text = typed[name]
            typed[name] = text.mask(text.str.strip().str.lower().isin(MISSING))
        else:
            typed[name] = pd.Series(_whole_if_possible(column.spread(values)), index=cells.index)
    return pd.DataFrame(typed, copy=False), [origin, *sorted(proven)]


def as_numbers(column: pd.Series) -> np.ndarray:
    """Floats with NaN for missing cells; a ValueError names the first cell that is no number."""
    if column.dtype == np.float32:
        return column.to_numpy()
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    return _convert(column, read_numbers, "a number", "1234.5")


def as_dates(column: pd.Series) -> np.ndarray:
    """Microsecond dates with NaT for missing cells; a ValueError names the first cell that is no date."""
    column = _from_arrow(column)
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    return _convert(column, read_dates, "a date", "2024-01-31")


def as_text(values: pd.Series | pd.Index) -> pd.Series:
    """Cells as strings, with 3.0 as `3`: one missing cell is enough to turn whole numbers into floats."""
    values = pd.Series(values)
    text = values.astype("str")
    return text.str.removesuffix(".0") if values.dtype.kind == "f" else text


def category_codes(column: pd.Series, key: Callable[[str], str] = fold) -> tuple[np.ndarray, list[str]]:
    """Each row's position (-1 if missing) among the distinct keys of the cells, and those keys."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, distinct = column.array.codes, column.array.categories
    else:
        codes, distinct = pd.factorize(_from_arrow(column))
    levels: dict[str, int] = {}
    positions = [
        -1 if text.strip().lower() in MISSING else levels.setdefault(key(text), len(levels))
        for text in (distinct if distinct.dtype == "str" else as_text(distinct)).tolist()
    ]
    return np.array([*positions, -1])[codes], list(levels)


def refuse_spoilt_values(column: pd.Series, levels: Sequence[str], counts: np.ndarray) -> None:
    """Refuse numbers or dates that a stray cell, a unit or a doubtful spelling would turn into categories."""
    sample, counts = levels[:_CELLS_SAMPLED], counts[:_CELLS_SAMPLED]

    def mostly(pattern: str) -> bool:
        """Nine in ten distinct values fit, or all rows but one do; a scale ending in "3+" fails both."""
        fits = np.array([len(s) <= _LONGEST_VALUE and bool(re.fullmatch(pattern, s)) for s in sample], bool)
        return fits.sum() > 0.9 * len(fits) or (counts[~fits].sum() == 1 and counts.sum() > 10)

    # A few values with a unit, such as "36 months" and "60 months", do well as categories.
    unit = r"(?: \D{1,8})?" if len(levels) > 20 else ""
    try:
        if mostly(DATE):
            as_dates(column)
        elif mostly(rf"[-−($€£¥₹ ]*(?:{NUMBER})[-)%$€£¥₹ ]*{unit}") and not any(re.match(_CODE, s) for s in sample):
            as_numbers(column)
    except ValueError as error:
        raise ValueError(f"{error}. Correct it, ignore the column, or list it as text") from None


def refuse_cells(column: pd.Series, wrong: np.ndarray, reason: str) -> None:
    """Raise a ValueError about the first cell that is `wrong`, if any."""
    if wrong.any():
        position = int(wrong.argmax())
        cell, row = column.iloc[position], column.index[position]
        shown = "empty" if pd.isna(cell) else repr(str(cell)[:_LONGEST_VALUE])
        number = row + 1 if pd.api.types.is_integer(row) else position + 1
        raise ValueError(f"Column {column.name!r} is {shown} in data row {number}, {reason}")


def _is_text(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.StringDtype)


def _from_arrow(column: pd.Series) -> pd.Series:
    """Parquet's many types as NumPy numbers, dates or text."""
    if not isinstance(column.dtype, pd.ArrowDtype):
        return column
    values = pa.array(column)
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        values = values.cast(pa.timestamp("us"), safe=False)
    elif pa.types.is_decimal(values.type) and values.type.scale > 0:
        values = values.cast("string").cast("float64")
    elif not pa.types.is_floating(values.type) and not (pa.types.is_integer(values.type) and not values.null_count):
        try:
            values = values.cast("large_string")
        except pa.ArrowException:
            values = pa.array([None if cell is None else str(cell) for cell in values.to_pylist()], "string")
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
    if cells.str.strip().str.len().max() > _LONGEST_VALUE:
        return _Column(np.empty(0, int), pa.array([], "string")), {}
    column = _distinct(cells)
    if not pc.any(pc.match_substring_regex(column.texts, _CODE)).as_py():
        is_date = len(column.texts) and re.match(DATE, column.texts[0].as_py())
        read = read_dates if is_date else read_numbers
        if _complete(read(column.texts[:_CELLS_SAMPLED])):
            return column, narrow_to_thousands(_complete(read(column.texts)))
    return column, {}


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
        best, other = sorted(readings.values(), key=lambda values: pd.isna(values).sum())
        refuse_cells(cells, column.spread(pd.isna(best) * 1.0) == 1, f"which is not {kind} like the others")
        doubt = f"which is ambiguous ({' or '.join(readings)}); write it like {example}"
        refuse_cells(cells, column.spread((best != other) * 1.0) == 1, doubt)
        values = best
    return column.spread(values)


def _whole_if_possible(values: np.ndarray) -> np.ndarray:
    whole = values.dtype.kind == "f" and (np.abs(values) < 2**53).all() and (values == values.round()).all()
    return values.astype(np.int64) if whole else values
