"""What each column of a table is for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from multirank.tabular.cells import as_dates, as_numbers, category_codes, holds_dates, refuse_cells
from multirank.tabular.labels import binarise, label_column
from multirank.tabular.names import find_column, fold, matching_columns
from multirank.validation import LabelledRows, check_ranking, check_rows


@dataclass(frozen=True)
class Roles:
    """`labels` are rules such as `rating>=4`; the rest are columns. `features` defaults to all with no other role.

    The `time` column is a feature too, unless it is ignored. The `baseline` is one only if `features` lists it.
    """

    labels: Sequence[str]
    group: str | None = None
    weight: str | None = None
    cluster: str | None = None
    time: str | None = None
    baseline: str | None = None
    ignore: Sequence[str] = ()
    text: Sequence[str] = ()
    categorical: Sequence[str] = ()
    features: Sequence[str] | None = None
    other_labels: Sequence[str] = ()  # Rules that are not trained on, but whose columns would give the answer away.

    def spelling_matters(self) -> list[str]:
        """The columns that must stay text: as numbers, 1.1 and 1.10 would be one."""
        return [name for name in (self.group, self.cluster, *self.text, *self.categorical) if name is not None]

    def feature_columns(self, columns: Iterable[str]) -> list[str]:
        """In alphabetical order, so that the order of a file's columns never changes a model."""
        columns = list(columns)
        others = [name for name in (self.group, self.weight, self.cluster, *self.ignore) if name is not None]
        taken = {label_column(rule, columns) for rule in (*self.labels, *self.other_labels)} | {
            find_column(name, columns) for name in others
        }
        for name in (*self.text, *self.categorical, *(self.features or ())):
            if find_column(name, columns) in taken:
                raise ValueError(f"Column {name!r} is also a label, the group, the cluster, the weight or ignored")
        baseline = {find_column(self.baseline, columns)} if self.baseline else set()
        features = (
            {find_column(name, columns) for name in self.features} if self.features else set(columns) - taken - baseline
        )
        if not features:
            raise ValueError("No feature is left: every column is a label, the group, the weight or ignored")
        return sorted(features, key=lambda name: (fold(name), name))

    def other_columns(self, columns: Iterable[str]) -> list[str]:
        """Those that are ignored, or that `features` leaves out."""
        columns = list(columns)
        rest = set(replace(self, features=None).feature_columns(columns)) - set(self.feature_columns(columns))
        return [*(find_column(name, columns) for name in self.ignore), *sorted(rest)]

    def encoder(self, features: Sequence[str], conventions: Sequence[str] = (), scaling: str | None = None) -> Any:
        """The `TableEncoder` for these columns of a file."""
        from multirank.tabular.encoder import TableEncoder  # It loads scikit-learn.

        text, categorical = (
            [column for name in names for column in matching_columns(name, features)]
            for names in (self.text, self.categorical)
        )
        return TableEncoder(scaling, text=text, categorical=categorical, tidy=True, conventions=conventions)

    def rows(self, table: pd.DataFrame) -> LabelledRows:
        return check_rows(
            binarise(table, {rule: rule for rule in self.labels}),
            row_ids(table, self.group, "group"),
            row_weights(table, self.weight),
            row_ids(table, self.cluster, "cluster"),
            row_times(table, self.time),
            row_scores(table, self.baseline) if self.baseline else None,
        )


def row_ids(table: pd.DataFrame, column: str | None, role: str) -> np.ndarray | None:
    """Number each row's id from 0. Ids keep their letter case, since `aB` and `Ab` can be two hashes."""
    if column is None:
        return None
    ids = table[find_column(column, table.columns)]
    codes = category_codes(ids, key=str.strip)[0]
    refuse_cells(ids, codes < 0, f"but every row needs a {role}")
    return pd.factorize(codes)[0]


def row_weights(table: pd.DataFrame, column: str | None) -> np.ndarray | None:
    if column is None:
        return None
    cells = table[find_column(column, table.columns)]
    weights = as_numbers(cells)
    refuse_cells(cells, ~np.isfinite(weights) | (weights < 0), "but a weight is a number of 0 or more")
    return weights


def row_scores(table: pd.DataFrame, column: Any) -> np.ndarray:
    cells = table[find_column(column, table.columns)]
    scores = as_numbers(cells)
    refuse_cells(cells, ~np.isfinite(scores), "but every row needs a finite score")
    # Whole numbers past 2^53 would tie as floats.
    is_long = cells.dtype == "str" and np.abs(scores).max() >= 2**53 and cells.str.fullmatch(r"-?\d+").all()
    return check_ranking(cells.map(int) if is_long else cells if cells.dtype.kind in "iu" else scores, len(cells))


def row_times(table: pd.DataFrame, column: str | None) -> np.ndarray | None:
    if column is None:
        return None
    cells = table[find_column(column, table.columns)]
    times = as_dates(cells) if holds_dates(cells) else as_numbers(cells)
    refuse_cells(cells, pd.isna(times), "but every row needs a time")
    return times
