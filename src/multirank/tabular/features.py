"""What one column of each kind learns from the fitted rows, and the features that it then gives."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from multirank.tabular.cells import MISSING, as_dates, as_numbers, distinct_values, refuse_cells
from multirank.tabular.names import fold
from multirank.tabular.spellings import TRUTH

MAX_LEVELS = 10_000
FEW_LEVELS = 32  # with more levels than this, the rare ones are dropped
RARE_BELOW = 5
LARGEST_NUMBER = 1e150  # its square must not overflow
_DECIMAL = re.compile(r"[+-]?\d+(?:\.\d*)?")


@dataclass
class Number:
    """A number; a time of day or a duration, in seconds; or yes and no, as 1 and 0."""

    kind: ClassVar[str] = "number"

    def feature_names(self, name: str) -> list[str]:
        return [name]

    def encode(self, column: pd.Series) -> list[np.ndarray]:
        values = as_numbers(column)
        if values.dtype != np.float32:
            size = np.abs(values)
            refuse_cells(column, (size > LARGEST_NUMBER) & (size < np.inf), "which is too large for a feature")
        return [values]


@dataclass
class Date:
    """The time line and the yearly, weekly and daily cycles. With `circles`, each cycle is a sine and a cosine."""

    kind: ClassVar[str] = "date"
    circles: bool

    def feature_names(self, name: str) -> list[str]:
        waves = ["_sin", "_cos"] if self.circles else [""]
        return [name, *(f"{name}_in_{cycle}{wave}" for cycle in ("year", "week", "day") for wave in waves)]

    def encode(self, column: pd.Series) -> list[np.ndarray]:
        moments = as_dates(column)
        day = np.timedelta64(1, "D")
        days = (moments - np.datetime64("1970-01-05")) / day  # a Monday
        cycles = [(moments - moments.astype("datetime64[Y]")) / day / 366, np.floor(days) % 7 / 7, days % 1]
        if self.circles:
            # Rounding keeps sin(pi) from being standardised into a feature.
            cycles = [wave(2 * np.pi * cycle).round(12) for cycle in cycles for wave in (np.sin, np.cos)]
        return [days, *cycles]


@dataclass
class Category:
    """A value's position among the `levels`; NaN if it is rare, unseen or missing."""

    kind: ClassVar[str] = "category"
    levels: list[Any]
    two_valued: bool = False

    @classmethod
    def fit(cls, column: pd.Series, tidy: bool) -> Self:
        """With `tidy`, spellings of one word are one level, and words such as NA are missing."""
        codes, values = distinct_values(column)
        counts: dict[str, int] = {}
        first_spelling: dict[str, Any] = {}
        for value, count in zip(values, np.bincount(codes + 1, minlength=len(values) + 1)[1:], strict=True):
            key = fold(str(value)) if tidy else str(value)
            if count and key.strip() and not (tidy and key in MISSING):
                counts[key] = counts.get(key, 0) + count
                first_spelling.setdefault(key, value)
        common = [key for key, count in counts.items() if count >= RARE_BELOW or len(counts) <= FEW_LEVELS]
        kept = sorted(common, key=lambda key: (-counts[key], key))[:MAX_LEVELS]
        return cls([first_spelling[key] for key in sorted(kept)], len(counts) == 2)

    def feature_names(self, name: str) -> list[str]:
        return [name]

    def encode(self, column: pd.Series) -> list[np.ndarray]:
        codes, values = distinct_values(column)
        return [np.array([*(self._position(str(value)) for value in values), np.nan], np.float32)[codes]]

    def _position(self, text: str) -> float:
        """By the exact text, else whatever the letter case, else by meaning: a route may turn 02101 into 2101."""
        exact, folded, by_meaning = self._positions
        if text in exact:
            return exact[text]
        if (key := fold(text)) in MISSING:
            return np.nan
        return folded[key] if key in folded else by_meaning.get(self._meaning(key), np.nan)

    @cached_property
    def _positions(self) -> tuple[dict[Any, int], dict[Any, int], dict[Any, int]]:
        exact = {str(level): position for position, level in enumerate(self.levels)}
        folded = {fold(text): position for text, position in reversed(exact.items())}
        return exact, folded, {self._meaning(key): position for key, position in folded.items()}

    @cached_property
    def _is_yes_or_no(self) -> bool:
        return all(fold(str(level)) in (*TRUTH, "0", "1") for level in self.levels)

    def _meaning(self, key: str) -> object:
        if _DECIMAL.fullmatch(key):
            return Decimal(key)
        return TRUTH.get(key, key) if self._is_yes_or_no else key
