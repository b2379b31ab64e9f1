"""What one column of each kind learns from the fitted rows, and the features that it then gives.

A block is what a column gives: a list of 1-D features, or one sparse matrix.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from multirank.tabular.cells import as_dates, as_numbers, category_codes, refuse_cells, refuse_spoilt_values

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

MAX_LEVELS = 255
FEW_LEVELS = 32  # with more levels than this, the rare ones are dropped
RARE_BELOW = 5
LARGEST_NUMBER = 1e150  # its square must not overflow


@dataclass
class Scale:
    """Standardises a feature. A missing value becomes the mean, flagged if the fitted rows had any."""

    mean: float
    deviation: float
    flag_missing: bool

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        missing = np.isnan(values)
        present = (values[~missing] if missing.any() else values).astype(float, copy=False)
        if not len(present):
            return cls(0.0, 1.0, False)
        deviation = float(present.std()) if present.min() < present.max() else 0.0
        return cls(float(present.mean()), deviation or 1.0, len(present) < len(values))

    def apply(self, values: np.ndarray) -> list[np.ndarray]:
        scaled = (values.astype(float, copy=False) - self.mean) / self.deviation
        missing = np.isnan(scaled)
        scaled[missing] = 0
        return [scaled, missing] if self.flag_missing else [scaled]


@dataclass
class Number:
    kind: ClassVar[str] = "number"

    @classmethod
    def fit(cls, column: pd.Series, linear: bool) -> tuple[Self, Any]:
        return cls(), cls().block(column, linear)

    def block(self, column: pd.Series, linear: bool) -> list[np.ndarray]:
        values = as_numbers(column)
        refuse_cells(column, np.abs(values) > np.float64(LARGEST_NUMBER), "which is too large for a feature")
        return [values]


@dataclass
class Date(Number):
    """The time line and the yearly, weekly and daily cycles; a linear model gets each cycle as a circle."""

    kind: ClassVar[str] = "date"

    def block(self, column: pd.Series, linear: bool) -> list[np.ndarray]:
        moments = as_dates(column)
        day = np.timedelta64(1, "D")
        days = (moments - np.datetime64("1970-01-05")) / day  # a Monday
        cycles = [(moments - moments.astype("datetime64[Y]")) / day / 366, np.floor(days) % 7 / 7, days % 1]
        if linear:
            # Rounding keeps sin(pi) from being standardised into a feature.
            cycles = [wave(2 * np.pi * cycle).round(12) for cycle in cycles for wave in (np.sin, np.cos)]
        return [days, *cycles]


@dataclass
class Category:
    """Rare, unseen and missing values all count as none of the `levels`."""

    kind: ClassVar[str] = "category"
    levels: list[str]
    two_valued: bool

    @classmethod
    def fit(cls, column: pd.Series, linear: bool) -> tuple[Self, Any]:
        codes, levels = category_codes(column)
        counts = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
        refuse_spoilt_values(column, levels, counts)
        seen = np.count_nonzero(counts)
        common = np.flatnonzero(counts >= (RARE_BELOW if seen > FEW_LEVELS else 1))
        kept = sorted(common, key=lambda level: (-counts[level], levels[level]))[:MAX_LEVELS]
        fitted = cls(sorted(levels[level] for level in kept), bool(seen == 2))
        return fitted, fitted._encode(codes, levels, linear)

    def block(self, column: pd.Series, linear: bool) -> Any:
        return self._encode(*category_codes(column), linear)

    def _encode(self, codes: np.ndarray, levels: list[str], linear: bool) -> "list[Any] | csr_matrix":
        known = {level: position for position, level in enumerate(self.levels)}
        positions = np.array([*(known.get(level, -1) for level in levels), -1])
        if not known:
            return []
        if self.two_valued and linear:
            return [np.where(positions < 0, np.nan, positions)[codes]]
        if not linear:
            return [pd.Categorical.from_codes(positions[codes], pd.RangeIndex(len(known)))]
        from scipy.sparse import eye

        # The last row, which position -1 picks, is all zeros.
        return eye(len(known) + 1, len(known), format="csr")[positions[codes]]
