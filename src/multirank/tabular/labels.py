"""Turn columns into binary labels, by a column's name or by a comparison such as `rating>=4`."""

import operator
import re
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from multirank.tabular.cells import as_dates, as_numbers, category_codes, refuse_cells
from multirank.tabular.names import find_column, fold, matching_columns
from multirank.tabular.spellings import TRUTH
from multirank.validation import MAX_LABELS

_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
_SIGN = re.compile("|".join(_COMPARISONS))
_ZERO_OR_ONE = re.compile(r"([01])(?:[.,]0+)?")


def label_column(rule: str, columns: Iterable[str]) -> str:
    """The column that `rule` reads."""
    return _parse(rule, list(columns))[0]


def check_label_count(count: int) -> None:
    if not 0 < count <= MAX_LABELS:
        raise ValueError(f"Give from 1 to {MAX_LABELS} labels, not {count}")


def binarise(frame: pd.DataFrame, rules: Mapping[str, str]) -> pd.DataFrame:
    """One column of 0, 1 or NaN (not rated) for each name in `rules`."""
    check_label_count(len(rules))
    labels = {}
    for name, rule in rules.items():
        column, sign, value = _parse(rule, list(frame.columns))
        labels[name] = _compare(frame[column], sign, value) if sign else _truth(frame[column])
    return pd.DataFrame(labels, index=frame.index)


def _parse(rule: str, columns: list[str]) -> tuple[str, str, str]:
    """Column, sign and value. Names may hold signs, so the longest name that exists wins."""
    splits = [(rule[: sign.start()], sign[0], rule[sign.end() :]) for sign in _SIGN.finditer(rule)]
    readings = [(rule, "", ""), *(split for split in reversed(splits) if split[0] and split[2].strip())]
    name, sign, value = next((r for r in readings if matching_columns(r[0], columns)), readings[-1])
    return find_column(name, columns), sign, value.strip()


def _truth(column: pd.Series) -> np.ndarray:
    codes, levels = category_codes(column)
    meanings = [float(m[1]) if (m := _ZERO_OR_ONE.fullmatch(key)) else TRUTH.get(key, -1) for key in levels]
    values = np.array([*meanings, np.nan])[codes]
    if (values < 0).any():
        rule = shlex.quote(_example_rule(column, levels))
        refuse_cells(column, values < 0, f"but a label is 0/1, yes/no or true/false, or a rule such as {rule}")
    return values


def _example_rule(column: pd.Series, levels: list[str]) -> str:
    if column.dtype.kind not in "iuf":
        return f"{column.name}=={levels[0]}"
    numbers = np.unique(column.dropna())
    return (
        f"{column.name}=={numbers[-1]:g}"
        if len(numbers) < 3
        else f"{column.name}>={numbers[-(-len(numbers) * 3 // 5)]:g}"
    )


def _threshold(value: str, is_date: bool) -> Any:
    """A plain number is taken as it stands, and any other spelling as a cell would be."""
    with suppress(ValueError):
        return as_dates(pd.Series([value]))[0] if is_date else float(value)
    with suppress(ValueError):
        return np.nan if is_date else as_numbers(pd.Series([value]))[0]
    return np.nan


def _compare(column: pd.Series, sign: str, value: str) -> np.ndarray:
    compare = _COMPARISONS[sign]
    if value[0] == value[-1] and value[0] in "'\"":
        value = value[1:-1]
    if compare in (operator.eq, operator.ne) and column.dtype.kind not in "iufM":
        codes, levels = category_codes(column)
        return np.array([*(compare(level, fold(value)) for level in levels), np.nan])[codes]

    convert, kind = (as_dates, "date") if column.dtype.kind == "M" else (as_numbers, "number")
    threshold = _threshold(value, kind == "date")
    if pd.isna(threshold):
        raise ValueError(f"The rule on column {column.name!r} needs a {kind} after {sign}, not {value!r}")
    values = convert(column)
    if values.dtype == np.float32:  # or a stored 0.1 would not equal the rule's 0.1
        threshold = np.float32(threshold)
    return np.where(pd.isna(values), np.nan, compare(values, threshold))
